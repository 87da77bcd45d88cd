// Decides which memory holds each value, so that as few as possible are copied.
#pragma once

#include <vector>

#include "absl/container/flat_hash_map.h"

#include "graph/graph.h"
#include "lower/program.h"
#include "lower/task.h"
#include "passes/analysis/needs.h"

namespace jitc {

struct ParameterStorage {
  Address address;
  // The graph may overwrite it. Only then may it also be where a result belongs.
  bool is_writable = false;
};

struct Storage {
  // For every value in a task. An update is in place if both its values have the same address.
  absl::flat_hash_map<Value, Address> addresses;
  // To run last, in order: they put the results that are elsewhere where they belong.
  std::vector<CopyStep> final_copies;
};

// Of as much of `value` as is needed.
CopyStep CopyOf(Value value, const Needs& needs, Address from, Address to);

// Adds the temporaries and constants that it needs to `program`.
Storage AssignStorage(const Graph& graph, const Needs& needs, absl::Span<const Task> tasks,
                      absl::Span<const ParameterStorage> parameters,
                      absl::Span<const Address> results, Program& program);

}  // namespace jitc
