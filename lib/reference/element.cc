#include "reference/element.h"

#include <cmath>

namespace jitc::reference {
namespace {

Element IntegerToFloat(DType from, DType to, Element x) {
  const bool negative = IsSigned(from) && SignExtend(from, x) < 0;
  uint64_t magnitude = negative ? -static_cast<uint64_t>(SignExtend(from, x)) : x.bits;
  // Bits that a double would round away become one sticky bit, so that only `to` rounds.
  constexpr uint64_t kLowBits = 0x7ff;
  if (to != DType::kF64 && magnitude >> 53 != 0 && (magnitude & kLowBits) != 0) {
    magnitude = (magnitude & ~kLowBits) | (kLowBits + 1);
  }
  const auto value = static_cast<double>(magnitude);
  return FromDouble(to, negative ? -value : value);
}

Element FloatToInteger(double value, DType to) {
  if (std::isnan(value)) return {};
  if (IsUnsigned(to)) {
    if (value >= std::ldexp(1.0, BitWidth(to))) return FromInt(to, ~uint64_t{0});
    return {value <= 0 ? 0 : static_cast<uint64_t>(value)};
  }
  const auto limit = static_cast<double>(SignBit(to));
  if (value >= limit) return {SignBit(to) - 1};
  if (value <= -limit) return {SignBit(to)};
  return FromInt(to, static_cast<int64_t>(value));
}

Element ConvertReal(DType from, DType to, Element x) {
  if (from == to) return x;
  if (IsFloat(from)) {
    const double value = ToDouble(from, x);
    if (to == DType::kBool) return FromBool(value != 0);
    return IsFloat(to) ? FromDouble(to, value) : FloatToInteger(value, to);
  }
  if (to == DType::kBool) return FromBool(x.bits != 0);
  if (IsFloat(to)) return IntegerToFloat(from, to, x);
  return FromInt(to, IsSigned(from) ? SignExtend(from, x) : x.bits);
}

Element FromWide(DType dtype, Wide value) {
  if (dtype == DType::kF32) return {std::bit_cast<uint32_t>(static_cast<float>(value))};
  return FromDouble(dtype, static_cast<double>(value));
}

}  // namespace

WideComplex ToComplex(DType dtype, Element x) {
  const DType part = RealType(dtype);
  return {ToDouble(part, x), ToDouble(part, {x.imag_bits})};
}

Element FromComplex(DType dtype, WideComplex value) {
  const DType part = RealType(dtype);
  return {FromWide(part, value.real()).bits,
          IsComplex(dtype) ? FromWide(part, value.imag()).bits : 0};
}

Element Convert(DType from, DType to, Element x) {
  Element result = ConvertReal(RealType(from), RealType(to), {x.bits});
  if (IsComplex(from) && IsComplex(to)) {
    result.imag_bits = ConvertReal(RealType(from), RealType(to), {x.imag_bits}).bits;
  }
  return result;
}

uint64_t OrderKey(DType dtype, Element x) {
  if (IsFloat(dtype) && (x.bits & SignBit(dtype)) != 0) return FromInt(dtype, ~x.bits).bits;
  return IsFloat(dtype) || IsSigned(dtype) ? x.bits ^ SignBit(dtype) : x.bits;
}

}  // namespace jitc::reference
