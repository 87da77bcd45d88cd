#pragma once

#include <vector>

#include "graph/builder.h"
#include "passes/specialize/shape_values.h"

namespace jitc {

// Those of a kDynamicShape node's operands that hold sizes, or an assertion's condition and quotes.
ValueSpan SizeOperands(const Node& node, ValueSpan operands);

// Adds the static form of a kDynamicShape `node`, or checks a shape assertion. The operands have
// fixed shapes, and `shapes` can evaluate those that hold sizes. Errors go to `b`.
Values AddStaticForm(Builder& b, ShapeValues& shapes, const Node& node, ValueSpan operands,
                     std::vector<GraphPtr> regions);

}  // namespace jitc
