#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Removes the nodes that no result depends on, and with them the unused parts of ops that do
// several things at once: loop state, branch arguments and results, and the inputs of reductions,
// scatters and sorts. The graph's own parameters stay.
absl::StatusOr<GraphPtr> RemoveDeadCode(const GraphPtr& graph);
// The same, but only if the graph asks for eigenvectors or singular vectors, which it may not use.
absl::StatusOr<GraphPtr> RemoveUnusedVectors(const GraphPtr& graph);

}  // namespace jitc
