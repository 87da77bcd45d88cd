#include "formats/stablehlo/type_parser.h"

#include <bit>
#include <string>
#include <utility>

#include "formats/stablehlo/literal_parser.h"
#include "passes/analysis/integer_range.h"

namespace jitc::stablehlo {

// A module spells a few tensor types over and over, and they are half of its text.
const MlirType* TypeParser::Type() {
  constexpr size_t kMaxSpelling = 64;
  if (!scanner_.LookingAt("tensor<")) return UnseenType();
  const std::string_view spelling = scanner_.Through('>', kMaxSpelling);
  if (const auto seen = tensors_by_spelling_.find(spelling); seen != tensors_by_spelling_.end()) {
    scanner_.Take(spelling.size());
    return seen->second;
  }
  const size_t start = scanner_.offset();
  const MlirType* type = UnseenType();
  if (scanner_.ok() && scanner_.TextSince(start) == spelling) tensors_by_spelling_[spelling] = type;
  return type;
}

const MlirType* TypeParser::UnseenType() {
  const size_t start = scanner_.offset();
  if (scanner_.ConsumeKeyword("tensor")) {
    if (const MlirType* tensor = TensorBody()) return tensor;
  } else if (scanner_.ConsumeKeyword("tuple") || scanner_.ConsumeKeyword("!stablehlo.future")) {
    return TupleBody();
  } else if (scanner_.Peek() == '!' || scanner_.AtIdentifier()) {
    if (const std::optional<DType> scalar = ElementType()) return module_.Tensor({*scalar});
    const std::string_view name = scanner_.TextSince(start);
    if (name == "!shape.shape") return module_.Tensor({DType::kI64, {kUnknownDim}});
    if (name == "!shape.size") return module_.Tensor({DType::kI64});
    if (name == "!shape.witness") return module_.Tensor({DType::kBool});
    if (auto alias = aliases_.find(name); alias != aliases_.end()) return alias->second;
  } else {
    scanner_.FailExpecting("a type");
  }
  return module_.Named(scanner_.TextSince(start));
}

std::optional<DType> TypeParser::ElementType() {
  std::string_view name = scanner_.Peek() == '!' ? scanner_.Name('!') : scanner_.Identifier();
  if (name == "complex") {
    scanner_.Expect("<");
    const std::string_view part = scanner_.Identifier();
    scanner_.Expect(">");
    if (part != "f32" && part != "f64") return std::nullopt;
    return part == "f32" ? DType::kC64 : DType::kC128;
  }
  if (scanner_.Peek() == '<') {
    scanner_.SkipBrackets();
    return std::nullopt;
  }
  if (name == "index") return DType::kI64;
  if (name.starts_with("si")) name.remove_prefix(1);
  return DTypeNamed(name);
}

// <i8:f32, 0.5:3> | <u8<1:255>:f32:0, {0.5:3, 0.25}>
std::optional<DType> TypeParser::QuantizedType(Quantization& q) {
  const auto integer = [&] {
    return scanner_.Consume("-") ? -scanner_.Digits() : scanner_.Digits();
  };
  const auto parameters = [&] {
    const uint64_t bits = NumberBits(scanner_.Number(), DType::kF64).value_or(0);
    q.scales.push_back(std::bit_cast<double>(bits));
    q.zero_points.push_back(scanner_.Consume(":") ? integer() : 0);
  };
  scanner_.Expect("<");
  std::string name(scanner_.Identifier());
  if (name.starts_with('u') && !name.starts_with("ui")) name.insert(1, "i");
  const std::optional<DType> storage = DTypeNamed(name.substr(name.starts_with("si") ? 1 : 0));
  if (scanner_.Consume("<")) {
    q.min = integer();
    scanner_.Expect(":");
    q.max = integer();
    scanner_.Expect(">");
  } else if (storage && SizeOf(*storage) <= 4) {
    q.min = static_cast<int64_t>(RangeOf(*storage).min);
    q.max = static_cast<int64_t>(RangeOf(*storage).max);
  }
  scanner_.Expect(":");
  q.expressed = DTypeNamed(scanner_.Identifier()).value_or(DType::kBool);
  if (scanner_.Consume(":")) q.axis = scanner_.Digits();
  scanner_.Expect(",");
  if (q.axis) {
    scanner_.Expect("{");
    scanner_.ListUntil("}", parameters);
  } else {
    parameters();
  }
  scanner_.Expect(">");
  return storage;
}

Dims TypeParser::Shape() {
  const size_t start = scanner_.offset();
  Dims dims;
  while (scanner_.AtNumber() || scanner_.Peek() == '?') {
    dims.push_back(scanner_.Consume("?") ? kUnknownDim : scanner_.Digits());
    scanner_.Expect("x");
    if (const absl::Status limit = CheckShapeLimits(dims); !limit.ok())
      scanner_.FailAt(start, limit);
  }
  return dims;
}

// <3, ?> | <bounds = [3, ?]>
Dims TypeParser::Bounds() {
  Dims bounds;
  const auto add = [&] {
    bounds.push_back(scanner_.Consume("?") ? kUnknownDim : scanner_.Digits());
  };
  scanner_.Expect("<");
  if (scanner_.ConsumeKeyword("bounds")) {
    scanner_.Expect("=");
    scanner_.Expect("[");
    scanner_.ListUntil("]", add);
    scanner_.Expect(">");
  } else {
    scanner_.ListUntil(">", add);
  }
  return bounds;
}

const MlirType* TypeParser::TensorBody() {
  const size_t start = scanner_.offset();
  scanner_.Expect("<");
  bool supported = !scanner_.Consume("*x");
  const Dims dims = Shape();
  std::optional<Quantization> quantization;
  const std::optional<DType> dtype = scanner_.ConsumeKeyword("!quant.uniform")
                                         ? QuantizedType(quantization.emplace())
                                         : ElementType();
  std::optional<Dims> bounds;
  if (scanner_.Consume(",")) {
    // Other encodings change what a tensor is.
    const std::string_view encoding = scanner_.Name('#');
    supported &= encoding == "#stablehlo.bounds" || encoding == "#stablehlo.type_extensions" ||
                 encoding == "#mhlo.type_extensions";
    if (supported) bounds = Bounds();
    if (scanner_.Peek() == '<') scanner_.SkipBrackets();
  }
  scanner_.Expect(">");
  if (!dtype || !supported || !scanner_.ok()) return nullptr;
  absl::StatusOr<const MlirType*> type =
      bounds ? module_.Bounded({*dtype, dims}, *bounds) : module_.Tensor({*dtype, dims});
  if (type.ok() && quantization) type = module_.Quantized(**type, *std::move(quantization));
  if (!type.ok()) scanner_.FailAt(start, type.status());
  return type.value_or(nullptr);
}

const MlirType* TypeParser::TupleBody() {
  const size_t start = scanner_.offset();
  MlirTypes elements;
  scanner_.Expect("<");
  scanner_.Nested([&] { scanner_.ListUntil(">", [&] { elements.push_back(Type()); }); });
  const MlirType* tuple = module_.Tuple(elements);
  if (const absl::Status limit = CheckTupleLimits(*tuple); !limit.ok())
    scanner_.FailAt(start, limit);
  return scanner_.ok() ? tuple : module_.Tuple({});
}

MlirTypes TypeParser::TypeList() {
  MlirTypes types;
  do {
    types.push_back(Type());
  } while (scanner_.Consume(","));
  return types;
}

MlirTypes TypeParser::ResultTypes() {
  if (!scanner_.Consume("(")) return {Type()};
  MlirTypes types;
  scanner_.ListUntil(")", [&] { types.push_back(Type()); });
  return types;
}

FunctionType TypeParser::Signature() {
  if (scanner_.Peek() != '(') scanner_.FailExpecting("'('");
  MlirTypes inputs = ResultTypes();
  scanner_.Expect("->");
  return {std::move(inputs), ResultTypes()};
}

void TypeParser::AliasDefinition() {
  const std::string_view name = scanner_.Name('!');
  scanner_.Expect("=");
  const MlirType* type = Type();
  aliases_[name] = type;
}

}  // namespace jitc::stablehlo
