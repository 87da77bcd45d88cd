// Fusion's cost model. Costs are in additions of one f32 element.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace jitc {

// What evaluating one element of a value would take, back to the values that are likely to be in
// memory anyway.
struct Estimate {
  int users = 0;
  double ops = 0;
  double bytes = 0;
  // One hashed bit for each large array that it comes from. Values that share a bit can probably
  // share reading or computing it.
  uint64_t sources = 0;
  // It is computed from a reduction's result, which has the same size.
  bool follows_reduction = false;
  bool reads_constant = false;  // An array, at any distance.
  bool varies = false;          // From launch to launch.
};

// Indexed by value id.
std::vector<Estimate> EstimateValues(const Graph& graph);

// The cost of the node's own work for one element.
int OwnCost(const Node& node);

// The choice between evaluating a value wherever it is needed and keeping it in memory.
struct ReuseChoice {
  double evaluations = 0;  // If it is not kept.
  bool spans_kernels = false;
  bool stays_in_row = false;  // If kept, it would be a row-local temporary.
  double extra_cost = 0;      // Of keeping it: perhaps one more launch.
};
bool IsWorthKeeping(const TensorType& type, const Estimate& estimate, const ReuseChoice& choice);

}  // namespace jitc
