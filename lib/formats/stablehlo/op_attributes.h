// How MLIR names and encodes each of the graph's attributes.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "absl/types/span.h"

#include "formats/stablehlo/mlir.h"
#include "graph/attributes.h"
#include "graph/op.h"
#include "support/status.h"

namespace jitc::stablehlo {

enum class Encoding : uint8_t {
  kInt32,
  kInt64,
  kBool,
  kEnum,
  kInts,
  kBools,
  kPairFirsts,   // The low halves of an N x 2 padding.
  kPairSeconds,  // Its high halves.
  kLayout,       // Three fields of a convolution's dimension numbers.
  kElements,
  kText,
  kPrecision,   // A flag, as a level for each factor. AddProduct reads it.
  kResultType,  // No attribute: the last result's shape or element type.
};

enum class Presence : uint8_t {
  kRequired,
  kOptional,  // The builder has the default.
  kField,     // Part of the op's dimension numbers; 0 or empty by default.
};

struct Enumeration {
  std::string_view name;
  absl::Span<const std::string_view> enumerators;  // By the graph attribute's value.
};

struct AttrSpelling {
  Attr attr;
  std::string_view name;
  Encoding encoding;
  Presence presence = Presence::kRequired;
  // The ops that spell it so. A row without any serves all others.
  absl::Span<const Op> ops;
  Enumeration enumeration;
};

// `attr` is one of Info(op).attributes.
const AttrSpelling& SpellingOf(Op op, Attr attr);

// The fields that hold a layout's first entry, its second, and the rest.
using LayoutFields = std::array<std::string_view, 3>;
LayoutFields FieldsOfLayout(Attr layout);

// The N x 2 tensor of an op's low and high paddings.
Literal PaddingPairs(const Attributes& attrs);

// The graph attributes of `op`. `result` is its last result's declared type, if it has any.
absl::StatusOr<Attributes> TranslateAttributes(Op op, AttrDictionary attrs,
                                               const TensorType& result);

}  // namespace jitc::stablehlo
