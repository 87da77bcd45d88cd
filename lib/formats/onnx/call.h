// One node, as its op's translation sees it.
#pragma once

#include <cstdint>
#include <functional>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/onnx/proto.h"
#include "formats/onnx/tensor.h"

namespace jitc::onnx {

// A graph in an attribute. Calling it adds its nodes.
struct Subgraph {
  size_t input_count = 0;
  size_t output_count = 0;
  std::function<Tensors(const Tensors&)> run;
};

// It keeps track of what is asked for. An input or an attribute that a translation never looks at
// might change the op's meaning, so the node is refused.
class Call {
 public:
  struct Context {
    Editor& editor;
    const std::optional<std::string>& model_path;
    std::function<Tensors(const GraphProto&, const Tensors&)> translate;
  };
  struct Attribute {
    std::string_view name;
    const AttributeProto* value = nullptr;
    bool is_read = false;
  };

  Call(Context context, const NodeProto& node, int64_t opset,
       std::vector<std::optional<Tensor>> inputs, std::vector<Attribute> attributes);

  Editor& editor() const { return context_.editor; }
  std::string_view op_type() const { return node_.op_type; }
  int64_t opset() const { return opset_; }
  size_t input_count() const { return inputs_.size(); }
  size_t output_count() const { return node_.outputs.size(); }
  bool Wants(size_t output) const {
    return output < output_count() && !node_.outputs[output].empty();
  }

  Tensor operator[](size_t input);
  std::optional<Tensor> Optional(size_t input);
  // All the inputs from `first` on.
  Tensors Rest(size_t first = 0);
  // A list of integers that later opsets take as an input, and earlier ones as an attribute.
  std::optional<Tensors> List(size_t input, std::string_view attribute);

  bool Has(std::string_view name) { return Find(name) != nullptr; }
  // An attribute is required unless it has a default.
  int64_t Int(std::string_view name, std::optional<int64_t> otherwise = std::nullopt);
  bool Flag(std::string_view name, bool otherwise = false) { return Int(name, otherwise) != 0; }
  double Float(std::string_view name, std::optional<double> otherwise = std::nullopt);
  std::string_view Text(std::string_view name);
  // The first choice is the default.
  std::string_view Choice(std::string_view name, std::initializer_list<std::string_view> choices);
  DType Type(std::string_view name, std::optional<DType> otherwise = std::nullopt);
  Dims Ints(std::string_view name, const Dims& otherwise = {});
  // Exactly `count` of them, from `least` on, which is also their default.
  Dims IntsFrom(std::string_view name, size_t count, int64_t least);
  std::vector<double> Floats(std::string_view name);
  Names Texts(std::string_view name);
  Tensor Constant(std::string_view name);
  Subgraph Graph(std::string_view name);
  // For attributes that cannot change the results.
  void Ignore(std::initializer_list<std::string_view> names);

  void WidenInputs();
  void CheckAllWasRead() const;

 private:
  const AttributeProto* Find(std::string_view name);
  const AttributeProto& Get(std::string_view name);

  Context context_;
  const NodeProto& node_;
  const int64_t opset_;
  std::vector<std::optional<Tensor>> inputs_;
  std::vector<bool> is_read_;
  std::vector<Attribute> attributes_;
};

}  // namespace jitc::onnx
