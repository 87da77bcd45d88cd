// Array operations whose results have sizes that the graph computes. As those of array_ops.h, they
// count negative axes from the end and report errors through the builder.
//
// A size or a position is an integer scalar. One that is a constant gives a known dimension.
#pragma once

#include <cstdint>
#include <string_view>

#include "graph/builder.h"
#include "graph/extents.h"

namespace jitc {

// These check an argument of `op`, and fail the builder if it is wrong.
bool CheckNumber(Builder& b, std::string_view op, Value number);
Extents ExtentsFromSizes(Builder& b, std::string_view op, ValueSpan sizes);
int64_t NormalizeAxis(Builder& b, std::string_view op, Value x, int64_t axis);

// 0, 1, 2 and so on.
Value Arange(Builder& b, DType dtype, Value length);
// By NumPy's rules.
Value BroadcastToSizes(Builder& b, Value x, ValueSpan sizes);
Value ReshapeToSizes(Builder& b, Value x, ValueSpan sizes);
// Python's x[start:stop:step] along one axis. A null value leaves that end open.
Value SliceRange(Builder& b, Value x, int64_t axis, Value start, Value stop, int64_t step);

// The slices along `axis` for which the vector `mask` is true.
Value Compress(Builder& b, Value x, Value mask, int64_t axis);
// The positions, in row-major order, of the elements that are not 0.
Value Nonzero(Builder& b, Value x, DType index_type);
// The distinct elements, in ascending order. All NaNs are one, which is last, and -0 is 0.
Value Unique(Builder& b, Value x);

}  // namespace jitc
