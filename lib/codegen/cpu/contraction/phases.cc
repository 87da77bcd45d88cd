#include "codegen/cpu/contraction/phases.h"

#include <algorithm>
#include <numeric>
#include <optional>
#include <utility>

#include "absl/algorithm/container.h"

#include "artifact/steps.h"
#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/contraction/schedule.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/canonicalize.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

int AddTemporary(Kernel& kernel, DType dtype, int64_t size) {
  kernel.buffers.push_back({.dtype = dtype, .size = size, .alignment = kBufferAlignment});
  return static_cast<int>(kernel.buffers.size()) - 1;
}

Kernel WithForm(Kernel kernel, Loop loop) {
  kernel.form = std::move(loop);
  Canonicalize(kernel);
  return kernel;
}

// `operand` with `x` and `y` for the two variables, both at once.
const Expr* Evaluated(ExprPool& pool, const Expr* operand, Dim u, Dim v, const Expr* x,
                      const Expr* y) {
  return Rewriter(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kVar) return nullptr;
    return expr.slot() == u.slot ? x : expr.slot() == v.slot ? y : &expr;
  })(operand);
}

// The coprime {a, b} such that `operand` sees the two variables only as a * u + b * v: that is how
// a convolution's position and tap move over its input.
std::optional<std::pair<int64_t, int64_t>> WindowSteps(ExprPool& pool, const Expr* operand, Dim u,
                                                       Dim v) {
  for (const Expr* expr : Reachable({operand})) {
    if (!expr->is_index()) continue;
    int64_t a = StrideOf(expr, u.slot).value_or(0);
    int64_t b = StrideOf(expr, v.slot).value_or(0);
    if (a == 0 || b == 0 || (a < 0) != (b < 0)) continue;
    const int64_t common = std::gcd(a, b);
    a = std::abs(a) / common;
    b = std::abs(b) / common;
    // Otherwise the sums are no fewer than the pairs.
    if (a * (u.extent - 1) + b * (v.extent - 1) + 1 >= u.extent * v.extent) return std::nullopt;

    // Over ranges so wide that nothing is simplified by them.
    constexpr Range kWide = {-(int64_t{1} << 30), int64_t{1} << 30};
    const Expr* x = pool.Var(u.slot, kWide);
    const Expr* y = pool.Var(v.slot, kWide);
    const bool slides = Evaluated(pool, operand, u, v, pool.Shift(x, b), y) ==
                        Evaluated(pool, operand, u, v, x, pool.Shift(y, a));
    return slides ? std::optional(std::pair(a, b)) : std::nullopt;
  }
  return std::nullopt;
}

// The array that the lhs is computed into. It has one dimension for each window that slides, so
// that a convolution stages a padded copy of its input and not the patches.
class Staging {
 public:
  explicit Staging(Kernel& kernel)
      : kernel_(kernel), pool_(*kernel.pool), c_(std::get<Contraction>(kernel.form)) {
    for (const Dim& dim : Joined({c_.batch, c_.m, c_.k})) {
      if (value_->DependsOn(dim.slot)) axes_.push_back({dim, pool_.Var(dim.slot, dim.range())});
    }
    const size_t count = axes_.size();
    while (MergeSomeWindow()) {
    }
    if (axes_.size() < count) {
      absl::c_sort(axes_, [&](const Axis& a, const Axis& b) {
        return IsOuter(value_, kernel, a.dim, b.dim);
      });
    }
  }

  // Returns the kernel that fills the array, and makes the contraction read it.
  Kernel Apply(const Target& target) {
    const std::optional<DType> narrow = GroupedType(c_, target);
    const bool has_groups = narrow && MoveDepthInnermost();
    if (has_groups) value_ = pool_.Convert(value_->operands[0], *narrow);
    DimList dims;
    ExprList index;
    for (const Axis& axis : axes_) {
      dims.push_back(axis.dim);
      index.push_back(axis.position);
    }
    const Dims extents = ExtentsOf(dims);
    const int buffer =
        AddTemporary(kernel_, value_->dtype, PointCount(dims) + (has_groups ? 1 : 0));
    c_.lhs = pool_.Convert(pool_.Load(value_->dtype, buffer, pool_.Linearize(index, extents)),
                           c_.lhs->dtype);
    const Store store{buffer, pool_.Linearize(VarsOf(pool_, dims), extents), value_};
    return WithForm(kernel_, {dims, {{.stores = {store}}}});
  }

 private:
  struct Axis {
    Dim dim;
    const Expr* position;  // In the contraction's variables.
  };

  bool MergeSomeWindow() {
    for (auto outer = axes_.begin(); outer != axes_.end(); ++outer) {
      for (auto inner = outer + 1; inner != axes_.end(); ++inner) {
        if (!MergeWindow(*outer, *inner)) continue;
        axes_.erase(inner);
        return true;
      }
    }
    return false;
  }

  bool MergeWindow(Axis& into, const Axis& other) {
    const auto steps = WindowSteps(pool_, value_, into.dim, other.dim);
    if (!steps) return false;
    const auto [a, b] = *steps;
    const Expr* position = pool_.Affine({into.position, other.position}, {a, b});
    Dim merged{into.dim.slot, position->range.size()};
    if (into.dim.limit != nullptr || other.dim.limit != nullptr) {
      const auto count = [&](Dim dim) {
        return dim.limit != nullptr ? pool_.Clamp(dim.limit, {0, dim.extent})
                                    : pool_.Index(dim.extent);
      };
      // If either has no points, there is none.
      const Expr* any = pool_.Multiply(pool_.Clamp(count(into.dim), {0, 1}),
                                       pool_.Clamp(count(other.dim), {0, 1}));
      merged.limit =
          pool_.Multiply(any, pool_.Affine({count(into.dim), count(other.dim)}, {a, b}, 1 - a - b));
    }

    // With a * x + b * y = 1, x * p and y * p for the variables make their sum p.
    int64_t x = 0;
    while ((1 - a * x) % b != 0) ++x;
    const int64_t y = (1 - a * x) / b;
    const Expr* p = pool_.Var(merged.slot, merged.range());
    value_ = Evaluated(pool_, value_, into.dim, other.dim, pool_.Scale(p, x), pool_.Scale(p, y));
    into = {merged, position};
    return true;
  }

  // Tries to make neighbours along k neighbours in memory.
  bool MoveDepthInnermost() {
    const auto axis = absl::c_find_if(
        axes_, [&](const Axis& a) { return StrideOf(a.position, c_.k.back().slot) == 1; });
    if (axis == axes_.end() || !value_->Is(Op::kConvert)) return false;
    std::rotate(axis, axis + 1, axes_.end());
    return true;
  }

  Kernel& kernel_;
  ExprPool& pool_;
  Contraction& c_;
  const Expr* value_ = c_.lhs;
  std::vector<Axis> axes_;
};

// Makes each piece of the depth a batch with sums of its own. Returns the kernel that adds them up
// and runs the epilogue.
Kernel SplitDepth(Kernel& kernel, int64_t pieces) {
  Dim piece{Renumber(kernel), pieces};
  ExprPool& pool = *kernel.pool;
  auto& c = std::get<Contraction>(kernel.form);
  const DType dtype = c.result->dtype;
  Dim& k = c.k[0];
  const int64_t length = k.extent / pieces;
  if (k.limit != nullptr) {
    const Expr* whole = pool.Clamp(k.limit, {0, k.extent});
    piece.limit = pool.Clamp(pool.FloorDiv(pool.Shift(whole, length - 1), length), {1, pieces});
    k.limit = pool.Affine({whole, pool.Var(piece.slot, piece.range())}, {1, -length});
  }
  const DimList dims = Joined({{piece}, c.batch, c.m, c.n});
  const int buffer = AddTemporary(kernel, dtype, PointCount(dims));
  const Expr* offset = pool.Linearize(VarsOf(pool, dims), ExtentsOf(dims));

  Loop total = AsLoop(c, pool);
  total.sweeps[0].dims = {piece};
  total.sweeps[0].reductions[0].inputs = {pool.Load(dtype, buffer, offset)};
  total.sweeps[0].reductions[0].may_fuse_product = false;

  k.extent = length;
  Rewriter split =
      Substitution(pool, k.slot, pool.Linearize(VarsOf(pool, {piece, k}), {pieces, k.extent}));
  c.lhs = split(c.lhs);
  c.rhs = split(c.rhs);
  c.stores = {{buffer, offset, c.result}};
  c.batch.insert(c.batch.begin(), piece);
  if (k.extent == 1) c.k.erase(c.k.begin());
  return WithForm(kernel, std::move(total));
}

}  // namespace

std::vector<Kernel> ContractionPhases(Kernel kernel, const Target& target) {
  const Kernel original = kernel;
  Orient(kernel, target);
  const auto contraction = [&]() -> const Contraction& {
    return std::get<Contraction>(kernel.form);
  };
  std::vector<Kernel> phases;
  GroupDepth(kernel, target);
  if (!contraction().k.empty() && contraction().group_size == 1 && NeedsStaging(kernel)) {
    phases.push_back(Staging(kernel).Apply(target));
    GroupDepth(kernel, target);
  }
  if (!MultiplicationOf(kernel)) {
    return {WithForm(original, AsLoop(std::get<Contraction>(original.form), *original.pool))};
  }
  std::optional<Kernel> total;
  if (const int64_t pieces = DepthPieces(contraction()); pieces > 1)
    total = SplitDepth(kernel, pieces);
  phases.push_back(std::move(kernel));
  if (total) phases.push_back(*std::move(total));
  return phases;
}

}  // namespace jitc::cpu
