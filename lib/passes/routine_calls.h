// On a CPU, factorisations and triangular solves run in routines that are compiled with the
// library, unless their matrices are small. Until code is generated, such an op is a custom call
// under a reserved name: so it stays whole, and its complex arrays stay as they lie in memory.
#pragma once

#include <optional>
#include <string_view>

#include "graph/graph.h"

namespace jitc {

// For a graph from Specialize. If the size of a batch varies, the op's operands follow a scalar
// i64: how many of the matrices matter.
absl::StatusOr<GraphPtr> CallRoutines(const GraphPtr& graph);

// Puts the ops back, for an export that others can run.
absl::StatusOr<GraphPtr> RestoreRoutineOps(const GraphPtr& graph);

struct RoutineOp {
  Op op;
  Attributes attrs;
};

// What a custom call stands for, if CallRoutines made it.
std::optional<RoutineOp> RoutineOpOf(std::string_view target, std::string_view config);
bool IsRoutineCall(const Node& node);

}  // namespace jitc
