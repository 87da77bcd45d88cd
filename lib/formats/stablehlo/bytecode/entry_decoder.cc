#include "formats/stablehlo/bytecode/entry_decoder.h"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "llvm/Support/MathExtras.h"

#include "formats/stablehlo/attribute_parser.h"
#include "formats/stablehlo/bytecode/vhlo.h"
#include "formats/stablehlo/reader.h"

namespace jitc::stablehlo::bytecode {
namespace {

int32_t LineOrColumn(Cursor& in) {
  return static_cast<int32_t>(
      std::min<uint64_t>(in.Unsigned(), std::numeric_limits<int32_t>::max()));
}

MlirAttr Enumerator(Cursor& in, Dialect dialect, uint64_t code) {
  if (in.remaining() == 0) return {};
  const std::optional<std::string_view> name = EnumeratorName(dialect, code, in.Unsigned());
  return name ? MlirAttr{*name} : MlirAttr();
}

MlirAttr FromBlob(Cursor& in, const TensorType& type, std::string_view blob) {
  const auto* first = reinterpret_cast<const std::byte*>(blob.data());
  absl::StatusOr<Literal> literal = LiteralFromBlob(type, {first, first + blob.size()});
  in.Fail(literal.status());
  return literal.ok() ? MlirAttr{*std::move(literal)} : MlirAttr();
}

}  // namespace

size_t CopiedBytes(const MlirAttr& attr) {
  if (const auto* text = attr.As<std::string_view>()) return text->size();
  if (const auto* list = attr.As<Dims>()) return list->size() * sizeof(int64_t);
  const auto* function = attr.As<FunctionType>();
  return function ? (function->inputs.size() + function->results.size()) * sizeof(void*) : 0;
}

EntryDecoder::EntryDecoder(Container& container, MlirModule& module)
    : container_(container),
      module_(module),
      attributes_(container.attributes.size()),
      types_(container.types.size()),
      origins_(container.attributes.size()),
      unknown_type_{module.Named("<unknown>")} {}

// An entry that refers to itself runs into the limit on nesting.
template <typename T>
const T* EntryDecoder::Decoded(Cursor& in, uint64_t index, std::vector<Entry>& entries,
                               std::vector<std::optional<T>>& cache,
                               T (EntryDecoder::*decode)(Entry)) {
  const Entry* entry =
      in.Pick(entries, index, &entries == &container_.types ? "type" : "attribute");
  if (entry != nullptr && !cache[index]) {
    if (++depth_ > kMaxTextNesting) in.Fail(NestingTooDeep());
    if (in.ok()) cache[index] = (this->*decode)(*entry);
    --depth_;
  }
  return in.ok() ? &*cache[index] : nullptr;
}

MlirAttr EntryDecoder::AttributeAt(Cursor& in, uint64_t index) {
  const MlirAttr* attr =
      Decoded(in, index, container_.attributes, attributes_, &EntryDecoder::DecodeAttribute);
  return attr != nullptr && in.Charge(CopiedBytes(*attr)) ? *attr : MlirAttr();
}

bool EntryDecoder::IsNone(Cursor& in, uint64_t attribute) {
  const Entry* found = in.Pick(container_.attributes, attribute, "attribute");
  if (found == nullptr || found->dialect != Dialect::kVhlo) return false;
  Cursor bytes = found->bytes;
  return AsCode<VhloAttr>(bytes.Unsigned()) == VhloAttr::kType && Type(bytes)->spelling == "none";
}

MlirAttr EntryDecoder::DecodeAttribute(Entry entry) {
  switch (entry.dialect) {
    case Dialect::kBuiltin:
      return DecodeBuiltinAttribute(entry.bytes);
    case Dialect::kVhlo:
      return DecodeVhloAttribute(entry.bytes);
    case Dialect::kChlo:
      return Enumerator(entry.bytes, Dialect::kChlo, entry.bytes.Unsigned());
    case Dialect::kText:
      return DecodeTextAttribute(entry.bytes);
    case Dialect::kSdy:
      return DecodeSdyAttribute(entry.bytes);
    case Dialect::kStableHlo:
    case Dialect::kOther:
      break;
  }
  return {};
}

// MLIR falls back on text for what a dialect has no encoding for.
MlirAttr EntryDecoder::DecodeTextAttribute(Cursor& in) {
  Scanner scanner(in.TextUntilNul(), module_);
  TypeParser types(scanner, module_);
  MlirAttr attr = AttributeParser(scanner, types, module_).Value();
  return scanner.ok() ? attr : MlirAttr();
}

MlirAttr EntryDecoder::DecodeBuiltinAttribute(Cursor& in) {
  switch (AsCode<BuiltinAttr>(in.Unsigned())) {
    case BuiltinAttr::kArray:
      return Array(in);
    case BuiltinAttr::kDictionary:
      return Dictionary(in);
    case BuiltinAttr::kString:
      return {container_.String(in)};
    case BuiltinAttr::kSymbol:
      return Attribute(in);
    case BuiltinAttr::kInteger:
    case BuiltinAttr::kFloat:
      return Number(in);
    case BuiltinAttr::kDenseArray:
      return DenseArray(in);
    case BuiltinAttr::kElements:
      return Elements(in);
    default:
      return {};
  }
}

MlirAttr EntryDecoder::DecodeVhloAttribute(Cursor& in) {
  const uint64_t code = in.Unsigned();
  switch (AsCode<VhloAttr>(code)) {
    case VhloAttr::kArray:
      return Array(in);
    case VhloAttr::kBool:
      return {int64_t{in.Unsigned() != 0}};
    case VhloAttr::kDictionary:
      return Dictionary(in);
    case VhloAttr::kFloat:
    case VhloAttr::kInteger:
      return Number(in);
    case VhloAttr::kString:
      return {container_.String(in)};
    case VhloAttr::kTensor:
      return Elements(in);
    case VhloAttr::kType: {
      const DecodedType& type = AnyType(in, in.Unsigned());
      return type.function ? MlirAttr{*type.function} : MlirAttr{type.type->spelling};
    }
    case VhloAttr::kResultAccuracy:
      return ResultAccuracy(in);
    case VhloAttr::kSubAxis:
    case VhloAttr::kAxisReference:
    case VhloAttr::kReplicaGroups:
    case VhloAttr::kMeshAxis:
    case VhloAttr::kMesh:
      return DecodeVhloMeshAttribute(in, AsCode<VhloAttr>(code));
    default:
      return Enumerator(in, Dialect::kVhlo, code);
  }
}

MlirAttr EntryDecoder::Array(Cursor& in) {
  std::vector<MlirAttr> items;
  for (size_t left = in.Count(); left > 0 && in.ok(); --left) items.push_back(Attribute(in));
  return {module_.Keep(std::move(items))};
}

MlirAttr EntryDecoder::Dictionary(Cursor& in) {
  std::vector<NamedAttr> entries;
  for (size_t left = in.Count(); left > 0 && in.ok(); --left) {
    const MlirAttr key = Attribute(in);
    const auto* name = key.As<std::string_view>();
    if (name == nullptr) {
      in.Fail("a dictionary's key is not a string");
    } else {
      entries.push_back({*name, Attribute(in)});
    }
  }
  return {module_.Keep(std::move(entries))};
}

MlirAttr EntryDecoder::Number(Cursor& in) {
  const std::optional<DType> dtype = AnyType(in, in.Unsigned()).element;
  if (!dtype || IsComplex(*dtype)) return {};
  const int64_t bits = SizeOf(*dtype) == 1 ? in.Byte() : in.Signed();
  if (IsFloat(*dtype)) return {Literal::Copy({*dtype, {}}, &bits)};
  return {IsSigned(*dtype) ? llvm::SignExtend64(bits, BitWidth(*dtype)) : bits};
}

MlirAttr EntryDecoder::Elements(Cursor& in) {
  const MlirType* type = Type(in);
  const std::string_view blob = in.Bytes(in.Unsigned());
  if (type->kind != MlirType::kTensor || !in.ok()) return {};
  if (!type->tensor.is_static()) {
    in.Fail("a constant must have a static shape");
    return {};
  }
  return FromBlob(in, type->tensor, blob);
}

MlirAttr EntryDecoder::DenseArray(Cursor& in) {
  const std::optional<DType> dtype = AnyType(in, in.Unsigned()).element;
  const auto count = static_cast<int64_t>(in.Count());
  const std::string_view blob = in.Bytes(in.Unsigned());
  return dtype && in.ok() ? FromBlob(in, {*dtype, {count}}, blob) : MlirAttr();
}

MlirAttr EntryDecoder::ResultAccuracy(Cursor& in) {
  const auto tolerance = [&] {
    const int64_t bits = in.Signed();
    return MlirAttr{Literal::Copy({DType::kF64, {}}, &bits)};
  };
  return {module_.Keep(std::vector<NamedAttr>{{"atol", tolerance()},
                                              {"rtol", tolerance()},
                                              {"ulps", {in.Signed()}},
                                              {"mode", Attribute(in)}})};
}

const EntryDecoder::DecodedType& EntryDecoder::AnyType(Cursor& in, uint64_t index) {
  const DecodedType* type = Decoded(in, index, container_.types, types_, &EntryDecoder::DecodeType);
  return type == nullptr ? unknown_type_ : *type;
}

const MlirType* EntryDecoder::TypeAt(Cursor& in, uint64_t index) { return AnyType(in, index).type; }

EntryDecoder::DecodedType EntryDecoder::DecodeType(Entry entry) {
  if (entry.dialect == Dialect::kBuiltin) return DecodeBuiltinType(entry.bytes);
  if (entry.dialect == Dialect::kText) return Named(entry.bytes.TextUntilNul());
  if (entry.dialect == Dialect::kStableHlo && entry.bytes.Unsigned() == kStableHloTokenType) {
    return Named("!stablehlo.token");
  }
  return entry.dialect == Dialect::kVhlo ? DecodeVhloType(entry.bytes) : unknown_type_;
}

// Ops of other dialects, such as sharding constraints, have builtin types.
EntryDecoder::DecodedType EntryDecoder::DecodeBuiltinType(Cursor& in) {
  const uint64_t code = in.Unsigned();
  switch (AsCode<BuiltinType>(code)) {
    case BuiltinType::kInteger: {
      const uint64_t bits = in.Unsigned();  // The width, then two bits for the sign.
      return Named(module_.Keep(fmt::format("{}{}", (bits & 3) == 2 ? "ui" : "i", bits >> 2)));
    }
    case BuiltinType::kComplex:
      return Complex(in);
    case BuiltinType::kTensor:
      return Tensor(in);
    default:
      return SimpleBuiltinTypeName(code).empty() ? unknown_type_
                                                 : Named(SimpleBuiltinTypeName(code));
  }
}

EntryDecoder::DecodedType EntryDecoder::DecodeVhloType(Cursor& in) {
  const uint64_t code = in.Unsigned();
  switch (AsCode<VhloType>(code)) {
    case VhloType::kComplex:
      return Complex(in);
    case VhloType::kFunction:
      return {.type = unknown_type_.type, .function = FunctionType{TypeList(in), TypeList(in)}};
    case VhloType::kTensor:
      return Tensor(in);
    case VhloType::kEncodedTensor:
      return EncodedTensor(in);
    case VhloType::kQuantized:
      return Quantized(in, /*has_axis=*/false);
    case VhloType::kQuantizedByAxis:
      return Quantized(in, /*has_axis=*/true);
    case VhloType::kTuple:
    case VhloType::kFuture:  // On one device, what it promises is there already.
      return Tuple(in);
    default:
      return SimpleTypeName(code).empty() ? unknown_type_ : Named(SimpleTypeName(code));
  }
}

EntryDecoder::DecodedType EntryDecoder::Named(std::string_view name) {
  return {module_.Named(name), name == "index" ? DType::kI64 : DTypeNamed(name)};
}

EntryDecoder::DecodedType EntryDecoder::Complex(Cursor& in) {
  const std::optional<DType> part = AnyType(in, in.Unsigned()).element;
  return Named(module_.Keep(fmt::format("complex<{}>", part ? Name(*part) : "?")));
}

EntryDecoder::DecodedType EntryDecoder::Quantized(Cursor& in, bool has_axis) {
  const bool is_signed = (in.Unsigned() & 1) != 0;
  std::optional<DType> storage = AnyType(in, in.Unsigned()).element;
  if (storage && IsInteger(*storage)) storage = IntegerLike(*storage, is_signed);
  Quantization q = {.expressed = AnyType(in, in.Unsigned()).element.value_or(DType::kBool)};
  const auto range = [&] {
    q.min = in.Signed();
    q.max = in.Signed();
  };
  if (has_axis) {
    q.axis = in.Unsigned();
    range();
  }
  q.scales.resize(has_axis ? in.Count() : 1);
  for (double& scale : q.scales) scale = std::bit_cast<double>(in.Signed());
  q.zero_points.resize(has_axis ? in.Count() : 1);
  for (int64_t& zero_point : q.zero_points) zero_point = in.Signed();
  if (!has_axis) range();
  return {.type = module_.Named("!quant.uniform"),
          .element = storage,
          .quantization = std::make_shared<const Quantization>(std::move(q))};
}

EntryDecoder::DecodedType EntryDecoder::Tensor(Cursor& in, const Dims* bounds) {
  Dims dims;
  for (size_t left = in.Count(); left > 0 && in.ok(); --left) {
    const int64_t extent = in.Signed();
    if (extent < 0 && extent != kDynamicExtent) in.Fail("{} is not a dimension's size", extent);
    dims.push_back(extent < 0 ? kUnknownDim : extent);
    in.Fail(CheckShapeLimits(dims));
  }
  const DecodedType& element = AnyType(in, in.Unsigned());
  if (!element.element)
    return element.type->kind == MlirType::kUnsupported ? DecodedType{element.type} : unknown_type_;
  const TensorType plain = {*element.element, dims};
  absl::StatusOr<const MlirType*> type =
      bounds != nullptr ? module_.Bounded(plain, *bounds) : module_.Tensor(plain);
  if (type.ok() && element.quantization != nullptr)
    type = module_.Quantized(**type, *element.quantization);
  in.Fail(type.status());
  return {type.value_or(unknown_type_.type)};
}

// Encodings other than bounds change what a tensor is.
EntryDecoder::DecodedType EntryDecoder::EncodedTensor(Cursor& in) {
  const Entry* found = in.Pick(container_.attributes, in.Unsigned(), "attribute");
  if (found == nullptr || found->dialect != Dialect::kVhlo) return unknown_type_;
  Cursor encoding = found->bytes;
  if (AsCode<VhloAttr>(encoding.Unsigned()) != VhloAttr::kBounds) return unknown_type_;
  Dims bounds(encoding.Count());
  for (int64_t& bound : bounds) {
    bound = encoding.Signed();
    if (bound == kDynamicExtent) bound = kUnknownDim;
  }
  return Tensor(in, &bounds);
}

EntryDecoder::DecodedType EntryDecoder::Tuple(Cursor& in) {
  const MlirType* tuple = module_.Tuple(TypeList(in));
  in.Fail(CheckTupleLimits(*tuple));
  return {tuple};
}

MlirTypes EntryDecoder::TypeList(Cursor& in) {
  MlirTypes types(in.Count());
  for (const MlirType*& type : types) type = Type(in);
  return types;
}

EntryDecoder::Origin EntryDecoder::Location(Cursor& in) {
  const Origin* origin =
      Decoded(in, in.Unsigned(), container_.attributes, origins_, &EntryDecoder::DecodeLocation);
  return origin == nullptr ? Origin() : *origin;
}

// Of a stack of calls, or of several places, only the first counts.
EntryDecoder::Origin EntryDecoder::DecodeLocation(Entry entry) {
  if (entry.dialect != Dialect::kBuiltin) return {};
  Cursor& in = entry.bytes;
  switch (AsCode<BuiltinAttr>(in.Unsigned())) {
    case BuiltinAttr::kCallSiteLocation:
      return {Location(in).position};
    case BuiltinAttr::kFusedLocation:
    case BuiltinAttr::kFusedLocationWithMetadata:
      return in.Count() > 0 ? Origin{Location(in).position} : Origin();
    case BuiltinAttr::kNameLocation: {
      const MlirAttr label = Attribute(in);
      const auto* name = label.As<std::string_view>();
      return {Location(in).position, name == nullptr ? "" : *name};
    }
    case BuiltinAttr::kPointLocation:
      return Point(in, /*is_range=*/false);
    case BuiltinAttr::kRangeLocation:
      return Point(in, /*is_range=*/true);
    default:
      return {};
  }
}

// A range has up to four numbers, of which the first two say where it starts.
EntryDecoder::Origin EntryDecoder::Point(Cursor& in, bool is_range) {
  const MlirAttr file = Attribute(in);
  const size_t numbers = is_range ? in.Count() : 2;
  Position position;
  if (numbers > 0) position.line = LineOrColumn(in);
  if (numbers > 1) position.column = LineOrColumn(in);
  const auto* name = file.As<std::string_view>();
  if (name == nullptr || position.line == 0) return {};
  position.file = module_.FileNumber(*name);
  return {position};
}

}  // namespace jitc::stablehlo::bytecode
