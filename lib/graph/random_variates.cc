#include "graph/random_variates.h"

#include <cmath>
#include <numbers>
#include <vector>

namespace jitc::terms {
namespace {

bool IsWide(Term x) { return SizeOf(x.dtype()) == 8; }
int Width(Term x) { return 8 * SizeOf(x.dtype()); }
DType FloatFor(Term word) { return IsWide(word) ? DType::kF64 : DType::kF32; }
DType SignedFor(Term x) { return IsWide(x) ? DType::kI64 : DType::kI32; }

Term Fma(Term a, Term b, Term c) { return Apply(Op::kFma, {a, b, c}); }

// The coefficients start with the constant term.
Term Polynomial(const std::vector<double>& coefficients, Term x) {
  Term sum = coefficients.back();
  for (int i = coefficients.size() - 2; i >= 0; --i) sum = Fma(sum, x, coefficients[i]);
  return sum;
}

// A positive number as (1 + fraction) * 2^exponent, with the first factor within sqrt(2) of 1.
struct Split {
  Term fraction;
  Term exponent;
};

Split SplitNumber(Term x) {
  const int mantissa_bits = IsWide(x) ? 52 : 23;
  const Term bits = Bitcast(x, SignedFor(x));
  const Term exponent =
      (bits - Bitcast(x.Filled(std::numbers::sqrt2 / 2), bits.dtype())) >> mantissa_bits;
  return {Bitcast(bits - (exponent << mantissa_bits), x.dtype()) - 1,
          Convert(Convert(exponent, DType::kI32), x.dtype())};
}

// log(1 + f) = 2 (s + s^3 / 3 + s^5 / 5 + ...) for s = f / (2 + f), which is below 0.172.
Term Logarithm(const Split& x) {
  const Term s = x.fraction / (x.fraction + 2);
  std::vector<double> series(IsWide(s) ? 10 : 5);
  for (int i = 0; i < series.size(); ++i) series[i] = 2.0 / (2 * i + 1);
  return Fma(x.exponent, std::numbers::ln2, s * Polynomial(series, s * s));
}

// sin(t * pi / 2) for t from -1 to 1, by Taylor's series.
Term SineOfQuarterTurns(Term t) {
  constexpr double kAngle = std::numbers::pi / 2;
  std::vector<double> series = {kAngle};
  for (int power = 3; power <= (IsWide(t) ? 21 : 13); power += 2) {
    series.push_back(-series.back() * (kAngle * kAngle) / (power * (power - 1)));
  }
  return t * Polynomial(series, t * t);
}

// An odd multiple of 2^-width, so never 0. Rounding keeps small ones precise, and may give 1.
Term OpenUniform(Term word) {
  return Convert(word | 1, FloatFor(word)) * std::ldexp(1.0, -Width(word));
}

// -log(u), which is positive, and precise in both tails: near 1, u - 1 comes from the other bits.
Term ExponentialFrom(Term word) {
  Split u = SplitNumber(OpenUniform(word));
  u.fraction = Select(u.exponent == 0, -OpenUniform(!word), u.fraction);
  return -Logarithm(u);
}

}  // namespace

Term UniformFrom(Term word, int digits) {
  const Term top = Bitcast(word >> (Width(word) - digits), SignedFor(word));
  return Convert(top, FloatFor(word)) * std::ldexp(1.0, -digits);
}

// Box and Muller's method. Half a turn gives the sine all its values.
Term NormalFrom(Term word, Term second_word) {
  const Term radius = Sqrt(ExponentialFrom(word) * 2);
  const Term odd = Bitcast(second_word | 1, SignedFor(word));
  const Term turn = Convert(odd, FloatFor(word)) * std::ldexp(1.0, 1 - Width(word));
  // A plain product might be fused with the user's next addition.
  return Fma(radius, SineOfQuarterTurns(turn), 0);
}

Term GumbelFrom(Term word) { return -Logarithm(SplitNumber(ExponentialFrom(word))); }

// Long multiplication, of which only the carry is kept. No sum passes 2^64 - 1.
Term ScaleFraction(const Terms& digits, Term span, bool is_wide) {
  constexpr double kLowHalf = 0xFFFFFFFF;
  Term carry = span.Filled(0);
  for (const Term narrow : digits) {
    const Term digit = Convert(narrow, DType::kU64);
    const Term low = (digit * (span & kLowHalf) + (carry & kLowHalf)) >> 32;
    carry = is_wide ? digit * (span >> 32) + (carry >> 32) + low : low;
  }
  return carry;
}

}  // namespace jitc::terms
