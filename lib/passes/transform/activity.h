// Which values of a graph change smoothly with its differentiated parameters.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/graph.h"

namespace jitc::transform {

// 0 for a value that does not. For an integer, the bits that come from the mantissa of one that
// does: a float that is made of those would lose its derivative unnoticed.
using Dependence = uint64_t;
using Dependences = std::vector<Dependence>;

class Activity {
 public:
  Activity(const Graph& graph, const Dependences& parameters);

  Dependences Of(ValueSpan values) const;
  // True if it has a derivative that may not be zero.
  bool IsActive(Value x) const { return IsInexact(x.dtype()) && by_value_[x.id()] != 0; }

 private:
  std::vector<Dependence> by_value_;
};

// Of the non-null ones among `derivatives`.
Dependences Present(ValueSpan derivatives);

}  // namespace jitc::transform
