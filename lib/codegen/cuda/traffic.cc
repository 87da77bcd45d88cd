#include "codegen/cuda/traffic.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "absl/algorithm/container.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/points.h"
#include "kernel/rewrite.h"

namespace jitc::cuda {
namespace {

constexpr double kScattered = 1 << 20;  // The stride of an index that comes from data.
// Records of up to this many fields are read whole.
constexpr int64_t kMaxWideStride = 4;

// For accesses that differ between the lanes of a run: those that can be wide, less the others.
double WideMajority(ExprPool& pool, const DimList& dims, const Accesses& accesses, int lanes) {
  const Expr* run = VarOf(pool, {kStepSlot, PointCount(dims) / lanes});
  Rewriter at_first = At(pool, PointAt(pool, dims, run, lanes, 0));
  Rewriter at_last = At(pool, PointAt(pool, dims, run, lanes, lanes - 1));
  double majority = 0;
  for (const Access& access : accesses) {
    const Expr* first = at_first(access.offset);
    const auto span = ConstantInt(pool.Affine({at_last(access.offset), first}, {1, -1}));
    if (span == 0) continue;
    const bool is_aligned = absl::c_all_of(AffineView(first).coefficients,
                                           [&](int64_t factor) { return factor % lanes == 0; });
    const bool is_wide = is_aligned && span && std::abs(*span) <= kMaxWideStride * (lanes - 1);
    majority += is_wide ? 1.01 * access.count : -access.count;  // A draw counts as a win.
  }
  return majority;
}

}  // namespace

Accesses LoadAccesses(ExprSpan roots, absl::Span<const KernelBuffer> buffers) {
  Accesses accesses;
  for (const Expr* expr : Reachable(roots)) {
    if (expr->kind != ExprKind::kLoad || buffers[expr->buffer()].local) continue;
    accesses.push_back({expr->operands[0], SizeOf(expr->dtype)});
  }
  return accesses;
}

Accesses AccessesOf(const Sweep& sweep, absl::Span<const KernelBuffer> buffers) {
  Accesses accesses = LoadAccesses(Roots(sweep), buffers);
  for (const Store& store : sweep.stores) {
    const KernelBuffer& buffer = buffers[store.buffer];
    if (!buffer.local) accesses.push_back({store.offset, SizeOf(buffer.dtype)});
  }
  for (Access& access : accesses) {
    const bool repeats = (access.offset->vars & SlotsOf(sweep.dims)) != 0;
    access.count = repeats ? static_cast<double>(PointCount(sweep.dims)) : 1;
  }
  return accesses;
}

std::vector<int> ChangingInputs(const Loop& loop, absl::Span<const KernelBuffer> buffers) {
  std::vector<int> inputs;
  for (const Expr* expr : Reachable(Roots(loop))) {
    if (expr->kind == ExprKind::kLoad && MayChange(buffers[expr->buffer()]))
      inputs.push_back(expr->buffer());
  }
  return inputs;
}

double TypicalStride(const Expr* offset, int slot) {
  if (!offset->DependsOn(slot)) return 0;
  switch (offset->kind) {
    case ExprKind::kVar:
      return 1;
    case ExprKind::kAffine: {
      double stride = 0;
      for (size_t i = 0; i < offset->operands.size(); ++i) {
        // A quotient by more than a warp's width is the same across most warps.
        const double step = TypicalStride(offset->operands[i], slot);
        if (step * kWarpSize >= 1) stride += std::abs(offset->ints[i]) * step;
      }
      return stride;
    }
    case ExprKind::kFloorDiv:
      return TypicalStride(offset->operands[0], slot) / offset->ints[0];
    case ExprKind::kMod:
    case ExprKind::kClamp:
      return TypicalStride(offset->operands[0], slot);
    default:
      return kScattered;
  }
}

double SectorsAlong(const Accesses& accesses, Dim dim) {
  // A warp spans several short stretches, which are taken to be far apart.
  const double length = std::min<double>(dim.extent, kWarpSize);
  double sectors = 0;
  for (const Access& access : accesses) {
    const double bytes = TypicalStride(access.offset, dim.slot) * access.element_size * length;
    sectors += access.count * std::clamp(bytes / kSectorBytes, 1.0, length) * kWarpSize / length;
  }
  return sectors;
}

double MoveCheapestLast(DimList& dims, const Accesses& accesses) {
  double fewest = std::numeric_limits<double>::infinity();
  auto cheapest = dims.end();
  for (auto dim = dims.begin(); dim != dims.end(); ++dim) {
    const double sectors = SectorsAlong(accesses, *dim);
    if (sectors > fewest) continue;
    fewest = sectors;
    cheapest = dim;
  }
  if (!dims.empty()) std::rotate(cheapest, cheapest + 1, dims.end());
  return fewest;
}

int LanesFor(ExprPool& pool, const DimList& dims, const Accesses& accesses, int64_t most) {
  if (dims.empty()) return 1;
  int widest = 1;
  for (const Access& access : accesses) {
    if (access.offset->DependsOn(dims.back().slot)) widest = std::max(widest, access.element_size);
  }
  int lanes = kWidestAccess / widest;
  most = std::min(most, PointCount(dims));
  while (lanes > 1 && (lanes > most || WideMajority(pool, dims, accesses, lanes) <= 0)) lanes /= 2;
  return lanes;
}

int64_t InstructionCount(ExprSpan roots) {
  int64_t count = 1;
  for (const Expr* expr : Reachable(roots)) {
    if (expr->kind == ExprKind::kOp) count += Info(expr->op).cost;
    if (expr->kind == ExprKind::kLoad || expr->kind == ExprKind::kInRange) ++count;
  }
  return count;
}

}  // namespace jitc::cuda
