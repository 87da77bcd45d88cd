// A program at each stage of compiling, in each format.
#pragma once

#include <string>

#include "codegen/backend.h"
#include "formats/stablehlo/printer.h"
#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

PrintOptions PrintingOf(absl::Span<const Donation> donations, bool locations);

absl::Status CheckStageHasFormat(Stage stage, Format format);

// As StableHLO: text or bytecode.
absl::StatusOr<std::string> ExportGraph(const Graph& graph, Format format,
                                        const PrintOptions& options);

// For the stages from kOptimized on, and a back end that generates code.
absl::StatusOr<std::string> ExportProgram(const Backend& backend, const BackendRequest& request,
                                          Stage stage, Format format, const PrintOptions& options);

}  // namespace jitc
