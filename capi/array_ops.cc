#include "graph/array_ops.h"

#include <cmath>

#include "capi/editor.h"
#include "graph/einsum.h"
#include "graph/index_ops.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

// The operand, unless its type would change `value` by more than a float's rounding.
Value OperandThatHolds(Editor& e, const jitc_value* like, double value) {
  const Value operand = e.Operand(like);
  if (!e.ok() || IsFloat(operand.dtype()) || IsComplex(operand.dtype())) return operand;
  const DType dtype = operand.dtype();
  const double count = std::ldexp(1, BitWidth(dtype));
  const double lowest = IsSigned(dtype) ? -count / 2 : 0;
  if (value != std::trunc(value) || value < lowest || value >= lowest + count) {
    e.Fail(InvalidArgument("{} is not a value of {}", value, Name(dtype)));
  }
  return operand;
}

// StableHLO's sum of bools is their "or", where NumPy's is a count.
Value Addends(Editor& e, const jitc_value* x) {
  const Value operand = e.Operand(x);
  if (e.ok() && operand.dtype() == DType::kBool) {
    e.Fail(InvalidArgument("cannot add up bools: convert them to integers, or take their maximum"));
  }
  return operand;
}

absl::StatusOr<Border> ToBorder(jitc_border border) {
  switch (border) {
    case JITC_BORDER_EDGE:
      return Border::kEdge;
    case JITC_BORDER_REFLECT:
      return Border::kReflect;
    case JITC_BORDER_WRAP:
      return Border::kWrap;
    default:
      return InvalidArgument("{} is not a jitc_border", border);
  }
}

}  // namespace

jitc_value* jitc_op_scalar_like(jitc_graph* graph, jitc_value* like, double value) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ScalarLike(e.builder(), OperandThatHolds(e, like, value), value);
  });
}

jitc_value* jitc_op_full_like(jitc_graph* graph, jitc_value* like, double value) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return FullLike(e.builder(), OperandThatHolds(e, like, value), value);
  });
}

void jitc_op_broadcast_together(jitc_graph* graph, jitc_value* const* values, size_t count,
                                jitc_value** out_results) {
  AddValues(graph, __func__, out_results, count,
            [&](Editor& e) { return BroadcastTogether(e.builder(), e.Operands(values, count)); });
}

jitc_value* jitc_op_matmul(jitc_graph* graph, jitc_value* lhs, jitc_value* rhs) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return Matmul(e.builder(), e.Operand(lhs), e.Operand(rhs)); });
}

jitc_value* jitc_op_sum(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                        bool keep_dims) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceSum(e.builder(), Addends(e, x), e.List(axes, count), keep_dims);
  });
}

jitc_value* jitc_op_product(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                            bool keep_dims) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceProduct(e.builder(), e.Operand(x), e.List(axes, count), keep_dims);
  });
}

jitc_value* jitc_op_max(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                        bool keep_dims) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceMax(e.builder(), e.Operand(x), e.List(axes, count), keep_dims);
  });
}

jitc_value* jitc_op_min(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                        bool keep_dims) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceMin(e.builder(), e.Operand(x), e.List(axes, count), keep_dims);
  });
}

jitc_value* jitc_op_mean(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                         bool keep_dims) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceMean(e.builder(), e.Operand(x), e.List(axes, count), keep_dims);
  });
}

jitc_value* jitc_op_variance(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                             bool keep_dims, int64_t correction) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ReduceVariance(e.builder(), e.Operand(x), e.List(axes, count), keep_dims, correction);
  });
}

jitc_value* jitc_op_argmax(jitc_graph* graph, jitc_value* x, int64_t axis, bool keep_dims,
                           jitc_dtype index_type) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ArgMax(e.builder(), e.Operand(x), axis, keep_dims, e.ElementType(index_type));
  });
}

jitc_value* jitc_op_argmin(jitc_graph* graph, jitc_value* x, int64_t axis, bool keep_dims,
                           jitc_dtype index_type) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return ArgMin(e.builder(), e.Operand(x), axis, keep_dims, e.ElementType(index_type));
  });
}

jitc_value* jitc_op_cumsum(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return CumSum(e.builder(), Addends(e, x), axis, reverse); });
}

jitc_value* jitc_op_cumprod(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return CumProduct(e.builder(), e.Operand(x), axis, reverse); });
}

jitc_value* jitc_op_cummax(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return CumMax(e.builder(), e.Operand(x), axis, reverse); });
}

jitc_value* jitc_op_cummin(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return CumMin(e.builder(), e.Operand(x), axis, reverse); });
}

jitc_value* jitc_op_take(jitc_graph* graph, jitc_value* x, jitc_value* indices, int64_t axis) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return TakeSlices(e.builder(), e.Operand(x), e.Operand(indices), axis);
  });
}

jitc_value* jitc_op_segment_sum(jitc_graph* graph, jitc_value* x, jitc_value* segments,
                                jitc_value* count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return SegmentSum(e.builder(), Addends(e, x), e.Operand(segments), e.Operand(count));
  });
}

jitc_value* jitc_op_pad_border(jitc_graph* graph, jitc_value* x, jitc_border border,
                               const int64_t* low, const int64_t* high, size_t rank) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return PadBorder(e.builder(), e.Operand(x), e.Checked(ToBorder(border)), e.List(low, rank),
                     e.List(high, rank));
  });
}

jitc_value* jitc_op_einsum(jitc_graph* graph, const char* equation, jitc_value* const* operands,
                           size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    if (!e.Require(equation, 1, "`equation`")) return Value();
    return Einsum(e.builder(), equation, e.Operands(operands, count));
  });
}

jitc_value* jitc_op_softmax(jitc_graph* graph, jitc_value* x, int64_t axis) {
  return AddValue(graph, __func__,
                  [&](Editor& e) { return Softmax(e.builder(), e.Operand(x), axis); });
}

jitc_value* jitc_op_layer_norm(jitc_graph* graph, jitc_value* x, const int64_t* axes, size_t count,
                               jitc_value* scale, jitc_value* bias, double epsilon) {
  return AddValue(graph, __func__, [&](Editor& e) {
    return LayerNorm(e.builder(), e.Operand(x), e.List(axes, count),
                     scale ? e.Operand(scale) : Value(), bias ? e.Operand(bias) : Value(), epsilon);
  });
}
