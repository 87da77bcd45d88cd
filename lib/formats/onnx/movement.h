// Making and rearranging tensors. A negative axis counts from the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

Tensor Full(Editor& editor, DType dtype, const Shape& shape, Tensor scalar);
// Each element's position along `axis`, as an i64.
Tensor Iota(Editor& editor, const Shape& shape, int64_t axis = 0);
// The sizes, as one array.
Tensor VectorOf(Editor& editor, const Shape& sizes);

// Axis i of `x` becomes axis `axes[i]`.
Tensor Broadcast(Tensor x, const Shape& shape, DimSpan axes);
// By NumPy's rules.
Tensor Expand(Tensor x, const Shape& shape);
Tensor Reshape(Tensor x, const Shape& shape);
// Replaces `count` axes, from `axis` on, with some of the given sizes.
Tensor Regroup(Tensor x, int axis, int count, const Shape& sizes);
// Makes `count` axes one.
Tensor Merge(Tensor x, int axis, int count);
inline Tensor Flatten(Tensor x) { return Merge(x, 0, x.rank()); }
// The axis is one of the result's.
Tensor Unsqueeze(Tensor x, int64_t axis);
// Makes a vector broadcast along `axis` of an array of that rank.
Tensor Along(Tensor vector, int64_t axis, int rank);
// Has each element `times` in a row.
Tensor Repeat(Tensor x, int64_t axis, Tensor times);

Tensor Transpose(Tensor x, DimSpan permutation);
Tensor MoveAxis(Tensor x, int64_t from, int64_t to);
Tensor Reverse(Tensor x, DimSpan axes);

Tensor Slice(Tensor x, int64_t axis, Tensor start, Tensor size);
// Python's x[start:stop:step].
Tensor SliceRange(Tensor x, int64_t axis, Tensor start, Tensor stop, int64_t step);
// One slice, without that axis.
Tensor Pick(Tensor x, int64_t axis, Tensor position);
// `x` with such a slice replaced.
Tensor Replace(Tensor x, int64_t axis, Tensor position, Tensor slice);
Tensor Concatenate(const Tensors& parts, int64_t axis);
Tensor Stack(Tensors parts, int64_t axis);
// A negative amount cuts.
Tensor Pad(Tensor x, const Shape& low, const Shape& high, Tensor scalar);
Tensor PadAlong(Tensor x, int64_t axis, Tensor low, Tensor high, Tensor scalar = 0);

// NumPy's x[:, ..., i, j, k], where i is for `axis`. Indices are clamped.
Tensor Index(Tensor x, int64_t axis, const Tensors& indices);
// For each element of `indices`, its own position, but with that element for `axis`.
Tensors PositionsAlong(Tensor indices, int axis);
// x[i, j, k] = updates, or combined by `op`. What falls outside is dropped.
Tensor Scatter(Tensor x, const Tensors& indices, Tensor updates, std::optional<Op> op);
Tensor Compress(Tensor x, int64_t axis, Tensor mask);

}  // namespace jitc::onnx
