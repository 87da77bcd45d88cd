#pragma once

#include "graph/graph.h"

namespace jitc {

// Whether a reduce, reduce_window or scan must combine its elements in their order. It must, unless
// exchanging its combiner's arguments is shown to change nothing but which NaN it computes, or
// which product is left unrounded.
bool DependsOnOrder(const Node& node);

}  // namespace jitc
