#include "formats/onnx/call.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "fmt/ranges.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/literals.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"

namespace jitc::onnx {
namespace {

template <typename List>
auto OnlyOne(const List& list, std::string_view name, std::string_view kind) {
  Require(list.size() == 1, "the attribute {} must be {}", name, kind);
  return list[0];
}

}  // namespace

Call::Call(Context context, const NodeProto& node, int64_t opset,
           std::vector<std::optional<Tensor>> inputs, std::vector<Attribute> attributes)
    : context_(std::move(context)),
      node_(node),
      opset_(opset),
      inputs_(std::move(inputs)),
      is_read_(inputs_.size()),
      attributes_(std::move(attributes)) {}

std::optional<Tensor> Call::Optional(size_t input) {
  if (input >= inputs_.size()) return std::nullopt;
  is_read_[input] = true;
  return inputs_[input];
}

Tensor Call::operator[](size_t input) {
  const std::optional<Tensor> x = Optional(input);
  if (!x) Refuse(InvalidArgument("input {} is missing", input));
  return *x;
}

Tensors Call::Rest(size_t first) {
  Tensors rest;
  for (size_t i = first; i < inputs_.size(); ++i) rest.push_back((*this)[i]);
  return rest;
}

std::optional<Tensors> Call::List(size_t input, std::string_view attribute) {
  if (const std::optional<Tensor> list = Optional(input)) return ElementsOf(*list);
  if (!Has(attribute)) return std::nullopt;
  return NumbersIn(Ints(attribute));
}

const AttributeProto* Call::Find(std::string_view name) {
  const auto found = std::ranges::find(attributes_, name, &Attribute::name);
  if (found == attributes_.end()) return nullptr;
  found->is_read = true;
  return found->value;
}

const AttributeProto& Call::Get(std::string_view name) {
  const AttributeProto* attribute = Find(name);
  if (attribute == nullptr) Refuse(InvalidArgument("the attribute {} is missing", name));
  return *attribute;
}

int64_t Call::Int(std::string_view name, std::optional<int64_t> otherwise) {
  return otherwise && !Has(name) ? *otherwise : OnlyOne(Get(name).ints, name, "an integer");
}

double Call::Float(std::string_view name, std::optional<double> otherwise) {
  return otherwise && !Has(name) ? *otherwise : OnlyOne(Get(name).floats, name, "a float");
}

std::string_view Call::Text(std::string_view name) {
  return OnlyOne(Get(name).strings, name, "a string");
}

std::string_view Call::Choice(std::string_view name,
                              std::initializer_list<std::string_view> choices) {
  const std::string_view given = Has(name) && !Text(name).empty() ? Text(name) : *choices.begin();
  Require(absl::c_linear_search(choices, given), "the attribute {} is '{}', but must be one of {}",
          name, given, fmt::join(choices, ", "));
  return given;
}

DType Call::Type(std::string_view name, std::optional<DType> otherwise) {
  return otherwise && Int(name, 0) == 0 ? *otherwise : DTypeOf(Int(name));
}

Dims Call::Ints(std::string_view name, const Dims& otherwise) {
  if (!Has(name)) return otherwise;
  Require(Get(name).floats.empty() && Get(name).strings.empty(),
          "the attribute {} must hold integers", name);
  return Get(name).ints;
}

Dims Call::IntsFrom(std::string_view name, size_t count, int64_t least) {
  const Dims ints = Ints(name, Dims(count, least));
  Require(ints.size() == count &&
              absl::c_all_of(ints, [&](int64_t n) { return n >= least && n <= INT32_MAX; }),
          "the attribute {} must have {} numbers from {} to {}", name, count, least, INT32_MAX);
  return ints;
}

std::vector<double> Call::Floats(std::string_view name) {
  return Has(name) ? Get(name).floats : std::vector<double>();
}

Names Call::Texts(std::string_view name) { return Has(name) ? Get(name).strings : Names(); }

Tensor Call::Constant(std::string_view name) {
  const TensorProto* tensor = Get(name).tensor.get();
  if (tensor == nullptr) Refuse(InvalidArgument("the attribute {} must be a tensor", name));
  return {editor(), editor().Constant(ToLiteral(*tensor, context_.model_path))};
}

Subgraph Call::Graph(std::string_view name) {
  const GraphProto* graph = Get(name).graph.get();
  if (graph == nullptr) Refuse(InvalidArgument("the attribute {} must be a graph", name));
  return {graph->inputs.size(), graph->outputs.size(),
          [this, graph](const Tensors& inputs) { return context_.translate(*graph, inputs); }};
}

void Call::Ignore(std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) Find(name);
}

void Call::WidenInputs() {
  for (std::optional<Tensor>& x : inputs_) {
    if (x) x = Widened(*x);
  }
}

void Call::CheckAllWasRead() const {
  for (const Attribute& attribute : attributes_) {
    if (!attribute.is_read)
      Refuse(Unimplemented("the attribute {} is not supported", attribute.name));
  }
  for (size_t i = 0; i < inputs_.size(); ++i) {
    if (inputs_[i] && !is_read_[i]) Refuse(Unimplemented("input {} is not supported", i));
  }
}

}  // namespace jitc::onnx
