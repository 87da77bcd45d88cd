// Ops that the graph lacks, because a few of its own say the same.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "absl/types/span.h"

#include "formats/stablehlo/mlir.h"
#include "graph/builder.h"
#include "graph/extents.h"

namespace jitc::stablehlo {

class Devices;

struct ExpansionSource {
  std::string_view name;  // For messages.
  Op op;                  // For an expansion that serves several ops.
  ValueSpan operands;     // As many as the op takes.
  AttrDictionary attrs;
  absl::Span<const TensorType* const> results;  // As declared.
  const TensorType& result;                     // The last of them.
  DimSpan result_bounds;                        // Its bounds, if it has any.
  // The op's region or the function that it names. After its own arguments it takes `captures`.
  GraphPtr region;
  ValueSpan captures;
  Value result_shape;  // Of the last result, where a custom call passes that.
  Devices& devices;

  int64_t Int(std::string_view attr, int64_t absent = 0) const {
    const auto* number = FindAs<int64_t>(attrs, attr);
    return number != nullptr ? *number : absent;
  }
  std::string_view Text(std::string_view attr) const {
    const auto* text = FindAs<std::string_view>(attrs, attr);
    return text != nullptr ? *text : "";
  }
  std::optional<Dims> Integers(std::string_view attr) const {
    const MlirAttr* list = Find(attrs, attr);
    return list != nullptr ? AsIntegers(*list) : std::nullopt;
  }
  // Records that the op is malformed: it "needs `what`".
  Values Needs(Builder& b, std::string_view what) const {
    return {b.Fail(InvalidArgument("{} needs {}", name, what))};
  }
};

struct Expansion {
  // An op's name, or "@" and the target of a custom call.
  std::string_view name;
  // Errors are left in the builder.
  Values (*expand)(Builder& b, const ExpansionSource& source) = nullptr;
  int arity = kVariadic;
  Op op = Op::kParameter;
  bool has_region = false;
};

// One for each file of this folder.
absl::Span<const Expansion> ArithExpansions();
absl::Span<const Expansion> BatchNormExpansions();
absl::Span<const Expansion> ChannelExpansions();
absl::Span<const Expansion> CollectiveExpansions();
absl::Span<const Expansion> ConstantExpansions();
absl::Span<const Expansion> ElementwiseExpansions();
absl::Span<const Expansion> LinearAlgebraExpansions();
absl::Span<const Expansion> ProductExpansions();
absl::Span<const Expansion> RandomExpansions();
absl::Span<const Expansion> RegionExpansions();
absl::Span<const Expansion> SelectionExpansions();
absl::Span<const Expansion> ShapeExpansions();

// Every `chlo.broadcast_*`, whose `op` is the elementwise one.
Values ExpandBroadcastingOp(Builder& b, const ExpansionSource& source);
// A constant whose value is a plain integer, or sparse.
Values ExpandOtherConstant(Builder& b, const ExpansionSource& source);

inline Value ConvertIfNeeded(Builder& b, Value x, DType dtype) {
  return x.dtype() == dtype ? x : b.Convert(x, dtype);
}

}  // namespace jitc::stablehlo
