// Element types and tensor types.
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <string>
#include <string_view>

#include "absl/container/inlined_vector.h"
#include "absl/types/span.h"

#include "artifact/fields.h"

namespace jitc {

enum class DType : uint8_t {
  // clang-format off
  kBool,
  kI8, kI16, kI32, kI64,
  kU8, kU16, kU32, kU64,
  kF16, kBF16, kF32, kF64,
  kC64, kC128,
  // The narrow types, which no back end sees. Each element has a byte to itself.
  kF8E3M4, kF8E4M3, kF8E4M3B11FNUZ, kF8E4M3FN, kF8E4M3FNUZ, kF8E5M2, kF8E5M2FNUZ, kF8E8M0FNU,
  kF4E2M1FN, kI4, kU4, kI2, kU2,

  // clang-format on
};

enum class NumberKind : uint8_t { kBool, kSigned, kUnsigned, kFloat, kComplex };

struct DTypeInfo {
  std::string_view name;  // As MLIR spells it.
  NumberKind kind;
  int size;    // Bytes in memory.
  DType real;  // The type of a complex number's parts; otherwise the type itself.
  int bits = 8 * size;
};

// In the order of DType.
inline constexpr DTypeInfo kDTypeTable[] = {
    {"i1", NumberKind::kBool, 1, DType::kBool, 1},
    {"i8", NumberKind::kSigned, 1, DType::kI8},
    {"i16", NumberKind::kSigned, 2, DType::kI16},
    {"i32", NumberKind::kSigned, 4, DType::kI32},
    {"i64", NumberKind::kSigned, 8, DType::kI64},
    {"ui8", NumberKind::kUnsigned, 1, DType::kU8},
    {"ui16", NumberKind::kUnsigned, 2, DType::kU16},
    {"ui32", NumberKind::kUnsigned, 4, DType::kU32},
    {"ui64", NumberKind::kUnsigned, 8, DType::kU64},
    {"f16", NumberKind::kFloat, 2, DType::kF16},
    {"bf16", NumberKind::kFloat, 2, DType::kBF16},
    {"f32", NumberKind::kFloat, 4, DType::kF32},
    {"f64", NumberKind::kFloat, 8, DType::kF64},
    {"complex<f32>", NumberKind::kComplex, 8, DType::kF32},
    {"complex<f64>", NumberKind::kComplex, 16, DType::kF64},
    {"f8E3M4", NumberKind::kFloat, 1, DType::kF8E3M4},
    {"f8E4M3", NumberKind::kFloat, 1, DType::kF8E4M3},
    {"f8E4M3B11FNUZ", NumberKind::kFloat, 1, DType::kF8E4M3B11FNUZ},
    {"f8E4M3FN", NumberKind::kFloat, 1, DType::kF8E4M3FN},
    {"f8E4M3FNUZ", NumberKind::kFloat, 1, DType::kF8E4M3FNUZ},
    {"f8E5M2", NumberKind::kFloat, 1, DType::kF8E5M2},
    {"f8E5M2FNUZ", NumberKind::kFloat, 1, DType::kF8E5M2FNUZ},
    {"f8E8M0FNU", NumberKind::kFloat, 1, DType::kF8E8M0FNU},
    {"f4E2M1FN", NumberKind::kFloat, 1, DType::kF4E2M1FN, 4},
    {"i4", NumberKind::kSigned, 1, DType::kI4, 4},
    {"ui4", NumberKind::kUnsigned, 1, DType::kU4, 4},
    {"i2", NumberKind::kSigned, 1, DType::kI2, 2},
    {"ui2", NumberKind::kUnsigned, 1, DType::kU2, 2},
};
inline constexpr int kDTypeCount = std::size(kDTypeTable);

constexpr const DTypeInfo& Info(DType t) { return kDTypeTable[static_cast<int>(t)]; }
constexpr std::string_view Name(DType t) { return Info(t).name; }
constexpr int SizeOf(DType t) { return Info(t).size; }
constexpr int BitWidth(DType t) { return Info(t).bits; }
constexpr DType RealType(DType t) { return Info(t).real; }
constexpr bool IsSigned(DType t) { return Info(t).kind == NumberKind::kSigned; }
constexpr bool IsUnsigned(DType t) { return Info(t).kind == NumberKind::kUnsigned; }
constexpr bool IsInteger(DType t) { return IsSigned(t) || IsUnsigned(t); }
constexpr bool IsFloat(DType t) { return Info(t).kind == NumberKind::kFloat; }
constexpr bool IsHalf(DType t) { return IsFloat(t) && SizeOf(t) == 2; }
constexpr bool IsNarrow(DType t) { return t > DType::kC128; }
constexpr bool IsSubByte(DType t) { return IsNarrow(t) && BitWidth(t) < 8; }
constexpr bool IsComplex(DType t) { return Info(t).kind == NumberKind::kComplex; }
constexpr bool IsInexact(DType t) { return IsFloat(t) || IsComplex(t); }

// The integer type of `size` bytes.
constexpr DType IntegerType(int size, bool is_signed) {
  const int step = size == 1 ? 0 : size == 2 ? 1 : size == 4 ? 2 : 3;
  return static_cast<DType>(static_cast<int>(is_signed ? DType::kI8 : DType::kU8) + step);
}

// The integer type with as many bits as a real number's, or with a byte for a bool.
constexpr DType IntegerLike(DType t, bool is_signed) {
  if (BitWidth(t) == 4) return is_signed ? DType::kI4 : DType::kU4;
  if (BitWidth(t) == 2) return is_signed ? DType::kI2 : DType::kU2;
  return IntegerType(SizeOf(t), is_signed);
}

std::optional<DType> DTypeNamed(std::string_view name);

using Dims = absl::InlinedVector<int64_t, 6>;
using DimSpan = absl::Span<const int64_t>;

// A dimension that is fixed only when the graph is specialised.
inline constexpr int64_t kUnknownDim = -1;

inline constexpr int kMaxRank = 24;
// Small enough that sums of a few byte offsets cannot overflow.
inline constexpr int64_t kMaxElements = int64_t{1} << 48;

int64_t Product(DimSpan dims);
Dims RowMajorStrides(DimSpan dims);

struct TensorType {
  DType dtype = DType::kF32;
  Dims dims;

  int rank() const { return static_cast<int>(dims.size()); }
  bool is_static() const;
  // These two need a static type.
  int64_t element_count() const { return Product(dims); }
  int64_t byte_size() const { return element_count() * SizeOf(dtype); }

  bool operator==(const TensorType&) const = default;
  template <typename H>
  friend H AbslHashValue(H h, const TensorType& type) {
    return H::combine(std::move(h), type.dtype, type.dims);
  }

  JITC_FIELDS(dtype, dims)
};

// True if the two could be equal once every dimension is known.
constexpr bool Compatible(int64_t a, int64_t b) {
  return a == b || a == kUnknownDim || b == kUnknownDim;
}
bool Compatible(DimSpan a, DimSpan b);
bool Compatible(const TensorType& a, const TensorType& b);

// "tensor<2x?xf32>"
std::string ToString(const TensorType& type);

}  // namespace jitc
