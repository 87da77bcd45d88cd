// Reductions, scans, sorts and products of tensors. A negative axis counts from the end.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/functional/function_ref.h"

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

// A region over scalars of the given types.
GraphPtr ScalarRegion(Editor& editor, const std::vector<DType>& types,
                      absl::FunctionRef<Tensors(const Tensors&)> body);
// For add, multiply, maximum or minimum.
Tensor IdentityOf(Editor& editor, Op op, DType dtype);

// These leave the axes, with size 1, if `keeps`.
Tensor Reduce(Op op, Tensor x, DimSpan axes, bool keeps = false);
inline Tensor Sum(Tensor x, DimSpan axes, bool keeps = false) {
  return Reduce(Op::kAdd, x, axes, keeps);
}
Tensor Mean(Tensor x, DimSpan axes, bool keeps = false);
// The position of the first greatest or least element, as an i64.
Tensor ArgExtreme(Op op, Tensor x, int64_t axis);
Tensor Softmax(Tensor x, DimSpan axes);
Tensor LogSoftmax(Tensor x, DimSpan axes);
// The axes from `first` on.
Dims AxesFrom(Tensor x, int64_t first);

// Inclusive.
Tensor Scan(Op op, Tensor x, int64_t axis, bool reverses = false);
// The positions that put `keys` in order. Equal ones keep theirs, and NaN is the greatest.
Tensor ArgSort(Tensor keys, int64_t axis, Direction direction = Direction::kLt);

// NumPy's. The sums have the type `dtype`, or else the operands'.
Tensor Matmul(Tensor lhs, Tensor rhs, std::optional<DType> dtype = std::nullopt);
Tensor Einsum(std::string_view equation, Tensors operands);

// Makes a call fail, with that message, unless every element of `condition` is true.
void Assert(Tensor condition, std::string_view message);
// Checks that indices lie in [-size, size), and counts negative ones from the end.
Tensor CheckedIndices(Tensor indices, Tensor size);

}  // namespace jitc::onnx
