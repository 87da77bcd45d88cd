// One element of any type, and its conversions to and from the few C++ types that ops compute in.
#pragma once

#include <bit>
#include <complex>
#include <cstdint>

#include "artifact/types.h"
#include "graph/float_format.h"

namespace jitc::reference {

// Wider than every element type, in precision and in range.
using Wide = long double;
using WideComplex = std::complex<Wide>;

// Raw bits, zero-extended, so that moving an element never changes it. The type is kept elsewhere.
struct Element {
  uint64_t bits = 0;
  uint64_t imag_bits = 0;  // Of a complex number; `bits` is then its real part.
};

constexpr uint64_t SignBit(DType dtype) { return uint64_t{1} << (BitWidth(dtype) - 1); }

// Keeps the low bits that fit.
inline Element FromInt(DType dtype, uint64_t value) {
  return {value & (~uint64_t{0} >> (64 - BitWidth(dtype)))};
}
inline Element FromBool(bool value) { return {value}; }

// Reads the top bit as a sign, whatever the type's signedness.
inline int64_t SignExtend(DType dtype, Element x) {
  const int unused = 64 - BitWidth(dtype);
  return static_cast<int64_t>(x.bits << unused) >> unused;
}

// Exact, for every float type.
inline double ToDouble(DType dtype, Element x) {
  if (dtype == DType::kF32) return std::bit_cast<float>(static_cast<uint32_t>(x.bits));
  if (dtype == DType::kF64) return std::bit_cast<double>(x.bits);
  return DecodeFloat(dtype, x.bits);
}

// Rounds once, to nearest even, to a float type.
inline Element FromDouble(DType dtype, double value) {
  if (dtype == DType::kF32) return {std::bit_cast<uint32_t>(static_cast<float>(value))};
  if (dtype == DType::kF64) return {std::bit_cast<uint64_t>(value)};
  return {EncodeFloat(dtype, value)};
}

// These take float types too, which have no imaginary part.
WideComplex ToComplex(DType dtype, Element x);
Element FromComplex(DType dtype, WideComplex value);

// stablehlo.convert, by the numeric rules.
Element Convert(DType from, DType to, Element x);

// An unsigned number that orders the values of a real type, floats in IEEE 754's total order.
uint64_t OrderKey(DType dtype, Element x);

}  // namespace jitc::reference
