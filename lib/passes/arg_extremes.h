// The usual combiners of argmax and argmin give the first NaN because it comes first, so they do
// not commute. ArgCombiner prefers the lower position instead, which leaves the back ends free to
// reorder.
#pragma once

#include <optional>

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Gives ArgCombiner to each reduction for which it has the same results.
absl::StatusOr<GraphPtr> CommuteArgExtremes(const GraphPtr& graph);

// ArgCombiner, if it gives the same results as the node's own. Otherwise null.
GraphPtr CommutedArgExtreme(const Node& node, bool is_value_used = true);

// If the node applies ArgCombiner to elements and their positions: which elements are better.
std::optional<Direction> ArgExtremeOf(const Node& node);

}  // namespace jitc
