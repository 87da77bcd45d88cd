#include "passes/decompose/plain_forms.h"

#include <numbers>
#include <optional>
#include <string>
#include <vector>

#include "absl/algorithm/container.h"

#include "graph/term.h"
#include "passes/decompose/decompose.h"

namespace jitc {
namespace decompose {

using namespace terms;

namespace {

using std::numbers::inv_sqrtpi;

// Below this, erf's series is summed; above it, erfc's continued fraction.
constexpr double kErfSwitch = 1.5;

Term Signed(Term magnitude, Term x) { return Apply(Op::kSign, x) * magnitude; }

// erf(x) = 2x exp(-x^2) / sqrt(pi) * (1 + 2x^2/3 * (1 + 2x^2/5 * ...))
Term ErfSeries(Term x) {
  const Term square = x * x;
  Term sum = x.Filled(1);
  for (int n = x.dtype() == DType::kF64 ? 24 : 14; n > 0; --n) {
    sum = 1 + sum * square * (2.0 / (2 * n + 1));
  }
  return 2 * inv_sqrtpi * x * Exp(-square) * sum;
}

// erfc(x) = exp(-x^2) / sqrt(pi) / (x + (1/2) / (x + (2/2) / (x + ...)))
Term ErfcFraction(Term x) {
  Term fraction = x;
  for (int n = x.dtype() == DType::kF64 ? 90 : 22; n > 0; --n) fraction = x + 0.5 * n / fraction;
  return inv_sqrtpi * Exp(-(x * x)) / fraction;
}

Term Erf(Term x) {
  return Select(Abs(x) < kErfSwitch, ErfSeries(x), Signed(1 - ErfcFraction(Abs(x)), x));
}

Term Erfc(Term x) { return Select(x < kErfSwitch, 1 - Apply(Op::kErf, x), ErfcFraction(x)); }

// Newton's method: on erf near 0, and on the logarithm of erfc in the tails.
Term ErfInv(Term x) {
  const Term magnitude = Abs(x);
  const Term log_tail = Log1p(-magnitude);
  Term central = magnitude * (0.5 / inv_sqrtpi);
  Term far = Sqrt(-log_tail - 0.5 * Log(-std::numbers::pi * log_tail));
  for (int step = 0; step < 6; ++step) {
    const Term excess = Apply(Op::kErf, central) - magnitude;
    central = central - excess * Exp(central * central) * (0.5 / inv_sqrtpi);
    const Term log_erfc = Log(Apply(Op::kErfc, far));
    far = far + (log_erfc - log_tail) * Exp(log_erfc + far * far) * (0.5 / inv_sqrtpi);
  }
  return Signed(Select(magnitude < 0.9, central, Select(magnitude == 1, kInfinity, far)), x);
}

// The exponential is taken in halves, so that it overflows no sooner than the result.
Term Hyperbolic(Term magnitude, double sign_of_inverse) {
  const Term root = Exp(0.5 * magnitude);
  return (0.5 * root) * root + 0.5 * sign_of_inverse / (root * root);
}

Term Sinh(Term x) {
  const Term grown = Apply(Op::kExponentialMinusOne, Abs(x));
  return Signed(Select(Abs(x) < 1, 0.5 * (grown + grown / (grown + 1)), Hyperbolic(Abs(x), -1)), x);
}

Term Asinh(Term x) {
  const Term magnitude = Abs(x);
  const Term square = x * x;
  return Signed(Select(magnitude > 1, Log(magnitude) + Log1p(Sqrt(1 + 1 / square)),
                       Log1p(magnitude + square / (1 + Sqrt(1 + square)))),
                x);
}

Term Acosh(Term x) {
  const Term past_one = x - 1;
  return Select(x > 2, Log(x) + Log1p(Sqrt(1 - 1 / (x * x))),
                Log1p(past_one + Sqrt(past_one) * Sqrt(x + 1)));
}

// Nothing for an op that Decompose removes.
std::optional<Term> RealFormula(Op op, Term x) {
  switch (op) {
    case Op::kAcos:
      return Atan2(Sqrt((1 - x) * (1 + x)), x);
    case Op::kAcosh:
      return Acosh(x);
    case Op::kAsin:
      return Atan2(x, Sqrt((1 - x) * (1 + x)));
    case Op::kAsinh:
      return Asinh(x);
    case Op::kAtan:
      return Atan2(x, 1);
    case Op::kAtanh:
      return 0.5 * (Log1p(x) - Log1p(-x));
    case Op::kCosh:
      return Hyperbolic(Abs(x), 1);
    case Op::kErf:
      return Erf(x);
    case Op::kErfc:
      return Erfc(x);
    case Op::kErfInv:
      return ErfInv(x);
    case Op::kSinh:
      return Sinh(x);
    default:
      return std::nullopt;
  }
}

Values RealParts(Builder& b, ValueSpan values) {
  Values parts;
  for (const Value value : values) {
    if (IsComplex(value.dtype())) {
      parts.insert(parts.end(), {b.Apply(Op::kReal, {value}), b.Apply(Op::kImag, {value})});
    } else {
      parts.push_back(value);
    }
  }
  return parts;
}

// Decompose changes the types of complex parameters and results, so it is given their parts.
absl::StatusOr<Value> Decomposed(Builder& b, Op op, ValueSpan operands) {
  Builder inner;
  Values whole;
  for (const Value operand : operands) {
    const TensorType part = {RealType(operand.dtype()), operand.dims()};
    whole.push_back(inner.Parameter(part));
    if (IsComplex(operand.dtype())) {
      whole.back() = inner.Apply(Op::kComplex, {whole.back(), inner.Parameter(part)});
    }
  }
  JITC_ASSIGN_OR_RETURN(GraphPtr graph, inner.Finish(RealParts(inner, inner.Add(op, whole))));
  JITC_ASSIGN_OR_RETURN(graph, Decompose(graph));
  const Values parts = b.Inline(*graph, RealParts(b, operands));
  return parts.size() == 1 ? parts[0] : b.Apply(Op::kComplex, parts);
}

absl::StatusOr<GraphPtr> ElementwiseForm(const Node& node, const Dims& dims) {
  Builder b(std::string(Name(node.op)));
  Values operands;
  for (const Value operand : node.operands)
    operands.push_back(b.Parameter({operand.dtype(), dims}));
  if (node.info().arity == 1 && IsFloat(node.type().dtype) && IsFloat(operands[0].dtype())) {
    if (const std::optional<Term> result = RealFormula(node.op, WidenHalf({b, operands[0]}))) {
      return b.Finish({Convert(*result, node.type().dtype)});
    }
  }
  JITC_ASSIGN_OR_RETURN(const Value result, Decomposed(b, node.op, operands));
  return b.Finish({result});
}

// Any dimension of `x` may be unknown.
Values TopK(Builder& b, Value x, int64_t k) {
  const int64_t axis = x.rank() - 1;
  const bool is_static = x.type().is_static();
  Values sizes;
  for (int d = 0; !is_static && d < x.rank(); ++d) sizes.push_back(b.DimensionSize(x, d));
  const Value positions =
      is_static
          ? b.Iota({DType::kI32, x.dims()}, axis)
          : b.Apply(
                Op::kDynamicIota, {b.Concatenate(sizes, 0)},
                {{Attr::kShape, x.dims()}, {Attr::kDType, DType::kI32}, {Attr::kDimension, axis}});
  const GraphPtr greater =
      Region(b, {{x.dtype()}, {x.dtype()}, {DType::kI32}, {DType::kI32}}, [&](const Terms& p) {
        return Terms{
            p[0].With(p[0].builder().Compare(Direction::kGt, p[0], p[1], IsFloat(x.dtype())))};
      });
  Values results = b.Add(Op::kSort, {x, positions}, {{Attr::kDimension, axis}}, {greater});
  Dims kept = x.dims();
  kept[axis] = k;
  if (!is_static) sizes[axis] = b.SplatInt({DType::kI64, {1}}, k);
  const auto filled = [&](int64_t value) { return b.SplatInt({DType::kI64, {x.rank()}}, value); };
  for (Value& result : results) {
    result = is_static ? b.Slice(result, Dims(x.rank(), 0), kept)
                       : b.Apply(Op::kRealDynamicSlice,
                                 {result, filled(0), b.Concatenate(sizes, 0), filled(1)},
                                 {{Attr::kShape, kept}});
  }
  return results;
}

}  // namespace
}  // namespace decompose

absl::StatusOr<GraphPtr> PlainFormOf(const Node& node) {
  const bool is_static =
      absl::c_all_of(node.operands, [](Value operand) { return operand.type().is_static(); });
  if (node.op != Op::kTopK && is_static) return decompose::ElementwiseForm(node, node.dims());

  Builder b(std::string(Name(node.op)));
  Values operands;
  for (const Value operand : node.operands) operands.push_back(b.Parameter(operand.type()));
  if (node.op == Op::kTopK)
    return b.Finish(decompose::TopK(b, operands[0], node.attrs.Int(Attr::kK)));
  JITC_ASSIGN_OR_RETURN(const GraphPtr scalar, decompose::ElementwiseForm(node, {}));
  return b.Finish(b.Add(Op::kMap, operands, {}, {scalar}));
}

}  // namespace jitc
