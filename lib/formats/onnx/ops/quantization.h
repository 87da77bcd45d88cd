#pragma once

#include <cstdint>
#include <optional>

#include "formats/onnx/call.h"
#include "formats/onnx/tensor.h"

namespace jitc::onnx {

// The differences from a zero point, which broadcasts, in a type that holds them.
Tensor Centred(Tensor codes, const std::optional<Tensor>& zero);

// A conversion that heeds the attributes for 8-bit floats.
Tensor Cast(Call& c, Tensor x, DType dtype);

}  // namespace jitc::onnx
