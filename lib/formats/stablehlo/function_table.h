#pragma once

#include <cstddef>
#include <deque>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "graph/graph.h"

namespace jitc::stablehlo {

// The functions of a module that is being written, in the order they are first used. Equal graphs
// of one name are one function.
class FunctionTable {
 public:
  struct Function {
    GraphPtr graph;
    std::string name;  // Unique, and never "main".
  };

  const std::string& NameFor(const GraphPtr& graph);
  // The next function that has not been written, or null.
  const Function* Next();

 private:
  std::deque<Function> functions_;
  size_t written_ = 0;
  absl::flat_hash_map<size_t, std::vector<const Function*>> by_hash_;
  absl::flat_hash_set<std::string> names_ = {"main"};
  absl::flat_hash_map<std::string, int> suffixes_;
};

}  // namespace jitc::stablehlo
