#include "test/support/factorizations.h"

#include <utility>

#include "graph/array_ops.h"
#include "graph/extents.h"
#include "graph/linear_algebra.h"

namespace jitc {
namespace {

// left diag(values) right, from the first vectors of each.
Value Recombined(Builder& b, Value left, Value values, Value right) {
  const int rows = left.rank() - 2;
  const Extent count = ExtentOf(b, values, rows);
  right = SliceAlong(b, right, rows, {0}, count);
  const Value weights =
      BroadcastTo(b, b.Convert(values, left.dtype()), ExtentsOf(b, right), Sequence(0, rows + 1));
  return Matmul(b, SliceAlong(b, left, rows + 1, {0}, count),
                b.Apply(Op::kMultiply, {weights, right}));
}

Value Gram(Builder& b, Value columns) { return Matmul(b, AdjointOf(b, columns), columns); }

}  // namespace

Value AdjointOf(Builder& b, Value a) {
  Dims order = Sequence(0, a.rank());
  std::swap(order[a.rank() - 2], order.back());
  return b.Transpose(IsComplex(a.dtype()) ? b.Apply(Op::kConj, {a}) : a, order);
}

Values Factorized(Builder& b, Op op, Value a, bool full) {
  if (op == Op::kLu) return b.Add(op, {a});
  if (op == Op::kQr) return Qr(b, a, full);
  if (op == Op::kEigh) {
    const Values eigh = Eigh(b, a, /*lower=*/!full);
    return {eigh[0], Recombined(b, eigh[1], eigh[0], AdjointOf(b, eigh[1])), Gram(b, eigh[1])};
  }
  const Values svd = Svd(b, a, full);
  return {svd[1], Recombined(b, svd[0], svd[1], svd[2]), Gram(b, svd[0]),
          Gram(b, AdjointOf(b, svd[2]))};
}

}  // namespace jitc
