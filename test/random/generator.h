// Random valid graphs, which meet combinations of ops and shapes that nobody thought to write.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/options.h"
#include "graph/graph.h"

namespace jitc::random {

struct Case {
  GraphPtr graph;  // Of static shapes. Its loops end.
  std::vector<Literal> inputs;
  CompileOptions options;
  // Whether WithDynamicShapes(graph) is what should be compiled.
  bool dynamic_shapes = false;
};

// The same seed gives the same case on every platform.
Case Generate(uint64_t seed);

// An equivalent graph, in which each op that can takes its sizes as operands.
GraphPtr WithDynamicShapes(const GraphPtr& graph);

}  // namespace jitc::random
