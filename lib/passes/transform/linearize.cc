#include "graph/dims.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

// Equal extremes share the derivative.
Term LinearizeExtreme(const Site& s, ValueSpan tangents) {
  const Dims& axes = s.Ints(Attr::kDimensions);
  const Term y = s.y[0];
  const Term wins = s.x[0] == Expand(y, ShapeOf(s.x[0]), OtherDims(s.x[0].rank(), axes));
  Term count = Sum(Convert(wins, y.dtype()), axes);
  Term sum = Sum(Select(wins, OrZeros(tangents[0], s.x[0]), 0), axes);
  if (tangents[1]) {
    const Term stays = Expand(s.x[1], ShapeOf(y)) == y;
    count = count + Convert(stays, y.dtype());
    sum = sum + Select(stays, Expand(y.With(tangents[1]), ShapeOf(y)), 0);
  }
  return sum / Select(count == 0, 1, count);
}

// The part of `t` that changes the magnitude of the complex number `x`.
Term Radial(Term x, Term t) { return Apply(Op::kReal, Apply(Op::kConj, Apply(Op::kSign, x)) * t); }

}  // namespace

std::optional<Values> Linearize(const Site& s, ValueSpan tangents) {
  const Term first(s.b, tangents[0]);
  switch (s.node.op) {
    case Op::kAbs:
      return Values{Radial(s.x[0], first)};
    case Op::kSign: {
      const DType dtype = first.dtype();
      const Term radius = Abs(s.x[0]);
      return Values{(first - s.y[0] * Convert(Radial(s.x[0], first), dtype)) *
                    Convert(Select(radius == 0, 0, 1 / radius), dtype)};
    }
    case Op::kReduce:
      if (s.combiner() != Op::kMaximum && s.combiner() != Op::kMinimum) return std::nullopt;
      return Values{LinearizeExtreme(s, tangents)};
    case Op::kScatter:
      return LinearizeScatter(s, tangents);
    case Op::kSort: {
      // Prepare has added a last lane, with the order.
      Values sorted(tangents.begin(), tangents.end());
      for (Value& tangent : sorted) {
        if (tangent) tangent = TakeAlong(first.With(tangent), s.y.back(), s.Int(Attr::kDimension));
      }
      return sorted;
    }
    case Op::kDynamicTopK:
    case Op::kTopK:
      return Values{TakeAlong(first, s.y[1], s.node.rank() - 1), {}};
    case Op::kHouseholderProduct:
      return Values{LinearizeHouseholderProduct(s, tangents)};
    case Op::kTriangularSolve:
      return Values{LinearizeTriangularSolve(s, tangents)};
    default:
      return LinearizeFactorization(s, first);
  }
}

}  // namespace jitc::transform
