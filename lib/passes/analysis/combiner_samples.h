// A combiner that only compares each operand with its counterpart, and chooses between them,
// depends on nothing but how they compare. A few samples therefore show everything that it does.
#pragma once

#include <vector>

#include "graph/graph.h"

namespace jitc {

// An array for each parameter, in which each operand compares with its counterpart in every way.
// None if the combiner does more than choose, or has too many operands.
std::vector<Literal> ExhaustiveSamples(const Graph& combiner);

// An array for each result; none if there are no samples.
std::vector<Literal> ResultsOn(const GraphPtr& combiner, const std::vector<Literal>& samples);

}  // namespace jitc
