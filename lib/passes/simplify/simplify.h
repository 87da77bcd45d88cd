#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Merges equal nodes, folds small constants, removes empty arrays and dead code, and applies the
// rewrites in passes/simplify/rules.h, to a specialised graph. Nothing moves across an
// optimization_barrier.
absl::StatusOr<GraphPtr> Simplify(const GraphPtr& graph);

}  // namespace jitc
