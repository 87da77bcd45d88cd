/// Array operations whose results have sizes that the graph computes: from its unknown dimensions,
/// or from data. Negative axes count from the end. Errors are kept by the graph: see graph.h.
///
/// A size or a position is an integer scalar: a constant, jitc_op_get_dimension_size(), any
/// arithmetic on those, or data. A constant gives a dimension that is known.
#ifndef JITC_SIZE_OPS_H_
#define JITC_SIZE_OPS_H_

#include "jitc/base.h"
#include "jitc/graph.h"
#include "jitc/type.h"

/// The vector 0, 1, 2 and so on.
JITC_API jitc_value* jitc_op_arange(jitc_graph* graph, jitc_dtype dtype, jitc_value* length);
/// Repeats `x` to the shape `sizes`: shapes align at their ends, and sizes of 1 repeat.
JITC_API jitc_value* jitc_op_broadcast_to(jitc_graph* graph, jitc_value* x,
                                          jitc_value* const* sizes, size_t count);
JITC_API jitc_value* jitc_op_reshape_to(jitc_graph* graph, jitc_value* x, jitc_value* const* sizes,
                                        size_t count);
/// Python's x[start:stop:step] along `axis`: negative positions count from the end, and the range
/// is cut to fit. Either end may be NULL, to leave it open.
JITC_API jitc_value* jitc_op_slice_range(jitc_graph* graph, jitc_value* x, int64_t axis,
                                         jitc_value* start, jitc_value* stop, int64_t step);

/// The slices of `x` along `axis` for which `mask`, a vector of bools, is true.
JITC_API jitc_value* jitc_op_compress(jitc_graph* graph, jitc_value* x, jitc_value* mask,
                                      int64_t axis);
/// The positions of the elements that are not 0, counted in row-major order, as i32 or i64.
JITC_API jitc_value* jitc_op_nonzero(jitc_graph* graph, jitc_value* x, jitc_dtype index_type);
/// A vector of the distinct elements, in ascending order. All NaNs are one, which is last.
JITC_API jitc_value* jitc_op_unique(jitc_graph* graph, jitc_value* x);

#endif  // JITC_SIZE_OPS_H_
