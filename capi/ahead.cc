#include "capi/error.h"
#include "capi/handles.h"
#include "compiler/aot/compile_ahead.h"

using namespace jitc;
using namespace jitc::capi;

jitc_error* jitc_graph_compile_ahead(const jitc_graph* graph, const jitc_context* context,
                                     const char* targets, const jitc_options* options,
                                     const char* name, const char* output_dir) {
  return Guard([&]() -> absl::Status {
    JITC_REQUIRE(context);
    JITC_REQUIRE(targets);
    JITC_REQUIRE(name);
    JITC_REQUIRE(output_dir);
    JITC_RETURN_IF_ERROR(CheckMemory());
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    CompileOptions merged = OptionsFor(*graph, options);
    for (const auto& [dim, bound] : graph->bounds) {
      if (merged.parameter_types.contains(dim.first)) continue;
      int64_t& most = merged.dim_bounds.try_emplace(dim, bound).first->second;
      most = std::min(most, bound);
    }
    return aot::CompileAhead(context->context, source, targets, merged, name, output_dir);
  });
}
