// A few long scans take three launches: the total of each piece, a scan of those totals, and the
// scan of each piece from the total before it. Order is kept, so the combiner need not commute.

#include <optional>

#include "codegen/cuda/loop/plan.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/schedule.h"
#include "kernel/transforms/split_scan.h"

namespace jitc::cuda {
namespace {

// Reading everything twice pays only if most of the GPU would otherwise be idle.
constexpr int64_t kMinPieces = 8;

// Makes `pieces` a parallel dimension, and leaves `within` to the sweep.
Loop CutIntoPieces(ExprPool& pool, Loop loop, Dim pieces, Dim within) {
  Sweep& sweep = loop.sweeps[0];
  const Dim whole = sweep.dims[0];
  const Expr* position = FlatIndex(pool, {pieces, within});
  Rewriter at = At(pool, {.values = {{whole.slot, position}}});
  MapExprs(sweep, [&](const Expr* expr) { return at(expr); });
  for (Store& store : sweep.stores) {
    store.guard = Both(pool, store.guard, pool.InRange(position, whole.range()));
  }
  sweep.dims = {within};
  loop.parallel.push_back(pieces);
  return loop;
}

}  // namespace

bool ScheduleLongScan(Schedule& schedule, const Loop& loop) {
  const Sweep& sweep = loop.sweeps[0];
  if (loop.sweeps.size() > 1 || sweep.scans.size() != 1 || !sweep.reductions.empty()) return false;
  if (MayOverflowInPieces(sweep.scans[0])) return false;
  ExprPool& pool = schedule.pool();
  const std::optional<Pieces> cut = PlanPieces(pool, loop, schedule.buffers());
  if (!cut || cut->length * kMinPieces > PointCount(sweep.dims)) return false;

  const Dim pieces{kPieceSlot, CeilDiv(sweep.dims[0].extent, cut->length),
                   RunsWithinLimit(pool, {sweep.dims[0]}, cut->length)};
  const Dim within{sweep.dims[0].slot, cut->length};
  Loop finish = CutIntoPieces(pool, loop, pieces, within);
  Reduction& scan = finish.sweeps[0].scans[0];

  Loop total = finish;
  total.sweeps[0].stores.clear();
  Loop carry{loop.parallel, {{.dims = {pieces}, .scans = {sweep.scans[0]}}}};
  Reduction& scan_of_totals = carry.sweeps[0].scans[0];

  DimList layout = loop.parallel;
  layout.insert(cut->along_sweeps ? layout.end() : layout.begin(), pieces);
  const Expr* offset = FlatIndex(pool, layout);
  const Expr* piece = VarOf(pool, pieces);
  const Expr* previous = pool.Shift(offset, -*StrideOf(offset, pieces.slot));
  const Expr* is_last = pool.InRange(VarOf(pool, within), {within.extent - 1, within.extent - 1});
  for (size_t i = 0; i < scan.inputs.size(); ++i) {
    const DType dtype = scan.results[i]->dtype;
    const int totals = schedule.AddTemporary(dtype, PointCount(layout));
    const int carries = schedule.AddTemporary(dtype, PointCount(layout));
    total.sweeps[0].stores.push_back({totals, offset, scan.results[i], is_last});
    scan_of_totals.inputs[i] = pool.Load(dtype, totals, offset);
    scan_of_totals.results[i] = pool.Symbol(dtype, static_cast<int>(i), {piece});
    carry.sweeps[0].stores.push_back({carries, offset, scan_of_totals.results[i]});
    scan.inits[i] = pool.Select(pool.InRange(piece, {0, 0}), scan.inits[i],
                                pool.Load(dtype, carries, previous));
  }
  for (const Loop& part : {total, carry, finish}) ScheduleLoop(schedule, part);
  return true;
}

}  // namespace jitc::cuda
