#include "test/random/span.h"

#include <algorithm>

namespace jitc::random {
namespace {

using reference::FromDouble;
using reference::FromInt;
using reference::SignBit;

uint64_t Key(DType dtype, uint64_t bits) { return reference::OrderKey(dtype, {bits}); }

uint64_t FloatWithKey(DType dtype, uint64_t key) {
  return (key & SignBit(dtype)) != 0 ? key ^ SignBit(dtype) : FromInt(dtype, ~key).bits;
}

uint64_t Infinity(DType dtype) { return SignBit(dtype) - (uint64_t{1} << MantissaBits(dtype)); }

bool IsNan(DType dtype, uint64_t bits) {
  return IsFloat(dtype) && (bits & ~SignBit(dtype)) > Infinity(dtype);
}

}  // namespace

Span Span::Anything(DType dtype) {
  const uint64_t sign = SignBit(dtype);
  if (IsFloat(dtype)) return {dtype, sign | (sign - 1), sign - 1};
  return IsSigned(dtype) ? Span{dtype, sign, sign - 1} : Span{dtype, 0, sign | (sign - 1)};
}

Span Span::Computed(DType dtype, uint64_t bits) {
  if (!IsNan(dtype, bits)) return {dtype, bits, bits};
  return {dtype, Anything(dtype).high, Anything(dtype).low};
}

Span Span::Around(DType dtype, uint64_t bits, double radius) {
  const double centre = reference::ToDouble(dtype, {bits});
  if (!std::isfinite(centre) || !std::isfinite(radius)) return Anything(dtype);
  const Span span = {dtype, FromDouble(dtype, centre - radius).bits,
                     FromDouble(dtype, centre + radius).bits};
  return span.Widened(2);
}

bool Span::is_anything() const {
  const Span all = Anything(dtype);
  return low == all.low && high == all.high;
}

bool Span::is_its_ends() const { return is_nan() || Key(dtype, high) - Key(dtype, low) <= 1; }

bool Span::Contains(uint64_t bits) const {
  if (is_anything()) return true;
  if (is_nan() && !is_point()) return IsNan(dtype, bits);
  return Key(dtype, low) <= Key(dtype, bits) && Key(dtype, bits) <= Key(dtype, high);
}

Span Span::Widened(uint64_t ulps) const {
  if (IsNan(dtype, low)) return *this;
  const uint64_t first =
      std::max(Key(dtype, low) - ulps, Key(dtype, Infinity(dtype) | SignBit(dtype)));
  const uint64_t last = std::min(Key(dtype, high) + ulps, Key(dtype, Infinity(dtype)));
  return {dtype, FloatWithKey(dtype, first), FloatWithKey(dtype, last)};
}

Span Span::Joined(const Span& other) const {
  if (is_nan() && other.is_nan()) return Computed(dtype, low);
  if (IsNan(dtype, low) || IsNan(dtype, other.low)) return Anything(dtype);
  const Span both = {dtype, Key(dtype, low) < Key(dtype, other.low) ? low : other.low,
                     Key(dtype, high) > Key(dtype, other.high) ? high : other.high};
  // Between operands that give opposite infinities there may be some that give NaN.
  const bool is_endless =
      IsFloat(dtype) && both.least() == -INFINITY && both.greatest() == INFINITY;
  return is_endless ? Anything(dtype) : both;
}

}  // namespace jitc::random
