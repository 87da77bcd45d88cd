// A file's tensors as literals, wherever and however their elements are stored.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "formats/onnx/proto.h"
#include "graph/literal.h"

namespace jitc::onnx {

// For one of TensorProto.DataType.
DType DTypeOf(int64_t element_type);

// External data must lie in the folder of `model_path`, and is refused without one.
Literal ToLiteral(const TensorProto& tensor, const std::optional<std::string>& model_path);

}  // namespace jitc::onnx
