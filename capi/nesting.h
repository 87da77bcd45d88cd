// Nested graphs. The library's regions are closed, so a value from outside becomes a parameter that
// the user does not see, and the op that takes the region passes it along.
#pragma once

#include <cstdint>
#include <map>
#include <tuple>
#include <vector>

#include "graph/graph.h"

namespace jitc::capi {

// Graphs know one another by numbers that are never used again, as any may be released first.
uint64_t NewGraphId();

// A value of an outer graph. Only that graph may look at its node.
struct Capture {
  uint64_t owner;
  Value value;
  TensorType type;
};

struct Nesting {
  using Key = std::tuple<uint64_t, uintptr_t, int32_t>;

  uint64_t id = NewGraphId();
  std::vector<uint64_t> outer;
  std::vector<Capture> captures;    // In the order of their parameters.
  std::map<Key, Value> parameters;  // For each of those, until the graph is finished.
};

// `graph`, with the parameters that stand for captures moved after the others.
absl::StatusOr<GraphPtr> WithCapturesLast(const GraphPtr& graph, const Nesting& nesting);

}  // namespace jitc::capi
