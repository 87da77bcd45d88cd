// Array operations that pick or place slices by index. The rules of array_ops.h hold for them.
#pragma once

#include <cstdint>

#include "graph/builder.h"

namespace jitc {

// NumPy's take. A negative index counts from the end, and one still out of range is clamped.
Value TakeSlices(Builder& b, Value x, Value indices, int64_t axis);

// Row i of `count` is the sum of the rows of `x` for which the vector `segments` holds i.
Value SegmentSum(Builder& b, Value x, Value segments, Value count);

enum class Border : uint8_t { kEdge, kReflect, kWrap };

// Pads `x` with its own elements, by any amounts.
Value PadBorder(Builder& b, Value x, Border border, DimSpan low, DimSpan high);

}  // namespace jitc
