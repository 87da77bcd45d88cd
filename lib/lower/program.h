// A graph as kernels, control flow between them, and one workspace.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "artifact/constant.h"
#include "artifact/steps.h"
#include "kernel/kernel.h"
#include "lower/task.h"

namespace jitc {

// What became of a graph or region. One may be lowered several times, for different memory.
struct LoweredGraph {
  std::vector<Task> tasks;
  std::vector<std::vector<int32_t>> kernels;  // For each task, as it was last lowered.
  std::vector<absl::flat_hash_map<Value, Address>> placements;  // For each time.
};

// How a program follows from its graph, for exports. Lowering has all this at hand anyway.
struct Provenance {
  GraphPtr graph;
  std::map<const Graph*, LoweredGraph> regions;  // The graph itself too.
};

struct Program {
  std::vector<Kernel> kernels;  // No two are alike.
  std::vector<Constant> constants;
  std::vector<PrepareStep> prepare_steps;
  // A workspace address names a temporary, until PlanMemory gives each an offset.
  Steps steps;
  std::vector<int64_t> temporary_sizes;                  // In bytes.
  int64_t workspace_size = 0;                            // Set by PlanMemory.
  std::vector<std::optional<Address>> temporary_places;  // Likewise, for those that steps use.
  Provenance provenance;

  // A back end may add its own before memory is planned.
  Address AddTemporary(int64_t size) {
    temporary_sizes.push_back(size);
    return {Space::kWorkspace, static_cast<int32_t>(temporary_sizes.size() - 1)};
  }
};

// Visit everything in `steps`, nested steps included, in order. A step comes before those in it.
void ForEachStep(Steps& steps, absl::FunctionRef<void(Step&)> visit);
// The lists of steps directly within a loop or a case.
void ForEachNested(Step& step, absl::FunctionRef<void(Steps&)> visit);
// The addresses of the step itself, without those of its nested steps.
void ForEachAddress(Step& step, absl::FunctionRef<void(Address&)> visit);

// A listing of the kernels and the steps, for people.
std::string ToString(const Program& program);

}  // namespace jitc
