// A size that depends on data, and has no bound, is an ordinary unknown dimension to what comes
// after it. So the graph is cut in two where that size is computed.
#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"

#include "graph/graph.h"

namespace jitc {

struct Stages {
  // Takes the graph's parameters. Gives a vector of the i64 numbers that sizes follow from, and
  // then the arrays that the second stage needs. Null if the graph has no such size.
  GraphPtr first;
  // Takes the graph's parameters, an empty array that carries each number in its dimensions, and
  // those arrays. Gives the graph's results. It may have to be cut again.
  GraphPtr second;
};

// A quick test, which is true of every graph that SplitIntoStages would cut.
bool MayNeedStages(const Graph& graph);

// `is_static` tells which parameters will be constants. Sizes within loops and branches stay there.
absl::StatusOr<Stages> SplitIntoStages(const Graph& graph, const std::vector<bool>& is_static);

absl::StatusOr<Dims> CarrierDims(int64_t number);

}  // namespace jitc
