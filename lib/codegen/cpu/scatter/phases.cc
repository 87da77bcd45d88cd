#include "codegen/cpu/scatter/phases.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "artifact/steps.h"
#include "codegen/cpu/loop/cost_model.h"
#include "codegen/cpu/scatter/schedule.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kMaxCopies = 16;
constexpr int64_t kEnoughTasks = 4;
// For each element of a copy, which must be started and combined.
constexpr int64_t kMinUpdates = 8;

bool IsIdempotent(Op op) {
  return op == Op::kMinimum || op == Op::kMaximum || op == Op::kAnd || op == Op::kOr;
}

// Whether each target is combined with its own update alone, in a way that may be reordered.
bool IsReorderable(const Scatter& scatter) {
  const int count = static_cast<int>(scatter.targets.size());
  for (int i = 0; i < count; ++i) {
    const Expr& result = *scatter.combiner.results[i];
    const bool is_narrow_float = IsFloat(result.dtype) && SizeOf(result.dtype) < 4;
    const bool sums = result.Is(Op::kXor) || (result.Is(Op::kAdd) && !is_narrow_float);
    if (!sums && !(result.kind == ExprKind::kOp && IsIdempotent(result.op))) return false;
    for (const int argument : {i, count + i}) {
      const bool is_used = absl::c_any_of(result.operands, [&](const Expr* operand) {
        return operand->kind == ExprKind::kSymbol && operand->number() == argument;
      });
      if (!is_used) return false;
    }
  }
  return true;
}

int64_t CopyCount(const Kernel& kernel, const Target& target) {
  const Scatter& scatter = std::get<Scatter>(kernel.form);
  if (scatter.serial.empty() || !IsReorderable(scatter)) return 1;
  const auto is_partial = [&](int buffer) { return kernel.buffers[buffer].is_partial(); };
  if (absl::c_any_of(scatter.targets, is_partial)) return 1;
  const ScatterSchedule schedule = ScheduleScatter(WithinLimits(kernel), target);
  if (schedule.task_count >= kEnoughTasks) return 1;
  const int64_t size = kernel.buffers[scatter.targets[0]].size;
  const int64_t most = std::min({kMaxCopies, scatter.serial[0].extent,
                                 PointCount(schedule.loops) / kMinUpdates / size,
                                 static_cast<int64_t>(schedule.cycles / kMinParallelCycles)});
  // Whole windows are applied as fast as memory moves them, and a few copies add to the traffic.
  if (schedule.is_contiguous && most < kEnoughTasks) return 1;
  return static_cast<int64_t>(std::bit_floor<uint64_t>(most));
}

class Privatization {
 public:
  Privatization(const Kernel& kernel, int64_t copy_count)
      : scatter_(std::get<Scatter>(kernel.form)),
        pool_(*kernel.pool),
        buffers_(kernel.buffers),
        copy_{static_cast<int>(scatter_.parallel.size() + scatter_.serial.size()), copy_count},
        element_{0, buffers_[scatter_.targets[0]].size},
        // Prefetchers stay within a page, and so out of another thread's copy.
        stride_(llvm::alignTo(element_.extent,
                              kPageBytes / SizeOf(buffers_[scatter_.targets[0]].dtype))) {
    for (const int target : scatter_.targets) {
      copies_.push_back(static_cast<int>(buffers_.size()));
      buffers_.push_back({.dtype = buffers_[target].dtype,
                          .size = copy_count * stride_,
                          .alignment = kBufferAlignment});
    }
  }

  std::vector<Kernel> Phases(const std::shared_ptr<ExprPool>& pool) {
    std::vector<Kernel> phases = {
        {buffers_, Start(), pool}, {buffers_, Update(), pool}, {buffers_, Combine(), pool}};
    for (const int target : scatter_.targets) phases.back().buffers[target].aliased = true;
    return phases;
  }

 private:
  const Expr* Var(Dim dim) { return pool_.Var(dim.slot, dim.range()); }
  const Expr* InCopy(const Expr* copy, const Expr* offset) {
    return pool_.Affine({copy, offset}, {stride_, 1});
  }

  Loop OverElements(DimList dims, std::vector<Store> stores) const {
    if (element_.extent > 1) dims.push_back(element_);
    return {dims, {{.stores = std::move(stores)}}};
  }

  Loop Start() {
    std::vector<Store> stores;
    for (size_t i = 0; i < copies_.size(); ++i) {
      const Expr& combined = *scatter_.combiner.results[i];
      const DType dtype = combined.dtype;
      const Expr* zero = IsFloat(dtype) && !IsIdempotent(combined.op) ? pool_.Float(dtype, -0.0)
                                                                      : pool_.Bits(dtype, 0);
      stores.push_back({copies_[i], InCopy(Var(copy_), Var(element_)),
                        IsIdempotent(combined.op)
                            ? pool_.Load(dtype, scatter_.targets[i], Var(element_))
                            : zero});
    }
    return OverElements({copy_}, std::move(stores));
  }

  Scatter Update() {
    Scatter update = scatter_;
    const Dim whole = update.serial[0];
    const Dim share{whole.slot, llvm::divideCeilSigned(whole.extent, copy_.extent)};
    update.serial[0] = share;
    if (share.extent == 1) update.serial.erase(update.serial.begin());
    update.parallel.insert(update.parallel.begin(), copy_);
    const Expr* position = pool_.Affine({Var(copy_), Var(share)}, {share.extent, 1});
    Rewriter substitution = Substitution(pool_, whole.slot, position);
    update.guard = pool_.And(substitution(update.guard), pool_.InRange(position, whole.range()));
    update.offset = InCopy(Var(copy_), substitution(update.offset));
    update.updates = substitution(update.updates);
    update.targets = copies_;
    return update;
  }

  Loop Combine() {
    ExprList totals;
    for (const int target : scatter_.targets) {
      totals.push_back(pool_.Load(buffers_[target].dtype, target, Var(element_), /*changes=*/true));
    }
    for (int64_t copy = 0; copy < copy_.extent; ++copy) {
      for (const int buffer : copies_) {
        totals.push_back(
            pool_.Load(buffers_[buffer].dtype, buffer, InCopy(pool_.Index(copy), Var(element_))));
      }
      totals = scatter_.combiner.Call(pool_, totals);
    }
    std::vector<Store> stores;
    stores.reserve(totals.size());
    for (size_t i = 0; i < totals.size(); ++i) {
      stores.push_back({scatter_.targets[i], Var(element_), totals[i]});
    }
    return OverElements({}, std::move(stores));
  }

  const Scatter& scatter_;
  ExprPool& pool_;
  std::vector<KernelBuffer> buffers_;
  const Dim copy_;
  const Dim element_;
  const int64_t stride_;
  absl::InlinedVector<int, 2> copies_;  // A buffer for each target.
};

}  // namespace

std::vector<Kernel> ScatterPhases(const Kernel& kernel, const Target& target) {
  const int64_t copy_count = CopyCount(kernel, target);
  if (copy_count < 2) return {};
  return Privatization(kernel, copy_count).Phases(kernel.pool);
}

}  // namespace jitc::cpu
