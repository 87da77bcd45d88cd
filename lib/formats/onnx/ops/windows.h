// Windows that slide along the axes after the batch and the channels.
#pragma once

#include "formats/onnx/call.h"

namespace jitc::onnx {

// Each list has an entry for each such axis.
struct Window {
  // Reads the attributes for strides, dilations and explicit padding.
  Window(Call& c, Shape extents);

  int rank() const { return static_cast<int>(sizes.size()); }
  // From its first element to its last.
  Tensor Span(int axis) const { return (sizes[axis] - 1) * dilations[axis] + 1; }
  // How many places it has along an axis of that size.
  Tensor Places(int axis, Tensor size) const {
    return (size + low[axis] + high[axis] - Span(axis)) / strides[axis] + 1;
  }

  Shape sizes;
  Dims strides, dilations;
  Shape low, high;
};

// With the node's attributes. The sums have the type `dtype`.
Tensor Convolve(Call& c, Tensor x, Tensor weights, DType dtype);

}  // namespace jitc::onnx
