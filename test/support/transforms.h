// Holds the transformations against the reference interpreter. A wrong result is a kDataLoss error.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

#include "graph/graph.h"

namespace jitc {

// Interprets a graph that may have calls and unknown dimensions.
absl::StatusOr<std::vector<Literal>> RunUnspecialized(const GraphPtr& graph,
                                                      const std::vector<Literal>& inputs);

struct Coverage {
  int64_t compared = 0;
  // Where the function jumps, bends or is large, or its derivative is not finite.
  int64_t skipped = 0;
};

// For a graph in double precision: compares Jvp with finite differences in a random direction, and
// Vjp with the transpose of Jvp.
absl::StatusOr<Coverage> CheckDerivatives(const GraphPtr& graph, const std::vector<Literal>& inputs,
                                          uint64_t seed);

// Compares Vmap with one run for each member. `seed` chooses the parameters that are mapped, their
// axes, and whether the size of the batch is known.
absl::Status CheckVmap(const GraphPtr& graph, const std::vector<std::vector<Literal>>& members,
                       uint64_t seed);

}  // namespace jitc
