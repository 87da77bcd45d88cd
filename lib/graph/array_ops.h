// Array operations as NumPy users expect them, built from the graph's ops. All of them accept
// unknown dimensions, count negative axes from the end and report errors through the builder.
// None promotes element types: operands must have the same one.
#pragma once

#include <cstdint>

#include "graph/builder.h"

namespace jitc {

// Brings `values` to one shape by NumPy's rules: shapes align at their ends, and sizes of 1 repeat.
Values BroadcastTogether(Builder& b, ValueSpan values);
// The same for all but the last two dimensions of each. An error names `op`.
Values BroadcastBatches(Builder& b, std::string_view op, ValueSpan matrices);
// Any elementwise op, compare, select and clamp included, over operands that it broadcasts.
Value Elementwise(Builder& b, Op op, ValueSpan operands, Attributes attrs = {});

// A scalar of the element type of `like`, converted by the numeric rules.
Value ScalarLike(Builder& b, Value like, double value);
// An array of the type of `like` whose elements all equal `value`.
Value FullLike(Builder& b, Value like, double value);

// NumPy's matmul: leading dimensions broadcast, and a vector acts as one row or one column.
Value Matmul(Builder& b, Value lhs, Value rhs);

// These reduce the given axes; an empty list reduces none. `keep_dims` leaves them with size 1.
Value ReduceSum(Builder& b, Value x, DimSpan axes, bool keep_dims = false);
Value ReduceProduct(Builder& b, Value x, DimSpan axes, bool keep_dims = false);
Value ReduceMax(Builder& b, Value x, DimSpan axes, bool keep_dims = false);
Value ReduceMin(Builder& b, Value x, DimSpan axes, bool keep_dims = false);
// Of floats or complex numbers. Half-precision numbers are averaged in f32.
Value ReduceMean(Builder& b, Value x, DimSpan axes, bool keep_dims = false);
// Likewise, but real. It divides by the number of elements less `correction`.
Value ReduceVariance(Builder& b, Value x, DimSpan axes, bool keep_dims, int64_t correction);

// Of two pairs (value, index), prefers a NaN, then the value that is `better`, then the lower
// index.
absl::StatusOr<GraphPtr> ArgCombiner(Direction better, DType dtype, DType index_type);
// The index of the first extreme element along `axis`, or of the first NaN.
Value ArgMax(Builder& b, Value x, int64_t axis, bool keep_dims = false,
             DType index_type = DType::kI32);
Value ArgMin(Builder& b, Value x, int64_t axis, bool keep_dims = false,
             DType index_type = DType::kI32);

// Inclusive sums, products and extremes along `axis`, from its end if `reverse`.
Value CumSum(Builder& b, Value x, int64_t axis, bool reverse = false);
Value CumProduct(Builder& b, Value x, int64_t axis, bool reverse = false);
Value CumMax(Builder& b, Value x, int64_t axis, bool reverse = false);
Value CumMin(Builder& b, Value x, int64_t axis, bool reverse = false);

// The last two are for floats, and compute half-precision ones in f32.
Value Softmax(Builder& b, Value x, int64_t axis);
// (x - mean) / sqrt(variance + epsilon) * scale + bias, with the mean and variance over `axes`.
// `scale` and `bias` broadcast against x; either may be a null value, to leave it out.
Value LayerNorm(Builder& b, Value x, DimSpan axes, Value scale, Value bias, double epsilon);

}  // namespace jitc
