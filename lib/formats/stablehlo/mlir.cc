#include "formats/stablehlo/mlir.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"
#include "llvm/Support/MathExtras.h"

#include "formats/stablehlo/reader.h"
#include "graph/channels.h"

namespace jitc::stablehlo {
namespace {

// Shared parts let a short module describe an enormous tuple.
constexpr int64_t kMaxTupleSize = 1 << 16;

std::optional<Dims> IntegersOf(const Literal& literal, int64_t limit) {
  const int64_t count = literal.type().element_count();
  const DType dtype = literal.type().dtype;
  if (count > limit || !(IsInteger(dtype) || dtype == DType::kBool)) return std::nullopt;
  Dims integers;
  for (int64_t i = 0; i < count; ++i) integers.push_back(literal.IntAt(i));
  return integers;
}

std::optional<Dims> IntegersOf(AttrList pairs) {
  Dims integers;
  for (const MlirAttr& pair : pairs) {
    const Dims* part = pair.As<Dims>();
    if (part == nullptr || part->size() != 2) return std::nullopt;
    integers.insert(integers.end(), part->begin(), part->end());
  }
  return integers;
}

Bytes UnpackBools(const Bytes& bits, int64_t count) {
  Bytes bools(count);
  for (int64_t i = 0; i < count; ++i) bools[i] = (bits[i / 8] >> (i % 8)) & std::byte{1};
  return bools;
}

}  // namespace

std::string ToString(const MlirType& type) {
  if (type.kind == MlirType::kTensor)
    return (type.quantization != nullptr ? "quantised " : "") + ToString(type.tensor);
  if (type.kind == MlirType::kUnsupported) return std::string(type.spelling);
  const auto append = [](std::string* out, const MlirType* element) { *out += ToString(*element); };
  return "tuple<" + absl::StrJoin(type.elements, ", ", append) + ">";
}

absl::Status CheckShapeLimits(DimSpan dims) {
  if (dims.size() > kMaxRank)
    return ResourceExhausted("the type has more than {} dimensions", kMaxRank);
  uint64_t elements = 1;
  for (const int64_t extent : dims)
    elements = llvm::SaturatingMultiply<uint64_t>(elements, std::max<int64_t>(extent, 1));
  if (elements <= kMaxElements) return absl::OkStatus();
  return ResourceExhausted("the type has more than {} elements", kMaxElements);
}

absl::Status CheckTupleLimits(const MlirType& tuple) {
  if (tuple.tree_depth > kMaxTextNesting) return NestingTooDeep();
  if (tuple.tree_size <= kMaxTupleSize) return absl::OkStatus();
  return ResourceExhausted("the tuple has more than {} parts", kMaxTupleSize);
}

absl::Status NestingTooDeep() {
  return ResourceExhausted("the text nests more than {} levels deep", kMaxTextNesting);
}

const MlirAttr* Find(AttrDictionary attrs, std::string_view name) {
  const auto* entry = std::ranges::find(attrs, name, &NamedAttr::name);
  return entry == attrs.end() ? nullptr : &entry->attr;
}

bool HasFlag(AttrDictionary attrs, std::string_view name) {
  const MlirAttr* flag = Find(attrs, name);
  return flag != nullptr && (flag->As<int64_t>() == nullptr || *flag->As<int64_t>() != 0);
}

std::optional<AttrList> AsList(const MlirAttr* attr) {
  if (attr == nullptr) return std::nullopt;
  if (const auto* list = attr->As<AttrList>()) return *list;
  // In text, an empty list counts as one of integers.
  const Dims* integers = attr->As<Dims>();
  return integers != nullptr && integers->empty() ? std::optional(AttrList()) : std::nullopt;
}

AttrDictionary FieldsOf(const MlirAttr* attr) {
  const AttrDictionary* fields = attr != nullptr ? attr->As<AttrDictionary>() : nullptr;
  return fields != nullptr ? *fields : AttrDictionary();
}

std::optional<Dims> AsIntegers(const MlirAttr& attr, int64_t limit) {
  if (const auto* list = attr.As<Dims>()) return *list;
  if (const auto* literal = attr.As<Literal>()) return IntegersOf(*literal, limit);
  if (const auto* pairs = attr.As<AttrList>()) return IntegersOf(*pairs);
  return std::nullopt;
}

absl::StatusOr<Literal> LiteralFromBlob(const TensorType& type, Bytes blob) {
  const int64_t count = type.element_count();
  if (type.dtype == DType::kBool) {
    if (blob.size() != count && blob.size() == (count + 7) / 8) blob = UnpackBools(blob, count);
    for (std::byte& element : blob) element = std::byte{element != std::byte{0}};
  }
  if (blob.size() != type.byte_size() && blob.size() != SizeOf(type.dtype)) {
    return InvalidArgument("the constant has {} bytes, but {} takes {}", blob.size(),
                           ToString(type), type.byte_size());
  }
  return Literal(type, std::move(blob));
}

absl::StatusOr<MlirFunction> FunctionFromOp(MlirOp op, std::vector<const MlirType*> value_types) {
  const auto* name = FindAs<std::string_view>(op.attrs, "sym_name");
  const auto* type = FindAs<FunctionType>(op.attrs, "function_type");
  if (name == nullptr || type == nullptr || op.regions.size() != 1) {
    return InvalidArgument("func.func needs a sym_name, a function_type and one region");
  }
  const auto* visibility = FindAs<std::string_view>(op.attrs, "sym_visibility");
  MlirFunction function{
      .name = *name,
      .position = op.position,
      .is_public = visibility == nullptr || visibility->empty() || *visibility == "public",
      .result_types = type->results,
      .value_types = std::move(value_types)};
  if (!op.regions[0].ops.empty()) function.body = std::move(op.regions[0]);
  for (const MlirAttr& item : AsList(Find(op.attrs, "arg_attrs")).value_or(AttrList())) {
    function.argument_attrs.push_back(FieldsOf(&item));
  }
  for (const MlirAttr& item : AsList(Find(op.attrs, "res_attrs")).value_or(AttrList())) {
    function.result_attrs.push_back(FieldsOf(&item));
  }
  return function;
}

void MlirModule::DeclareMesh(const MlirOp& op) {
  const auto* name = FindAs<std::string_view>(op.attrs, "sym_name");
  const MlirAttr* mesh = Find(op.attrs, "mesh");
  if (name != nullptr && mesh != nullptr) meshes[*name] = *mesh;
}

int32_t MlirModule::FileNumber(std::string_view name) {
  const auto [entry, is_new] = file_numbers_.try_emplace(name, files_.size());
  if (is_new) files_.push_back(std::make_shared<const std::string>(name));
  return entry->second;
}

const MlirType* MlirModule::Tensor(const TensorType& type) {
  const MlirType*& interned = tensors_[type];
  if (interned == nullptr) interned = &types_.emplace_back(MlirType{.tensor = type});
  return interned;
}

absl::StatusOr<const MlirType*> MlirModule::Bounded(const TensorType& type, const Dims& bounds) {
  const auto fits = [](int64_t size, int64_t bound) {
    return bound == kUnknownDim || (size == kUnknownDim && bound >= 0);
  };
  if (!absl::c_equal(type.dims, bounds, fits)) {
    return InvalidArgument(
        "{} needs an entry in its bounds for each dimension, and ? for those that are known",
        ToString(type));
  }
  const MlirType*& interned = bounded_tensors_[{type, bounds}];
  if (interned == nullptr)
    interned = &types_.emplace_back(MlirType{.tensor = type, .bounds = bounds});
  return interned;
}

absl::StatusOr<const MlirType*> MlirModule::Quantized(const MlirType& stored,
                                                      Quantization quantization) {
  JITC_RETURN_IF_ERROR(CheckQuantization(quantization, stored.tensor));
  auto& [key, interned] = *quantized_tensors_.try_emplace({&stored, std::move(quantization)}).first;
  if (interned == nullptr) {
    interned = &types_.emplace_back(
        MlirType{.tensor = stored.tensor, .bounds = stored.bounds, .quantization = &key.second});
  }
  return interned;
}

const MlirType* MlirModule::Tuple(const MlirTypes& elements) {
  MlirType tuple{.kind = MlirType::kTuple, .elements = elements, .tensor_count = 0};
  for (const MlirType* element : elements) {
    if (element->kind == MlirType::kUnsupported) return element;
    tuple.tensor_count += element->tensor_count;
    tuple.tree_size += element->tree_size;
    tuple.tree_depth = std::max(tuple.tree_depth, element->tree_depth + 1);
  }
  const MlirType*& interned = tuples_[elements];
  if (interned == nullptr) interned = &types_.emplace_back(std::move(tuple));
  return interned;
}

const MlirType* MlirModule::Named(std::string_view spelling) {
  if (spelling == "!stablehlo.token" || spelling == "!mhlo.token") return Tensor(TokenType());
  const MlirType*& interned = unsupported_[spelling];
  if (interned == nullptr) {
    interned = &types_.emplace_back(MlirType{.kind = MlirType::kUnsupported, .spelling = spelling});
  }
  return interned;
}

}  // namespace jitc::stablehlo
