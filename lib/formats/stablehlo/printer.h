// A graph to StableHLO text.
#pragma once

#include <functional>
#include <map>
#include <string>

#include "graph/graph.h"

namespace jitc {

struct PrintOptions {
  bool locations = true;
  // May be null. A constant that it gives a name is printed as dense_resource<name>, with no data.
  std::function<std::string(const Literal&)> name_resource;
  // From a parameter of `@main` to the result that may take its memory (`tf.aliasing_output`).
  std::map<int, int> aliases;
};

// A module with `graph` as `@main`, which MLIR parses and ReadStableHlo turns back into an equal
// graph. Ops that StableHLO lacks become composites named "jitc.OP".
std::string PrintStableHlo(const Graph& graph, const PrintOptions& options = {});

}  // namespace jitc
