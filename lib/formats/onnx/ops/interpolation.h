// The weights of the elements around a position that lies between them.
#pragma once

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

inline Tensor LinearWeight(Tensor distance) { return Max(1 - Abs(distance), 0); }

// Keys's kernel, with his coefficient `a`.
inline Tensor CubicWeight(Tensor distance, double a) {
  const Tensor d = Abs(distance);
  return Select(d <= 1, ((a + 2) * d - (a + 3)) * d * d + 1,
                Select(d < 2, a * (((d - 5) * d + 8) * d - 4), 0));
}

}  // namespace jitc::onnx
