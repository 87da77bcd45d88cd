// The messages of onnx.proto, as far as they bear on a model's results. They refer to its bytes.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "artifact/types.h"

namespace jitc::onnx {

using Names = std::vector<std::string_view>;
using Opsets = std::map<std::string_view, int64_t>;  // By domain. ONNX's own is "".

struct TensorProto {
  std::string_view name;
  int64_t element_type = 0;
  Dims dims;
  // The elements are in one of these four.
  std::optional<std::string_view> raw;
  std::string floats;  // Their bytes.
  Dims integers;
  std::optional<std::map<std::string_view, std::string_view>> external;
  // If it is sparse: where its elements go, in an array of these dimensions.
  std::shared_ptr<const TensorProto> positions;
  Dims dense_dims;
};

struct ValueInfoProto {
  std::string_view name;
  std::optional<int64_t> element_type;  // Nothing unless it is a tensor.
  std::optional<Dims> dims;
};

struct GraphProto;

struct AttributeProto {
  std::string_view name;
  std::string_view reference;  // In a function: the caller's attribute that it stands for.
  // A single number or string is a list of one.
  Dims ints;
  std::vector<double> floats;
  Names strings;
  std::shared_ptr<const TensorProto> tensor;
  std::shared_ptr<const GraphProto> graph;
};

struct NodeProto {
  int32_t number = 0;  // Its place in the file, from 1.
  std::string_view name, op_type, domain, overload;
  Names inputs, outputs;
  std::vector<AttributeProto> attributes;
};

struct GraphProto {
  std::string_view name;
  std::vector<NodeProto> nodes;
  std::vector<TensorProto> initializers;
  std::vector<ValueInfoProto> inputs, outputs;
};

struct FunctionProto {
  std::string_view name, domain, overload;
  Names inputs, outputs;
  std::vector<AttributeProto> defaults;
  std::vector<NodeProto> nodes;
  Opsets opsets;
};

struct ModelProto {
  Opsets opsets;
  std::optional<GraphProto> graph;
  std::vector<FunctionProto> functions;
};

inline constexpr int kMaxGraphNesting = 32;

TensorProto DecodeTensor(std::string_view message);
ModelProto DecodeModel(std::string_view bytes);

}  // namespace jitc::onnx
