#include "graph/linear_algebra.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <utility>

#include "graph/array_ops.h"
#include "graph/extents.h"
#include "graph/narrow_ops.h"
#include "graph/term.h"

namespace jitc {
namespace {

using namespace terms;

int RowAxis(Value a) { return a.rank() - 2; }
int ColumnAxis(Value a) { return a.rank() - 1; }

bool RequireMatrices(Builder& b, std::string_view op, Value a, bool square) {
  const auto fail = [&](std::string_view why) {
    b.Fail(InvalidArgument("{}({}): {}", op, ToString(a.type()), why));
  };
  if (!IsInexact(a.dtype())) {
    fail("the elements must be floats or complex numbers");
  } else if (a.rank() < 2) {
    fail("the operand must be a matrix, or a batch of them");
  } else if (square && !Compatible(a.dims()[RowAxis(a)], a.dims().back())) {
    fail("the matrix must be square");
  }
  return b.ok();
}

// `x` in the type that it is computed in.
Term Widen(Builder& b, Value x) { return WidenHalf({b, WidenNarrow(b, x)}); }

// The right-hand side of a system, as matrices.
Term TargetOf(Builder& b, std::string_view op, Value a, Value target) {
  if (target.dtype() != a.dtype() || target.rank() == 0 ||
      !Compatible(target.dims()[std::max(RowAxis(target), 0)], a.dims()[RowAxis(a)])) {
    return {b, b.Fail(InvalidArgument(
                   "{}({}, {}): the operands must have one element type, and as many rows", op,
                   ToString(a.type()), ToString(target.type())))};
  }
  if (target.rank() == 1) target = BroadcastTo(b, target, {ExtentOf(b, target, 0), {1}}, {0});
  return Widen(b, target);
}

// Undoes TargetOf for the solution `x`.
Value ShapedAs(Value target, Term x) {
  Builder& b = x.builder();
  if (target.rank() == 1 && b.ok()) {
    Extents shape = ExtentsOf(b, x);
    shape.pop_back();
    x = x.With(ReshapeTo(b, x, shape));
  }
  return Convert(x, target.dtype());
}

Term Positions(Term like, int axis) {
  Builder& b = like.builder();
  return {b, IotaOf(b, DType::kI32, ExtentsOf(b, like), axis)};
}

// Repeats a vector's elements along the rows of `like`.
Term AlongRows(Term vector, Term like) {
  Builder& b = like.builder();
  return {b, BroadcastTo(b, vector, ExtentsOf(b, like), Sequence(0, vector.rank()))};
}

Term AsColumn(Term vector) {
  Builder& b = vector.builder();
  Extents shape = ExtentsOf(b, vector);
  shape.push_back({1});
  return {b, BroadcastTo(b, vector, shape, Sequence(0, vector.rank()))};
}

Term Diagonal(Term a) {
  const Term kept = Select(Positions(a, RowAxis(a)) == Positions(a, ColumnAxis(a)), a, 0);
  return a.With(ReduceSum(a.builder(), kept, {-1}));
}

// lhs rhs, or adjoint(lhs) rhs
Term Times(Term lhs, Term rhs, bool is_adjoint = false) {
  Builder& b = lhs.builder();
  if (is_adjoint && IsComplex(lhs.dtype())) lhs = Apply(Op::kConj, lhs);
  const Values factors = BroadcastBatches(b, "least_squares", {lhs, rhs});
  if (!b.ok()) return {b, {}};
  const int64_t rows = RowAxis(factors[0]);
  return {b, b.Apply(Op::kDotGeneral, factors,
                     {{Attr::kLhsBatching, Sequence(0, rows)},
                      {Attr::kRhsBatching, Sequence(0, rows)},
                      {Attr::kLhsContracting, Dims{is_adjoint ? rows : rows + 1}},
                      {Attr::kRhsContracting, Dims{rows}},
                      {Attr::kFullPrecision, true}})};
}

Term AdjointTimes(Term lhs, Term rhs) { return Times(lhs, rhs, /*is_adjoint=*/true); }

double Epsilon(DType dtype) {
  return RealType(dtype) == DType::kF32 ? std::numeric_limits<float>::epsilon()
                                        : std::numeric_limits<double>::epsilon();
}

// Element (i, j) of the result is x[rows(i, j), j].
Value PickRows(Builder& b, Value x, Value rows) {
  Dims others = Sequence(0, RowAxis(x));
  others.push_back(ColumnAxis(x));
  Dims sizes;
  for (const int64_t size : x.dims()) sizes.push_back(size == 0 ? 0 : 1);
  return b.Apply(Op::kGather, {x, rows},
                 {{Attr::kCollapsedDims, Dims{RowAxis(x)}},
                  {Attr::kIndexMap, Dims{RowAxis(x)}},
                  {Attr::kOperandBatchingDims, others},
                  {Attr::kIndicesBatchingDims, others},
                  {Attr::kIndexVectorDim, x.rank()},
                  {Attr::kSizes, sizes}});
}

// The x of L U x = target.
Term Substitute(Builder& b, Value factors, Value target) {
  for (const bool lower : {true, false}) {
    target = b.Apply(Op::kTriangularSolve, {factors, target},
                     {{Attr::kLeftSide, true},
                      {Attr::kLower, lower},
                      {Attr::kUnitDiagonal, lower},
                      {Attr::kTranspose, TransposeKind::kNone}});
  }
  return {b, target};
}

// The diagonal of U, negated where a step swapped two rows. Its product is the determinant.
Term SignedPivots(Builder& b, Value a) {
  const Terms lu = ToTerms(b, b.Add(Op::kLu, {Widen(b, a)}));
  if (!b.ok()) return lu[0];
  const Term pivots = Diagonal(lu[0]);
  return Select(lu[1] == Positions(lu[1], lu[1].rank() - 1), pivots, -pivots);
}

Extent Combine(Builder& b, Op op, Extent x, Extent y) {
  if (x.computed || y.computed) {
    return {.computed = b.Apply(op, {AsOperand(b, {x}), AsOperand(b, {y})})};
  }
  if (op == Op::kSubtract) return {x.known - y.known};
  return {op == Op::kMinimum ? std::min(x.known, y.known) : std::max(x.known, y.known)};
}

// As in NumPy, a singular value counts as zero if rounding alone could have made it.
class PseudoInverse {
 public:
  explicit PseudoInverse(Term a) : u_(a), scaled_(a) {
    Builder& b = a.builder();
    const Terms svd = ToTerms(b, b.Add(Op::kSvd, {a}, {{Attr::kVectors, Vectors::kThin}}));
    if (!b.ok()) return;
    const Term s = svd[0];
    const Extent size =
        Combine(b, Op::kMaximum, ExtentOf(b, a, RowAxis(a)), ExtentOf(b, a, ColumnAxis(a)));
    const Term noise =
        Convert({b, b.Reshape(AsOperand(b, {size}), {})}, s.dtype()) * Epsilon(s.dtype());
    const Term is_noise = s <= AlongRows(noise, s) * AlongRows(s.With(ReduceMax(b, s, {-1})), s);
    const Term weights = Select(is_noise, 0, 1 / Select(is_noise, 1, s));
    u_ = svd[1];
    scaled_ = svd[2] * AlongRows(Convert(weights, a.dtype()), svd[2]);
  }

  Term Of(Term y) const { return AdjointTimes(scaled_, AdjointTimes(u_, y)); }
  Term AdjointOf(Term x) const { return Times(u_, Times(scaled_, x)); }

 private:
  Term u_;
  Term scaled_;
};

// Singular vectors have no derivative where two values are equal, but the solution has.
Terms LeastSquaresAndTangent(Term a, Term target, Term da, Term dtarget) {
  const PseudoInverse inverse(a);
  const Term x = inverse.Of(target);
  const auto less = [](Term y, Term z) {
    return y.With(Elementwise(y.builder(), Op::kSubtract, {y, z}));
  };
  const Term turn = AdjointTimes(da, inverse.AdjointOf(x));
  const Term missed = inverse.AdjointOf(AdjointTimes(da, less(target, Times(a, x))));
  return {x, turn + inverse.Of(less(dtarget, Times(da, x)) + missed - Times(a, turn))};
}

}  // namespace

Values Lu(Builder& b, Value a) {
  if (!RequireMatrices(b, "lu", a, /*square=*/false)) return Values(2);
  const Values lu = b.Add(Op::kLu, {a});
  return {lu[0], lu[2]};
}

Value Solve(Builder& b, Value a, Value target) {
  if (!RequireMatrices(b, "solve", a, /*square=*/true)) return {};
  const Term columns = TargetOf(b, "solve", a, target);
  const Terms lu = ToTerms(b, b.Add(Op::kLu, {Widen(b, a)}));
  if (!b.ok()) return {};
  const Values x = BroadcastBatches(b, "solve", {lu[0], AsColumn(lu[2]), columns});
  if (!b.ok()) return {};
  const Value permuted = PickRows(b, x[2], AlongRows({b, x[1]}, {b, x[2]}));
  return ShapedAs(target, Substitute(b, x[0], permuted));
}

Value Inverse(Builder& b, Value a) {
  if (!RequireMatrices(b, "inverse", a, /*square=*/true)) return {};
  const Terms lu = ToTerms(b, b.Add(Op::kLu, {Widen(b, a)}));
  if (!b.ok()) return {};
  const Term permutation = AlongRows(lu[2], lu[0]) == Positions(lu[0], ColumnAxis(a));
  return Convert(Substitute(b, lu[0], Convert(permutation, lu[0].dtype())), a.dtype());
}

Value Determinant(Builder& b, Value a) {
  if (!RequireMatrices(b, "determinant", a, /*square=*/true)) return {};
  const Term pivots = SignedPivots(b, a);
  const Term product(b, ReduceProduct(b, pivots, {-1}));
  // That is the more accurate, unless it left the range of the type on its way.
  const Term size = Exp({b, ReduceSum(b, Log(Abs(pivots)), {-1})});
  const Term safe =
      Term(b, ReduceProduct(b, Apply(Op::kSign, pivots), {-1})) * Convert(size, pivots.dtype());
  const Term agrees = Abs(product - safe) <= size * std::sqrt(Epsilon(size.dtype()));
  return Convert(Select(agrees, product, safe), a.dtype());
}

Values LogDeterminant(Builder& b, Value a) {
  if (!RequireMatrices(b, "log_determinant", a, /*square=*/true)) return Values(2);
  const Term pivots = SignedPivots(b, a);
  return {Convert({b, ReduceProduct(b, Apply(Op::kSign, pivots), {-1})}, a.dtype()),
          Convert({b, ReduceSum(b, Log(Abs(pivots)), {-1})}, RealType(a.dtype()))};
}

Values Qr(Builder& b, Value a, bool full) {
  if (!RequireMatrices(b, "qr", a, /*square=*/false)) return Values(2);
  const Terms qr = ToTerms(b, b.Add(Op::kQr, {Widen(b, a)}));
  if (!b.ok()) return Values(2);
  const int rows = RowAxis(a), columns = ColumnAxis(a);
  Extents shape = ExtentsOf(b, a);
  const Extent diagonal = Combine(b, Op::kMinimum, shape[rows], shape[columns]);
  Value reflectors = SliceAlong(b, qr[0], columns, {0}, diagonal);
  Term r = Select(Positions(qr[0], rows) <= Positions(qr[0], columns), qr[0], 0);
  if (full) {
    shape[columns] = Combine(b, Op::kSubtract, shape[rows], diagonal);
    reflectors = b.Concatenate({reflectors, BroadcastTo(b, ScalarLike(b, r, 0), shape)}, columns);
  } else {
    r = r.With(SliceAlong(b, r, rows, {0}, diagonal));
  }
  const Term q(b, b.Apply(Op::kHouseholderProduct, {reflectors, qr[1]}));
  return {Convert(q, a.dtype()), Convert(r, a.dtype())};
}

Value LeastSquares(Builder& b, Value a, Value target) {
  if (!RequireMatrices(b, "least_squares", a, /*square=*/false)) return {};
  const Term columns = TargetOf(b, "least_squares", a, target);
  const Term matrix = Widen(b, a);
  GraphPtr solve = Region(b, {matrix.type(), columns.type()},
                          [](const Terms& x) { return Terms{PseudoInverse(x[0]).Of(x[1])}; });
  GraphPtr rule =
      Region(b, {matrix.type(), columns.type(), matrix.type(), columns.type()},
             [](const Terms& x) { return LeastSquaresAndTangent(x[0], x[1], x[2], x[3]); });
  if (!b.ok()) return {};
  return ShapedAs(
      target, {b, b.Apply(Op::kCall, {matrix, columns}, {{Attr::kDerivative, Derivative::kJvpRule}},
                          {std::move(solve), std::move(rule)})});
}

Values Eigh(Builder& b, Value a, bool lower) {
  if (!RequireMatrices(b, "eigh", a, /*square=*/true)) return Values(2);
  const Values eigh =
      b.Add(Op::kEigh, {a}, {{Attr::kLower, lower}, {Attr::kVectors, Vectors::kThin}});
  return {eigh[0], eigh[1]};
}

Values Svd(Builder& b, Value a, bool full) {
  if (!RequireMatrices(b, "svd", a, /*square=*/false)) return Values(3);
  const Values svd =
      b.Add(Op::kSvd, {a}, {{Attr::kVectors, full ? Vectors::kFull : Vectors::kThin}});
  return {svd[1], svd[0], svd[2]};
}

}  // namespace jitc
