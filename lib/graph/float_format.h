// How each type of float lays out its bits.
#pragma once

#include <cstdint>

#include "artifact/types.h"

namespace jitc {

struct FloatFormat {
  // The bit patterns that are not numbers.
  enum Specials : uint8_t {
    kIeee,         // The top exponent has the infinities and the NaNs.
    kTopIsNan,     // Only the largest magnitude is NaN.
    kMinus0IsNan,  // There is one zero, and one NaN.
    kNone,         // What is too large saturates, and NaN becomes -0.
    kPowersOfTwo,  // There is no sign and no zero, and the last pattern is NaN.
  };

  constexpr uint64_t sign() const { return uint64_t{1} << (exponent_bits + mantissa_bits); }
  constexpr uint64_t smallest_normal() const { return uint64_t{1} << mantissa_bits; }
  constexpr uint64_t largest() const {
    if (specials == kMinus0IsNan || specials == kNone) return sign() - 1;
    return sign() - 1 - (specials == kIeee ? smallest_normal() : 1);
  }
  // What a larger number and a NaN become, before they get their signs.
  constexpr uint64_t overflow() const { return largest() + (specials == kNone ? 0 : 1); }
  constexpr uint64_t nan() const {
    return largest() + 1 + (specials == kIeee ? smallest_normal() / 2 : 0);
  }

  int exponent_bits;
  int mantissa_bits;  // Those that are stored.
  int bias;
  Specials specials = kIeee;
};

constexpr FloatFormat FormatOf(DType dtype) {
  using enum DType;
  // clang-format off
  switch (dtype) {
    case kF4E2M1FN:      return {2, 1, 1, FloatFormat::kNone};
    case kF8E3M4:        return {3, 4, 3};
    case kF8E4M3:        return {4, 3, 7};
    case kF8E4M3B11FNUZ: return {4, 3, 11, FloatFormat::kMinus0IsNan};
    case kF8E4M3FN:      return {4, 3, 7, FloatFormat::kTopIsNan};
    case kF8E4M3FNUZ:    return {4, 3, 8, FloatFormat::kMinus0IsNan};
    case kF8E5M2:        return {5, 2, 15};
    case kF8E5M2FNUZ:    return {5, 2, 16, FloatFormat::kMinus0IsNan};
    case kF8E8M0FNU:     return {8, 0, 127, FloatFormat::kPowersOfTwo};
    case kF16:           return {5, 10, 15};
    case kBF16:          return {8, 7, 127};
    case kF32:           return {8, 23, 127};
    default:             return {11, 52, 1023};
  }
  // clang-format on
}

constexpr int MantissaBits(DType dtype) { return FormatOf(dtype).mantissa_bits; }
constexpr int ExponentBits(DType dtype) { return FormatOf(dtype).exponent_bits; }

// These two are for floats of up to 16 bits. Encoding rounds to nearest even.
double DecodeFloat(DType dtype, uint64_t bits);
uint64_t EncodeFloat(DType dtype, double value);

}  // namespace jitc
