// A graph to a StableHLO portable artifact.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"

#include "formats/stablehlo/printer.h"
#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// A function of the node's operands that computes its results by other ops.
using ChloDecomposer = absl::FunctionRef<absl::StatusOr<GraphPtr>(const Node&)>;

// The module of PrintStableHlo, as bytecode. That has no CHLO ops, so they become composites too.
absl::StatusOr<std::string> WriteStableHloBytecode(const Graph& graph, ChloDecomposer decompose,
                                                   const PrintOptions& options = {});

}  // namespace jitc
