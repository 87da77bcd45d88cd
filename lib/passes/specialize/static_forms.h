#pragma once

#include <vector>

#include "graph/builder.h"
#include "passes/specialize/shape_values.h"

namespace jitc {

// Adds the static form of a kDynamicShape `node` over `operands`, which have static types, or
// checks a shape assertion. Errors go to `b`.
Values AddStaticForm(Builder& b, ShapeValues& shapes, const Node& node, ValueSpan operands,
                     std::vector<GraphPtr> regions);

}  // namespace jitc
