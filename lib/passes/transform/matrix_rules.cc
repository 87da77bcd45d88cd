// The tangents of linear algebra. Each follows from differentiating the equation that defines it.
#include <algorithm>

#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

// For a null value these are not axes, but the builder has failed by then.
int64_t RowAxis(Term a) { return a.rank() - 2; }
int64_t ColumnAxis(Term a) { return a.rank() - 1; }
Quantity Rows(Term a) { return LengthOf(a, RowAxis(a)); }
Quantity Columns(Term a) { return LengthOf(a, ColumnAxis(a)); }

Term Conj(Term a) { return IsComplex(a.dtype()) ? Apply(Op::kConj, a) : a; }
Term Real(Term a) { return Convert(a, RealType(a.dtype())); }
Term Transposed(Term a) { return MoveAxis(a, RowAxis(a), ColumnAxis(a)); }
Term Adjoint(Term a) { return Conj(Transposed(a)); }
Term Times(Term a, Term b) {
  const Dims batch = Sequence(0, std::max<int64_t>(RowAxis(a), 0));
  return a.With(a.builder().Apply(Op::kDotGeneral, {a, b},
                                  {{Attr::kFullPrecision, true},
                                   {Attr::kLhsBatching, batch},
                                   {Attr::kRhsBatching, batch},
                                   {Attr::kLhsContracting, DimSpan{ColumnAxis(a)}},
                                   {Attr::kRhsContracting, DimSpan{RowAxis(a)}}}));
}

// The row of each element less its column.
Term Depth(Term a) {
  const Quantities shape = ShapeOf(a);
  return Positions(a.builder(), shape, RowAxis(a)) - Positions(a.builder(), shape, ColumnAxis(a));
}
Term Below(Term a) { return Select(Depth(a) > 0, a, 0); }
Term Upper(Term a) { return Select(Depth(a) <= 0, a, 0); }
Term OnDiagonal(Term a) { return Select(Depth(a) == 0, a, 0); }
Term Diagonal(Term a) { return Sum(OnDiagonal(a), {RowAxis(a)}); }
Term UnitLower(Term a) { return Select(Depth(a) == 0, 1, Below(a)); }
Term Hermitian(Term lower) {
  return Below(lower) + Adjoint(Below(lower)) + Convert(Real(OnDiagonal(lower)), lower.dtype());
}

// Cuts it, or pads it with zeros.
Term Resized(Term a, Quantity rows, Quantity columns) {
  return PadAlong(PadAlong(a, RowAxis(a), 0, rows - Rows(a)), ColumnAxis(a), 0,
                  columns - Columns(a));
}

// A matrix like `a`, each of whose rows is `vector`.
Term InEachRow(Term vector, Term a) {
  if (!a.builder().ok()) return a;
  Dims axes = Sequence(0, a.rank() - 1);
  axes.back() = ColumnAxis(a);
  return Expand(Convert(vector, a.dtype()), ShapeOf(a), axes);
}

enum Side : uint8_t { kLeft, kRight };
enum Triangle : uint8_t { kLower, kUnitLower, kUpper };

Term Solve(Side side, Triangle triangle, Term a, Term b) {
  return a.With(a.builder().Apply(Op::kTriangularSolve, {a, b},
                                  {{Attr::kLeftSide, side == kLeft},
                                   {Attr::kLower, triangle != kUpper},
                                   {Attr::kUnitDiagonal, triangle == kUnitLower}}));
}

// 1 / gap off the diagonal, and 0 on it.
Term OverGaps(Term gaps) {
  const Term is_own = Depth(gaps) == 0;
  return Select(is_own, 0, 1 / Select(is_own, 1, gaps));
}

Term Cholesky(Term l, Term t) {
  const Term m = Solve(kLeft, kLower, l, Solve(kRight, kUpper, Adjoint(l), Hermitian(t)));
  return Times(Select(Depth(l) >= 0, l, 0), Below(m) + OnDiagonal(m) * 0.5);
}

// The factors are completed to square ones with the identity. The last row's pivot divides nothing,
// so it may be zero.
Term Lu(Term packed, Term order, Term t) {
  const Quantity m = Rows(t);
  const Quantity n = Columns(t);
  const Term l = UnitLower(Resized(Below(packed), m, m));
  Term u = Resized(Upper(packed), n, n);
  const Term is_unused = Positions(t.builder(), ShapeOf(u), RowAxis(u)) >=
                         Expand((m - 1).Scalar(t.builder()), ShapeOf(u));
  u = Select(is_unused & (Depth(u) == 0), 1, u);
  t = TakeAlong(t, Expand(order, ShapeOf(t), Sequence(0, order.rank())), RowAxis(t));
  t = Solve(kLeft, kUnitLower, l, t);
  const Term inner = Below(Solve(kRight, kUpper, u, t));
  return Times(l, inner) + Upper(t - Times(Resized(inner, m, m), Upper(packed)));
}

Values Qr(Term packed, Term scales, Term t) {
  const Quantity m = Rows(t);
  const Quantity n = Columns(t);
  const Quantity k = Smaller(m, n);
  const Term reflectors = Resized(packed, m, k);
  const Term q = t.With(t.builder().Apply(Op::kHouseholderProduct, {reflectors, scales}));
  const Term r = Upper(Resized(packed, k, n));
  const Term y = Solve(kRight, kUpper, Resized(r, k, k), Resized(t, m, k));
  const Term c = Times(Adjoint(q), y);
  const Term rotation = Below(c) - Adjoint(Below(c)) + OnDiagonal(c - Conj(c)) * 0.5;
  const Term dq = y + Times(q, rotation - c);
  const Term dr = Upper(Times(Adjoint(q), t) - Times(rotation, r));
  // The reflectors are the L of an LU factorisation of I - Q, and their scales the diagonal of U.
  const Term v = UnitLower(reflectors);
  const Term top = Resized(v, k, k);
  const Term minus_q = -Resized(q, k, k);
  Term u = Solve(kLeft, kUnitLower, top, Select(Depth(top) == 0, minus_q + 1, minus_q));
  const Term scale = InEachRow(scales, u);
  u = Select(Depth(u) == 0, Select(scale == 0, 1, scale), u);
  const Term w = Solve(kRight, kUpper, u, -dq);
  const Term inner = Upper(Solve(kLeft, kUnitLower, top, Resized(w, k, k)));
  return {Resized(Below(w - Times(v, inner)), m, n) + Resized(dr, m, n), Diagonal(inner) * scales};
}

Values Eigh(Term values, Term vectors, Term t) {
  const Term inner = Times(Adjoint(vectors), Times(Hermitian(t), vectors));
  const Term own = InEachRow(values, inner);
  return {Real(Diagonal(inner)), Times(vectors, inner * OverGaps(own - Transposed(own)))};
}

// What `moved` adds to `vectors` outside the space that they span.
Term Outside(Term vectors, Term moved, Term values) {
  return (moved - Times(vectors, Times(Adjoint(vectors), moved))) / InEachRow(values, moved);
}

Values Svd(const Site& s, Term t) {
  const Quantity m = Rows(t);
  const Quantity n = Columns(t);
  const Quantity k = Smaller(m, n);
  const Term values = s.y[0];
  const Term u = Resized(s.y[1], m, k);
  const Term v = Adjoint(Resized(s.y[2], k, n));
  const Term inner = Times(Adjoint(u), Times(t, v));
  const Term across = InEachRow(values, inner);
  const Term down = Transposed(across);
  const Term gaps = OverGaps((across - down) * (across + down));
  const auto symmetric = [](Term a) { return a + Adjoint(a); };
  const Term phase = OnDiagonal(inner - Conj(inner)) * Select(across == 0, 0, 0.5 / across);
  Term du = Times(u, gaps * symmetric(inner * across) + phase);
  Term dv = Times(v, gaps * symmetric(inner * down));
  const bool may_be_tall = !Larger(m - n, 0).Is(0);
  const bool may_be_wide = !Larger(n - m, 0).Is(0);
  if (may_be_tall) du = du + Outside(u, Times(t, v), values);
  if (may_be_wide) dv = dv + Outside(v, Times(Adjoint(t), u), values);
  const bool is_full = s.node.attrs.Enum<Vectors>(Attr::kVectors) == Vectors::kFull;
  const auto missing = [&](Term like) {
    return Missing(like, "the full vectors of an svd have no derivative: use the thin ones");
  };
  return {Real(Diagonal(inner)), is_full && may_be_tall ? missing(s.y[1]) : du,
          is_full && may_be_wide ? missing(s.y[2]) : Adjoint(dv)};
}

}  // namespace

std::optional<Values> LinearizeFactorization(const Site& s, Term tangent) {
  const bool is_lower = s.Int(Attr::kLower) != 0;
  switch (s.node.op) {
    case Op::kCholesky:
      return Values{is_lower ? Cholesky(s.y[0], tangent)
                             : Adjoint(Cholesky(Adjoint(s.y[0]), Adjoint(tangent)))};
    case Op::kEigh:
      return Eigh(s.y[0], s.y[1], is_lower ? tangent : Adjoint(tangent));
    case Op::kLu:
      return Values{Lu(s.y[0], s.y[2], tangent), {}, {}};
    case Op::kQr:
      return Qr(s.y[0], s.y[1], tangent);
    case Op::kSvd:
      return Svd(s, tangent);
    default:
      return std::nullopt;
  }
}

// The product is I - V T V*, where T is diag(scales) / (I + above(V* V) diag(scales)).
Term LinearizeHouseholderProduct(const Site& s, ValueSpan tangents) {
  const GraphPtr product = Region(s.b, TypesOf(s.x), [](const Terms& x) {
    const Term v = UnitLower(Resized(x[0], Rows(x[0]), Columns(x[1])));
    const Term gram = Times(Adjoint(v), v);
    const Term inverse = Select(Depth(gram) == 0, 1, gram * InEachRow(x[1], gram));
    const Term top = Adjoint(Resized(v, Columns(x[0]), Columns(v)));
    return Terms{-Times(v * InEachRow(x[1], v), Solve(kLeft, kUpper, inverse, top))};
  });
  if (!s.b.ok()) return s.y[0];
  return OrZeros(Pushforward(s.b, *product, ToValues(s.x), tangents, Present(tangents)).tangents[0],
                 s.y[0]);
}

Term LinearizeTriangularSolve(const Site& s, ValueSpan tangents) {
  Term right = OrZeros(tangents[1], s.x[1]);
  if (tangents[0]) {
    Term t(s.b, tangents[0]);
    const Term depth = s.Int(Attr::kLower) != 0 ? Depth(t) : -Depth(t);
    t = Select(depth >= s.Int(Attr::kUnitDiagonal), t, 0);
    const auto kind = s.node.attrs.Enum<TransposeKind>(Attr::kTranspose);
    if (kind != TransposeKind::kNone) t = Transposed(t);
    if (kind == TransposeKind::kAdjoint) t = Conj(t);
    right = right - (s.Int(Attr::kLeftSide) != 0 ? Times(t, s.y[0]) : Times(s.y[0], t));
  }
  return s.On({s.x[0], right})[0];
}

Term OrthogonalFactor(Term a, Term packed) {
  const Quantity k = Smaller(Rows(a), Columns(a));
  return Solve(kRight, kUpper, Resized(packed, k, k), Resized(a, Rows(a), k));
}

}  // namespace jitc::transform
