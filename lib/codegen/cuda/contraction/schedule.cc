#include "codegen/cuda/schedule.h"

#include <optional>
#include <utility>

#include "codegen/cuda/contraction/tile_emitter.h"
#include "codegen/cuda/points.h"

namespace jitc::cuda {
namespace {

// Makes `plan` store the sum of each piece, and returns the loop that adds those up, always in the
// same order, and applies the epilogue.
Loop DeferEpilogue(Schedule& schedule, TilePlan& plan) {
  ExprPool& pool = schedule.pool();
  DimList results = plan.batch;
  for (const Side& side : plan.sides)
    results.insert(results.end(), side.dims.begin(), side.dims.end());
  const auto offset_in = [&](Dim pieces) {
    return pool.Affine({VarOf(pool, pieces), FlatIndex(pool, results)}, {plan.result_count(), 1});
  };
  const DType dtype = plan.result->dtype;
  const int partial_sums = schedule.AddTemporary(dtype, plan.pieces * plan.result_count());
  const Dim pieces{plan.k.front().slot, plan.pieces};
  const Reduction total{
      .inits = {pool.Bits(dtype, 0)},
      .inputs = {pool.Load(dtype, partial_sums, offset_in(pieces))},
      .combiner = {{pool.Apply(Op::kAdd, {pool.Symbol(dtype, 0), pool.Symbol(dtype, 1)})}},
      .results = {plan.result}};
  const Store partial_sum{partial_sums, offset_in({kPieceSlot, plan.pieces}), plan.result};
  return {results,
          {{.dims = {pieces}, .reductions = {total}},
           {.stores = std::exchange(plan.stores, {partial_sum})}}};
}

}  // namespace

void ScheduleContraction(Schedule& schedule, const Contraction& contraction,
                         const TensorCores& cores) {
  TilePlan plan = PlanTiles(schedule.pool(), contraction, schedule.buffers(), cores);
  std::optional<Loop> total;
  if (plan.pieces > 1) total = DeferEpilogue(schedule, plan);
  const int shared = schedule.AddShared(DType::kU8, SharedBytesFor(schedule.pool(), plan));
  schedule.launches.push_back({plan.uses_tensor_cores ? "tensor_core_tiles" : "register_tiles",
                               plan.tile_count() * plan.pieces, plan.threads(),
                               [plan, shared](KernelEmitter& e) { EmitTiles(e, plan, shared); },
                               plan.resident_blocks});
  if (total) ScheduleLoop(schedule, *std::move(total));
}

}  // namespace jitc::cuda
