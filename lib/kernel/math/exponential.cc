// Functions built on exp(x) = 2^n exp(r), where r = x - n ln(2) is small.
#include <cmath>
#include <numbers>

#include "llvm/ADT/STLExtras.h"

#include "kernel/math/functions.h"

namespace jitc::math {
namespace {

using std::numbers::log2e;

// x - n * factor * ln(2)
Term Reduce(Term x, Term n, double factor = 1) {
  const Wide step = ShortLn2(x, -factor);
  return MulAdd(n, step.low, MulAdd(n, step.high, x));
}

// Far enough out that no subnormal, which some processors are slow with, arises at the limits.
Term ClampToExpRange(Term x) { return Clamp(x, x.Pick(-150, -1000), x.Pick(150, 1000)); }

Term ReducedExpm1(Term r) { return MulAdd(r * r, Evaluate(kExpm1, r), r); }

// y 2^n, for a whole n. The power is applied in halves, to reach subnormals and infinity.
Term Scaled(Term y, Term n) {
  const Rounded first = Rounded::Exponent(n, 0.5);
  return y * first.PowerOfTwo() * Rounded::Exponent(n - first.value, 1.0).PowerOfTwo();
}

// Half of cosh(x) or of sinh(|x|), by the addition formulas.
Term HalfHyperbolic(Term x, bool is_cosh) {
  const Term a = Min(Abs(x), x.Pick(89.5, 710.6));
  const Rounded n = Rounded::Exponent(a, log2e, /*extra=*/-2);
  const Term r = Reduce(a, n.value);
  const Term rising = n.PowerOfTwo();
  const Term falling = 0.0625 / rising;
  const Term same = is_cosh ? rising + falling : rising - falling;
  const Term other = is_cosh ? rising - falling : rising + falling;

  // The even and odd terms of expm1(r) are cosh(r) - 1 and sinh(r).
  absl::InlinedVector<double, 8> terms[2];
  for (const auto [i, c] : llvm::enumerate(RatioFor(x, kExpm1).numerator))
    terms[i % 2].push_back(c);
  const Term square = r * r;
  const Term even = square * Polynomial(square, terms[0]);
  const Term odd_tail = r * square * Polynomial(square, terms[1]);
  return Fused(other, r, same) + MulAdd(same, even, other * odd_tail);
}

// `y`, which is f(x), or `x` itself if that is so small that halving it might round.
Term KeepTiny(Term x, Term y) { return Select(Abs(x) < 0x1p-60, x, y); }

}  // namespace

// Applying 2^n twice reaches both subnormals and infinity, with no special case.
Term Exp(Term x) {
  x = ClampToExpRange(x);
  const Rounded n = Rounded::Exponent(x, log2e / 2);
  const Term scale = n.PowerOfTwo();
  const Term r = Reduce(x, n.value, 2);
  return MulAdd(Evaluate(kWideExp, r), r * scale, scale) * scale;
}

// Exact for whole numbers.
Term Exp2(Term x) {
  x = Clamp(x, x.Pick(-200, -1400), x.Pick(200, 1400));
  const Rounded n = Rounded::Of(x);
  const Term y = ReducedExpm1((x - n.value) * std::numbers::ln2) + 1;
  return Scaled(y, n.value);
}

Term ExpOfWide(Wide x) {
  const Term high = ClampToExpRange(x.high);
  const Term low = Select(high == x.high, x.low, 0.0);
  const Rounded n = Rounded::Product(high, log2e);
  const Wide step = ShortLn2(high, -1);
  const Term r_high = MulAdd(n.value, step.high, high);
  const Term r_low = MulAdd(n.value, step.low, low);
  const Term r = r_high + r_low;
  const Wide head = ExactSum(1.0, r_high);
  const Term y = head.high + MulAdd(r * r, Evaluate(kExpm1, r), head.low + r_low);
  return Scaled(y, n.value);
}

Term Expm1(Term x) {
  const Term clamped = Clamp(x, -40, x.Pick(89, 710));
  const Rounded n = Rounded::Exponent(clamped, log2e, /*extra=*/-1);  // 2^n itself may overflow.
  const Term scale = n.PowerOfTwo();
  return KeepTiny(x, MulAdd(scale, ReducedExpm1(Reduce(clamped, n.value)), scale - 0.5) * 2);
}

// 1 / (1 + exp(-x)) = 2^n / (2^n + exp(-r)), with every term scaled to keep 2^n normal.
Term Logistic(Term x) {
  constexpr int kExtra = 64;
  x = Clamp(x, x.Pick(-110, -750), x.Pick(20, 40));
  const Rounded n = Rounded::Exponent(x, log2e, kExtra);
  const Term scale = n.PowerOfTwo();
  const Term rest =
      Polynomial(Reduce(-x, n.value, -1), RatioFor(x, kExp).numerator, std::ldexp(1.0, kExtra));
  return scale / (scale + rest);
}

Term Sinh(Term x) { return KeepTiny(x, WithSignOf(HalfHyperbolic(x, /*is_cosh=*/false) * 2, x)); }

Term Cosh(Term x) { return HalfHyperbolic(x, /*is_cosh=*/true) * 2; }

// The addition formula, with tanh(n ln(2) / 2) = (2^n - 1) / (2^n + 1).
Term Tanh(Term x) {
  const Term a = Min(Abs(x), x.Pick(10, 20));
  const Rounded n = Rounded::Exponent(a, 2 * log2e);
  const Wide step = kLn2.For(x, -0.5);
  const Term r = MulAdd(n.value, step.high, a);
  const Term ratio = r * r * Evaluate(kTanh, r * r);
  // ln(2) happens to lie so near an f32 that only f64 needs the rest of it.
  const Term t =
      x.dtype() == DType::kF32 ? MulAdd(r, ratio, r) : r + MulAdd(r, ratio, n.value * step.low);
  const Term below = n.PowerOfTwo() - 1;
  const Term above = n.PowerOfTwo() + 1;
  const Term numerator = MulAdd(above, t, below);
  // Deriving the denominator from the numerator cancels their errors where the result nears 1.
  return WithSignOf(numerator / (numerator + MulAdd(t, -2, 2)), x);
}

}  // namespace jitc::math
