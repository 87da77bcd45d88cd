#include <cmath>
#include <numbers>

#include "passes/analysis/folding.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

constexpr double kErfSlope = 2 * std::numbers::inv_sqrtpi;

Term Rsqrt(Term x) { return Apply(Op::kRsqrt, x); }

// Near 0, the trapezoid rule on the integral of (cos - 1) cos exp(x (cos - 1)) over a half turn,
// which converges faster than any power. Further out, the asymptotic series.
Term BesselI1eSlope(Term x) {
  constexpr int kSteps = 32;
  constexpr int kTerms = 12;
  constexpr double kFar = 50;
  const Term size = Abs(WidenHalf(x));
  Term near = 0;
  for (int k = 1; k <= kSteps; ++k) {
    const double cosine = std::cos(std::numbers::pi * k / kSteps);
    const double weight = (k == kSteps ? 0.5 : 1) / kSteps;
    near = near + Exp(size * (cosine - 1)) * (weight * cosine * (cosine - 1));
  }
  const Term inverse = 1 / Max(size, 1);
  Term far = 0;
  Term power = inverse * Sqrt(inverse);
  double coefficient = 1 / std::sqrt(2 * std::numbers::pi);
  for (int k = 0; k < kTerms; ++k) {
    far = far - power * ((k + 0.5) * coefficient);
    power = power * inverse;
    coefficient *= (std::pow(2 * k + 1, 2) - 4) / (8 * (k + 1));
  }
  return Convert(Select(size < kFar, near, far), x.dtype());
}

std::optional<Term> ScaleUnary(Op op, Term x, Term y, Term t) {
  // clang-format off
  switch (op) {
    case Op::kAbs:                 return t * Apply(Op::kSign, x);
    case Op::kAcos:                return t * -Rsqrt((1 - x) * (1 + x));
    case Op::kAcosh:               return t * (Rsqrt(x - 1) * Rsqrt(x + 1));
    case Op::kAsin:                return t * Rsqrt((1 - x) * (1 + x));
    case Op::kAsinh:               return t * (IsComplex(x.dtype()) ? Rsqrt(x * x + 1) : 1 / Hypot(x, 1));
    case Op::kAtan:                return t / (x * x + 1);
    case Op::kAtanh:               return t / ((1 - x) * (1 + x));
    case Op::kBesselI1e:           return t * BesselI1eSlope(x);
    case Op::kCbrt:                return t / (3 * y * y);
    case Op::kCosh:                return t * Apply(Op::kSinh, x);
    case Op::kCosine:              return t * -Sin(x);
    case Op::kDigamma:             return t * Apply(Op::kPolygamma, 1, x);
    case Op::kErf:                 return t * (Exp(-x * x) * kErfSlope);
    case Op::kErfc:                return t * (Exp(-x * x) * -kErfSlope);
    case Op::kErfcInv:             return t * (Exp(y * y) * (-1 / kErfSlope));
    case Op::kErfInv:              return t * (Exp(y * y) * (1 / kErfSlope));
    case Op::kExp2:                return t * (y * std::numbers::ln2);
    case Op::kExponential:         return t * y;
    case Op::kExponentialMinusOne: return t * Exp(x);
    case Op::kLgamma:              return t * Apply(Op::kDigamma, x);
    case Op::kLog:                 return t / x;
    case Op::kLog2:                return t / (x * std::numbers::ln2);
    case Op::kLogistic:            return t * (y * (1 - y));
    case Op::kLogPlusOne:          return t / (x + 1);
    case Op::kNegate:              return -t;
    case Op::kRsqrt:               return t * (y / x * -0.5);
    case Op::kSine:                return t * Cos(x);
    case Op::kSinh:                return t * Apply(Op::kCosh, x);
    case Op::kSqrt:                return t * (0.5 / y);
    case Op::kSquare:              return t * (x + x);
    case Op::kTan:                 return t * (y * y + 1);
    case Op::kTanh:                return t * ((1 - y) * (1 + y));
    default:                       return std::nullopt;
  }
  // clang-format on
}

// Of `a` if `is_left`, otherwise of `b`.
std::optional<Term> ScaleBinary(Op op, bool is_left, Term a, Term b, Term y, Term t) {
  const Term own = is_left ? a : b;
  const Term other = is_left ? b : a;
  switch (op) {
    case Op::kAdd:
      return t;
    case Op::kAtan2: {
      if (IsComplex(y.dtype())) return t * ((is_left ? b : -a) / (a * a + b * b));
      const Term radius = Hypot(a, b);
      return t * ((is_left ? b : -a) / radius / radius);
    }
    case Op::kDivide:
      return is_left ? t / b : t / b * -y;
    case Op::kHypot:
      return t * (own / Select(y == 0, 1, y));
    case Op::kMaximum:
    case Op::kMinimum:
      return Select(own == y, Select(other == y, t * 0.5, t), 0);
    case Op::kMultiply:
      return t * other;
    case Op::kNextAfter:
      return is_left ? t : t.Filled(0);
    case Op::kPolygamma:
      if (is_left) return std::nullopt;
      return t * Apply(op, a + 1, b);
    case Op::kPower:
      if (is_left) return t * (b * Pow(Select((b == 0) & (a == 0), 1, a), b - 1));
      return t * (y * Log(Select(a == 0, 1, a)));
    case Op::kRemainder:
      if (IsComplex(y.dtype())) return std::nullopt;
      return is_left ? t : t * Round((y - a) / b);
    case Op::kSubtract:
      return is_left ? t : -t;
    case Op::kZeta:
      if (is_left) return std::nullopt;
      return t * (-a * Apply(op, a + 1, b));
    default:
      return std::nullopt;
  }
}

Term ScaleClamp(int i, Term low, Term x, Term high, Term t) {
  const Term raised = Max(x, low);
  if (i == 2) return Select(raised >= high, t, 0);
  return Select((i == 0 ? x <= low : x > low) & (raised < high), t, 0);
}

}  // namespace

bool IsScaling(const Node& node) {
  switch (node.op) {
    case Op::kAbs:
      return !IsComplex(node.operand(0).dtype());
    case Op::kBitcastConvert:
    case Op::kComplex:
    case Op::kConj:
    case Op::kConvert:
    case Op::kImag:
    case Op::kReal:
    case Op::kReducePrecision:
    case Op::kSelect:
    case Op::kSign:
      return false;
    default:
      return node.info().Has(kElementwise);
  }
}

std::optional<Term> Scale(const Site& s, int i, Term t) {
  const Terms& x = s.x;
  if (x.size() == 1) return ScaleUnary(s.node.op, x[0], s.y[0], t);
  if (x.size() == 2) return ScaleBinary(s.node.op, i == 0, x[0], x[1], s.y[0], t);
  if (s.node.op == Op::kClamp) return ScaleClamp(i, x[0], x[1], x[2], t);
  return i == 2 ? t : t * x[1 - i];
}

bool MayBeSingular(const Node& node, int i) {
  switch (node.op) {
    case Op::kAdd:
    case Op::kClamp:
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kNegate:
    case Op::kSubtract:
      return false;
    case Op::kMultiply: {
      const Value other = node.operand(1 - i);
      const Node* broadcast = other.DefinedBy(Op::kBroadcastInDim);
      const Literal* factor = SplatOf(broadcast != nullptr ? broadcast->operand(0) : other);
      return factor == nullptr || IsComplex(other.dtype()) || !std::isfinite(factor->FloatAt(0));
    }
    default:
      return true;
  }
}

}  // namespace jitc::transform
