/// Derivatives of graphs, their form for a batch, and the ops that steer differentiation.
#ifndef JITC_CPP_TRANSFORM_HPP_
#define JITC_CPP_TRANSFORM_HPP_

#include <vector>

#include "jitc/cpp/graph.hpp"

namespace jitc {
inline namespace cpp {

namespace detail {

template <typename Transform, typename... Arguments>
Graph Transformed(Transform transform, const Graph& graph, Arguments... arguments) {
  jitc_graph* result = nullptr;
  Check(transform(graph.get(), arguments..., &result));
  return Graph(result);
}

template <typename Op, typename... Rule>
std::vector<Value> CallWith(Op op, const Graph& callee, Values arguments, const Rule&... rule) {
  jitc_graph* g = GraphOf(arguments);
  const size_t count = jitc_graph_result_count(callee.get());
  return Results(g, count, [&](jitc_value** out) {
    op(g, callee.get(), rule.get()..., Handles(arguments).data(), arguments.size(), out, count);
  });
}

}  // namespace detail

inline Graph Vjp(const Graph& graph) { return detail::Transformed(jitc_graph_vjp, graph); }
inline Graph Jvp(const Graph& graph) { return detail::Transformed(jitc_graph_jvp, graph); }
inline Graph ValueAndGrad(const Graph& graph, Dims parameters) {
  return detail::Transformed(jitc_graph_value_and_grad, graph, parameters.data(),
                             parameters.size());
}
inline Graph Vmap(const Graph& graph, Dims axes, int64_t size = JITC_UNKNOWN_DIM) {
  return detail::Transformed(jitc_graph_vmap, graph, axes.data(), axes.size(), size);
}

inline Value StopGradient(Value x) { return {x.graph, jitc_op_stop_gradient(x.graph, x.handle)}; }

inline std::vector<Value> Recompute(const Graph& callee, Values arguments) {
  return detail::CallWith(jitc_op_recompute, callee, arguments);
}
inline std::vector<Value> CallWithVjp(const Graph& callee, const Graph& rule, Values arguments) {
  return detail::CallWith(jitc_op_call_with_vjp, callee, arguments, rule);
}
inline std::vector<Value> CallWithJvp(const Graph& callee, const Graph& rule, Values arguments) {
  return detail::CallWith(jitc_op_call_with_jvp, callee, arguments, rule);
}

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_TRANSFORM_HPP_
