// Elementwise arithmetic on complex numbers. The wide type's range keeps intermediate results from
// overflowing; branch cuts and infinities are those of the C library.
#include <cmath>
#include <complex>
#include <numbers>

#include "reference/element_op.h"
#include "reference/sum.h"

namespace jitc::reference {
namespace {

constexpr Wide kOne = 1;

// Without C's recovery of infinities from NaN.
WideComplex Multiply(WideComplex z, WideComplex w) {
  return {z.real() * w.real() - z.imag() * w.imag(), z.real() * w.imag() + z.imag() * w.real()};
}

WideComplex Square(WideComplex z) {
  const Wide x = z.real();
  const Wide y = z.imag();
  return {(x - y) * (x + y), 2 * x * y};
}

WideComplex LogPlusOne(WideComplex z) {
  const WideComplex plain = std::log(z + kOne);
  if (!(std::abs(plain.real()) < 0.5L)) return plain;
  // |1 + z|^2 - 1 cancels near the unit circle, so its terms are added without rounding.
  CompensatedSum<Wide> excess(2 * z.real());
  for (const Wide part : {z.real(), z.imag()}) {
    excess.Add(part * part);
    excess.Add(std::fma(part, part, -(part * part)));
  }
  return {std::log1p(excess.value()) / 2, plain.imag()};
}

WideComplex ExpMinusOne(WideComplex z) {
  const WideComplex plain = std::exp(z) - kOne;
  if (!(std::abs(z.real()) < 1)) return plain;
  const Wide half_sine = std::sin(z.imag() / 2);
  return {std::expm1(z.real()) * std::cos(z.imag()) - 2 * half_sine * half_sine, plain.imag()};
}

WideComplex Atan2(WideComplex y, WideComplex x) {
  const WideComplex turned = {x.real() - y.imag(), x.imag() + y.real()};
  const WideComplex logarithm = std::log(turned / std::sqrt(Square(x) + Square(y)));
  return {logarithm.imag(), -logarithm.real()};
}

WideComplex Power(WideComplex base, WideComplex exponent) {
  if (exponent == Wide{0} || base == kOne) return kOne;
  if (base == Wide{0} && exponent.real() > 0) return 0;
  return std::exp(Multiply(exponent, std::log(base)));
}

std::optional<WideComplex> Compute(Op op, WideComplex z, WideComplex w) {
  switch (op) {
    case Op::kAcos:
      return std::acos(z);
    case Op::kAcosh:
      return std::acosh(z);
    case Op::kAsin:
      return std::asin(z);
    case Op::kAsinh:
      return std::asinh(z);
    case Op::kAtan:
      return std::atan(z);
    case Op::kAtan2:
      return Atan2(z, w);
    case Op::kAtanh:
      return std::atanh(z);
    case Op::kCbrt:
      return std::polar(std::cbrt(std::abs(z)), std::arg(z) / 3);
    case Op::kCosh:
      return std::cosh(z);
    case Op::kCosine:
      return std::cos(z);
    case Op::kDivide:
      return z / w;
    case Op::kExp2:
      return std::exp(z * std::numbers::ln2_v<Wide>);
    case Op::kExponential:
      return std::exp(z);
    case Op::kExponentialMinusOne:
      return ExpMinusOne(z);
    case Op::kLog:
      return std::log(z);
    case Op::kLog2:
      return std::log(z) * std::numbers::log2e_v<Wide>;
    case Op::kLogistic:
      return kOne / (kOne + std::exp(-z));
    case Op::kLogPlusOne:
      return LogPlusOne(z);
    case Op::kMultiply:
      return Multiply(z, w);
    case Op::kPower:
      return Power(z, w);
    case Op::kRsqrt:
      return kOne / std::sqrt(z);
    case Op::kSign:
      return z == Wide{0} ? z : z / std::abs(z);
    case Op::kSine:
      return std::sin(z);
    case Op::kSinh:
      return std::sinh(z);
    case Op::kSqrt:
      return std::sqrt(z);
    case Op::kSquare:
      return Square(z);
    case Op::kTan:
      return std::tan(z);
    case Op::kTanh:
      return std::tanh(z);
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<Element> ApplyToComplex(Op op, DType dtype, Element a, Element b) {
  const DType part = RealType(dtype);
  if (op == Op::kAbs) return ApplyToFloats(Op::kHypot, part, a, {a.imag_bits}, {});
  if (op == Op::kAdd || op == Op::kSubtract || op == Op::kNegate) {
    return Element{ApplyToFloats(op, part, a, b, {})->bits,
                   ApplyToFloats(op, part, {a.imag_bits}, {b.imag_bits}, {})->bits};
  }
  const std::optional<WideComplex> result = Compute(op, ToComplex(dtype, a), ToComplex(dtype, b));
  if (!result) return std::nullopt;
  return FromComplex(dtype, *result);
}

}  // namespace jitc::reference
