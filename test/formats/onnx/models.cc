#include "test/formats/onnx/models.h"

#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"

#include "formats/onnx/literals.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc::onnx {
namespace {

std::string Varint(uint64_t value) {
  std::string bytes;
  llvm::raw_string_ostream out(bytes);
  llvm::encodeULEB128(value, out);
  return bytes;
}

int64_t ElementTypeOf(DType dtype) {
  for (const int64_t number : {1, 2, 3, 6, 7, 9, 10}) {
    if (DTypeOf(number) == dtype) return number;
  }
  return 0;
}

}  // namespace

Proto& Proto::Int(int field, int64_t value) {
  bytes += Varint(field << 3) + Varint(value);
  return *this;
}

Proto& Proto::Text(int field, const std::string& value) {
  bytes += Varint(field << 3 | 2) + Varint(value.size()) + value;
  return *this;
}

Proto& Proto::Texts(int field, const Strings& values) {
  for (const std::string& value : values) Text(field, value);
  return *this;
}

Proto& Proto::Parts(int field, const Protos& values) {
  for (const Proto& value : values) Text(field, value.bytes);
  return *this;
}

Proto IntAttribute(const std::string& name, int64_t value) {
  return Proto().Text(1, name).Int(3, value);
}

Proto IntsAttribute(const std::string& name, const Dims& values) {
  Proto attribute = Proto().Text(1, name);
  for (const int64_t value : values) attribute.Int(8, value);
  return attribute;
}

Proto FloatAttribute(const std::string& name, float value) {
  return Proto().Text(1, name).Text(2, {reinterpret_cast<const char*>(&value), sizeof value});
}

Proto GraphAttribute(const std::string& name, const Proto& graph) {
  return Proto().Text(1, name).Parts(6, {graph});
}

Proto NodeOf(const std::string& op, const Strings& inputs, const Strings& outputs,
             const Protos& attributes) {
  const size_t dot = op.rfind('.');
  return Proto()
      .Texts(1, inputs)
      .Texts(2, outputs)
      .Text(3, "to " + outputs[0])
      .Text(4, op.substr(dot + 1))
      .Parts(5, attributes)
      .Text(7, dot == std::string::npos ? "" : op.substr(0, dot));
}

Proto InputOf(const std::string& name, const TensorType& type) {
  Proto shape;
  for (const int64_t size : type.dims)
    shape.Parts(1, {size == kUnknownDim ? Proto().Text(2, "n") : Proto().Int(1, size)});
  return Proto().Text(1, name).Parts(
      2, {Proto().Parts(1, {Proto().Int(1, ElementTypeOf(type.dtype)).Parts(2, {shape})})});
}

Proto TensorOf(const std::string& name, const TensorType& type) {
  Proto tensor = Proto().Text(8, name).Int(2, ElementTypeOf(type.dtype));
  for (const int64_t size : type.dims) tensor.Int(1, size);
  return tensor;
}

Proto TensorOf(const std::string& name, const Literal& value) {
  std::string bytes(value.type().byte_size(), '\0');
  value.CopyTo(bytes.data());
  return TensorOf(name, value.type()).Text(9, bytes);
}

Proto GraphOf(const Protos& nodes, const Protos& inputs, const Strings& outputs,
              const Protos& initializers) {
  Proto graph = Proto().Parts(1, nodes).Parts(5, initializers).Parts(11, inputs);
  for (const std::string& name : outputs) graph.Parts(12, {Proto().Text(1, name)});
  return graph;
}

std::string ModelOf(const Proto& graph, int64_t opset, const Protos& functions) {
  const Protos opsets = {Proto().Int(2, opset), Proto().Text(1, "com.microsoft").Int(2, 1),
                         Proto().Text(1, "local").Int(2, 1)};
  return Proto().Int(1, 10).Parts(7, {graph}).Parts(8, opsets).Parts(25, functions).bytes;
}

std::vector<Literal> RunModule(const absl::StatusOr<Module>& module,
                               const std::vector<Literal>& inputs) {
  const GraphPtr graph = Unwrap(module).graph;
  std::optional<std::vector<Literal>> first;
  for (const TestTarget& target : TestDevices()) {
    const auto function =
        Unwrap(Function::Create(TestContext(), graph, target.devices[0].device, {}));
    const std::vector<Literal> results = Run(*function, inputs, Placement::kAtPageEnd);
    if (first) CHECK_THAT(results, AllClose(*first, {.absolute = 1e-3, .relative = 1e-2}));
    if (!first) first = results;
  }
  return first.value_or(std::vector<Literal>());
}

}  // namespace jitc::onnx
