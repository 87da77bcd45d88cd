// Shorter spellings of the C API's ops, so that a model reads as its formulas do.
#ifndef JITC_EXAMPLES_GENERATE_SHORTHANDS_H_
#define JITC_EXAMPLES_GENERATE_SHORTHANDS_H_

#include "jitc/jitc.h"

// Two arguments: an array of numbers, and its length.
#define LIST(...) (const int64_t[]){__VA_ARGS__}, sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t)

// These add to the graph that is called g.
#define UNARY(op, x) jitc_op_unary(g, JITC_OP_##op, x)
#define BINARY(op, a, b) jitc_op_binary(g, JITC_OP_##op, a, b)
#define NUMBER(dtype, value) jitc_op_scalar(g, JITC_##dtype, value)
#define CONVERT(dtype, x) jitc_op_convert(g, x, JITC_##dtype)
#define JOIN(axis, a, b) jitc_op_concatenate(g, (jitc_value*[]){a, b}, 2, axis)

// x[start:stop] along an axis.
static inline jitc_value* part(jitc_graph* g, jitc_value* x, int axis, int64_t start,
                               int64_t stop) {
  return jitc_op_slice_range(g, x, axis, jitc_op_scalar_int(g, JITC_I64, start),
                             jitc_op_scalar_int(g, JITC_I64, stop), 1);
}

#endif  // JITC_EXAMPLES_GENERATE_SHORTHANDS_H_
