// An op's compile-time arguments.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

#include "artifact/types.h"
#include "graph/literal.h"

namespace jitc {

enum class Attr : uint8_t {
  // clang-format off
  // Integers, flags and enumerations.
  kAlgorithm, kBatchGroups, kDerivative, kDimension, kDirection, kDType, kExponentBits,
  kFeatureGroups, kFftType,
  kFullPrecision,  // No option may round this product's factors.
  kIndexVectorDim, kK, kLeftSide, kLower, kMantissaBits, kReverse, kStep, kTotalOrder, kTranspose,
  kUniqueIndices, kUnitDiagonal, kVectors,

  // Lists of integers.
  kBaseDilations, kDimensions, kLimits, kPaddingHigh, kPaddingInterior, kPaddingLow, kShape, kSizes,
  kStarts, kStrides, kWindowDilations, kWindowReversal,
  kLhsBatching, kLhsContracting, kRhsBatching, kRhsContracting,
  // Gather and scatter index alike, and share these "indexing attributes" and kIndexVectorDim.
  kWindowDims,           // offset_dims, update_window_dims
  kCollapsedDims,        // collapsed_slice_dims, inserted_window_dims
  kOperandBatchingDims,  // operand_batching_dims, input_batching_dims
  kIndicesBatchingDims,  // start_indices_batching_dims, scatter_indices_batching_dims
  kIndexMap,             // start_index_map, scatter_dims_to_operand_dims
  // A convolution's layouts list the positions of:
  kInputLayout,   // batch, feature, spatial...
  kKernelLayout,  // output feature, input feature, spatial...
  kOutputLayout,  // batch, feature, spatial...
  kAmounts,  // Sizes: see graph/size.h.
  kComplexArrays, kResultTypes,

  kValue,                      // A literal.
  kConfig, kTarget, kMessage,  // Text.
  // clang-format on
};

// How a call is differentiated. A rule has the signature of the callee's Vjp or Jvp.
enum class Derivative : uint8_t { kOfCallee, kZero, kRecompute, kVjpRule, kJvpRule };
enum class Direction : uint8_t { kEq, kNe, kGe, kGt, kLe, kLt };
enum class FftType : uint8_t { kFft, kIfft, kRfft, kIrfft };
enum class RngAlgorithm : uint8_t { kDefault, kThreeFry, kPhilox };
enum class TransposeKind : uint8_t { kNone, kTranspose, kAdjoint };
// Which vectors a factorisation gives: none, one for each value, or square matrices of them.
enum class Vectors : uint8_t { kNone, kThin, kFull };

// "padding_low"
std::string_view Name(Attr attr);
std::optional<Attr> AttrNamed(std::string_view name);

// In the order of AttrValue's alternatives.
enum class AttrKind : uint8_t { kInt, kInts, kLiteral, kText };

constexpr AttrKind KindOf(Attr attr) {
  if (attr == Attr::kValue) return AttrKind::kLiteral;
  if (attr > Attr::kValue) return AttrKind::kText;
  return attr < Attr::kBaseDilations ? AttrKind::kInt : AttrKind::kInts;
}

using AttrValue = std::variant<int64_t, Dims, Literal, std::string>;

struct Attribute {
  template <typename T>
    requires std::is_integral_v<T> || std::is_enum_v<T>
  Attribute(Attr key, T number) : key(key), value(static_cast<int64_t>(number)) {}
  Attribute(Attr key, DimSpan list) : key(key), value(Dims(list.begin(), list.end())) {}
  Attribute(Attr key, Literal literal) : key(key), value(std::move(literal)) {}
  Attribute(Attr key, std::string text) : key(key), value(std::move(text)) {}

  bool operator==(const Attribute&) const = default;

  Attr key;
  AttrValue value;
};

// A map from Attr to value. The builder fills in the defaults of optional attributes, so a
// node has every attribute of its op. Reading an absent number or list gives 0 or an empty list.
class Attributes {
 public:
  Attributes() = default;
  Attributes(std::initializer_list<Attribute> entries);

  void Set(Attribute entry);
  bool Has(Attr key) const;

  int64_t Int(Attr key) const;
  bool Flag(Attr key) const { return Int(key) != 0; }
  template <typename E>
  E Enum(Attr key) const {
    return static_cast<E>(Int(key));
  }
  const Dims& Ints(Attr key) const;
  const Literal& literal() const;
  const std::string& Text(Attr key) const;
  const std::string& message() const { return Text(Attr::kMessage); }

  // In the order of Attr.
  const std::vector<Attribute>& entries() const { return entries_; }

  bool operator==(const Attributes&) const = default;
  size_t Hash() const;

 private:
  std::vector<Attribute> entries_;
};

}  // namespace jitc
