#include "codegen/cuda/points.h"

#include <numeric>

#include "llvm/Support/MathExtras.h"

namespace jitc::cuda {
namespace {

// 4x + 1 <= 9 => x <= 2, so that the lanes of a run share one test where they agree.
const Expr* InRangeInLowestTerms(ExprPool& pool, const Expr* index, Range range) {
  AffineView view(index);
  int64_t divisor = 0;
  for (const int64_t coefficient : view.coefficients) divisor = std::gcd(divisor, coefficient);
  if (divisor <= 1) return pool.InRange(index, range);
  for (int64_t& coefficient : view.coefficients) coefficient /= divisor;
  return pool.InRange(pool.Affine(view.terms, view.coefficients),
                      {llvm::divideCeilSigned(range.min - view.constant, divisor),
                       llvm::divideFloorSigned(range.max - view.constant, divisor)});
}

// Where the points share their indices before a dimension, they rise along it.
const Expr* WithinLimits(ExprPool& pool, absl::Span<const Dim> dims, const Expr* first,
                         int64_t count, bool all) {
  const Expr* last = pool.Clamp(pool.Shift(first, count - 1), {0, PointCount(dims) - 1});
  const Expr* holds = pool.Bool(true);
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d].limit == nullptr) continue;
    const int64_t stride = PointCount(dims.subspan(d + 1));
    const auto before = [&](const Expr* point) {
      return pool.FloorDiv(point, stride * dims[d].extent);
    };
    const Expr* wraps = d == 0 ? pool.Bool(false) : pool.Below(before(first), before(last));
    const Expr* index = pool.Mod(pool.FloorDiv(all ? last : first, stride), dims[d].extent);
    const Expr* is_below = pool.Below(index, dims[d].limit);
    holds = pool.And(holds, all ? pool.And(is_below, pool.Apply(Op::kNot, {wraps}))
                                : pool.Apply(Op::kOr, {is_below, wraps}));
  }
  return holds;
}

}  // namespace

const Expr* FlatIndex(ExprPool& pool, absl::Span<const Dim> dims) {
  const Expr* index = pool.Index(0);
  for (const Dim dim : dims) index = pool.Affine({index, VarOf(pool, dim)}, {dim.extent, 1});
  return index;
}

Point PointAt(ExprPool& pool, absl::Span<const Dim> dims, const Expr* run, int lanes, int lane) {
  const int64_t count = PointCount(dims);
  const Expr* flat = pool.Scale(run, lanes, lane);
  Point point{.is_inside = InRangeInLowestTerms(pool, flat, {0, count - 1})};
  // Clamping whole runs keeps their lanes neighbours.
  flat = count % lanes == 0 ? pool.Scale(pool.Clamp(run, {0, count / lanes - 1}), lanes, lane)
                            : pool.Clamp(flat, {0, count - 1});
  Dims extents;
  for (const Dim dim : dims) extents.push_back(dim.extent);
  const ExprList index = pool.Delinearize(flat, extents);
  for (size_t d = 0; d < dims.size(); ++d) point.values.emplace_back(dims[d].slot, index[d]);
  return point;
}

Point Joined(ExprPool& pool, Point a, const Point& b) {
  a.values.insert(a.values.end(), b.values.begin(), b.values.end());
  a.is_inside = Both(pool, a.is_inside, b.is_inside);
  return a;
}

const Expr* AnyWithinLimits(ExprPool& pool, absl::Span<const Dim> dims, const Expr* first,
                            int64_t count) {
  return WithinLimits(pool, dims, first, count, /*all=*/false);
}

const Expr* AllWithinLimits(ExprPool& pool, absl::Span<const Dim> dims, const Expr* first,
                            int64_t count) {
  return WithinLimits(pool, dims, first, count, /*all=*/true);
}

const Expr* RunsWithinLimit(ExprPool& pool, absl::Span<const Dim> dims, int64_t length) {
  if (dims.empty() || dims[0].limit == nullptr) return nullptr;
  return pool.FloorDiv(pool.Scale(dims[0].limit, PointCount(dims.subspan(1)), length - 1), length);
}

Rewriter At(ExprPool& pool, const Point& point) {
  VarSet slots = 0;
  for (const auto& [slot, value] : point.values) slots |= VarBit(slot);
  return {pool, [&pool, point, slots](Rewriter& self, const Expr& expr) -> const Expr* {
            if ((expr.vars & slots) == 0) return &expr;
            if (expr.kind == ExprKind::kInRange) {
              return InRangeInLowestTerms(pool, self(expr.operands[0]),
                                          {expr.ints[0], expr.ints[1]});
            }
            for (const auto& [slot, value] : point.values) {
              if (expr.kind == ExprKind::kVar && expr.slot() == slot) return self.Bind(expr, value);
            }
            return nullptr;
          }};
}

Store At(ExprPool& pool, Rewriter& at, const Point& point, const Store& store) {
  const Expr* guard = store.guard != nullptr ? at(store.guard) : nullptr;
  return {store.buffer, at(store.offset), at(store.value), Both(pool, guard, point.is_inside)};
}

}  // namespace jitc::cuda
