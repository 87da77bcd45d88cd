// Passes and fusion know only values, and drop, merge and move whatever those allow. So effects
// (graph/exchanges.h) are made to depend on each other before any of them runs.
#pragma once

#include "absl/status/statusor.h"

#include "graph/graph.h"

namespace jitc {

// Gives each effect the order that the one before it returned, through calls, branches and loops,
// and gives the last order to an end that is never dropped. No loop's condition is left with an
// effect, since counted loops do not run theirs. A graph without effects is returned as it is.
absl::StatusOr<GraphPtr> ChainEffects(const GraphPtr& graph);

// A node that stays, although nothing uses it.
bool IsRoot(const Node& node);

}  // namespace jitc
