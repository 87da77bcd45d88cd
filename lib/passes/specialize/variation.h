// Which sizes and strides a graph is specialised for, where a launch is left to choose among them.
#pragma once

#include <cstdint>
#include <limits>
#include <map>
#include <vector>

#include "artifact/shapes.h"
#include "artifact/types.h"

namespace jitc {

// In a pattern of strides, any other number stands for itself. Strides count elements.
inline constexpr int64_t kAnyStride = std::numeric_limits<int64_t>::max();
// The next axis's stride times its size, as in a dense array; or 1 for the last axis.
inline constexpr int64_t kDenseStride = std::numeric_limits<int64_t>::min();

// The most bytes that a strided array may span.
inline constexpr int64_t kMaxSpan = int64_t{1} << 46;

// A launch gives these scalars, in order:
//   - each of `dims`;
//   - for each of `strides`: the bytes that the array spans, the position of its first element
//     among them, and each stride that is kAnyStride.
// An array's pointer is the lowest address that it spans.
struct Variation {
  // For each unknown dimension of each parameter in turn. Empty if types were given for them all.
  std::vector<Range> dims;
  // The patterns of the arrays that are not dense. Parameters are numbered first, then results.
  std::map<size_t, Dims> strides;

  bool empty() const { return dims.empty() && strides.empty(); }
  JITC_FIELDS(dims, strides)
};

}  // namespace jitc
