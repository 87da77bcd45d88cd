/// A function is a graph that is compiled when it is called. Code for an unknown dimension serves a
/// whole class of sizes, so it compiles only a few times whatever sizes it meets, and once for each
/// set of static values. Many threads may use one at once.
///
/// Its inputs are described by lists with one entry for each parameter:
///   inputs, input_sizes  where each array is, and its length in bytes
///   dtypes, ranks        its element type and its number of dimensions
///   dims                 the dimensions of all the arrays, one array after another
/// The input of a static parameter (see jitc_options_set_static()) is in host memory on any device.
/// Shapes that the graph does not allow are an error, which is reported each time they are given.
#ifndef JITC_FUNCTION_H_
#define JITC_FUNCTION_H_

#include "jitc/base.h"
#include "jitc/device.h"
#include "jitc/error.h"
#include "jitc/executable.h"
#include "jitc/graph.h"
#include "jitc/options.h"
#include "jitc/type.h"

typedef struct jitc_function jitc_function;

/// An array that may have strides: a crop, a transpose, every other row, a reversed axis.
typedef struct jitc_view {
  /// The element whose indices are all 0.
  void* data;
  jitc_dtype dtype;
  size_t rank;
  const int64_t* dims;
  /// For each axis, the elements from one index to the next. It may be negative, or 0 in an input.
  /// NULL for a dense, row-major array.
  const int64_t* strides;
  /// Every element must lie in the `size` bytes at `memory`. A NULL `memory` stands for `data`.
  /// A size of SIZE_MAX leaves that unchecked.
  const void* memory;
  size_t size;
} jitc_view;

/// Returns `size` bytes of the device's memory for a dense result, or NULL to fail the call. For a
/// size of 0 it may return anything. The memory stays the host's, also if the call fails later.
typedef void* (*jitc_result_allocator)(void* user_data, size_t result, const int64_t* dims,
                                       size_t rank, size_t size);

/// Makes a function of a finished graph. Compiles nothing. `options` apply to every compile, but
/// their parameter types and values give way to those of each call.
JITC_API jitc_error* jitc_function_create(const jitc_graph* graph, const jitc_device* device,
                                          const jitc_options* options,
                                          jitc_function** out_function);
/// Frees its code, and waits for its queued launches. No call may still be using it.
JITC_API void jitc_function_release(jitc_function* function);

/// Finds or compiles the executable for these inputs, and launches it as jitc_executable_launch()
/// does. Finding one takes no lock. Arrays need only the alignment that the options promise; a call
/// whose arrays are aligned to 64 bytes may get code that makes use of it. No result's size may
/// depend on data.
JITC_API jitc_error* jitc_function_call(const jitc_function* function, jitc_launch_state* state,
                                        const void* const* inputs, const size_t* input_sizes,
                                        const jitc_dtype* dtypes, const size_t* ranks,
                                        const int64_t* dims, size_t input_count,
                                        void* const* outputs, const size_t* output_sizes,
                                        size_t output_count);

/// The same for arrays with strides, and for results of any size.
///
/// `allocate` is called, on this thread, for each output whose `data` is NULL, or for all if
/// `outputs` is NULL. That happens once the result's size is known: before the launch, or after it
/// if data decide the size. Otherwise the host's array has the result's dimensions, and its `dims`
/// may be NULL if its `strides` are. Where data decide a dimension, that array has no strides and
/// has room for jitc_function_result_bounds(), and the result is stored densely at its start.
///
/// No output may share an element with another array, though they may interleave. An array that
/// is not dense needs only the alignment of its elements, and takes no part in a donation.
///
/// Unless `result_dims` is NULL, it gets the results' actual dimensions, one result after another.
/// On a GPU, a call that has sizes which depend on data waits for them.
JITC_API jitc_error* jitc_function_run(const jitc_function* function, jitc_launch_state* state,
                                       const jitc_view* inputs, size_t input_count,
                                       const jitc_view* outputs, size_t output_count,
                                       jitc_result_allocator allocate, void* user_data,
                                       int64_t* result_dims, size_t result_dim_count);

/// Tells the shapes of a call's results without compiling: writes their dimensions, one result
/// after another. Their element types and ranks are those of jitc_graph_result_type(), and
/// `result_dim_count` must be the sum of those ranks. A dimension that is not known until the
/// function runs is JITC_UNKNOWN_DIM.
///
/// Only the static parameters' entries of `inputs` and `input_sizes` are read. If there are none,
/// both may be NULL.
JITC_API jitc_error* jitc_function_result_dims(const jitc_function* function,
                                               const void* const* inputs, const size_t* input_sizes,
                                               const jitc_dtype* dtypes, const size_t* ranks,
                                               const int64_t* dims, size_t input_count,
                                               int64_t* result_dims, size_t result_dim_count);

/// The same, but a dimension that data decide is the most that it can be, if it has a bound.
JITC_API jitc_error* jitc_function_result_bounds(const jitc_function* function,
                                                 const void* const* inputs,
                                                 const size_t* input_sizes,
                                                 const jitc_dtype* dtypes, const size_t* ranks,
                                                 const int64_t* dims, size_t input_count,
                                                 int64_t* result_dims, size_t result_dim_count);

/// Finds or compiles an executable for exactly these shapes and static values, and also the code
/// that calls with them use, so that they need not. `inputs` and `input_sizes` are as for
/// jitc_function_result_dims(): no data is needed. The executable outlives its eviction from the
/// caches. In its signature, each static parameter is an empty array.
JITC_API jitc_error* jitc_function_specialize(const jitc_function* function,
                                              const void* const* inputs, const size_t* input_sizes,
                                              const jitc_dtype* dtypes, const size_t* ranks,
                                              const int64_t* dims, size_t input_count,
                                              jitc_executable** out_executable);

#endif  // JITC_FUNCTION_H_
