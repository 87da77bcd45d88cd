// What can be told of a while loop without running it.
#pragma once

#include <cstdint>
#include <optional>

#include "graph/graph.h"
#include "graph/size.h"

namespace jitc {

// True if the body returns its parameter `index` as it is.
bool IsLoopInvariant(const Node& while_node, int index);

// How often the body runs, if the condition compares a counter with a constant, and the counter
// starts at a constant and takes constant steps, without wrapping around.
std::optional<int64_t> TripCount(const Node& while_node);

// The same, if a counter goes up by 1 from a constant to a size that a launch knows. It may be
// negative.
std::optional<Size> TripsAtLaunch(const Node& while_node);

}  // namespace jitc
