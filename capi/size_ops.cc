#include "jitc/size_ops.h"

#include "capi/editor.h"
#include "graph/size_ops.h"

using namespace jitc;
using namespace jitc::capi;

jitc_value* jitc_op_arange(jitc_graph* graph, jitc_dtype dtype, jitc_value* length) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return Arange(e.builder(), e.ElementType(dtype), e.Operand(length));
  });
}

jitc_value* jitc_op_broadcast_to(jitc_graph* graph, jitc_value* x, jitc_value* const* sizes,
                                 size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return BroadcastToSizes(e.builder(), e.Operand(x), e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_reshape_to(jitc_graph* graph, jitc_value* x, jitc_value* const* sizes,
                               size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReshapeToSizes(e.builder(), e.Operand(x), e.Operands(sizes, count));
  });
}

jitc_value* jitc_op_slice_range(jitc_graph* graph, jitc_value* x, int64_t axis, jitc_value* start,
                                jitc_value* stop, int64_t step) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return SliceRange(e.builder(), e.Operand(x), axis, start ? e.Operand(start) : Value(),
                      stop ? e.Operand(stop) : Value(), step);
  });
}

jitc_value* jitc_op_compress(jitc_graph* graph, jitc_value* x, jitc_value* mask, int64_t axis) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return Compress(e.builder(), e.Operand(x), e.Operand(mask), axis);
  });
}

jitc_value* jitc_op_nonzero(jitc_graph* graph, jitc_value* x, jitc_dtype index_type) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return Nonzero(e.builder(), e.Operand(x), e.ElementType(index_type));
  });
}

jitc_value* jitc_op_unique(jitc_graph* graph, jitc_value* x) {
  return AddValue(graph, __func__, [&](Editor& e) { return Unique(e.builder(), e.Operand(x)); });
}
