// Attention: the plan for its driver, and the call of it. The callbacks are those of two products.

#include <algorithm>
#include <utility>

#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/attention/masks.h"
#include "codegen/cpu/contraction/callbacks.h"
#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/kernel_emitter.h"
#include "kernel/transforms/canonicalize.h"
#include "kernel/transforms/limits.h"
#include "runtime/cpu/contraction/attention.h"

namespace jitc::cpu {
namespace {

// Leaves one dimension each for the keys, the depth and the width. Only the first gets a limit.
void Straighten(Kernel& kernel, int lanes) {
  int free_slot = Renumber(kernel);
  auto& c = std::get<Contraction>(kernel.form);
  for (DimList* dims : {&c.k, &c.n, &c.attention->depth}) {
    Unify(kernel, *dims);
    if (dims->empty()) dims->push_back({free_slot++, 1});
  }
  FindLimits(kernel);
  c.n[0].limit = nullptr;
  FillOneVector(*kernel.pool, c.k[0], lanes);
  AssumeLimits(kernel);
}

// Tasks should share out a usual number of points, which is well below their capacity.
int64_t UsualCount(const DimList& dims) {
  int64_t count = 1;
  for (const Dim& dim : dims) count *= dim.limit != nullptr ? (dim.extent + 1) / 2 : dim.extent;
  return count;
}

AttentionPlan PlanFor(const Contraction& c, const Target& target) {
  constexpr int64_t kBlockBytes = kCoreCacheBytes / 2;  // Of packed keys and values.
  constexpr int64_t kMaxBlockKeys = 512;  // A strip's scores stay in the nearest cache.
  // Each task packs the keys again.
  constexpr int64_t kMinTaskRows = 4 * kTileRows, kMaxTaskRows = 32 * kTileRows;
  constexpr int64_t kEnoughTasks = 16;
  AttentionPlan plan{.batches = PointCount(c.batch),
                     .rows = PointCount(c.m),
                     .keys = PointCount(c.k),
                     .depth = c.attention->product != nullptr ? PointCount(c.attention->depth) : 0,
                     .width = PointCount(c.n),
                     .lanes = target.features.vector_bytes / SizeOf(DType::kF32)};
  plan.panel_columns = plan.lanes * MaxTileVectors(target.vector_registers);
  const int64_t key_bytes = (plan.depth + plan.width) * SizeOf(DType::kF32);
  plan.block_keys = EvenPart(plan.keys,
                             std::min({kBlockBytes / key_bytes, kMaxBlockKeys,
                                       AttentionPlan::kMaxPanels * plan.panel_columns}),
                             plan.panel_columns);
  const int64_t shared =
      UsualCount(c.m) / llvm::divideCeilSigned(kEnoughTasks, UsualCount(c.batch));
  plan.task_rows = EvenPart(plan.rows, std::clamp(shared, kMinTaskRows, kMaxTaskRows), kTileRows);
  return plan;
}

double TaskCycles(const AttentionPlan& plan, const Contraction& c) {
  constexpr int64_t kPackingRows = 4;  // Packing takes as long as multiplying so many.
  return static_cast<double>(std::min(plan.task_rows, plan.rows) + kPackingRows) *
         static_cast<double>(UsualCount(c.k) * (plan.depth + plan.width)) /
         static_cast<double>(2 * plan.lanes);
}

// As AttentionOperands has them.
IrValues EmitOperands(const Kernel& kernel, const AttentionPlan& plan, const Frame& frame) {
  IrBuilder& b = frame.builder;
  const auto& c = std::get<Contraction>(kernel.form);
  const auto& [depth, query, key, product] = *c.attention;
  const auto primitive = [&](Contraction form) {
    Kernel part{kernel.buffers, std::move(form), kernel.pool};
    ExpandToPrimitives(part, frame.target.features.math);
    return part;
  };
  const auto over = [&](const DimList& columns, const Expr* lhs, const Expr* rhs = nullptr) {
    return primitive({c.batch, c.m, columns, c.attention->depth, lhs, rhs, c.result});
  };
  const auto routine = [&](std::string_view symbol) {
    return b.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, b.getPtrTy()).getCallee();
  };
  const Kernel scores = over(c.k, c.lhs, key);
  const Kernel sums = primitive({c.batch, c.m, c.n, c.k, nullptr, c.rhs, c.result, c.stores});
  const Expr* bound = MaskedBound(*kernel.pool, c.lhs);
  llvm::Value* null = llvm::ConstantPointerNull::get(b.getPtrTy());
  return {OnStack(b, frame.arguments),
          routine(TileFinderSymbol(frame.target.features.vector_bytes)),
          routine(SoftmaxFinderSymbol(frame.target.features.vector_bytes)),
          product != nullptr ? EmitInPlace(over(depth, query), plan.queries(), frame) : null,
          product != nullptr ? EmitPack(scores, plan.scores(), frame) : null,
          bound != nullptr ? EmitInPlace(over(c.k, bound), plan.scores(), frame) : null,
          EmitInPlace(scores, plan.scores(), frame),
          EmitPack(sums, plan.sums(), frame),
          EmitFinish(sums, plan.sums(), frame),
          CancelFlag(b)};
}

}  // namespace

KernelNeeds EmitAttentionKernel(Kernel kernel, const Frame& frame) {
  Straighten(kernel, frame.target.features.vector_bytes / SizeOf(DType::kF32));
  const auto& c = std::get<Contraction>(kernel.form);
  const AttentionPlan plan = PlanFor(c, frame.target);

  IrBuilder& b = frame.builder;
  const EmitterTarget target = EmitterTargetFor(frame.target);
  ExprEmitter emitter(b, *kernel.pool, target, BindArguments(kernel, frame));
  const auto count = [&](const DimList& dims) {
    llvm::Value* points = b.getInt64(1);
    for (const Dim& dim : dims) points = b.CreateMul(points, EmitCount(emitter, dim));
    return points;
  };
  llvm::Value* batches = count(c.batch);
  llvm::Value* rows = count(c.m);
  IrValues fields = {batches, rows, count(c.k)};
  for (const int64_t field :
       {plan.depth, plan.width, plan.lanes, plan.panel_columns, plan.task_rows, plan.block_keys}) {
    fields.push_back(b.getInt64(field));
  }
  llvm::Value* tasks = b.CreateMul(
      batches,
      b.CreateUDiv(b.CreateAdd(rows, b.getInt64(plan.task_rows - 1)), b.getInt64(plan.task_rows)));
  return CallDriver(frame, kRunAttentionSymbol, OnStack(b, fields),
                    EmitOperands(kernel, plan, frame), tasks,
                    {plan.task_count(), plan.scratch_bytes()}, TaskCycles(plan, c));
}

}  // namespace jitc::cpu
