// What jitc's own ops mean, said in ops that every StableHLO consumer has.
#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc::stablehlo {

// A function of the operands of `node`, whose op is of the dialect "jitc", that gives its results.
absl::StatusOr<GraphPtr> DecompositionOf(const Node& node);

}  // namespace jitc::stablehlo
