// What can be told of sizes while a file is read. ONNX computes shapes with ordinary ops on short
// vectors. Seeing through those gives static dimensions, and spares broadcasts between equal ones.
#pragma once

#include <cstdint>
#include <string_view>

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

Shape ShapeOf(Editor& editor, Value value);
// Each element of a short array of integers, as an i64; or of bools.
Tensors ElementsOf(Tensor x);
// The one element of any array, as a scalar.
Tensor OnlyElementOf(Tensor x);
// Refuses a number that is not known while reading. `what` names it.
int64_t Known(Tensor number, std::string_view what);

// Whether it is certain not to be negative.
bool IsSize(Tensor x);

Shape NumbersIn(DimSpan numbers);
// With kUnknownDim for each size that is not a number.
Dims DimsOf(const Shape& shape);
Tensor ProductOf(absl::Span<const Tensor> sizes);
// What two shapes, or those of some tensors, broadcast to.
Shape CommonShape(const Shape& a, const Shape& b);
Shape CommonShape(absl::Span<const Tensor> tensors);

}  // namespace jitc::onnx
