#include "formats/stablehlo/jax_export.h"

#include <algorithm>
#include <utility>

#include "absl/strings/numbers.h"

#include "formats/stablehlo/bytecode/format.h"
#include "formats/stablehlo/flatbuffer.h"
#include "formats/stablehlo/mlir.h"
#include "graph/builder.h"

namespace jitc::stablehlo {
namespace {

using Offset = Flatbuffer::Offset;

// The numbers of the fields in JAX's tables.
enum ExportedField : uint8_t {
  kArgumentTypes = 3,
  kPlatforms = 9,
  kOrderedEffects = 10,
  kModule = 13,
  kKeptArguments = 15,
  kUniqueTypes = 19,
  kArgumentTypeIndices = 22,  // Into kUniqueTypes. These two replace kArgumentTypes.
};
enum TypeField : uint8_t { kShape = 1, kDType = 2 };
enum EffectField : uint8_t { kEffectName = 0 };

// Kept arguments are numbered in 16 bits.
constexpr size_t kMaxArguments = 1 << 16;
constexpr size_t kMaxDigits = 19;

// One element of JAX's type with this code, as a module holds it.
std::optional<TensorType> ElementOf(uint8_t code) {
  using enum DType;
  // Code 22 is float0, the gradient of an integer.
  constexpr DType kByCode[] = {kBool,     kI8,         kI16,     kI32,        kI64,  kU8,
                               kU16,      kU32,        kU64,     kF16,        kF32,  kF64,
                               kC64,      kC128,       kBF16,    kI4,         kU4,   kF8E4M3B11FNUZ,
                               kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2,  kF8E5M2FNUZ, kBool, kF8E4M3,
                               kF8E3M4,   kF8E8M0FNU,  kF4E2M1FN};
  enum : uint8_t { kThreeFryKey = 27, kRbgKey = 28, kUnsafeRbgKey = 29 };
  if (code < std::size(kByCode)) return TensorType{kByCode[code]};
  if (code == kThreeFryKey) return TensorType{kU32, {2}};
  if (code == kRbgKey || code == kUnsafeRbgKey) return TensorType{kU32, {4}};
  return std::nullopt;
}

class ExportDecoder {
 public:
  explicit ExportDecoder(std::string_view bytes) : file_(bytes), root_(file_.Root()) {}

  absl::StatusOr<JaxExport> Decode() {
    absl::StatusOr<JaxExport> exported = Contents();
    const absl::Status& error = file_.status().ok() ? exported.status() : file_.status();
    if (error.ok()) return exported;
    return absl::Status(error.code(), fmt::format("cannot read this as Exported.serialize(): {}",
                                                  std::string(error.message())));
  }

 private:
  Flatbuffer::Vector Items(ExportedField field, size_t item_bytes = 4) {
    return file_.Items(file_.Field(root_, field), item_bytes);
  }

  absl::StatusOr<JaxExport> Contents() {
    JaxExport exported = {file_.Bytes(file_.Field(root_, kModule)), PlatformIndex()};
    if (!exported.bytecode.starts_with(bytecode::kMagic))
      return InvalidArgument("it has no module");
    if (const Flatbuffer::Vector effects = Items(kOrderedEffects); effects.size > 0) {
      return Unimplemented(
          "the function has the effect {:.100}, which jitc cannot run in an export",
          file_.Bytes(file_.Field(file_.Table(effects[0]), kEffectName)));
    }
    JITC_ASSIGN_OR_RETURN(exported.dropped_arguments, DroppedArguments());
    return exported;
  }

  // A graph is the same for every device, so one platform's code has to serve them all.
  std::optional<int64_t> PlatformIndex() {
    const Flatbuffer::Vector platforms = Items(kPlatforms);
    if (platforms.size < 2) return std::nullopt;
    for (const std::string_view preferred : {"cpu", "cuda"}) {
      for (size_t i = 0; i < platforms.size; ++i) {
        if (file_.Bytes(platforms[i]) == preferred) return i;
      }
    }
    return 0;
  }

  absl::StatusOr<std::vector<std::optional<TensorType>>> DroppedArguments() {
    const Flatbuffer::Vector indices = Items(kArgumentTypeIndices);
    const Flatbuffer::Vector types = Items(indices.size > 0 ? kUniqueTypes : kArgumentTypes);
    const Flatbuffer::Vector kept = Items(kKeptArguments, sizeof(uint16_t));
    const size_t count = indices.size > 0 ? indices.size : types.size;
    if (count > kMaxArguments) return ResourceExhausted("it has {} arguments", count);

    std::vector<std::optional<TensorType>> dropped(count);
    size_t next_kept = 0;
    for (size_t i = 0; i < count; ++i) {
      if (next_kept < kept.size && file_.Number<uint16_t>(kept[next_kept]) == i) {
        ++next_kept;
        continue;
      }
      const size_t type = indices.size > 0 ? file_.Number<uint32_t>(indices[i]) : i;
      if (type >= types.size) return InvalidArgument("argument {} has no type", i);
      JITC_ASSIGN_OR_RETURN(dropped[i], ArgumentType(i, file_.Table(types[type])));
    }
    if (next_kept < kept.size) return InvalidArgument("it keeps an argument that it lacks");
    return dropped;
  }

  absl::StatusOr<TensorType> ArgumentType(size_t argument, Offset table) {
    const std::optional<TensorType> element =
        ElementOf(file_.Number<uint8_t>(file_.Field(table, kDType)));
    if (!element) return Unimplemented("the type of argument {} is not supported", argument);
    TensorType type = {element->dtype};
    const Flatbuffer::Vector shape = file_.Items(file_.Field(table, kShape));
    for (size_t i = 0; i < std::min<size_t>(shape.size, kMaxRank + 1); ++i) {
      // A size is a number, or an expression of symbols.
      const std::string_view text = file_.Bytes(shape[i]);
      int64_t size = 0;
      const bool is_number =
          text.size() <= kMaxDigits && absl::SimpleAtoi(std::string(text), &size) && size >= 0;
      type.dims.push_back(is_number ? size : kUnknownDim);
    }
    type.dims.insert(type.dims.end(), element->dims.begin(), element->dims.end());
    JITC_RETURN_IF_ERROR(CheckShapeLimits(type.dims));
    return type;
  }

  Flatbuffer file_;
  Offset root_;
};

}  // namespace

// The offset of the root table, which comes first.
bool LooksLikeJaxExport(std::string_view bytes) {
  return bytes.size() >= sizeof(uint32_t) && bytes[2] == '\0' && bytes[3] == '\0';
}

absl::StatusOr<JaxExport> DecodeJaxExport(std::string_view bytes) {
  return ExportDecoder(bytes).Decode();
}

absl::StatusOr<Module> WithExportedSignature(Module module, const JaxExport& exported) {
  const Graph& graph = *module.graph;
  const ValueSpan parameters = graph.parameters();
  const size_t first_kept = exported.platform_index ? 1 : 0;
  const size_t kept_count =
      std::ranges::count(exported.dropped_arguments, std::optional<TensorType>());
  if (parameters.size() != first_kept + kept_count) {
    return InvalidArgument("the exported module should take {} arguments, but takes {}",
                           first_kept + kept_count, parameters.size());
  }
  if (first_kept == 0 && kept_count == exported.dropped_arguments.size()) return module;
  if (first_kept > 0 && (parameters[0].rank() != 0 || !IsInteger(parameters[0].dtype()))) {
    return InvalidArgument("the exported module does not start with its platform's index");
  }

  Builder b(graph.name());
  Values arguments(first_kept);
  std::vector<int> new_numbers(first_kept, -1);
  for (int i = 0; i < std::ssize(exported.dropped_arguments); ++i) {
    if (const std::optional<TensorType>& dropped = exported.dropped_arguments[i]) {
      b.set_location({});
      b.Parameter(*dropped);
      continue;
    }
    const Value kept = parameters[arguments.size()];
    b.set_location(kept.node->location);
    arguments.push_back(b.Parameter(kept.type(), graph.parameter_name(arguments.size())));
    new_numbers.push_back(i);
  }
  if (exported.platform_index)
    arguments[0] = b.SplatInt(parameters[0].type(), *exported.platform_index);
  if (!module.parameter_tilings.empty()) {
    Tilings tilings(exported.dropped_arguments.size());
    for (size_t i = first_kept; i < new_numbers.size(); ++i) {
      tilings[new_numbers[i]] = module.parameter_tilings[i];
    }
    module.parameter_tilings = std::move(tilings);
  }
  for (auto& [parameter, result] : module.aliases) parameter = new_numbers[parameter];
  std::erase_if(module.aliases, [](const auto& alias) { return alias.first < 0; });
  JITC_ASSIGN_OR_RETURN(module.graph, b.Finish(b.Inline(graph, arguments)));
  return module;
}

}  // namespace jitc::stablehlo
