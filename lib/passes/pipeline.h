// The graph passes, in order.
#pragma once

#include <chrono>
#include <string_view>

#include "absl/functional/function_ref.h"

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Is told of each pass that has run: its name, the graph that it left and the time that it took.
using PassObserver = absl::FunctionRef<void(std::string_view name, const GraphPtr& graph,
                                            std::chrono::nanoseconds time)>;

// Turns a graph from Specialize into a simplified one within the core (see passes/analysis/core.h).
absl::StatusOr<GraphPtr> Optimize(const GraphPtr& specialized);
absl::StatusOr<GraphPtr> Optimize(const GraphPtr& specialized, PassObserver observer);

}  // namespace jitc
