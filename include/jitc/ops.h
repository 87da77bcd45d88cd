/// The ops of StableHLO, with the meaning that its specification gives them. Elementwise ops are in
/// elementwise.h. Errors are kept by the graph: see graph.h.
///
/// A region is a finished graph, which the op keeps alive. It sees only its own parameters. A
/// combiner takes scalars: all the accumulators, then as many new elements. That of a reduction or
/// a scan must be associative, and that of a reduction commutative too.
///
/// Dimensions are numbered from 0, never from the end.
///
/// An op with several results stores them in `out_results`, or NULLs after an error.
#ifndef JITC_OPS_H_
#define JITC_OPS_H_

#include "jitc/attributes.h"
#include "jitc/base.h"
#include "jitc/graph.h"
#include "jitc/type.h"

/// Adds any op but a parameter or a constant, by its name without the dialect: "dynamic_reshape".
/// Operands are not broadcast. `attributes` may be NULL, and `result_count` must be the op's.
JITC_API void jitc_graph_add_op(jitc_graph* graph, const char* name, jitc_value* const* operands,
                                size_t operand_count, const jitc_attributes* attributes,
                                const jitc_graph* const* regions, size_t region_count,
                                jitc_value** out_results, size_t result_count);

// Sources.

/// Copies `size` bytes: all the elements, or one that fills the array.
JITC_API jitc_value* jitc_op_constant(jitc_graph* graph, jitc_dtype dtype, const int64_t* dims,
                                      size_t rank, const void* data, size_t size);
/// A constant of rank 0: `value` converted to `dtype`.
JITC_API jitc_value* jitc_op_scalar(jitc_graph* graph, jitc_dtype dtype, double value);
JITC_API jitc_value* jitc_op_scalar_int(jitc_graph* graph, jitc_dtype dtype, int64_t value);
/// Each element is its index along `dimension`.
JITC_API jitc_value* jitc_op_iota(jitc_graph* graph, jitc_dtype dtype, const int64_t* dims,
                                  size_t rank, int64_t dimension);
/// An i32 scalar, which is a constant once the graph is specialised.
JITC_API jitc_value* jitc_op_get_dimension_size(jitc_graph* graph, jitc_value* x,
                                                int64_t dimension);

// Data movement.

/// Dimension i of `x` becomes dimension `positions[i]` of the result, whose shape is `dims`.
JITC_API jitc_value* jitc_op_broadcast_in_dim(jitc_graph* graph, jitc_value* x, const int64_t* dims,
                                              size_t rank, const int64_t* positions,
                                              size_t position_count);
JITC_API jitc_value* jitc_op_concatenate(jitc_graph* graph, jitc_value* const* parts, size_t count,
                                         int64_t dimension);
/// `starts` are integer scalars. They are clamped so that the slice lies inside `x`.
JITC_API jitc_value* jitc_op_dynamic_slice(jitc_graph* graph, jitc_value* x,
                                           jitc_value* const* starts, const int64_t* sizes,
                                           size_t rank);
JITC_API jitc_value* jitc_op_dynamic_update_slice(jitc_graph* graph, jitc_value* x,
                                                  jitc_value* update, jitc_value* const* starts,
                                                  size_t rank);
/// Attributes: SIZES, WINDOW_DIMS, COLLAPSED_DIMS, INDEX_MAP, INDEX_VECTOR_DIM,
/// OPERAND_BATCHING_DIMS and INDICES_BATCHING_DIMS. Starts are clamped.
JITC_API jitc_value* jitc_op_gather(jitc_graph* graph, jitc_value* x, jitc_value* indices,
                                    const jitc_attributes* attributes);
/// Negative amounts remove elements. `interior` may be NULL for none.
JITC_API jitc_value* jitc_op_pad(jitc_graph* graph, jitc_value* x, jitc_value* padding,
                                 const int64_t* low, const int64_t* high, const int64_t* interior,
                                 size_t rank);
/// One of `dims` may be -1, for whatever is left.
JITC_API jitc_value* jitc_op_reshape(jitc_graph* graph, jitc_value* x, const int64_t* dims,
                                     size_t rank);
JITC_API jitc_value* jitc_op_reverse(jitc_graph* graph, jitc_value* x, const int64_t* dimensions,
                                     size_t count);
/// `strides` may be NULL for all ones.
JITC_API jitc_value* jitc_op_slice(jitc_graph* graph, jitc_value* x, const int64_t* starts,
                                   const int64_t* limits, const int64_t* strides, size_t rank);
/// Dimension i of the result is dimension `permutation[i]` of `x`.
JITC_API jitc_value* jitc_op_transpose(jitc_graph* graph, jitc_value* x, const int64_t* permutation,
                                       size_t rank);

// Ops that combine elements. Those that take `count` inputs have `count` results.

JITC_API void jitc_op_reduce(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* inits,
                             size_t count, const int64_t* dimensions, size_t dimension_count,
                             const jitc_graph* combiner, jitc_value** out_results);
/// Attributes: SIZES, and optionally STRIDES, PADDING_LOW, PADDING_HIGH, BASE_DILATIONS and
/// WINDOW_DILATIONS.
JITC_API void jitc_op_reduce_window(jitc_graph* graph, jitc_value* const* inputs,
                                    jitc_value* const* inits, size_t count,
                                    const jitc_attributes* attributes, const jitc_graph* combiner,
                                    jitc_value** out_results);
/// Each element is the reduction of `inits`, the elements before it and itself: a cumulative sum,
/// not a loop. With `reverse`, the scan starts at the end.
JITC_API void jitc_op_scan(jitc_graph* graph, jitc_value* const* inputs, jitc_value* const* inits,
                           size_t count, int64_t dimension, bool reverse,
                           const jitc_graph* combiner, jitc_value** out_results);
/// Attributes: those of a gather but SIZES, and optionally UNIQUE_INDICES. Updates that fall
/// outside the inputs are dropped.
JITC_API void jitc_op_scatter(jitc_graph* graph, jitc_value* const* inputs,
                              jitc_value* const* updates, size_t count, jitc_value* indices,
                              const jitc_attributes* attributes, const jitc_graph* combiner,
                              jitc_value** out_results);
/// Attributes: SIZES, and optionally STRIDES, PADDING_LOW and PADDING_HIGH.
JITC_API jitc_value* jitc_op_select_and_scatter(jitc_graph* graph, jitc_value* x,
                                                jitc_value* source, jitc_value* init,
                                                const jitc_attributes* attributes,
                                                const jitc_graph* select,
                                                const jitc_graph* combiner);
/// Stable. `less` takes two scalars of the first input, two of the second and so on.
JITC_API void jitc_op_sort(jitc_graph* graph, jitc_value* const* inputs, size_t count,
                           int64_t dimension, const jitc_graph* less, jitc_value** out_results);
/// The `k` greatest along the last dimension, in descending order, and their i32 indices.
JITC_API void jitc_op_top_k(jitc_graph* graph, jitc_value* x, int64_t k, jitc_value** out_values,
                            jitc_value** out_indices);
/// Attributes, all optional: LHS_CONTRACTING, RHS_CONTRACTING, LHS_BATCHING, RHS_BATCHING, DTYPE.
JITC_API jitc_value* jitc_op_dot_general(jitc_graph* graph, jitc_value* lhs, jitc_value* rhs,
                                         const jitc_attributes* attributes);
/// Attributes: INPUT_LAYOUT, KERNEL_LAYOUT and OUTPUT_LAYOUT, and optionally STRIDES, PADDING_LOW,
/// PADDING_HIGH, BASE_DILATIONS, WINDOW_DILATIONS, WINDOW_REVERSAL, FEATURE_GROUPS, BATCH_GROUPS
/// and DTYPE.
JITC_API jitc_value* jitc_op_convolution(jitc_graph* graph, jitc_value* input, jitc_value* kernel,
                                         const jitc_attributes* attributes);

// Linear algebra, transforms and random bits.

typedef int32_t jitc_transpose;
enum { JITC_NO_TRANSPOSE = 0, JITC_TRANSPOSE = 1, JITC_ADJOINT = 2 };

typedef int32_t jitc_fft_type;
enum { JITC_FFT = 0, JITC_IFFT = 1, JITC_RFFT = 2, JITC_IRFFT = 3 };

typedef int32_t jitc_rng_algorithm;
enum { JITC_RNG_DEFAULT = 0, JITC_RNG_THREE_FRY = 1, JITC_RNG_PHILOX = 2 };

JITC_API jitc_value* jitc_op_cholesky(jitc_graph* graph, jitc_value* a, bool lower);
/// Solves op(a) * x = b if `left_side`, otherwise x * op(a) = b.
JITC_API jitc_value* jitc_op_triangular_solve(jitc_graph* graph, jitc_value* a, jitc_value* b,
                                              bool left_side, bool lower, bool unit_diagonal,
                                              jitc_transpose op);
/// Transforms the last `count` dimensions, whose lengths in the signal's domain are `lengths`.
JITC_API jitc_value* jitc_op_fft(jitc_graph* graph, jitc_value* x, jitc_fft_type type,
                                 const int64_t* lengths, size_t count);
/// Gives the state that follows `state`, a u64 vector, and an array of uniform random bits.
JITC_API void jitc_op_rng_bit_generator(jitc_graph* graph, jitc_rng_algorithm algorithm,
                                        jitc_value* state, jitc_dtype dtype, const int64_t* dims,
                                        size_t rank, jitc_value** out_state, jitc_value** out_bits);

// Control flow. `result_count` must be that of the regions.

JITC_API void jitc_op_call(jitc_graph* graph, const jitc_graph* callee,
                           jitc_value* const* arguments, size_t argument_count,
                           jitc_value** out_results, size_t result_count);
/// Calls the branch that the i32 scalar `index` names, or the last if that is out of range.
JITC_API void jitc_op_case(jitc_graph* graph, jitc_value* index, const jitc_graph* const* branches,
                           size_t branch_count, jitc_value* const* arguments, size_t argument_count,
                           jitc_value** out_results, size_t result_count);
JITC_API void jitc_op_if(jitc_graph* graph, jitc_value* predicate, const jitc_graph* on_true,
                         const jitc_graph* on_false, jitc_value* const* arguments,
                         size_t argument_count, jitc_value** out_results, size_t result_count);
/// Applies a function of `count` scalars at each position of the inputs.
JITC_API jitc_value* jitc_op_map(jitc_graph* graph, const jitc_graph* function,
                                 jitc_value* const* inputs, size_t count);
/// Replaces the state by body(state) for as long as condition(state), and gives the last state.
JITC_API void jitc_op_while(jitc_graph* graph, const jitc_graph* condition, const jitc_graph* body,
                            jitc_value* const* state, size_t count, jitc_value** out_results);
/// The same, for a loop that takes at most `limit` steps, which lets reverse mode keep them all. A
/// launch in which it would take more fails.
JITC_API void jitc_op_bounded_while(jitc_graph* graph, const jitc_graph* condition,
                                    const jitc_graph* body, int64_t limit, jitc_value* const* state,
                                    size_t count, jitc_value** out_results);

#endif  // JITC_OPS_H_
