#include "compiler/export/export.h"

#include "compiler/export/dot.h"
#include "compiler/export/json.h"
#include "formats/stablehlo/bytecode/writer.h"
#include "lower/outline.h"
#include "passes/decompose/plain_forms.h"
#include "passes/routine_calls.h"

namespace jitc {
namespace {

// Offsets and launch sizes are known only once code has been generated.
absl::StatusOr<std::string> ExportJson(const Backend& backend, BackendRequest request,
                                       const Outline& outline, Program& program,
                                       const PrintOptions& options) {
  request.on_memory_planned = [&](const Program& planned) {
    program.temporary_places = planned.temporary_places;
  };
  JITC_ASSIGN_OR_RETURN(const Artifact artifact, backend.compile(request));
  return PrintJson(outline, program, artifact, options);
}

}  // namespace

PrintOptions PrintingOf(absl::Span<const Donation> donations, bool locations) {
  PrintOptions options = {.locations = locations};
  for (const auto [parameter, result] : donations) options.aliases[parameter] = result;
  return options;
}

absl::Status CheckStageHasFormat(Stage stage, Format format) {
  if (format == Format::kBytecode && stage > Stage::kOptimized) {
    return InvalidArgument("only the stages 'input', 'graph' and 'optimized' have bytecode");
  }
  if ((format == Format::kJson || format == Format::kDot) && stage != Stage::kOptimized) {
    return InvalidArgument("only the stage 'optimized' has the formats 'json' and 'dot'");
  }
  return absl::OkStatus();
}

absl::StatusOr<std::string> ExportGraph(const Graph& graph, Format format,
                                        const PrintOptions& options) {
  if (format == Format::kText) return PrintStableHlo(graph, options);
  return WriteStableHloBytecode(graph, PlainFormOf, options);
}

absl::StatusOr<std::string> ExportProgram(const Backend& backend, const BackendRequest& request,
                                          Stage stage, Format format, const PrintOptions& options) {
  if (stage > Stage::kKernels) return backend.print(request, stage);
  JITC_ASSIGN_OR_RETURN(Program program, backend.lower(request));
  if (stage == Stage::kKernels) return ToString(program);
  JITC_ASSIGN_OR_RETURN(const Outline outline, OutlineKernels(program));
  if (format == Format::kJson) return ExportJson(backend, request, outline, program, options);
  if (format == Format::kDot) return PrintDot(outline, program, options);
  JITC_ASSIGN_OR_RETURN(const GraphPtr portable, RestoreRoutineOps(outline.graph));
  return ExportGraph(*portable, format, options);
}

}  // namespace jitc
