#pragma once

#include "absl/container/flat_hash_set.h"

#include "graph/graph.h"

namespace jitc::transform {

// The values that are subtracted before an exponential only to keep it finite, as a softmax does
// with each row's maximum. No result depends on them, so they need no derivative.
absl::flat_hash_set<Value> FindCancelledShifts(const Graph& graph);

}  // namespace jitc::transform
