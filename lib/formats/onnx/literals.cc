#include "formats/onnx/literals.h"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <iterator>
#include <string_view>
#include <system_error>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

#include "formats/onnx/refusal.h"
#include "graph/shape_rules/shape_rules.h"

namespace jitc::onnx {
namespace {

namespace fs = std::filesystem;

TensorType CheckedType(DType dtype, const Dims& dims) {
  TensorType type = {dtype, dims};
  Require(type.is_static(), "a dimension is negative");
  if (absl::Status status = CheckType(type); !status.ok()) Refuse(std::move(status));
  return type;
}

Literal FromBytes(const TensorType& type, std::string_view bytes) {
  Require(bytes.size() == Literal::PackedSize(type),
          "a {} has {} bytes, but the file has {} for it", ToString(type),
          Literal::PackedSize(type), bytes.size());
  return Literal::Unpack(type, bytes.data());
}

// Each element's bits are the low ones of a number.
Literal FromIntegers(const TensorType& type, const Dims& integers) {
  std::string bytes;
  for (const int64_t& bits : integers) {
    bytes.append(reinterpret_cast<const char*>(&bits), SizeOf(RealType(type.dtype)));
  }
  return FromBytes(type, bytes);
}

// A link may also lead to where the model's own link does, as in a download cache.
fs::path FindExternalFile(std::string_view location, const fs::path& model) {
  const fs::path relative = fs::path(location).lexically_normal();
  const auto is_inside = [](const fs::path& path) {
    return !path.empty() && path.is_relative() && *path.begin() != "..";
  };
  constexpr std::string_view kOutside = "its external data, '{}', lies outside the model's folder";
  Require(is_inside(relative), kOutside, location);
  std::error_code error;
  const fs::path folder = fs::absolute(model, error).parent_path();
  const fs::path real = fs::canonical(folder / relative, error);
  if (error)
    Refuse(Unavailable("cannot read its external data, '{}': {}", location, error.message()));
  Require(is_inside(real.lexically_relative(fs::canonical(folder, error))) ||
              is_inside(real.lexically_relative(fs::canonical(model, error).parent_path())),
          kOutside, location);
  return real;
}

Literal FromFile(const TensorType& type, std::map<std::string_view, std::string_view> entries,
                 const std::optional<std::string>& model_path) {
  const std::string_view location = entries["location"];
  Require(model_path.has_value(), "its data are in the file '{}', so read the model by its path",
          location);
  const auto number = [&](std::string_view key, uint64_t value) {
    Require(entries[key].empty() || !llvm::StringRef(entries[key]).getAsInteger(10, value),
            "its external data's {} is not a number", key);
    return value;
  };
  const uint64_t offset = number("offset", 0);
  const uint64_t length = number("length", Literal::PackedSize(type));
  const fs::path path = FindExternalFile(location, *model_path);
  std::error_code error;
  const uint64_t size = fs::file_size(path, error);
  Require(!error && offset <= size && length <= size - offset,
          "its external data reach past the end of '{}'", location);
  const auto part = llvm::MemoryBuffer::getFileSlice(path.string(), length, offset);
  if (!part)
    Refuse(Unavailable("cannot read its external data, '{}': {}", location,
                       part.getError().message()));
  return FromBytes(type, (*part)->getBuffer());
}

// Positions are either coordinates, or else counted in row-major order.
Literal Densified(const Literal& values, const Literal& positions, const TensorType& type) {
  const int64_t count = values.type().element_count();
  const Dims extents = positions.type().rank() == 1 ? Dims{type.element_count()} : type.dims;
  Require(positions.type().element_count() == count * std::ssize(extents),
          "it needs one position for each element");
  const size_t size = SizeOf(type.dtype);
  Bytes bytes(type.byte_size());
  for (int64_t i = 0, next = 0; i < count; ++i) {
    int64_t place = 0;
    for (const int64_t extent : extents) {
      const int64_t position = positions.IntAt(next++);
      Require(position >= 0 && position < extent, "the position {} lies outside it", position);
      place = place * extent + position;
    }
    std::memcpy(&bytes[place * size], values.element(i), size);
  }
  return {type, std::move(bytes)};
}

}  // namespace

DType DTypeOf(int64_t element_type) {
  using enum DType;
  struct Row {
    std::string_view name;
    std::optional<DType> dtype;
  };
  static constexpr Row kTypes[] = {{"undefined"},
                                   {"float", kF32},
                                   {"uint8", kU8},
                                   {"int8", kI8},
                                   {"uint16", kU16},
                                   {"int16", kI16},
                                   {"int32", kI32},
                                   {"int64", kI64},
                                   {"string"},
                                   {"bool", kBool},
                                   {"float16", kF16},
                                   {"double", kF64},
                                   {"uint32", kU32},
                                   {"uint64", kU64},
                                   {"complex64", kC64},
                                   {"complex128", kC128},
                                   {"bfloat16", kBF16},
                                   {"float8e4m3fn", kF8E4M3FN},
                                   {"float8e4m3fnuz", kF8E4M3FNUZ},
                                   {"float8e5m2", kF8E5M2},
                                   {"float8e5m2fnuz", kF8E5M2FNUZ},
                                   {"uint4", kU4},
                                   {"int4", kI4},
                                   {"float4e2m1", kF4E2M1FN},
                                   {"float8e8m0", kF8E8M0FNU},
                                   {"uint2", kU2},
                                   {"int2", kI2},
                                   {"float6e2m3"},
                                   {"float6e3m2"}};
  Require(element_type >= 0 && element_type < std::ssize(kTypes), "there is no element type {}",
          element_type);
  const Row& row = kTypes[element_type];
  if (!row.dtype) Refuse(Unimplemented("the element type {} is not supported", row.name));
  return *row.dtype;
}

Literal ToLiteral(const TensorProto& tensor, const std::optional<std::string>& model_path) {
  const TensorType type = CheckedType(DTypeOf(tensor.element_type), tensor.dims);
  Literal values = tensor.external          ? FromFile(type, *tensor.external, model_path)
                   : tensor.raw             ? FromBytes(type, *tensor.raw)
                   : !tensor.floats.empty() ? FromBytes(type, tensor.floats)
                                            : FromIntegers(type, tensor.integers);
  if (tensor.positions == nullptr) return values;
  return Densified(values, ToLiteral(*tensor.positions, model_path),
                   CheckedType(type.dtype, tensor.dense_dims));
}

}  // namespace jitc::onnx
