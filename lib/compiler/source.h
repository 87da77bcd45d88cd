#pragma once

#include <vector>

#include "artifact/artifact.h"
#include "codegen/backend.h"
#include "graph/graph.h"
#include "runtime/custom_calls.h"

namespace jitc {

struct Source {
  GraphPtr graph;  // With static values folded in.
  BackendOptions options;
  GraphPtr specialized;  // What "reference" runs. Otherwise null.
};

// Those of the graph and its regions, each once.
std::vector<SharedBlob> LargeBlobsOf(const Graph& graph);

// Binds every custom call in the graph. An error has the position of the call.
absl::Status BindCallsOf(const Graph& graph, BoundCalls& calls);

}  // namespace jitc
