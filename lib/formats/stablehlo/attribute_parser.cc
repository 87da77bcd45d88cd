#include "formats/stablehlo/attribute_parser.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/stablehlo/literal_parser.h"
#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/syntax.h"

namespace jitc::stablehlo {
namespace {

constexpr size_t kMaxAliasedText = 16'000'000;

// [b, 0, 1, f] gives the positions of its two letters, then those of its numbers.
Dims ParseLayout(Scanner& scanner, std::string_view letters) {
  const size_t start = scanner.offset();
  Dims roles;
  scanner.Expect("[");
  scanner.ListUntil("]", [&] {
    if (scanner.ConsumeKeyword(letters.substr(0, 1))) return roles.push_back(0);
    if (scanner.ConsumeKeyword(letters.substr(1, 1))) return roles.push_back(1);
    roles.push_back(2 + std::min<int64_t>(scanner.Digits(), kMaxRank));
  });
  Dims positions(std::max<size_t>(roles.size(), 2), -1);
  for (int i = 0; i < roles.size(); ++i) {
    if (roles[i] < positions.size()) positions[roles[i]] = i;
  }
  if (std::ranges::count(positions, -1) > 0) {
    scanner.FailAt(start, InvalidArgument("the layout must list {}, {} and the spatial dimensions "
                                          "from 0, once each",
                                          letters[0], letters[1]));
  }
  return positions;
}

// Of a sparse constant's indices: a list of them, or one number for all coordinates of one.
std::optional<Dims> RowMajorPositions(const MlirAttr& indices, DimSpan shape) {
  std::vector<Dims> rows;
  if (const auto* coordinate = indices.As<int64_t>()) {
    rows.emplace_back(shape.size(), *coordinate);
  } else if (const auto* offsets = indices.As<Dims>()) {
    for (const int64_t offset : *offsets) rows.push_back({offset});
  } else if (const auto* list = indices.As<AttrList>()) {
    for (const MlirAttr& row : *list) rows.push_back(AsIntegers(row).value_or(Dims{-1}));
  } else {
    return std::nullopt;
  }
  Dims positions;
  for (const Dims& row : rows) {
    if (row.size() != shape.size()) return std::nullopt;
    int64_t& position = positions.emplace_back(0);
    for (size_t axis = 0; axis < row.size(); ++axis) {
      if (row[axis] < 0 || row[axis] >= shape[axis]) return std::nullopt;
      position = position * shape[axis] + row[axis];
    }
  }
  return positions;
}

}  // namespace

MlirAttr AttributeParser::Value() {
  if (scanner_.AtNumber()) return Number(/*typed=*/true);
  if (scanner_.LookingAt("dense<") || scanner_.LookingAt("dense_resource<") ||
      scanner_.LookingAt("sparse<") || scanner_.LookingAt("opaque<")) {
    const MlirType* type = nullptr;
    return Elements(type);
  }
  MlirAttr value = UntypedValue();
  if (scanner_.Consume(":")) types_.Type();
  return value;
}

MlirAttr AttributeParser::UntypedValue() {
  if (scanner_.AtNumber()) return Number(/*typed=*/false);
  if (scanner_.AtIdentifier()) return Keyword();
  if (scanner_.Consume("[")) return ListUntil("]");
  switch (scanner_.Peek()) {
    case '"':
      return {scanner_.String()};
    case '@': {
      const std::string_view symbol = scanner_.Symbol();
      if (!scanner_.LookingAt("::")) return {symbol};
      while (scanner_.Consume("::")) scanner_.Symbol();
      return {};
    }
    case '{': {
      std::vector<NamedAttr> entries;
      OptionalDictionary(entries);
      return {module_.Keep(std::move(entries))};
    }
    case '#':
      return DialectAttribute();
    case '(':
      return {types_.Signature()};
    case '!':
      types_.Type();
      return {};
    case '<':
      scanner_.SkipBrackets();
      return {};
    default:
      scanner_.FailExpecting("an attribute value");
      return {};
  }
}

MlirAttr AttributeParser::Number(bool typed) {
  const std::string_view number = scanner_.Number();
  const bool has_type = typed && scanner_.Consume(":");
  const DType implied = number.find('.') == std::string_view::npos ? DType::kI64 : DType::kF64;
  const std::optional<DType> dtype = has_type ? types_.ElementType() : implied;
  if (!dtype || IsComplex(*dtype)) return {};
  const std::optional<uint64_t> bits = NumberBits(number, IsFloat(*dtype) ? *dtype : DType::kI64);
  if (!bits) return {};
  if (IsFloat(*dtype)) return {Literal::Copy({*dtype, {}}, &*bits)};
  return {static_cast<int64_t>(*bits)};
}

MlirAttr AttributeParser::Keyword() {
  const std::string_view word = scanner_.Identifier();
  if (word == "true" || word == "false") return {int64_t{word == "true"}};
  if (word == "array" && scanner_.Consume("<")) {
    types_.ElementType();
    scanner_.Consume(":");
    return ListUntil(">");
  }
  const auto at_arguments = [&] {
    const char next = scanner_.Peek();
    return scanner_.adjacent() && (next == '<' || next == '(' || next == '[');
  };
  if (!at_arguments()) return {word};
  while (at_arguments()) scanner_.SkipBrackets();
  return {};
}

MlirAttr AttributeParser::ListUntil(std::string_view close) {
  Dims integers;
  std::vector<MlirAttr> items;
  const auto add_item = [&] {
    MlirAttr item = Value();
    if (items.empty() && item.As<int64_t>() != nullptr) {
      return integers.push_back(*item.As<int64_t>());
    }
    for (int64_t integer : std::exchange(integers, {})) items.push_back({integer});
    items.push_back(std::move(item));
  };
  scanner_.Nested([&] { scanner_.ListUntil(close, add_item); });
  if (items.empty()) return {std::move(integers)};
  return {module_.Keep(std::move(items))};
}

MlirAttr AttributeParser::Elements(const MlirType*& type) {
  // The type comes last but says how to read the elements, so skip them and come back.
  const std::string_view keyword = scanner_.Identifier();
  const size_t elements = scanner_.offset();
  if (keyword == "opaque" || scanner_.LookingAt("<...>")) {
    scanner_.Fail(
        InvalidArgument("the constant was elided; save the module without eliding constants"));
  }
  scanner_.SkipBrackets();
  scanner_.Expect(":");
  const size_t type_start = scanner_.offset();
  type = types_.Type();
  if (type->kind != MlirType::kTensor) return {};
  if (!type->tensor.is_static()) {
    scanner_.FailAt(type_start, InvalidArgument("a constant must have a static shape"));
  }

  MlirAttr value;
  const size_t end = scanner_.offset();
  scanner_.Seek(elements);
  scanner_.Expect("<");
  if (keyword == "dense_resource") {
    value = {ResourceRef{scanner_.IdentifierOrString()}};
  } else if (keyword == "dense" && scanner_.ok()) {
    if (auto literal = ParseDenseElements(scanner_, type->tensor)) value = {*std::move(literal)};
  } else if (keyword == "sparse" && scanner_.ok()) {
    value = SparseElements(type->tensor);
  }
  scanner_.Seek(end);
  return value;
}

MlirAttr AttributeParser::SparseElements(const TensorType& type) {
  const size_t start = scanner_.offset();
  std::optional<Dims> positions = Dims();
  if (scanner_.Peek() != '>') {
    positions = RowMajorPositions(UntypedValue(), type.dims);
    scanner_.Expect(",");
  }
  if (!positions) {
    scanner_.FailAt(start, InvalidArgument("expected indices within {}", ToString(type)));
    return {};
  }
  const Dims shape = {std::ssize(*positions)};
  std::optional<Literal> values = ParseDenseElements(scanner_, {type.dtype, shape});
  if (!values) return {};
  return {module_.Keep(std::vector<NamedAttr>{
      {kSparsePositions, {Literal::Copy({DType::kI64, shape}, positions->data())}},
      {kSparseValues, {*std::move(values)}}})};
}

// <:f32 1.0, 2.0>
MlirAttr AttributeParser::ComplexNumber() {
  scanner_.Expect("<");
  scanner_.Expect(":");
  const DType part = types_.ElementType().value_or(DType::kBool);
  const std::optional<uint64_t> real = NumberBits(scanner_.Number(), part);
  scanner_.Expect(",");
  const std::optional<uint64_t> imaginary = NumberBits(scanner_.Number(), part);
  scanner_.Expect(">");
  if (!real || !imaginary || (part != DType::kF32 && part != DType::kF64)) return {};
  if (part == DType::kF32)
    return {Literal::Of<uint64_t>({DType::kC64}, {*real | *imaginary << 32})};
  return {Literal::Of<uint64_t>({DType::kC128}, {*real, *imaginary})};
}

// <fft_type RFFT>, <"fft_type RFFT"> or <RFFT>
MlirAttr AttributeParser::Enumerator() {
  scanner_.Expect("<");
  std::string_view enumerator = scanner_.IdentifierOrString();
  if (scanner_.AtIdentifier()) enumerator = scanner_.Identifier();
  scanner_.Expect(">");
  return {enumerator.substr(enumerator.find(' ') + 1)};
}

MlirAttr AttributeParser::AliasedValue(std::string_view name) {
  const auto alias = aliases_.find(name);
  if (alias == aliases_.end()) return {};
  aliased_text_size_ += alias->second.text_size;
  if (aliased_text_size_ <= kMaxAliasedText) return alias->second.value;
  scanner_.Fail(
      ResourceExhausted("attribute aliases stand for more than {} bytes of text", kMaxAliasedText));
  return {};
}

MlirAttr AttributeParser::DialectAttribute() {
  const std::string_view name = scanner_.Name('#');
  if (scanner_.Peek() != '<') return AliasedValue(name);
  if (name == "#complex.number") return ComplexNumber();
  // These three dialects spell their attributes alike.
  const std::string_view dialect = name.substr(0, name.find('.'));
  if (dialect == "#stablehlo" || dialect == "#chlo" || dialect == "#mhlo") {
    const std::string_view kind = name.substr(dialect.size());
    if (kind.empty() || kind == ".result_accuracy_mode" || kind == ".rng_algorithm" ||
        kind == ".rng_distribution") {
      return Enumerator();
    }
    if (kind == ".dot_algorithm" || kind == ".result_accuracy" || kind == ".channel_handle" ||
        IsDimensionNumbers(kind)) {
      return Fields();
    }
  }
  return ShardingAttribute(name);
}

MlirAttr AttributeParser::Fields() {
  std::vector<NamedAttr> fields;
  scanner_.Expect("<");
  if (scanner_.Peek() == '[') {
    ConvolutionLayouts(fields);
    scanner_.Expect(">");
  } else {
    scanner_.ConsumeKeyword("raw");
    EntriesUntil(">", fields);
  }
  return {module_.Keep(std::move(fields))};
}

void AttributeParser::EntriesUntil(std::string_view close, std::vector<NamedAttr>& entries) {
  const auto add_entry = [&] {
    const std::string_view name = scanner_.IdentifierOrString();
    entries.push_back({name, scanner_.Consume("=") ? Value() : MlirAttr()});
  };
  scanner_.Nested([&] { scanner_.ListUntil(close, add_entry); });
}

void AttributeParser::OptionalDictionary(std::vector<NamedAttr>& entries) {
  if (!scanner_.LookingAt("{-#") && scanner_.Consume("{")) EntriesUntil("}", entries);
}

void AttributeParser::ConvolutionLayouts(std::vector<NamedAttr>& entries) {
  for (const LayoutSyntax& syntax : kLayoutSyntax) {
    if (!syntax.separator.empty()) scanner_.Expect(syntax.separator);
    const Dims positions = ParseLayout(scanner_, syntax.letters);
    const LayoutFields fields = FieldsOfLayout(syntax.attr);
    entries.push_back({fields[0], {positions[0]}});
    entries.push_back({fields[1], {positions[1]}});
    entries.push_back({fields[2], {Dims(positions.begin() + 2, positions.end())}});
  }
}

std::string_view AttributeParser::OptionalLocation() {
  if (!scanner_.ConsumeKeyword("loc")) return {};
  std::string_view name;
  if (scanner_.LookingAt("(\"")) {
    const size_t open = scanner_.offset();
    scanner_.Expect("(");
    name = scanner_.String();
    if (scanner_.Peek() == ':') name = {};  // "file":line:column
    scanner_.Seek(open);
  }
  scanner_.SkipBrackets();
  return name;
}

void AttributeParser::AliasDefinition() {
  const std::string_view name = scanner_.Name('#');
  scanner_.Expect("=");
  const size_t start = scanner_.offset() + aliased_text_size_;
  MlirAttr value = Value();
  if (value.As<std::monostate>() != nullptr) return;
  // Constants share their bytes; any other value is copied where it is used.
  const size_t size = value.As<Literal>() ? 0 : scanner_.offset() + aliased_text_size_ - start;
  aliases_[name] = {std::move(value), size};
}

}  // namespace jitc::stablehlo
