// The core: the part of the op set that Optimize leaves, and all that back ends must handle.
//
// Shapes are static and no type is complex. Only unused parameters and constant results are empty.
// The ops are parameter, constant and iota; the real elementwise ops that Decompose keeps, with
// bitcasts only between types of one size; data movement; reduce, reduce_window, scan, scatter,
// sort, top_k, dot_general and convolution; while and case. Combiners and comparators hold only
// parameters, constants and elementwise ops, all scalar, over the operands' own element types.
#pragma once

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// An Unimplemented error, with its location, for the first node that is outside the core.
absl::Status CheckIsCore(const Graph& graph);

}  // namespace jitc
