#include "jitc/random.h"

#include "capi/editor.h"
#include "graph/random.h"

using namespace jitc;
using namespace jitc::capi;

jitc_value* jitc_op_random_key(jitc_graph* graph, jitc_value* seed) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return RandomKey(e.builder(), e.Operand(seed)); });
}

jitc_value* jitc_op_random_split(jitc_graph* graph, jitc_value* key, int64_t count) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return RandomSplit(e.builder(), e.Operand(key), count); });
}

jitc_value* jitc_op_random_fold_in(jitc_graph* graph, jitc_value* key, jitc_value* number) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomFoldIn(e.builder(), e.Operand(key), e.Operand(number));
  });
}

jitc_value* jitc_op_random_uniform(jitc_graph* graph, jitc_value* key, jitc_dtype dtype,
                                   jitc_value* const* sizes, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomUniform(e.builder(), e.Operand(key), e.ElementType(dtype),
                         e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_random_normal(jitc_graph* graph, jitc_value* key, jitc_dtype dtype,
                                  jitc_value* const* sizes, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomNormal(e.builder(), e.Operand(key), e.ElementType(dtype),
                        e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_random_integer(jitc_graph* graph, jitc_value* key, jitc_value* low,
                                   jitc_value* high, jitc_value* const* sizes, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomInteger(e.builder(), e.Operand(key), e.Operand(low), e.Operand(high),
                         e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_random_bernoulli(jitc_graph* graph, jitc_value* key, jitc_value* probability,
                                     jitc_value* const* sizes, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomBernoulli(e.builder(), e.Operand(key), e.Operand(probability),
                           e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_random_categorical(jitc_graph* graph, jitc_value* key, jitc_value* logits,
                                       int64_t axis) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomCategorical(e.builder(), e.Operand(key), e.Operand(logits), axis);
  });
}

jitc_value* jitc_op_random_permutation(jitc_graph* graph, jitc_value* key, jitc_value* length) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return RandomPermutation(e.builder(), e.Operand(key), e.Operand(length));
  });
}
