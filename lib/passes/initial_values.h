#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Back ends start every lane and piece of a reduction from its initial value, which must take
// effect only once. Where repeating it could show, this rewrites a reduce, reduce_window or scan
// to start from a neutral value instead, and to combine the initial one with the result.
absl::StatusOr<GraphPtr> ApplyInitialValuesOnce(const GraphPtr& graph);

// Whether copies of the initial values could join the elements of such an op, and change nothing.
bool MayRepeatInits(const Node& node);

// Gives any combiner an identity: each value comes with a flag, and counts only if that is set.
absl::StatusOr<GraphPtr> WithPresenceFlags(const Graph& combiner);

}  // namespace jitc
