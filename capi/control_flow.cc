#include <vector>

#include "capi/editor.h"
#include "graph/bounded_while.h"

using namespace jitc;
using namespace jitc::capi;

void jitc_op_call(jitc_graph* graph, const jitc_graph* callee, jitc_value* const* arguments,
                  size_t argument_count, jitc_value** out_results, size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    return e.AddControlFlow(Op::kCall, e.Operands(arguments, argument_count), {callee});
  });
}

void jitc_op_case(jitc_graph* graph, jitc_value* index, const jitc_graph* const* branches,
                  size_t branch_count, jitc_value* const* arguments, size_t argument_count,
                  jitc_value** out_results, size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    return e.AddControlFlow(Op::kCase, e.Join({{&index, 1}, {arguments, argument_count}}),
                            {branches, branch_count});
  });
}

void jitc_op_if(jitc_graph* graph, jitc_value* predicate, const jitc_graph* on_true,
                const jitc_graph* on_false, jitc_value* const* arguments, size_t argument_count,
                jitc_value** out_results, size_t result_count) {
  AddValues(graph, __func__, out_results, result_count, [&](Editor& e) {
    return e.AddControlFlow(Op::kIf, e.Join({{&predicate, 1}, {arguments, argument_count}}),
                            {on_true, on_false});
  });
}

void jitc_op_while(jitc_graph* graph, const jitc_graph* condition, const jitc_graph* body,
                   jitc_value* const* state, size_t count, jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    return e.AddControlFlow(Op::kWhile, e.Operands(state, count), {condition, body});
  });
}

void jitc_op_bounded_while(jitc_graph* graph, const jitc_graph* condition, const jitc_graph* body,
                           int64_t limit, jitc_value* const* state, size_t count,
                           jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count, [&](Editor& e) {
    Values operands = e.Operands(state, count);
    const std::vector<GraphPtr> regions = e.CloseRegions(Op::kWhile, {condition, body}, operands);
    if (!e.ok()) return Values();
    Values results = BoundedWhile(e.builder(), regions[0], regions[1], limit, operands);
    results.resize(count);
    return results;
  });
}
