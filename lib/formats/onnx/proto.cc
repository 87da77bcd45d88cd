#include "formats/onnx/proto.h"

#include <bit>
#include <cstring>
#include <utility>

#include "llvm/Support/LEB128.h"

#include "formats/onnx/refusal.h"
#include "support/memory_reserve.h"

namespace jitc::onnx {
namespace {

void RequireIntact(bool condition) {
  Require(condition, "the ONNX file is damaged, or was cut short");
}

int64_t TakeVarint(std::string_view& bytes) {
  const auto* first = reinterpret_cast<const uint8_t*>(bytes.data());
  unsigned length = 0;
  const char* error = nullptr;
  const uint64_t value = llvm::decodeULEB128(first, &length, first + bytes.size(), &error);
  RequireIntact(error == nullptr);
  bytes.remove_prefix(length);
  return static_cast<int64_t>(value);
}

// The fields of one message, in protobuf's wire format.
class Fields {
 public:
  explicit Fields(std::string_view message) : rest_(message) {}

  bool Next() {
    if (rest_.empty()) return false;
    ThrowIfMemoryIsShort();
    key_ = TakeVarint(rest_);
    if (kind() == kVarint) {
      integer_ = TakeVarint(rest_);
      return true;
    }
    RequireIntact(kind() == kFixed64 || kind() == kBytes || kind() == kFixed32);
    const uint64_t length = kind() == kBytes ? TakeVarint(rest_) : kind() == kFixed64 ? 8 : 4;
    RequireIntact(length <= rest_.size());
    bytes_ = rest_.substr(0, length);
    rest_.remove_prefix(length);
    return true;
  }

  int64_t number() const { return key_ >> 3; }
  int64_t integer() const {
    RequireIntact(kind() == kVarint);
    return integer_;
  }
  // Also those of one float, or of several that are packed.
  std::string_view bytes() const {
    RequireIntact(kind() != kVarint);
    return bytes_;
  }
  void AppendIntegers(Dims& list) const {
    if (kind() == kVarint) list.push_back(integer_);
    for (std::string_view packed = kind() == kVarint ? "" : bytes_; !packed.empty();) {
      list.push_back(TakeVarint(packed));
    }
  }
  void AppendFloats(std::vector<double>& list) const {
    RequireIntact(bytes().size() % sizeof(float) == 0);
    for (size_t start = 0; start < bytes_.size(); start += sizeof(float)) {
      float value = 0;
      std::memcpy(&value, &bytes_[start], sizeof value);
      list.push_back(value);
    }
  }

 private:
  enum : uint8_t { kVarint = 0, kFixed64 = 1, kBytes = 2, kFixed32 = 5 };
  int64_t kind() const { return key_ & 7; }

  std::string_view rest_;
  int64_t key_ = 0;
  int64_t integer_ = 0;
  std::string_view bytes_;
};

std::optional<std::string_view> FindField(std::string_view message, int64_t number) {
  std::optional<std::string_view> found;
  for (Fields field(message); field.Next();) {
    if (field.number() == number) found = field.bytes();
  }
  return found;
}

std::string_view DomainNamed(std::string_view name) { return name == "ai.onnx" ? "" : name; }

void DecodeOpset(std::string_view message, Opsets& opsets) {
  for (Fields field(message); field.Next();) {
    if (field.number() == 2)
      opsets[DomainNamed(FindField(message, 1).value_or(""))] = field.integer();
  }
}

TensorProto DecodeSparseTensor(std::string_view message) {
  TensorProto tensor = DecodeTensor(FindField(message, 1).value_or(""));
  tensor.positions =
      std::make_shared<TensorProto>(DecodeTensor(FindField(message, 2).value_or("")));
  for (Fields field(message); field.Next();) {
    if (field.number() == 3) field.AppendIntegers(tensor.dense_dims);
  }
  return tensor;
}

// A dimension that has only a name is unknown. Runtimes do not hold those of one name equal.
Dims DecodeShape(std::string_view message) {
  Dims dims;
  for (Fields dim(message); dim.Next();) {
    if (dim.number() != 1) continue;
    dims.push_back(kUnknownDim);
    for (Fields field(dim.bytes()); field.Next();) {
      if (field.number() == 1 && field.integer() >= 0) dims.back() = field.integer();
    }
  }
  return dims;
}

ValueInfoProto DecodeValueInfo(std::string_view message) {
  ValueInfoProto info = {.name = FindField(message, 1).value_or("")};
  for (Fields field(FindField(FindField(message, 2).value_or(""), 1).value_or("")); field.Next();) {
    if (field.number() == 1) info.element_type = field.integer();
    if (field.number() == 2) info.dims = DecodeShape(field.bytes());
  }
  return info;
}

class Decoder {
 public:
  ModelProto Model(std::string_view message) {
    ModelProto model;
    for (Fields field(message); field.Next();) {
      if (field.number() == 7) model.graph = Graph(field.bytes());
      if (field.number() == 8) DecodeOpset(field.bytes(), model.opsets);
      if (field.number() == 25) model.functions.push_back(Function(field.bytes()));
    }
    return model;
  }

 private:
  GraphProto Graph(std::string_view message) {
    if (++depth_ > kMaxGraphNesting) {
      Refuse(
          ResourceExhausted("graphs lie within each other past the limit of {}", kMaxGraphNesting));
    }
    GraphProto graph;
    for (Fields field(message); field.Next();) {
      const int64_t n = field.number();
      if (n == 1) graph.nodes.push_back(Node(field.bytes()));
      if (n == 2) graph.name = field.bytes();
      if (n == 5) graph.initializers.push_back(DecodeTensor(field.bytes()));
      if (n == 11) graph.inputs.push_back(DecodeValueInfo(field.bytes()));
      if (n == 12) graph.outputs.push_back(DecodeValueInfo(field.bytes()));
      if (n == 15) graph.initializers.push_back(DecodeSparseTensor(field.bytes()));
    }
    --depth_;
    return graph;
  }

  FunctionProto Function(std::string_view message) {
    FunctionProto function;
    for (Fields field(message); field.Next();) {
      const int64_t n = field.number();
      if (n == 1) function.name = field.bytes();
      if (n == 4) function.inputs.push_back(field.bytes());
      if (n == 5) function.outputs.push_back(field.bytes());
      if (n == 7) function.nodes.push_back(Node(field.bytes()));
      if (n == 9) DecodeOpset(field.bytes(), function.opsets);
      if (n == 10) function.domain = DomainNamed(field.bytes());
      if (n == 11) function.defaults.push_back(Attribute(field.bytes()));
      if (n == 13) function.overload = field.bytes();
    }
    return function;
  }

  NodeProto Node(std::string_view message) {
    NodeProto node = {.number = ++node_count_};
    for (Fields field(message); field.Next();) {
      const int64_t n = field.number();
      if (n == 1) node.inputs.push_back(field.bytes());
      if (n == 2) node.outputs.push_back(field.bytes());
      if (n == 3) node.name = field.bytes();
      if (n == 4) node.op_type = field.bytes();
      if (n == 5) node.attributes.push_back(Attribute(field.bytes()));
      if (n == 7) node.domain = DomainNamed(field.bytes());
      if (n == 8) node.overload = field.bytes();
    }
    return node;
  }

  AttributeProto Attribute(std::string_view message) {
    AttributeProto attribute;
    int64_t type = 0;
    for (Fields field(message); field.Next();) {
      const int64_t n = field.number();
      if (n == 1) attribute.name = field.bytes();
      if (n == 2 || n == 7) field.AppendFloats(attribute.floats);
      if (n == 3 || n == 8) field.AppendIntegers(attribute.ints);
      if (n == 4 || n == 9) attribute.strings.push_back(field.bytes());
      if (n == 5) attribute.tensor = std::make_shared<TensorProto>(DecodeTensor(field.bytes()));
      if (n == 6) attribute.graph = std::make_shared<GraphProto>(Graph(field.bytes()));
      if (n == 20) type = field.integer();
      if (n == 21) attribute.reference = field.bytes();
      if (n == 22)
        attribute.tensor = std::make_shared<TensorProto>(DecodeSparseTensor(field.bytes()));
    }
    // Writers of proto3 leave out a single value that is zero or empty.
    if (type == 1) attribute.floats.resize(1);
    if (type == 2) attribute.ints.resize(1);
    if (type == 3) attribute.strings.resize(1);
    return attribute;
  }

  int depth_ = 0;
  int32_t node_count_ = 0;
};

}  // namespace

TensorProto DecodeTensor(std::string_view message) {
  TensorProto tensor;
  std::map<std::string_view, std::string_view> entries;
  bool is_external = false;
  for (Fields field(message); field.Next();) {
    const int64_t n = field.number();
    if (n == 1) field.AppendIntegers(tensor.dims);
    if (n == 2) tensor.element_type = field.integer();
    if (n == 4 || n == 10) tensor.floats += field.bytes();
    if (n == 5 || n == 7 || n == 11) field.AppendIntegers(tensor.integers);
    if (n == 8) tensor.name = field.bytes();
    if (n == 9) tensor.raw = field.bytes();
    if (n == 13)
      entries[FindField(field.bytes(), 1).value_or("")] = FindField(field.bytes(), 2).value_or("");
    if (n == 14) is_external = field.integer() != 0;
  }
  if (is_external) tensor.external = std::move(entries);
  return tensor;
}

ModelProto DecodeModel(std::string_view bytes) { return Decoder().Model(bytes); }

}  // namespace jitc::onnx
