// The format is the length of a header, the header in JSON, and then the arrays' bytes.
#include "formats/safetensors.h"

#include <memory>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/MemoryBuffer.h"

#include "graph/shape_rules/shape_rules.h"

namespace jitc {
namespace {

using File = std::shared_ptr<const llvm::MemoryBuffer>;

constexpr uint64_t kMaxHeaderBytes = 100'000'000;  // The format's own limit.

absl::StatusOr<DType> DTypeCalled(std::string_view name) {
  using enum DType;
  constexpr std::pair<std::string_view, DType> kNames[] = {{"BOOL", kBool},
                                                           {"I8", kI8},
                                                           {"I16", kI16},
                                                           {"I32", kI32},
                                                           {"I64", kI64},
                                                           {"U8", kU8},
                                                           {"U16", kU16},
                                                           {"U32", kU32},
                                                           {"U64", kU64},
                                                           {"F16", kF16},
                                                           {"BF16", kBF16},
                                                           {"F32", kF32},
                                                           {"F64", kF64},
                                                           {"C64", kC64},
                                                           {"F4", kF4E2M1FN},
                                                           {"F8_E4M3", kF8E4M3FN},
                                                           {"F8_E4M3FNUZ", kF8E4M3FNUZ},
                                                           {"F8_E5M2", kF8E5M2},
                                                           {"F8_E5M2FNUZ", kF8E5M2FNUZ},
                                                           {"F8_E8M0", kF8E8M0FNU}};
  for (const auto& [known, dtype] : kNames) {
    if (known == name) return dtype;
  }
  return Unimplemented("the element type {} is not supported", name);
}

// LLVM's parser recurses without a limit. A header has lists within objects within one object.
bool IsShallow(std::string_view json) {
  int depth = 0;
  bool is_in_string = false;
  for (size_t i = 0; i < json.size() && depth <= 3; ++i) {
    if (json[i] == '"') is_in_string = !is_in_string;
    if (is_in_string) {
      i += json[i] == '\\';
    } else {
      depth += (json[i] == '{' || json[i] == '[') - (json[i] == '}' || json[i] == ']');
    }
  }
  return depth <= 3;
}

absl::Status AddEntry(const std::string& name, const llvm::json::Value& entry,
                      std::string_view data, const File& file, Weights& weights) {
  llvm::json::Path::Root root;
  llvm::json::ObjectMapper fields(entry, root);
  std::string type_name;
  std::vector<int64_t> dims, offsets;
  if (!fields || !fields.map("dtype", type_name) || !fields.map("shape", dims) ||
      !fields.map("data_offsets", offsets) || offsets.size() != 2 || offsets[0] < 0 ||
      offsets[1] < offsets[0] || absl::c_any_of(dims, [](int64_t size) { return size < 0; })) {
    return InvalidArgument("the header's entry for '{}' is damaged", name);
  }
  if (offsets[1] > std::ssize(data))
    return InvalidArgument("it ends before '{}' does; was it cut short?", name);
  const absl::StatusOr<DType> dtype = DTypeCalled(type_name);
  if (!dtype.ok()) {
    weights.emplace(name, dtype.status());
    return absl::OkStatus();
  }
  const TensorType type = {*dtype, {dims.begin(), dims.end()}};
  if (!CheckType(type).ok() || Literal::PackedSize(type) != offsets[1] - offsets[0]) {
    return InvalidArgument("'{}' has {} bytes, which is not the size of a {}", name,
                           offsets[1] - offsets[0], ToString(type));
  }
  const char* first = data.substr(offsets[0]).data();
  const bool is_mapped = file->getBufferKind() == llvm::MemoryBuffer::MemoryBuffer_MMap;
  weights.emplace(name, IsSubByte(type.dtype) ? Literal::Unpack(type, first)
                        : is_mapped           ? Literal::Refer(type, first, file)
                                              : Literal::Copy(type, first));
  return absl::OkStatus();
}

absl::StatusOr<Weights> ReadEntries(const File& file) {
  std::string_view bytes = file->getBuffer();
  if (bytes.starts_with("version https://git-lfs"))
    return InvalidArgument("it only points to a file in Git LFS; fetch that with git lfs pull");
  if (bytes.size() <= sizeof(uint64_t) || bytes[sizeof(uint64_t)] != '{')
    return InvalidArgument("it is not a safetensors file");
  const uint64_t length = llvm::support::endian::read64le(bytes.data());
  bytes.remove_prefix(sizeof length);
  if (length > std::min<uint64_t>(bytes.size(), kMaxHeaderBytes) ||
      !IsShallow(bytes.substr(0, length))) {
    return InvalidArgument("its header is damaged, or was cut short");
  }
  llvm::Expected<llvm::json::Value> header = llvm::json::parse(bytes.substr(0, length));
  if (!header)
    return InvalidArgument("its header is damaged: {}", llvm::toString(header.takeError()));
  Weights weights;
  for (const auto& [name, entry] : *header->getAsObject()) {
    if (name != "__metadata__")
      JITC_RETURN_IF_ERROR(AddEntry(name.str(), entry, bytes.substr(length), file, weights));
  }
  return weights;
}

}  // namespace

absl::StatusOr<Weights> MapSafetensors(const std::string& path) {
  auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) return Unavailable("cannot read '{}': {}", path, file.getError().message());
  absl::StatusOr<Weights> weights = ReadEntries(std::move(*file));
  if (weights.ok()) return weights;
  return InvalidArgument("cannot read '{}': {}", path, std::string(weights.status().message()));
}

}  // namespace jitc
