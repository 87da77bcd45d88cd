// One parsed function to a graph, through the builder.
#pragma once

#include <optional>
#include <string_view>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "formats/stablehlo/mlir.h"
#include "graph/graph.h"
#include "support/status.h"

namespace jitc::stablehlo {

class Devices;

// What the functions of one module share.
struct Translation {
  Devices& devices;
  absl::flat_hash_map<std::string_view, GraphPtr> functions;
  // The resources that constants have used, so that others share their bytes.
  absl::flat_hash_map<std::pair<std::string_view, DType>, Literal> resources;
  absl::flat_hash_map<std::pair<Op, DType>, GraphPtr> combiners;
  // How many more values than it names the module has, through tuples and captures.
  int64_t implied_values = 0;
};

// The function that a call, composite or custom call refers to.
std::optional<std::string_view> CalleeOf(const MlirOp& op);

// `function` has a body, and `translation` holds every function that its ops refer to.
// Ops are freed as they are translated, so that the graph reuses their memory.
absl::StatusOr<GraphPtr> TranslateFunction(const MlirModule& module, MlirFunction& function,
                                           Translation& translation);

}  // namespace jitc::stablehlo
