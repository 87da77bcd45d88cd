#include "passes/transform/transform.h"

#include <utility>

#include "capi/editor.h"
#include "capi/error.h"
#include "compiler/large_stack.h"
#include "graph/term.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

static_assert(JITC_NOT_MAPPED == kNotMapped);

// The new graph's first parameters stand for those of `graph`, and its first results too if
// `keeps_results`. Donations are not passed on: the parameters are now needed for longer.
jitc_error* Transform(const jitc_graph* graph, bool keeps_results, jitc_graph** out_graph,
                      absl::FunctionRef<absl::StatusOr<GraphPtr>(const GraphPtr&)> transform) {
  return Create(out_graph, [&]() -> absl::StatusOr<jitc_graph*> {
    JITC_ASSIGN_OR_RETURN(const GraphPtr source, FinishedGraph(graph));
    Module module = {.bounds = graph->bounds};
    JITC_ASSIGN_OR_RETURN(module.graph, ComputeOnLargeStack([&] { return transform(source); }));
    if (keeps_results) module.result_names = graph->result_names;
    return jitc_graph::Of(std::move(module));
  });
}

void CallWithRule(jitc_graph* graph, const char* function, Derivative derivative,
                  const jitc_graph* callee, const jitc_graph* rule, jitc_value* const* arguments,
                  size_t argument_count, jitc_value** out_results, size_t result_count) {
  AddValues(graph, function, out_results, result_count, [&](Editor& e) {
    return e.Add(Op::kCall, e.Operands(arguments, argument_count),
                 {{Attr::kDerivative, derivative}}, {e.Region(callee), e.Region(rule)});
  });
}

}  // namespace

jitc_error* jitc_graph_vjp(const jitc_graph* graph, jitc_graph** out_graph) {
  return Transform(graph, /*keeps_results=*/false, out_graph, Vjp);
}

jitc_error* jitc_graph_jvp(const jitc_graph* graph, jitc_graph** out_graph) {
  return Transform(graph, /*keeps_results=*/true, out_graph, Jvp);
}

jitc_error* jitc_graph_value_and_grad(const jitc_graph* graph, const int64_t* parameters,
                                      size_t count, jitc_graph** out_graph) {
  return Transform(graph, /*keeps_results=*/true, out_graph,
                   [&](const GraphPtr& source) -> absl::StatusOr<GraphPtr> {
                     if (count > 0) JITC_REQUIRE(parameters);
                     return ValueAndGrad(source, {parameters, count});
                   });
}

jitc_error* jitc_graph_vmap(const jitc_graph* graph, const int64_t* axes, size_t count,
                            int64_t size, jitc_graph** out_graph) {
  jitc_error* error = Transform(graph, /*keeps_results=*/true, out_graph,
                                [&](const GraphPtr& source) -> absl::StatusOr<GraphPtr> {
                                  if (count > 0) JITC_REQUIRE(axes);
                                  return Vmap(source, {axes, count}, size);
                                });
  if (error != nullptr) return error;
  // The bounded dimensions from the batch on have moved. Their nodes are reused, so nothing throws.
  for (auto bounds = std::exchange((*out_graph)->bounds, {}); !bounds.empty();) {
    auto bound = bounds.extract(bounds.begin());
    auto& [parameter, axis] = bound.key();
    axis += axes[parameter] != kNotMapped && axis >= axes[parameter] ? 1 : 0;
    (*out_graph)->bounds.insert(std::move(bound));
  }
  return nullptr;
}

jitc_value* jitc_op_stop_gradient(jitc_graph* graph, jitc_value* x) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value operand = e.Operand(x);
    GraphPtr same =
        terms::Region(e.builder(), {operand.type()}, [](const terms::Terms& p) { return p; });
    return e.Apply(Op::kCall, {operand}, {{Attr::kDerivative, Derivative::kZero}},
                   {std::move(same)});
  });
}

void jitc_op_recompute(jitc_graph* graph, const jitc_graph* callee, jitc_value* const* arguments,
                       size_t argument_count, jitc_value** out_results, size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    return e.AddControlFlow(Op::kCall, e.Operands(arguments, argument_count), {callee},
                            {{Attr::kDerivative, Derivative::kRecompute}});
  });
}

void jitc_op_call_with_vjp(jitc_graph* graph, const jitc_graph* callee, const jitc_graph* rule,
                           jitc_value* const* arguments, size_t argument_count,
                           jitc_value** out_results, size_t result_count) {
  CallWithRule(graph, __func__, Derivative::kVjpRule, callee, rule, arguments, argument_count,
               out_results, result_count);
}

void jitc_op_call_with_jvp(jitc_graph* graph, const jitc_graph* callee, const jitc_graph* rule,
                           jitc_value* const* arguments, size_t argument_count,
                           jitc_value** out_results, size_t result_count) {
  CallWithRule(graph, __func__, Derivative::kJvpRule, callee, rule, arguments, argument_count,
               out_results, result_count);
}
