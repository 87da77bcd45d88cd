#pragma once

#include <cstdint>
#include <optional>

#include "formats/onnx/tensor.h"

namespace jitc::onnx {

// The differences from a zero point, which broadcasts, in a type that holds them.
Tensor Centred(Tensor codes, const std::optional<Tensor>& zero);

}  // namespace jitc::onnx
