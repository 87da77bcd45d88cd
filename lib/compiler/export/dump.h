// The dump folder: the IR after each pass, and the time that each took.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"

#include "codegen/backend.h"
#include "formats/stablehlo/printer.h"
#include "graph/graph.h"
#include "passes/specialize/specialize.h"
#include "support/status.h"

namespace jitc {

// Compiles `graph` anew, so that no cache hides a pass, and writes to a new folder within `parent`.
// What precedes a pass that fails stays there. `backend` may be one that generates no code.
absl::Status DumpPasses(
    const std::string& parent, const GraphPtr& graph,
    absl::FunctionRef<absl::StatusOr<Specialized>()> specialize, const Backend& backend,
    absl::FunctionRef<absl::StatusOr<BackendRequest>(const Specialized&)> make_request,
    const PrintOptions& options);

}  // namespace jitc
