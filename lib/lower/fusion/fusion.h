// Groups a graph's ops into kernels.
#pragma once

#include <vector>

#include "graph/graph.h"
#include "lower/lower.h"
#include "lower/task.h"
#include "passes/analysis/needs.h"

namespace jitc {

// The tasks that compute `graph`, in order. Its regions are left to the caller. `is_repeated` says
// that the graph is within a loop, where small arrays are best kept as scalars.
std::vector<Task> Fuse(const Graph& graph, const Needs& needs, const LoweringPolicy& policy,
                       bool is_repeated);

// Whether computing the value is no more work than loading it.
bool IsFree(Value value);

// The operand whose memory result `i` of a case is best updated in, or 0 for none.
int UpdatedOperand(const Node& case_node, int i);

}  // namespace jitc
