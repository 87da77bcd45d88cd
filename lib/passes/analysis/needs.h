// How much of each value a program needs, where its dimensions are capacities (graph/size.h).
// Kernels need not compute the rest.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "graph/graph.h"
#include "graph/size.h"

namespace jitc {

// Whether the graph or one of its regions has an op that takes sizes.
bool HasSizes(const Graph& graph);

// For one graph or region.
class Needs {
 public:
  // For each axis, a size past which no element matters. The data in it are computed before the
  // value, or are parameters.
  Shape Of(Value value) const;
  // The same for its elements in row-major order.
  Size CountOf(Value value) const;

 private:
  friend class NeedAnalysis;

  std::vector<Shape> shapes_;  // By value id. Empty if all of everything is needed.
};

class NeedAnalysis {
 public:
  explicit NeedAnalysis(const Graph& program) : has_sizes_(HasSizes(program)) {}

  // `graph` is the program or a region in it. What a loop's body only hands on, it does not need.
  const Needs& For(const Graph& graph, bool is_body = false);

 private:
  class Walk;

  const bool has_sizes_;
  std::map<std::pair<const Graph*, bool>, Needs> needs_;
};

}  // namespace jitc
