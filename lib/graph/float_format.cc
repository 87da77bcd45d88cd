#include "graph/float_format.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace jitc {
namespace {

constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// Whatever rounding mode the host has set.
double RoundToEven(double x) {
  return x - std::floor(x) == 0.5 ? 2 * std::round(x / 2) : std::round(x);
}

uint64_t EncodeMagnitude(const FloatFormat& format, double value) {
  if (std::isinf(value)) return format.overflow();
  if (value == 0) return 0;
  const int exponent = std::max(std::ilogb(value), 1 - format.bias);
  const double steps = RoundToEven(std::ldexp(value, format.mantissa_bits - exponent));
  const uint64_t binade = exponent - 1 + format.bias;
  // Rounding up carries into the exponent by itself.
  return std::min((binade << format.mantissa_bits) + static_cast<uint64_t>(steps),
                  format.overflow());
}

}  // namespace

double DecodeFloat(DType dtype, uint64_t bits) {
  const FloatFormat format = FormatOf(dtype);
  if (format.specials == FloatFormat::kPowersOfTwo)
    return bits == format.nan() ? kNaN : std::ldexp(1.0, static_cast<int>(bits) - format.bias);
  if (format.specials == FloatFormat::kMinus0IsNan && bits == format.nan()) return kNaN;
  const uint64_t magnitude = bits & (format.sign() - 1);
  double value = kNaN;
  if (magnitude <= format.largest()) {
    // Subnormals share the lowest binade's spacing.
    const int binade = std::max(static_cast<int>(magnitude >> format.mantissa_bits), 1);
    const uint64_t steps = magnitude - (static_cast<uint64_t>(binade - 1) << format.mantissa_bits);
    value = std::ldexp(static_cast<double>(steps), binade - format.bias - format.mantissa_bits);
  } else if (magnitude == format.overflow() && format.specials == FloatFormat::kIeee) {
    value = std::numeric_limits<double>::infinity();
  }
  return std::copysign(value, (bits & format.sign()) != 0 ? -1.0 : 1.0);
}

uint64_t EncodeFloat(DType dtype, double value) {
  const FloatFormat format = FormatOf(dtype);
  if (format.specials == FloatFormat::kPowersOfTwo) {
    if (!std::isfinite(value) || value <= 0) return format.nan();
    const int exponent = std::ilogb(value);
    const int nearest = exponent + (std::ldexp(value, -exponent) >= 1.5 ? 1 : 0);
    return std::clamp(nearest + format.bias, 0, static_cast<int>(format.overflow()));
  }
  const uint64_t magnitude =
      std::isnan(value) ? format.nan() : EncodeMagnitude(format, std::abs(value));
  if (magnitude == 0 && format.specials == FloatFormat::kMinus0IsNan) return 0;
  return magnitude | (std::signbit(value) ? format.sign() : 0);
}

}  // namespace jitc
