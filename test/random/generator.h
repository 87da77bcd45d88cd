// Random valid graphs, which meet combinations of ops and shapes that nobody thought to write.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/options.h"
#include "graph/graph.h"

namespace jitc::random {

// Where the first of a case's unknown sizes comes from.
enum class SizeSource : uint8_t {
  kShape,
  kBoundedShape,
  kMask,       // The elements that a mask keeps.
  kSlice,      // An argument that cuts the arrays short.
  kUnbounded,  // An argument that pads them.
};

// How a graph becomes a function, which is called at several sizes.
struct Variety {
  Dims unknown_sizes;  // Every dimension of one of these sizes is unknown.
  SizeSource source = SizeSource::kShape;
  bool has_strides = false;

  bool empty() const { return unknown_sizes.empty() && !has_strides; }
};

struct Case {
  GraphPtr graph;  // Of static shapes. Its loops end.
  std::vector<Literal> inputs;
  CompileOptions options;
  // Whether WithDynamicShapes(graph) is what should be compiled.
  bool dynamic_shapes = false;
  Variety variety;
};

// The same seed gives the same case on every platform.
Case Generate(uint64_t seed);

// An equivalent graph, in which each op that can takes its sizes as operands.
GraphPtr WithDynamicShapes(const GraphPtr& graph);

}  // namespace jitc::random
