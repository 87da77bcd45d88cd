// Elementwise arithmetic on floats. Each result is computed in a wider type and then rounded.
#include <bit>
#include <cmath>

#include "reference/element_op.h"
#include "reference/special_functions.h"
#include "reference/sum.h"

namespace jitc::reference {
namespace {

// std::lgamma writes the sign to a global variable.
Wide LogGamma(Wide x) {
  int sign = 0;
  return lgammal_r(x, &sign);
}

template <typename T>
std::optional<T> Transcendental(Op op, T x, T y) {
  switch (op) {
    case Op::kAcos:
      return std::acos(x);
    case Op::kAcosh:
      return std::acosh(x);
    case Op::kAsin:
      return std::asin(x);
    case Op::kAsinh:
      return std::asinh(x);
    case Op::kAtan:
      return std::atan(x);
    case Op::kAtan2:
      return std::atan2(x, y);
    case Op::kAtanh:
      return std::atanh(x);
    case Op::kBesselI1e:
      return BesselI1e(x);
    case Op::kCbrt:
      return std::cbrt(x);
    case Op::kCosh:
      return std::cosh(x);
    case Op::kCosine:
      return std::cos(x);
    case Op::kDigamma:
      return Digamma(x);
    case Op::kErf:
      return std::erf(x);
    case Op::kErfc:
      return std::erfc(x);
    case Op::kErfcInv:
      return ErfcInv(x);
    case Op::kErfInv:
      return ErfInv(x);
    case Op::kExp2:
      return std::exp2(x);
    case Op::kExponential:
      return std::exp(x);
    case Op::kExponentialMinusOne:
      return std::expm1(x);
    case Op::kHypot:
      return std::hypot(x, y);
    case Op::kLgamma:
      return LogGamma(x);
    case Op::kLog:
      return std::log(x);
    case Op::kLog2:
      return std::log2(x);
    case Op::kLogistic:
      return 1 / (1 + std::exp(-x));
    case Op::kLogPlusOne:
      return std::log1p(x);
    case Op::kPolygamma:
      return Polygamma(x, y);
    case Op::kPower:
      return std::pow(x, y);
    case Op::kRsqrt:
      return 1 / std::sqrt(x);
    case Op::kSine:
      return std::sin(x);
    case Op::kSinh:
      return std::sinh(x);
    case Op::kTan:
      return std::tan(x);
    case Op::kTanh:
      return std::tanh(x);
    case Op::kZeta:
      return Zeta(x, y);
    default:
      return std::nullopt;
  }
}

// A double has over twice the digits of each narrower type, so for these operations rounding to
// it first never changes the final result.
std::optional<double> CorrectlyRounded(Op op, double x, double y) {
  switch (op) {
    case Op::kAdd:
      return x + y;
    case Op::kSubtract:
      return x - y;
    case Op::kMultiply:
      return x * y;
    case Op::kDivide:
      return x / y;
    case Op::kRemainder:
      return std::fmod(x, y);
    case Op::kSquare:
      return x * x;
    case Op::kSqrt:
      return std::sqrt(x);
    case Op::kCeil:
      return std::ceil(x);
    case Op::kFloor:
      return std::floor(x);
    case Op::kRoundNearestAfz:
      return std::round(x);
    case Op::kRoundNearestEven:
      return std::nearbyint(x);
    case Op::kSign:
      return x == 0 || std::isnan(x) ? x : std::copysign(1.0, x);
    default:
      return std::nullopt;
  }
}

Element FusedMultiplyAdd(DType dtype, double x, double y, double z) {
  if (dtype == DType::kF64) return FromDouble(dtype, std::fma(x, y, z));
  // The product is exact. An inexact sum is moved to its odd neighbour, which cannot look like a
  // tie to the narrower type.
  double sum = x * y + z;
  const double error = std::isfinite(sum) ? RoundingError(x * y, z, sum) : 0;
  if (error != 0 && std::bit_cast<uint64_t>(sum) % 2 == 0) {
    sum = std::nextafter(sum, std::copysign(INFINITY, error));
  }
  return FromDouble(dtype, sum);
}

Element NextAfter(DType dtype, Element from, Element toward) {
  const double x = ToDouble(dtype, from);
  const double y = ToDouble(dtype, toward);
  if (std::isnan(x)) return from;
  if (std::isnan(y) || x == y) return toward;
  if (x == 0) return {(toward.bits & SignBit(dtype)) | 1};
  return {(x < y) == (x > 0) ? from.bits + 1 : from.bits - 1};
}

}  // namespace

std::optional<Element> ApplyToFloats(Op op, DType dtype, Element a, Element b, Element c) {
  const double x = ToDouble(dtype, a);
  const double y = ToDouble(dtype, b);
  switch (op) {
    case Op::kAbs:
      return Element{a.bits & ~SignBit(dtype)};
    case Op::kNegate:
      return Element{a.bits ^ SignBit(dtype)};
    case Op::kIsFinite:
      return FromBool(std::isfinite(x));
    case Op::kIsInf:
      return FromBool(std::isinf(x));
    case Op::kIsNegInf:
      return FromBool(std::isinf(x) && x < 0);
    case Op::kIsPosInf:
      return FromBool(std::isinf(x) && x > 0);
    case Op::kNextAfter:
      return NextAfter(dtype, a, b);
    case Op::kFma:
    case Op::kMulAdd:
      return FusedMultiplyAdd(dtype, x, y, ToDouble(dtype, c));
    default:
      break;
  }
  std::optional<double> result = CorrectlyRounded(op, x, y);
  if (!result && dtype == DType::kF64) result = Transcendental<Wide>(op, x, y);
  if (!result) result = Transcendental<double>(op, x, y);
  if (!result) return std::nullopt;
  return FromDouble(dtype, *result);
}

}  // namespace jitc::reference
