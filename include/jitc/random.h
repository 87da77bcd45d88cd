/// Random numbers. A key is a u64 scalar, and a sampler is a pure function of it: one key always
/// gives the same bits, on every target and with any number of threads. So use each key once, and
/// split it to get more. Errors are kept by the graph: see graph.h.
///
/// The shape of a sample is given by `sizes`, which are integer scalars as in size_ops.h.
#ifndef JITC_RANDOM_H_
#define JITC_RANDOM_H_

#include "jitc/base.h"
#include "jitc/graph.h"
#include "jitc/type.h"

/// The key for `seed`, an integer scalar. Seeds that are close give unrelated keys.
JITC_API jitc_value* jitc_op_random_key(jitc_graph* graph, jitc_value* seed);
/// A vector of `count` new keys.
JITC_API jitc_value* jitc_op_random_split(jitc_graph* graph, jitc_value* key, int64_t count);
/// A new key for each value of `number`, an integer scalar such as the step of a loop.
JITC_API jitc_value* jitc_op_random_fold_in(jitc_graph* graph, jitc_value* key, jitc_value* number);

/// Floats from 0 up to, and without, 1.
JITC_API jitc_value* jitc_op_random_uniform(jitc_graph* graph, jitc_value* key, jitc_dtype dtype,
                                            jitc_value* const* sizes, size_t count);
/// Floats with a mean of 0 and a variance of 1.
JITC_API jitc_value* jitc_op_random_normal(jitc_graph* graph, jitc_value* key, jitc_dtype dtype,
                                           jitc_value* const* sizes, size_t count);
/// Integers from `low` up to, and without, `high`. The two have one type, and are broadcast.
JITC_API jitc_value* jitc_op_random_integer(jitc_graph* graph, jitc_value* key, jitc_value* low,
                                            jitc_value* high, jitc_value* const* sizes,
                                            size_t count);
/// Bools that are true with the given probability, which is broadcast.
JITC_API jitc_value* jitc_op_random_bernoulli(jitc_graph* graph, jitc_value* key,
                                              jitc_value* probability, jitc_value* const* sizes,
                                              size_t count);
/// An i32 index along `axis` for each row of `logits`, drawn with the odds of their softmax.
JITC_API jitc_value* jitc_op_random_categorical(jitc_graph* graph, jitc_value* key,
                                                jitc_value* logits, int64_t axis);
/// The i32 numbers below `length`, an integer scalar, in a random order.
JITC_API jitc_value* jitc_op_random_permutation(jitc_graph* graph, jitc_value* key,
                                                jitc_value* length);

#endif  // JITC_RANDOM_H_
