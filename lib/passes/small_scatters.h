#pragma once

#include <cstdint>

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Many updates of a few elements wait for each other's stores. So where a scatter's target has at
// most `max_bytes` in each column, each element becomes a reduction of the updates that name it,
// which stays in a register. Takes a graph of core ops and returns one.
absl::StatusOr<GraphPtr> ReduceSmallScatters(const GraphPtr& graph, int64_t max_bytes);

}  // namespace jitc
