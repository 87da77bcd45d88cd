/// Transformations make a new finished graph from a finished one: its derivatives, or its form for
/// a batch. They compose, and they accept unknown dimensions.
///
/// An "inexact" array holds floats or complex numbers; only those have derivatives. An op that has
/// none is JITC_UNSUPPORTED, and the error names it and its position.
#ifndef JITC_TRANSFORM_H_
#define JITC_TRANSFORM_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/graph.h"

/// Reverse mode. The new graph takes the parameters of `graph`, then a cotangent for each inexact
/// result. It gives a cotangent for each inexact parameter.
JITC_API jitc_error* jitc_graph_vjp(const jitc_graph* graph, jitc_graph** out_graph);

/// Forward mode. The new graph takes the parameters of `graph`, then a tangent for each inexact
/// one. It gives the results of `graph`, then a tangent for each inexact one.
JITC_API jitc_error* jitc_graph_jvp(const jitc_graph* graph, jitc_graph** out_graph);

/// The first result of `graph` must be a scalar float. The new graph takes the same parameters. It
/// gives the same results, then the gradient of the first for each of `parameters`.
JITC_API jitc_error* jitc_graph_value_and_grad(const jitc_graph* graph, const int64_t* parameters,
                                               size_t count, jitc_graph** out_graph);

enum { JITC_NOT_MAPPED = -1 };

/// Runs `graph` for each member of a batch of `size`, which may be JITC_UNKNOWN_DIM. Parameter i
/// gains the batch as its dimension `axes[i]`, or is shared by all if that is JITC_NOT_MAPPED.
/// Every result gains it as its first dimension.
JITC_API jitc_error* jitc_graph_vmap(const jitc_graph* graph, const int64_t* axes, size_t count,
                                     int64_t size, jitc_graph** out_graph);

// Ops that steer differentiation. Errors are kept by the graph: see graph.h.

/// `x`, as a constant: no derivative passes through it.
JITC_API jitc_value* jitc_op_stop_gradient(jitc_graph* graph, jitc_value* x);

/// As jitc_op_call(), but reverse mode keeps only the arguments, and computes the rest again.
JITC_API void jitc_op_recompute(jitc_graph* graph, const jitc_graph* callee,
                                jitc_value* const* arguments, size_t argument_count,
                                jitc_value** out_results, size_t result_count);

/// As jitc_op_call(), but `rule` stands for the jitc_graph_vjp() of `callee`, which may hold custom
/// calls. Forward mode transposes it.
JITC_API void jitc_op_call_with_vjp(jitc_graph* graph, const jitc_graph* callee,
                                    const jitc_graph* rule, jitc_value* const* arguments,
                                    size_t argument_count, jitc_value** out_results,
                                    size_t result_count);
/// The same with a `rule` that stands for the jitc_graph_jvp() of `callee`.
JITC_API void jitc_op_call_with_jvp(jitc_graph* graph, const jitc_graph* callee,
                                    const jitc_graph* rule, jitc_value* const* arguments,
                                    size_t argument_count, jitc_value** out_results,
                                    size_t result_count);

#endif  // JITC_TRANSFORM_H_
