// The narrow types are for storage. The builder spells out arithmetic on them as conversions around
// an op on a wider type, so a graph only converts, moves and selects them.
#pragma once

#include <optional>
#include <vector>

#include "graph/builder.h"

namespace jitc {

// `x` in the type that it is computed in, if it is narrow.
Value WidenNarrow(Builder& b, Value x);

// Adds what stands for an op that its shape rule has accepted, and that has a narrow operand or
// result. Nothing if the op may stay as it is.
std::optional<Values> AddWidened(Builder& b, Op op, ValueSpan operands, const Attributes& attrs,
                                 const std::vector<GraphPtr>& regions,
                                 absl::Span<const TensorType> results);

}  // namespace jitc
