#include "formats/onnx/reader.h"

#include <algorithm>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "fmt/ranges.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/literals.h"
#include "formats/onnx/op_table.h"
#include "formats/onnx/refusal.h"
#include "passes/specialize/specialize.h"

namespace jitc::onnx {
namespace {

using Inputs = std::vector<std::optional<Tensor>>;
using Attributes = std::vector<Call::Attribute>;

std::string QualifiedName(std::string_view domain, std::string_view name,
                          std::string_view overload = "") {
  return fmt::format("{}{}{}{}{}", domain, domain.empty() ? "" : ".", name,
                     overload.empty() ? "" : ":", overload);
}

std::string Describe(const NodeProto& node, const Opsets& opsets) {
  const auto opset = opsets.find(node.domain);
  return fmt::format(
      "{} of opset {}, in node {}", QualifiedName(node.domain, node.op_type),
      opset != opsets.end() ? opset->second : 0,
      node.name.empty() ? fmt::to_string(node.number) : fmt::format("'{}'", node.name));
}

// Runs `work`, and puts what `subject` gives before the message of a refusal.
template <typename Subject, typename Work>
auto Concerning(Subject subject, Work work) {
  try {
    return work();
  } catch (const Refusal& refusal) {
    const absl::Status& cause = refusal.status;
    Refuse(
        WithLocation({cause.code(), fmt::format("{}: {}", subject(), std::string(cause.message()))},
                     LocationOf(cause)));
  }
}

// The names of one graph, or of one call of a function.
struct Scope {
  const Scope* outer = nullptr;
  const Opsets& opsets;
  const Attributes& attributes;  // Of the function's call.
  absl::flat_hash_map<std::string_view, std::optional<Tensor>> values;

  std::optional<Tensor> Find(std::string_view name) const {
    if (name.empty()) return std::nullopt;
    if (const auto found = values.find(name); found != values.end()) return found->second;
    if (outer == nullptr)
      Refuse(InvalidArgument("'{}' is used, but nothing before has made it", name));
    return outer->Find(name);
  }
  Tensor Get(std::string_view name) const {
    const std::optional<Tensor> x = Find(name);
    if (!x) Refuse(InvalidArgument("the output '{}' has no value", name));
    return *x;
  }
};

class Translator {
 public:
  Translator(const ModelProto& model, const GraphProto& graph, Location file,
             const std::optional<std::string>& path)
      : model_(model),
        graph_(graph),
        file_(std::move(file)),
        path_(path),
        e_(std::string(graph.name)) {
    for (const OpRow* row : AllOps()) ops_[row->name] = row;
    for (const FunctionProto& function : model.functions) {
      functions_[QualifiedName(function.domain, function.name, function.overload)] = &function;
    }
  }

  Module Run() {
    RefuseUnknownOps();
    const Attributes none;
    Scope scope = {nullptr, model_.opsets, none};
    AddInitializers(graph_, scope);
    for (const ValueInfoProto& input : graph_.inputs) {
      if (scope.values.contains(input.name)) continue;
      const auto subject = [&] { return fmt::format("the input '{}'", input.name); };
      scope.values[input.name] = Concerning(subject, [&] { return AddParameter(input); });
    }
    AddNodes(graph_.nodes, scope);
    Module module;
    Values results;
    for (const ValueInfoProto& output : graph_.outputs) {
      results.push_back(scope.Get(output.name).value());
      module.result_names.emplace_back(output.name);
    }
    module.graph = e_.Finish(results);
    return module;
  }

 private:
  struct Uses {
    std::string first;
    int count = 0;
  };

  const FunctionProto* FindFunction(const NodeProto& node) const {
    const auto found = functions_.find(QualifiedName(node.domain, node.op_type, node.overload));
    return found != functions_.end() ? found->second : nullptr;
  }
  const OpRow* FindOp(const NodeProto& node) const {
    const auto found = ops_.find(QualifiedName(node.domain, node.op_type));
    return found != ops_.end() ? found->second : nullptr;
  }

  void FindUnknownOps(const std::vector<NodeProto>& nodes, const Opsets& opsets,
                      std::map<std::string, Uses>& unknown) const {
    for (const NodeProto& node : nodes) {
      if (FindFunction(node) == nullptr && FindOp(node) == nullptr) {
        Uses& uses = unknown[QualifiedName(node.domain, node.op_type)];
        if (uses.count++ == 0) uses.first = Describe(node, opsets);
      }
      for (const AttributeProto& attribute : node.attributes) {
        if (attribute.graph != nullptr) FindUnknownOps(attribute.graph->nodes, opsets, unknown);
      }
    }
  }

  void RefuseUnknownOps() const {
    std::map<std::string, Uses> unknown;
    FindUnknownOps(graph_.nodes, model_.opsets, unknown);
    for (const FunctionProto& function : model_.functions)
      FindUnknownOps(function.nodes, function.opsets, unknown);
    std::vector<std::string> list;
    list.reserve(unknown.size());

    for (const auto& [name, uses] : unknown) {
      list.push_back(uses.count > 1 ? fmt::format("{} and {} more", uses.first, uses.count - 1)
                                    : uses.first);
    }
    if (!list.empty())
      Refuse(Unimplemented("the model has ops that are not supported: {}", fmt::join(list, "; ")));
  }

  Tensor AddParameter(const ValueInfoProto& input) {
    if (!input.element_type) Refuse(Unimplemented("it is not a tensor"));
    if (!input.dims) Refuse(Unimplemented("the file does not state its rank"));
    return {e_, e_.Parameter({DTypeOf(*input.element_type), *input.dims}, std::string(input.name))};
  }

  void AddInitializers(const GraphProto& graph, Scope& scope) {
    for (const TensorProto& tensor : graph.initializers) {
      const auto subject = [&] { return fmt::format("the initialiser '{}'", tensor.name); };
      scope.values[tensor.name] =
          Tensor(e_, e_.Constant(Concerning(subject, [&] { return ToLiteral(tensor, path_); })));
    }
  }

  void AddNodes(const std::vector<NodeProto>& nodes, Scope& scope) {
    if (++depth_ > kMaxNestingDepth) {
      Refuse(ResourceExhausted("functions and graphs lie within each other past the limit of {}",
                               kMaxNestingDepth));
    }
    const Location outer = e_.location();
    for (const NodeProto& node : nodes) {
      if (++node_count_ > kMaxInlinedSize)
        Refuse(ResourceExhausted("the model is past the limit of {} ops", kMaxInlinedSize));
      const Location location = {file_.file, node.number, 1};
      e_.set_location(location);
      try {
        AddNode(node, scope);
      } catch (const Refusal& refusal) {
        if (std::exchange(is_blamed_, true)) throw;
        const absl::Status& cause = refusal.status;
        Refuse(WithLocation({cause.code(), fmt::format("{}: {}", Describe(node, scope.opsets),
                                                       std::string(cause.message()))},
                            location));
      }
    }
    e_.set_location(outer);
    --depth_;
  }

  void AddNode(const NodeProto& node, Scope& scope) {
    Inputs inputs;
    for (const std::string_view name : node.inputs) inputs.push_back(scope.Find(name));
    Attributes attributes;
    for (const AttributeProto& attribute : node.attributes) {
      const auto given =
          std::ranges::find(scope.attributes, attribute.reference, &Call::Attribute::name);
      if (attribute.reference.empty()) {
        attributes.push_back({attribute.name, &attribute});
      } else if (given != scope.attributes.end()) {
        attributes.push_back({attribute.name, given->value});
      }
    }
    const FunctionProto* function = FindFunction(node);
    const Tensors outputs = function != nullptr
                                ? Inline(*function, inputs, std::move(attributes), scope)
                                : AddOp(node, std::move(inputs), std::move(attributes), scope);
    for (size_t i = 0; i < node.outputs.size(); ++i) {
      if (node.outputs[i].empty()) continue;
      if (i >= outputs.size()) Refuse(Unimplemented("output {} is not supported", i));
      scope.values[node.outputs[i]] = Tensor(e_, outputs[i].ValueIn(e_, outputs[i].dtype()));
    }
  }

  Tensors AddOp(const NodeProto& node, Inputs inputs, Attributes attributes, const Scope& scope) {
    const auto opset = scope.opsets.find(node.domain);
    Require(opset != scope.opsets.end(), "the file names no opset for its domain");
    if (node.domain.empty() && opset->second > kNewestOpset) {
      Refuse(Unimplemented(
          "the newest opset that is supported is {}; export the model for that one", kNewestOpset));
    }
    const DType given = !inputs.empty() && inputs[0] ? inputs[0]->dtype() : DType::kF32;
    const auto translate = [&](const GraphProto& graph, const Tensors& arguments) {
      return Inline(graph, arguments, scope);
    };
    Call call({e_, path_, translate}, node, opset->second, std::move(inputs),
              std::move(attributes));
    const OpRow& row = *FindOp(node);
    if (row.precision == kWide) call.WidenInputs();
    Tensors outputs =
        std::visit([&](auto function) { return Tensors{function(call)}; }, row.translate);
    call.CheckAllWasRead();
    for (Tensor& x : outputs) {
      if (row.precision == kWide && IsFloat(given) && SizeOf(given) <= 2 &&
          x.dtype() == DType::kF32)
        x = Narrowed(x, given);
    }
    return outputs;
  }

  Tensors Inline(const GraphProto& graph, const Tensors& arguments, const Scope& outer) {
    Require(arguments.size() == graph.inputs.size(), "its graph has {} inputs, but needs {}",
            graph.inputs.size(), arguments.size());
    Scope scope = {&outer, outer.opsets, outer.attributes};
    AddInitializers(graph, scope);
    for (size_t i = 0; i < arguments.size(); ++i) {
      scope.values[graph.inputs[i].name] =
          Tensor(e_, arguments[i].ValueIn(e_, arguments[i].dtype()));
    }
    AddNodes(graph.nodes, scope);
    Tensors outputs;
    for (const ValueInfoProto& output : graph.outputs) outputs.push_back(scope.Get(output.name));
    return outputs;
  }

  Tensors Inline(const FunctionProto& function, Inputs inputs, Attributes attributes,
                 const Scope& caller) {
    Require(inputs.size() <= function.inputs.size(), "the function has only {} inputs",
            function.inputs.size());
    inputs.resize(function.inputs.size());
    for (const AttributeProto& otherwise : function.defaults)
      attributes.push_back({otherwise.name, &otherwise});
    Opsets opsets = function.opsets;
    opsets.insert(caller.opsets.begin(), caller.opsets.end());
    Scope scope = {nullptr, opsets, attributes};
    for (size_t i = 0; i < inputs.size(); ++i) scope.values[function.inputs[i]] = inputs[i];
    AddNodes(function.nodes, scope);
    Tensors outputs;
    for (const std::string_view name : function.outputs) outputs.push_back(scope.Get(name));
    return outputs;
  }

  const ModelProto& model_;
  const GraphProto& graph_;
  const Location file_;
  const std::optional<std::string>& path_;
  Editor e_;
  std::map<std::string_view, const OpRow*, std::less<>> ops_;
  std::map<std::string, const FunctionProto*> functions_;
  int depth_ = 0;
  int64_t node_count_ = 0;
  bool is_blamed_ = false;  // Only the innermost node is.
};

}  // namespace
}  // namespace jitc::onnx

namespace jitc {

// Every writer starts with the field ir_version, which is not 0.
bool LooksLikeOnnx(std::string_view bytes) {
  return bytes.size() > 1 && bytes[0] == '\x08' && bytes[1] != 0;
}

absl::StatusOr<Module> ReadOnnx(std::string_view bytes, std::string_view file_name,
                                const std::optional<std::string>& path) {
  const Location start = {std::make_shared<std::string>(file_name), 1, 1};
  try {
    const onnx::ModelProto model = onnx::DecodeModel(bytes);
    if (!model.graph) onnx::Refuse(InvalidArgument("the ONNX file has no graph"));
    return onnx::Translator(model, *model.graph, start, path).Run();
  } catch (const onnx::Refusal& refusal) {
    return WithLocation(refusal.status, start);
  }
}

}  // namespace jitc
