// Division and the elementary functions are written for f64, and complex64 goes through them too:
// the extra bits hide both cancellation and the errors of the real functions. The formulas for
// sqrt, asin and atanh are from Kahan, "Branch cuts for complex elementary functions".
#include "passes/decompose/complex_math.h"

#include <array>
#include <cmath>
#include <numbers>

namespace jitc::decompose {
namespace {

using std::numbers::ln2;
using std::numbers::pi;

Complex operator-(const Complex& z) { return {-z.re, -z.im}; }
Complex operator*(const Complex& z, Term x) { return {z.re * x, z.im * x}; }
Complex operator/(const Complex& z, Term x) { return {z.re / x, z.im / x}; }
Complex TimesI(const Complex& z) { return {-z.im, z.re}; }
Complex OverI(const Complex& z) { return {z.im, -z.re}; }
Complex ConvertTo(const Complex& z, DType part) {
  return {Convert(z.re, part), Convert(z.im, part)};
}
Complex Choose(Term predicate, const Complex& z, const Complex& w) {
  return {Select(predicate, z.re, w.re), Select(predicate, z.im, w.im)};
}

Term IsZero(const Complex& z) { return (z.re == 0) & (z.im == 0); }
Term HasInf(const Complex& z) { return IsInf(z.re) | IsInf(z.im); }
Term HasPartAbove(const Complex& z, double bound) {
  return (Abs(z.re) > bound) | (Abs(z.im) > bound);
}
Term Modulus(const Complex& z) { return Hypot(z.re, z.im); }
Term Phase(const Complex& z) { return Atan2(z.im, z.re); }

// A product in which a zero factor prevails over an infinite one.
Term TimesKeepingZero(Term factor, Term x) {
  return Select(factor == 0, factor * CopySign(1, x), factor * x);
}

// A number multiplied by a power of 64 that keeps its modulus, and small multiples of that, from
// overflowing or being subnormal.
class Scaled {
 public:
  explicit Scaled(const Complex& z)
      : huge_(HasPartAbove(z, 0x1p1020)), tiny_(!HasPartAbove(z, 0x1p-900)), z_(z * Factor(1)) {}

  const Complex& z() const { return z_; }
  // The factor, to the power 1 / `root`.
  Term Factor(int root) const {
    return Either(std::ldexp(1.0, kDown / root), std::ldexp(1.0, kUp / root), 1);
  }
  Term LogFactor() const { return Either(kDown * ln2, kUp * ln2, 0); }

 private:
  static constexpr int kDown = -6;
  static constexpr int kUp = 180;

  Term Either(double if_huge, double if_tiny, double otherwise) const {
    const Term usual = huge_.With(huge_.builder().Splat({DType::kF64, huge_.dims()}, otherwise));
    return Select(huge_, if_huge, Select(tiny_, if_tiny, usual));
  }

  Term huge_;
  Term tiny_;
  Complex z_;
};

// An exponent less a multiple of kShift, for products with e^x that are finite although e^x is not.
// What remains is so large that e^x, e^x - 1, 2 sinh x and 2 cosh x all scale alike.
class ReducedExponent {
 public:
  explicit ReducedExponent(Term x)
      : once_(x > kLimit),
        twice_(x > kLimit + kShift),
        x_(Select(twice_, x - 2 * kShift, Select(once_, x - kShift, x))) {}

  Term x() const { return x_; }
  // `factor` times the function of the whole exponent, given that of the reduced one.
  Term Times(Term factor, Term reduced) const {
    const Term growth = factor.Filled(std::exp(kShift));
    return factor * Select(once_, growth, 1) * reduced * Select(twice_, growth, 1);
  }

 private:
  static constexpr double kLimit = 700;
  static constexpr double kShift = 640;

  Term once_;
  Term twice_;
  Term x_;
};

// The rounded square and its error, by Dekker's product. Fusing any step changes nothing: the
// inexact products have two users, and the others are exact.
std::array<Term, 2> ExactSquare(Term x) {
  const Term spread = x * (0x1p27 + 1);
  const Term high = spread - (spread - x);
  const Term low = x - high;
  const Term square = x * x;
  return {square, high * high - square + (high + high) * low + low * low};
}

// first + |z|^2, with the rounding errors put back, since the terms may cancel.
Term PlusNorm(Term first, const Complex& z) {
  const auto [xx, xx_error] = ExactSquare(z.re);
  const auto [yy, yy_error] = ExactSquare(z.im);
  Term sum = first;
  Term error;
  for (const Term term : {xx, yy, xx_error, yy_error}) {
    const Term next = sum + term;
    const Term added = next - sum;
    const Term lost = (sum - (next - added)) + (term - added);
    error = error.is_number() ? lost : error + lost;
    sum = next;
  }
  return sum + error;
}

// Smith's division. Where it gives only NaNs for a zero or infinite operand, C's result is found
// from the directions of the operands.
Complex Divide(const Complex& dividend, const Complex& divisor) {
  const Scaled top(dividend);
  const Scaled bottom(divisor);
  const Term upright = Abs(divisor.re) >= Abs(divisor.im);
  const Complex z = Choose(upright, top.z(), OverI(top.z()));
  const Complex w = Choose(upright, bottom.z(), OverI(bottom.z()));
  const Term slope = w.im / w.re;
  const Complex quotient = Complex{z.re + z.im * slope, z.im - z.re * slope} /
                           (w.re + w.im * slope) * (bottom.Factor(1) / top.Factor(1));

  const auto direction = [](const Complex& c) {
    const auto unit = [](Term x) { return CopySign(Convert(IsInf(x), x.dtype()), x); };
    return Choose(HasInf(c), {unit(c.re), unit(c.im)}, c);
  };
  const Term size = Select(HasInf(divisor), 0, slope.Filled(kInfinity));
  const Complex limit = Choose(IsZero(divisor), dividend * CopySign(kInfinity, divisor.re),
                               direction(dividend) * Conjugate(direction(divisor)) * size);
  const Term undefined = HasInf(dividend) & HasInf(divisor);
  return Choose(IsNan(quotient.re) & IsNan(quotient.im) & !undefined, limit, quotient);
}

// The factored difference does not cancel, but may be infinity times zero.
Complex Square(const Complex& z) {
  const Term balanced = IsFinite(z.re) & (Abs(z.re) == Abs(z.im));
  return {Select(balanced, 0, (z.re - z.im) * (z.re + z.im)), 2 * (z.re * z.im)};
}

Complex Sign(const Complex& z) {
  const Scaled scaled(z);
  return Choose(IsZero(z), z, scaled.z() / Modulus(scaled.z()));
}

Complex Root(const Complex& z) {
  const Scaled scaled(z);
  const Term larger = Sqrt((Abs(scaled.z().re) + Modulus(scaled.z())) * 0.5) * scaled.Factor(-2);
  const Term smaller = Select(larger == 0, 0, Abs(z.im) / (larger + larger));
  const Term left = z.re < 0;
  const Complex root = {Select(left, smaller, larger),
                        CopySign(Select(left, larger, smaller), z.im)};
  return Choose(IsInf(z.im), {kInfinity, z.im}, root);
}

Complex ReciprocalRoot(const Complex& z) {
  const Scaled scaled(z);
  const Complex usual = Conjugate(Root(z)) * scaled.Factor(1) / Modulus(scaled.z());
  return Choose(IsZero(z), {kInfinity, kNaN}, Choose(HasInf(z), {0, CopySign(0, -z.im)}, usual));
}

Complex CubeRoot(const Complex& z) {
  const Scaled scaled(z);
  const Term radius = Apply(Op::kCbrt, Modulus(scaled.z())) * scaled.Factor(-3);
  const Term angle = Phase(z) / 3;
  // A tiny angle may have underflowed although the imaginary part does not.
  const Term on_axis = (Abs(angle) < 0x1p-1000) & (z.re > 0);
  return {radius * Cos(angle), Select(on_axis, z.im / (3 * radius * radius), radius * Sin(angle))};
}

// log z, given |z|^2 - 1, which holds the digits that matter near the unit circle.
Complex Logarithm(const Complex& z, Term excess) {
  const Scaled scaled(z);
  const Term near = (excess > -0.75) & (excess < 0x1p100);
  return {Select(near, Log1p(excess) * 0.5, Log(Modulus(scaled.z())) - scaled.LogFactor()),
          Phase(z)};
}

Complex Logarithm(const Complex& z) { return Logarithm(z, PlusNorm(-1, z)); }

Complex LogPlusOne(const Complex& z) {
  return Logarithm({z.re + 1, z.im}, PlusNorm(z.re + z.re, z));
}

Complex Exponential(const Complex& z) {
  const ReducedExponent exponent(z.re);
  const Term radius = Exp(exponent.x());
  return {exponent.Times(Cos(z.im), radius),
          Select(z.im == 0, z.im, exponent.Times(Sin(z.im), radius))};
}

// 2^x is taken in halves, so that it overflows no sooner than the result.
Complex PowerOfTwo(const Complex& z) {
  const Term half = Floor(Min(Max(z.re, -4096), 4096) * 0.5);
  const Term first = Apply(Op::kExp2, half);
  const Term second = Apply(Op::kExp2, z.re - half);
  const Term angle = z.im * ln2;
  const Complex usual = {Cos(angle) * first * second,
                         Select(z.im == 0, z.im, Sin(angle) * first * second)};
  return Choose(IsFinite(z.re), usual, Exponential({z.re, angle}));
}

// e^x cos y - 1 = (e^x - 1) cos y - 2 sin^2(y / 2)
Complex ExponentialMinusOne(const Complex& z) {
  const ReducedExponent exponent(z.re);
  const Term growth = exponent.Times(Cos(z.im), Apply(Op::kExponentialMinusOne, exponent.x()));
  const Term half_sine = Sin(z.im * 0.5);
  const Complex plain = Exponential(z);
  return {Select(z.re < -1, plain.re - 1, growth - 2 * half_sine * half_sine), plain.im};
}

// 1 / (1 + e^-z) = e^z / (1 + e^z). Takes the form whose exponential is small.
Complex Logistic(const Complex& z) {
  const Term left = z.re < 0;
  const Complex w = Choose(left, z, -z);
  const Complex small = Exponential(w);
  // Near the poles only this form of 1 + e^x cos y keeps its digits.
  const Term half_cosine = Cos(w.im * 0.5);
  const Term sum =
      Apply(Op::kExponentialMinusOne, w.re) * Cos(w.im) + 2 * half_cosine * half_cosine;
  return Divide(Choose(left, small, {1, 0}), {sum, small.im});
}

Complex Power(const Complex& z, const Complex& w) {
  const Complex log = Logarithm(z);
  const Complex power =
      Exponential({TimesKeepingZero(w.re, log.re) - w.im * log.im,
                   TimesKeepingZero(w.im, log.re) + TimesKeepingZero(log.im, w.re)});
  const Term is_one = IsZero(w) | ((z.re == 1) & (z.im == 0));
  return Choose(is_one, {1, 0}, Choose(IsZero(z) & (w.re > 0), {0, 0}, power));
}

// sinh x times `factor`, and cosh x times `other`.
std::array<Term, 2> HyperbolicProducts(Term x, Term factor, Term other) {
  const ReducedExponent exponent(Abs(x));
  const Term sinh = CopySign(Apply(Op::kSinh, exponent.x()), x);
  const Term odd = Select(factor == 0, factor * CopySign(1, x), exponent.Times(factor, sinh));
  return {Select((x == 0) & IsNan(factor), x, odd),
          Select(other == 0, other, exponent.Times(other, Apply(Op::kCosh, exponent.x())))};
}

Complex Sinh(const Complex& z) {
  const auto [re, im] = HyperbolicProducts(z.re, Cos(z.im), Sin(z.im));
  return {re, im};
}

Complex Cosh(const Complex& z) {
  const auto [im, re] = HyperbolicProducts(z.re, Sin(z.im), Cos(z.im));
  return {re, im};
}

// (sinh x cosh x + i sin y cos y) / (sinh^2 x + cos^2 y)
Complex Tanh(const Complex& z) {
  const Term sinh = Apply(Op::kSinh, z.re);
  const Term cos = Cos(z.im);
  const Term sin_cos = Sin(z.im) * cos;
  const Complex near = Complex{sinh * Apply(Op::kCosh, z.re), sin_cos} / (sinh * sinh + cos * cos);
  const Term far_im =
      Select(IsInf(z.re) & IsNan(sin_cos), CopySign(0, z.im), sin_cos / sinh / sinh);
  // Only an infinite real part makes up for an imaginary part that has no sine.
  const Term is_far = Select(IsNan(sin_cos), IsInf(z.re), Abs(z.re) > 22);
  const Complex tanh = Choose(is_far, {CopySign(1, z.re), far_im}, near);
  return {Select(z.re == 0, z.re, tanh.re), Select(z.im == 0, z.im, tanh.im)};
}

// What asin z and acos z share: their real parts are the angles of a right triangle with the legs
// Re z and `leg`, and their imaginary parts are plus or minus `height`.
struct InverseSine {
  explicit InverseSine(const Complex& z) {
    const Complex first = {Abs(z.re), Abs(z.im)};
    const Complex below = Root({1 - first.re, first.im});
    const Complex above = Root({1 + first.re, first.im});
    // Far out the ones do not count, and the products could overflow.
    const Term far = HasPartAbove(z, 0x1p60);
    leg = Select(far, first.im, below.re * above.re + below.im * above.im);
    const Term sinh = Select(far, Modulus(first * 0.5), below.re * above.im + below.im * above.re);
    height = Apply(Op::kAsinh, sinh) + Select(far, ln2, sinh.Filled(0));
  }

  Term leg;
  Term height;
};

Complex Asin(const Complex& z) {
  const InverseSine inverse(z);
  return {Select(z.re == 0, z.re, Atan2(z.re, inverse.leg)), CopySign(inverse.height, z.im)};
}

Complex Acos(const Complex& z) {
  const InverseSine inverse(z);
  return {Select(z.re == 0, pi / 2, Atan2(inverse.leg, z.re)), CopySign(inverse.height, -z.im)};
}

Complex Acosh(const Complex& z) {
  const Complex acos = Acos(z);
  return {Abs(acos.im), CopySign(acos.re, z.im)};
}

// (log1p(4x / ((1 - x)^2 + y^2)) / 4, atan2(2y, 1 - |z|^2) / 2)
Complex Atanh(const Complex& z) {
  const Term x = Abs(z.re);
  const Term y = Abs(z.im);
  const Term gap = 1 - x;
  const Term at_pole = (gap == 0) & (y < 0x1p-500);  // Where y^2 would underflow.
  const Term near_re =
      Select(at_pole, (ln2 - Log(y)) * 0.5, Log1p(4 * x / (gap * gap + y * y)) * 0.25);
  const Complex near = {near_re, Atan2(y + y, 0 - PlusNorm(-1, z)) * 0.5};
  // Far out, atanh z = 1 / z + i pi / 2.
  const Term half_modulus = Modulus(z * 0.5);
  const Complex far = {Select(HasInf(z), 0, x * 0.25 / half_modulus / half_modulus),
                       Select(IsNan(y) | IsNan(half_modulus), kNaN, y.Filled(pi / 2))};
  const Complex first = Choose(HasPartAbove(z, 0x1p60), far, near);
  return {Select(x == 0, z.re, CopySign(first.re, z.re)), CopySign(first.im, z.im)};
}

// -i log((x + iy) / sqrt(x^2 + y^2)), which scaling both operands does not change.
Complex Angle(const Complex& y, const Complex& x) {
  const Term size = Max(Max(Abs(x.re), Abs(x.im)), Max(Abs(y.re), Abs(y.im)));
  const Complex u = x / size;
  const Complex v = y / size;
  const Complex plus = {u.re - v.im, u.im + v.re};
  const Complex minus = {u.re + v.im, u.im - v.re};
  const Complex angle = OverI(Logarithm(Divide(plus, Root(plus * minus))));
  return Choose((x.im == 0) & (y.im == 0), {Atan2(y.re, x.re), 0}, angle);
}

// Of two numbers that have no order, it is one with a NaN.
Complex Extremum(Direction keep, Direction replace, const Complex& z, const Complex& w) {
  const Term has_nan = IsNan(z.re) | IsNan(z.im);
  return Choose(Compare(keep, z, w) | (has_nan & !Compare(replace, z, w)), z, w);
}

Complex ApplyInF64(Op op, const Complex& z, const Complex& w) {
  // clang-format off
  switch (op) {
    case Op::kAcos:                return Acos(z);
    case Op::kAcosh:               return Acosh(z);
    case Op::kAsin:                return Asin(z);
    case Op::kAsinh:               return OverI(Asin(TimesI(z)));
    case Op::kAtan:                return OverI(Atanh(TimesI(z)));
    case Op::kAtan2:               return Angle(z, w);
    case Op::kAtanh:               return Atanh(z);
    case Op::kCbrt:                return CubeRoot(z);
    case Op::kCosh:                return Cosh(z);
    case Op::kCosine:              return Cosh(TimesI(z));
    case Op::kDivide:              return Divide(z, w);
    case Op::kExp2:                return PowerOfTwo(z);
    case Op::kExponential:         return Exponential(z);
    case Op::kExponentialMinusOne: return ExponentialMinusOne(z);
    case Op::kLog:                 return Logarithm(z);
    case Op::kLog2:                return Logarithm(z) * z.re.Filled(std::numbers::log2e);
    case Op::kLogistic:            return Logistic(z);
    case Op::kLogPlusOne:          return LogPlusOne(z);
    case Op::kPower:               return Power(z, w);
    case Op::kRsqrt:               return ReciprocalRoot(z);
    case Op::kSign:                return Sign(z);
    case Op::kSine:                return OverI(Sinh(TimesI(z)));
    case Op::kSinh:                return Sinh(z);
    case Op::kSqrt:                return Root(z);
    case Op::kTan:                 return OverI(Tanh(TimesI(z)));
    case Op::kTanh:                return Tanh(z);
    default:                       break;
  }
  // clang-format on
  z.re.builder().Fail(Unimplemented("{} of complex numbers is not supported", Name(op)));
  return z;
}

}  // namespace

Term Compare(Direction direction, const Complex& z, const Complex& w) {
  return Select(z.re == w.re, Compare(direction, z.im, w.im), Compare(direction, z.re, w.re));
}

Complex ApplyComplex(Op op, const Complex& z, const Complex& w) {
  switch (op) {
    case Op::kAbs:
      return {Modulus(z)};
    case Op::kComplex:
      return {z.re, w.re};
    case Op::kConj:
      return Conjugate(z);
    case Op::kImag:
      return {z.im};
    case Op::kMaximum:
      return Extremum(Direction::kGe, Direction::kLt, z, w);
    case Op::kMinimum:
      return Extremum(Direction::kLe, Direction::kGt, z, w);
    case Op::kMultiply:
      return z * w;
    case Op::kReal:
      return {z.re};
    case Op::kSquare:
      return Square(z);
    default:
      return ConvertTo(ApplyInF64(op, ConvertTo(z, DType::kF64), ConvertTo(w, DType::kF64)),
                       z.re.dtype());
  }
}

}  // namespace jitc::decompose
