// The values that one real element may have.
#pragma once

#include <cmath>
#include <cstdint>

#include "reference/element.h"

namespace jitc::random {

// The distance from 1 to the next float.
inline double Epsilon(DType dtype) {
  return 1 / static_cast<double>(uint64_t{1} << MantissaBits(dtype));
}

// The bits of the least and the greatest value, with -0 below +0. Ends that are NaN mean:
//   equal          that NaN, which has only been moved
//   +NaN to -NaN   some NaN, of any sign and payload
//   -NaN to +NaN   anything
struct Span {
  DType dtype;
  uint64_t low;
  uint64_t high;

  static Span Anything(DType dtype);
  // A number that an op gives exactly, or else some NaN.
  static Span Computed(DType dtype, uint64_t bits);
  // The floats within `radius` of one, and their neighbours. Anything if either is not finite.
  static Span Around(DType dtype, uint64_t bits, double radius);

  double least() const { return reference::ToDouble(dtype, {low}); }
  double greatest() const { return reference::ToDouble(dtype, {high}); }

  bool is_point() const { return low == high; }
  bool is_nan() const { return IsFloat(dtype) && std::isnan(least()) && !is_anything(); }
  bool is_anything() const;
  // Whether it holds nothing between its ends.
  bool is_its_ends() const;

  bool Contains(uint64_t bits) const;
  // For floats. Stops at the infinities.
  Span Widened(uint64_t ulps) const;
  Span Joined(const Span& other) const;
};

}  // namespace jitc::random
