// Functions built on log(2^k (1 + f)) = k ln(2) + 2 atanh(s), where s = f / (2 + f) is small.
#include <cmath>
#include <numbers>

#include "kernel/math/functions.h"

namespace jitc::math {
namespace {

// x = 2^k (1 + f), with 1 + f between sqrt(1/2) and sqrt(2).
struct Parts {
  Term k;
  Term f;
  Term k_field;  // k, in the place of the exponent.
};

Parts TakeApart(Term x, bool may_be_subnormal) {
  const Format format = x.format();
  // An integer put in the low bits of `shift` is converted by subtracting `shift`.
  const double shift = std::ldexp(1.0, format.mantissa);
  Term origin = shift + format.bias();
  if (may_be_subnormal) {
    const Term is_subnormal = x < std::ldexp(1.0, 1 - format.bias());
    origin = Select(is_subnormal, x.Like(shift + format.bias() + format.mantissa), origin);
    x = Select(is_subnormal, x * shift, x);
  }
  const uint64_t one = format.PowerOfTwo(0);
  const uint64_t lowest = x.Like(std::numbers::sqrt2 / 2).expr()->ints[0];
  const uint64_t fraction_mask = (uint64_t{1} << format.mantissa) - 1;
  const Term bits = x.Bits() + (one - lowest);
  const Term biased = (bits >> format.mantissa) | format.PowerOfTwo(format.mantissa);
  return {.k = biased.As(x.dtype()) - origin,
          .f = ((bits & fraction_mask) + lowest).As(x.dtype()) - 1,
          .k_field = (bits & ~fraction_mask) - one};
}

// As 2 s = f - s f, the rounding of s touches only the smaller term.
Term LogOfFraction(Term f) {
  const Term s = f / (f + 2);
  const Term square = s * s;
  return MulAdd(s, MulAdd(square, Evaluate(kLog, square), -f), f);
}

Term LogOfParts(Term k, Term f) { return MulAdd(k, std::numbers::ln2, LogOfFraction(f)); }

// `y` with the results of a logarithm at and below its pole, at infinity and for NaN.
Term WithLogEdges(Term x, double pole, Term y) {
  // Below every logarithm unless x is infinite or NaN. The select is one instruction.
  const Term floor =
      x - x.Pick<double>(std::numeric_limits<float>::max(), std::numeric_limits<double>::max());
  return NanIf(x < pole, Select(x == pole, -kInfinity, Select(y > floor, y, floor)));
}

// The parts of 1 + x, without the rounding of that sum. x must be finite and above -1.
Parts TakeApartOnePlus(Term x) {
  Parts parts = TakeApart(x + 1, /*may_be_subnormal=*/false);
  // f = x / 2^k + (1 / 2^k - 1), by way of 4 / 2^k, which is always normal.
  const Term quadruple = (x.format().PowerOfTwo(2) - parts.k_field).As(x.dtype());
  parts.f = (x.Bits() - parts.k_field).As(x.dtype()) + MulAdd(quadruple, 0.25, -1);
  return parts;
}

// log1p(excess), or log(2 x) where x is so large that they are equal and `excess` may overflow.
Term InverseHyperbolic(Term x, Term excess) {
  const Term is_large = x > x.Pick(0x1p30, 0x1p60);
  const Parts parts = TakeApartOnePlus(Select(is_large, x, excess));
  const Term y = LogOfParts(parts.k + Select(is_large, x.Like(1), 0), parts.f);
  return Select(x < kInfinity, y, x);
}

}  // namespace

Term LogOfNormal(Term x) {
  const Parts parts = TakeApart(x, /*may_be_subnormal=*/false);
  return LogOfParts(parts.k, parts.f);
}

Term Log(Term x) {
  const Parts parts = TakeApart(x, /*may_be_subnormal=*/true);
  return WithLogEdges(x, 0, LogOfParts(parts.k, parts.f));
}

// Exact for powers of two.
Term Log2(Term x) {
  const Parts parts = TakeApart(x, /*may_be_subnormal=*/true);
  return WithLogEdges(x, 0, MulAdd(LogOfFraction(parts.f), std::numbers::log2e, parts.k));
}

Term Log1p(Term x) {
  const Parts parts = TakeApartOnePlus(x);
  return WithSignOf(WithLogEdges(x, -1, LogOfParts(parts.k, parts.f)), x);
}

Wide WideLog(Term x) {
  const Parts parts = TakeApart(x, /*may_be_subnormal=*/true);
  const Wide divisor = ExactSum(2.0, parts.f);
  const Term reciprocal = 1 / divisor.high;
  const Term s = parts.f * reciprocal;
  const Term s_low = MulAdd(-s, divisor.low, Fused(-s, divisor.high, parts.f)) * reciprocal;

  // The series is 2 s + s^3 (2/3 + s^2 P(s^2)), and s_low counts with its derivative.
  const Wide square = ExactProduct(s, s);
  const Wide cube = ExactProduct(s, square.high);
  const Wide two_thirds = WideConstant{2.0 / 3, 3.700743415417188e-17}.For(x);
  const Wide factor = ExactSum(
      two_thirds.high, MulAdd(square.high, Evaluate(kPreciseLog, square.high), two_thirds.low));
  const Wide tail = ExactProduct(cube.high, factor.high);
  Term low = MulAdd(MulAdd(s, square.low, cube.low), factor.high, tail.low);
  low = MulAdd(cube.high, factor.low, low);
  low = MulAdd(s_low + s_low, MulAdd(square.high, square.high, square.high + 1), low);

  const Wide ln2 = ShortLn2(x);
  const Wide series = ExactSum(s + s, tail.high);
  const Wide total = ExactSum(parts.k * ln2.high, series.high);
  return ExactSum(total.high, MulAdd(parts.k, ln2.low, total.low + (series.low + low)));
}

Term Asinh(Term x) {
  const Term a = Abs(x);
  return WithSignOf(InverseHyperbolic(a, MulAdd(a, a / (1 + Sqrt(MulAdd(a, a, 1))), a)), x);
}

Term Acosh(Term x) {
  const Term t = x - 1;
  return NanIf(x < 1, InverseHyperbolic(x, t + Sqrt(MulAdd(t, t, t + t))));
}

Term Atanh(Term x) {
  const Term a = Abs(x);
  const Term twice = a + a;
  const Parts parts = TakeApartOnePlus(MulAdd(twice / (1 - a), a, twice));
  const Term y = Select(a == 1, kInfinity, LogOfParts(parts.k, parts.f) * 0.5);
  return WithSignOf(NanIf(!(a <= 1), y), x);
}

}  // namespace jitc::math
