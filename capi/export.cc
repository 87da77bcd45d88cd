#include "compiler/export/export.h"

#include <string>
#include <utility>
#include <vector>

#include "capi/constants.h"
#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/large_stack.h"
#include "formats/stablehlo/printer.h"

using namespace jitc;
using namespace jitc::capi;

jitc_error* jitc_graph_export(const jitc_graph* graph, const jitc_context* context,
                              const char* target, const jitc_options* options, jitc_stage stage,
                              jitc_format format, jitc_bytes** out_bytes) {
  return Create(out_bytes, [&]() -> absl::StatusOr<jitc_bytes*> {
    JITC_REQUIRE(context);
    JITC_REQUIRE(target);
    JITC_ASSIGN_OR_RETURN(const Format form, ToFormat(format));
    JITC_ASSIGN_OR_RETURN(const Stage last, ToStage(stage));
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    CompileOptions merged = OptionsFor(*graph, options);
    // The input is as it was given. The caller's donations come later, with its shapes.
    if (last == Stage::kInput) merged.donations = OptionsFor(*graph, nullptr).donations;
    JITC_ASSIGN_OR_RETURN(std::string text,
                          context->context.Export(source, target, last, form, merged));
    return new jitc_bytes{std::move(text)};
  });
}

jitc_error* jitc_graph_print(const jitc_graph* graph, jitc_bytes** out_text) {
  return Create(out_text, [&] {
    return ComputeOnLargeStack([&]() -> absl::StatusOr<jitc_bytes*> {
      JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
      const std::vector<Donation> donations = OptionsFor(*graph, nullptr).donations;
      return new jitc_bytes{PrintStableHlo(*source, PrintingOf(donations, /*locations=*/false))};
    });
  });
}
