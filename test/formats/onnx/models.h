// Writes small ONNX files, and runs them.
#pragma once

#include <string>
#include <vector>

#include "formats/module.h"
#include "graph/literal.h"

namespace jitc::onnx {

// A message, in protobuf's wire format.
struct Proto {
  Proto& Int(int field, int64_t value);
  Proto& Text(int field, const std::string& value);
  Proto& Texts(int field, const std::vector<std::string>& values);
  Proto& Parts(int field, const std::vector<Proto>& values);

  std::string bytes;
};

using Protos = std::vector<Proto>;
using Strings = std::vector<std::string>;

Proto IntAttribute(const std::string& name, int64_t value);
Proto IntsAttribute(const std::string& name, const Dims& values);
Proto FloatAttribute(const std::string& name, float value);
Proto GraphAttribute(const std::string& name, const Proto& graph);

// `op` may start with a domain and a dot.
Proto NodeOf(const std::string& op, const Strings& inputs, const Strings& outputs,
             const Protos& attributes = {});
Proto InputOf(const std::string& name, const TensorType& type);
// Without its elements.
Proto TensorOf(const std::string& name, const TensorType& type);
Proto TensorOf(const std::string& name, const Literal& value);
Proto GraphOf(const Protos& nodes, const Protos& inputs, const Strings& outputs,
              const Protos& initializers = {});
// It also imports the domains com.microsoft and local.
std::string ModelOf(const Proto& graph, int64_t opset = 21, const Protos& functions = {});

// On the first device of each target. Throws the first error, and requires that they all agree.
std::vector<Literal> RunModule(const absl::StatusOr<Module>& module,
                               const std::vector<Literal>& inputs);

}  // namespace jitc::onnx
