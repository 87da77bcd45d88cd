// The error function, its complement and their inverses.
#include <cmath>
#include <numbers>

#include "kernel/math/functions.h"

namespace jitc::math {
namespace {

constexpr double kSqrtPi = 1 / std::numbers::inv_sqrtpi;

// erf_inv(x) / x, from w = -log(1 - x^2).
Term InverseErfRatio(Term w) { return MulAdd(w, Evaluate(kErfInv, w), kSqrtPi / 2); }

}  // namespace

// The form y / sqrt(y^2 + c) tends to 1 of itself and damps the errors of y as it does, so one
// approximation covers the whole line.
Term Erf(Term x) {
  const double limit = x.Pick(4.0, 6.0);
  x = Clamp(x, -limit, limit);
  const Term square = x * x;
  const Ratio& ratio = RatioFor(x, kErf);
  const Term tail = square * Polynomial(square, ratio.numerator);
  if (std::empty(ratio.denominator)) {
    const Term y = MulAdd(x, tail, x);
    return y / Sqrt(MulAdd(y, y, std::numbers::pi / 4));
  }
  // Multiplying through by the denominator saves a division.
  const Term denominator = Polynomial(square, ratio.denominator);
  const Term y = x * (denominator + tail);
  return y / Sqrt(MulAdd(y, y, denominator * denominator * (std::numbers::pi / 4)));
}

Term Erfc(Term x) {
  constexpr int kExtra = 64;  // Keeps 2^n normal.
  const Term a = Min(Abs(x), x.Pick(10.2, 27.3));
  const Rounded n = Rounded::Exponent(a * a, -std::numbers::log2e, kExtra);
  const Wide step = ShortLn2(x, -1);
  const Term r = MulAdd(n.value, step.low, Fused(-a, a, n.value * step.high));
  const Term gaussian = Polynomial(r, RatioFor(x, kExp).numerator, std::ldexp(1.0, -kExtra));
  const Term quotient = gaussian / MulAdd(a, kSqrtPi, Evaluate(kErfc, a));
  // erfc(-a) = 2 - erfc(a), and the sign bit moved down one place is the number 2.
  return MulAdd(quotient, WithSignOf(n.PowerOfTwo(), x), (SignBit(x) >> 1).As(x.dtype()));
}

Term ErfInv(Term x) {
  const Term room = x.features().fma ? MulAdd(-x, x, 1) : (1 - x) * (1 + x);
  const Term ratio = Select(room > 0, InverseErfRatio(-LogOfNormal(room)), kInfinity);
  return NanIf(room < 0, x * ratio);
}

Term ErfcInv(Term x) {
  const Term w = -Log(x * (2 - x));
  const Term root = Sqrt(w);
  const Term tail = WithSignOf(root + Evaluate(kErfcInv, 1 / root), 1 - x);
  return Select(w > x.Pick(16, 36), tail, (1 - x) * InverseErfRatio(w));
}

}  // namespace jitc::math
