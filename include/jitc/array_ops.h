/// Array operations as NumPy users expect them, made of the ops in ops.h.
///
/// They accept unknown dimensions, and count negative axes from the end. Element types are never
/// converted implicitly. Errors are kept by the graph: see graph.h.
#ifndef JITC_ARRAY_OPS_H_
#define JITC_ARRAY_OPS_H_

#include "jitc/base.h"
#include "jitc/graph.h"
#include "jitc/type.h"

/// A scalar with the element type of `like`. If that is an integer, it must hold `value` exactly.
JITC_API jitc_value* jitc_op_scalar_like(jitc_graph* graph, jitc_value* like, double value);
/// An array with the element type and shape of `like`, whose elements all equal `value`, likewise.
JITC_API jitc_value* jitc_op_full_like(jitc_graph* graph, jitc_value* like, double value);

/// Brings `count` values to one shape: shapes align at their ends, and sizes of 1 repeat.
JITC_API void jitc_op_broadcast_together(jitc_graph* graph, jitc_value* const* values, size_t count,
                                         jitc_value** out_results);

/// Leading dimensions are broadcast, and a vector acts as one row or one column.
JITC_API jitc_value* jitc_op_matmul(jitc_graph* graph, jitc_value* lhs, jitc_value* rhs);

/// These reduce the given axes; an empty list reduces none. `keep_dims` leaves them with size 1.
/// The result has the type of `x`, so bools cannot be summed.
JITC_API jitc_value* jitc_op_sum(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                 size_t count, bool keep_dims);
JITC_API jitc_value* jitc_op_product(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                     size_t count, bool keep_dims);
JITC_API jitc_value* jitc_op_max(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                 size_t count, bool keep_dims);
JITC_API jitc_value* jitc_op_min(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                 size_t count, bool keep_dims);
/// Of floats or complex numbers.
JITC_API jitc_value* jitc_op_mean(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                  size_t count, bool keep_dims);
/// The squared distances from the mean, summed and divided by their number less `correction`.
JITC_API jitc_value* jitc_op_variance(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                      size_t count, bool keep_dims, int64_t correction);

/// The index of the first extreme element along `axis`, or of the first NaN.
JITC_API jitc_value* jitc_op_argmax(jitc_graph* graph, jitc_value* x, int64_t axis, bool keep_dims,
                                    jitc_dtype index_type);
JITC_API jitc_value* jitc_op_argmin(jitc_graph* graph, jitc_value* x, int64_t axis, bool keep_dims,
                                    jitc_dtype index_type);

/// Inclusive sums along `axis`, from its end if `reverse`.
JITC_API jitc_value* jitc_op_cumsum(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse);
/// Likewise running products, maxima and minima.
JITC_API jitc_value* jitc_op_cumprod(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse);
JITC_API jitc_value* jitc_op_cummax(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse);
JITC_API jitc_value* jitc_op_cummin(jitc_graph* graph, jitc_value* x, int64_t axis, bool reverse);

/// The slices of `x` along `axis` that `indices` name. A negative index counts from the end, and
/// one that is still out of range is clamped.
JITC_API jitc_value* jitc_op_take(jitc_graph* graph, jitc_value* x, jitc_value* indices,
                                  int64_t axis);
/// Row i of the result is the sum of the rows of `x` for which the vector `segments` holds i.
/// `count`, an integer scalar, is the number of rows; a segment outside them is dropped.
JITC_API jitc_value* jitc_op_segment_sum(jitc_graph* graph, jitc_value* x, jitc_value* segments,
                                         jitc_value* count);

typedef int32_t jitc_border;
enum {
  JITC_BORDER_EDGE = 0,     ///< a a | a b c | c c
  JITC_BORDER_REFLECT = 1,  ///< c b | a b c | b a
  JITC_BORDER_WRAP = 2,     ///< b c | a b c | a b
};
/// Pads `x` with its own elements.
JITC_API jitc_value* jitc_op_pad_border(jitc_graph* graph, jitc_value* x, jitc_border border,
                                        const int64_t* low, const int64_t* high, size_t rank);

/// NumPy's einsum, as in "bij,bjk->bik". The result may be left out, and "..." is broadcast.
JITC_API jitc_value* jitc_op_einsum(jitc_graph* graph, const char* equation,
                                    jitc_value* const* operands, size_t count);

/// For floats. Half-precision ones are computed in f32.
JITC_API jitc_value* jitc_op_softmax(jitc_graph* graph, jitc_value* x, int64_t axis);
/// (x - mean) / sqrt(variance + epsilon) * scale + bias, with the mean and variance over `axes`.
/// `scale` and `bias` are broadcast against `x`. Either may be NULL, to leave it out.
/// For floats, like softmax.
JITC_API jitc_value* jitc_op_layer_norm(jitc_graph* graph, jitc_value* x, const int64_t* axes,
                                        size_t count, jitc_value* scale, jitc_value* bias,
                                        double epsilon);

#endif  // JITC_ARRAY_OPS_H_
