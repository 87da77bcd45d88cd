#pragma once

#include <string>
#include <string_view>

#include "absl/types/span.h"

#include "artifact/artifact.h"
#include "compiler/options.h"
#include "graph/graph.h"

namespace jitc::aot {

// The C header of the model `name`, whose variants were compiled from `graph` with `options`.
std::string MakeHeader(std::string_view name, const Graph& graph, const CompileOptions& options,
                       absl::Span<const Artifact* const> variants);

}  // namespace jitc::aot
