#include "codegen/cpu/scatter/schedule.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kMaxTasks = 64;
constexpr int kLanesInTurn = 8;
// Threads that share a row of the target each take at least this much of it.
constexpr int64_t kMinRunBytes = 1024;

// How far the loads jump with each step along `slot`, in all.
int64_t LoadDistance(ExprSpan exprs, int slot) {
  constexpr int64_t kFar = 16;
  int64_t distance = 0;
  for (const Expr* expr : exprs) {
    if (expr->kind != ExprKind::kLoad) continue;
    distance += std::min(std::abs(StrideOf(expr->operands[0], slot).value_or(kFar)), kFar);
  }
  return distance;
}

// Any parallel dimension may be innermost, or the last serial one.
Dim ChooseInnermost(const Scatter& scatter, ExprSpan exprs) {
  constexpr int64_t kShort = 8;
  DimList candidates;
  absl::c_copy_if(scatter.parallel, std::back_inserter(candidates),
                  [&](Dim dim) { return (SlotsInLimits(scatter.serial) & VarBit(dim.slot)) == 0; });
  if (!scatter.serial.empty()) candidates.push_back(scatter.serial.back());
  const auto rank = [&](Dim dim) {
    const bool is_window = StrideOf(scatter.offset, dim.slot) == 1;
    return std::tuple(!is_window, -std::min(dim.extent, kShort), LoadDistance(exprs, dim.slot));
  };
  return *absl::c_min_element(candidates, [&](Dim a, Dim b) { return rank(a) < rank(b); });
}

double Cycles(const ScatterSchedule& schedule, ExprSpan exprs) {
  constexpr double kInstructionCycles = 0.5;
  constexpr double kUpdateCycles = 2;
  const double each_step = kInstructionCycles * InstructionCount(exprs) +
                           kUpdateCycles * (schedule.is_contiguous ? 1 : schedule.lanes);
  return each_step * static_cast<double>(PointCount(schedule.loops)) / schedule.lanes;
}

// How far `offset` moves with variable `slot` itself, apart from the indices loaded with it.
int64_t Spacing(const Expr* offset, int slot) {
  const AffineView view(offset);
  for (size_t i = 0; i < view.terms.size(); ++i) {
    const Expr* term = view.terms[i];
    if (term->kind == ExprKind::kVar && term->slot() == slot) return std::abs(view.coefficients[i]);
  }
  return 1;
}

// Into how many pieces a parallel dimension can be cut before threads slow each other down.
int64_t MostPieces(const Kernel& kernel, Dim dim, bool is_only_cut) {
  const Scatter& scatter = std::get<Scatter>(kernel.form);
  const KernelBuffer& buffer = kernel.buffers[scatter.targets[0]];
  const int64_t step_bytes = Spacing(scatter.offset, dim.slot) * SizeOf(buffer.dtype);
  const int64_t pieces = dim.extent / llvm::divideCeilSigned(kMinRunBytes, step_bytes);
  // Halves of a short row are better than no cut, if each is whole pairs of cache lines.
  const bool has_halves =
      buffer.alignment >= kCacheLineBytes && dim.extent * step_bytes % (4 * kCacheLineBytes) == 0;
  return std::max<int64_t>(pieces, is_only_cut && has_halves ? 2 : 1);
}

// Cuts the outer parallel dimensions first, so that tasks write far apart.
void ChooseTiles(const Kernel& kernel, ScatterSchedule& schedule) {
  const VarSet parallel = SlotsOf(std::get<Scatter>(kernel.form).parallel);
  auto wanted = static_cast<int64_t>(
      std::clamp<double>(2 * schedule.cycles / kMinParallelCycles, 1, kMaxTasks));
  for (const Dim& dim : schedule.loops) {
    int64_t tile = dim.extent;
    if ((parallel & VarBit(dim.slot)) != 0) {
      const bool is_last = &dim == &schedule.loops.back();
      const int64_t most = MostPieces(kernel, dim, is_last && schedule.task_count == 1);
      tile = llvm::divideCeilSigned(dim.extent, std::min(most, wanted));
      if (is_last) tile = llvm::alignTo(tile, schedule.lanes);
    }
    const int64_t count = llvm::divideCeilSigned(dim.extent, tile);
    schedule.tiles.push_back(std::min(tile, dim.extent));
    schedule.task_count *= count;
    wanted = llvm::divideCeilSigned(wanted, count);
  }
}

}  // namespace

ScatterSchedule ScheduleScatter(const Kernel& kernel, const Target& target) {
  const Scatter& scatter = std::get<Scatter>(kernel.form);
  if (scatter.parallel.empty() && scatter.serial.empty()) return {};
  const std::vector<const Expr*> exprs = Reachable(Roots(kernel));
  const Dim innermost = ChooseInnermost(scatter, exprs);

  ScatterSchedule schedule;
  for (const DimList* dims : {&scatter.parallel, &scatter.serial}) {
    absl::c_copy_if(*dims, std::back_inserter(schedule.loops),
                    [&](Dim dim) { return dim.slot != innermost.slot; });
  }
  schedule.loops.push_back(innermost);
  schedule.is_contiguous = StrideOf(scatter.offset, innermost.slot) == 1;
  schedule.lanes =
      LanesFor(innermost.extent,
               schedule.is_contiguous ? NaturalLanes(kernel, target.features) : kLanesInTurn);
  schedule.cycles = Cycles(schedule, exprs);
  ChooseTiles(kernel, schedule);
  return schedule;
}

}  // namespace jitc::cpu
