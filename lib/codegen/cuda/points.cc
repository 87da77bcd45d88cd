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
              if (expr.kind == ExprKind::kVar && expr.slot() == slot) return value;
            }
            return nullptr;
          }};
}

Store At(ExprPool& pool, Rewriter& at, const Point& point, const Store& store) {
  const Expr* guard = store.guard != nullptr ? at(store.guard) : nullptr;
  return {store.buffer, at(store.offset), at(store.value), Both(pool, guard, point.is_inside)};
}

}  // namespace jitc::cuda
