// Removes the narrow types. A float becomes its bits, in a u8, and an integer its value, in 8 bits.
#pragma once

#include "absl/status/statusor.h"

#include "graph/graph.h"

namespace jitc::decompose {

// The parameters and results keep their bytes, but not their types.
absl::StatusOr<GraphPtr> RemoveNarrowTypes(const GraphPtr& graph);

}  // namespace jitc::decompose
