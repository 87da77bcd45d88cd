// What launch_overhead and function_call time: an addition so short that only the call counts.
#ifndef JITC_BENCH_ADDITION_H_
#define JITC_BENCH_ADDITION_H_

#include "examples/check.h"

enum { kElements = 16, kCallsPerBatch = 10000, kBatches = 101 };

static inline jitc_graph* addition_graph(int64_t length) {
  jitc_graph* g = jitc_graph_create("add");
  jitc_value* x = jitc_graph_add_parameter(g, "x", JITC_F32, &length, 1);
  jitc_value* y = jitc_graph_add_parameter(g, "y", JITC_F32, &length, 1);
  jitc_value* sum = jitc_op_binary(g, JITC_OP_ADD, x, y);
  check(jitc_graph_finish(g, &sum, 1));
  return g;
}

#endif  // JITC_BENCH_ADDITION_H_
