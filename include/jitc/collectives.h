/// Collectives: ops through which the launches of one program on several devices exchange arrays.
/// Each launch has a rank, from 0. jitc does the arithmetic, and the host's table moves the bytes.
///
/// An exchange happens whenever control reaches it, even if nothing uses its result, in the order
/// in which the ops were added to the graph.
#ifndef JITC_COLLECTIVES_H_
#define JITC_COLLECTIVES_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/error.h"
#include "jitc/executable.h"
#include "jitc/graph.h"

/// The ranks that take part in one exchange. Each of them makes the same call, with the same
/// `ranks`, and ranks that share groups make their calls in the same order.
typedef struct jitc_group {
  const int32_t* ranks;  ///< In the order of their parts, which need not be ascending.
  size_t size;           ///< At least 2: jitc serves a group of one itself.
  size_t position;       ///< Of the caller, in `ranks`.
} jitc_group;

/// Part i of `to` gets the `size` bytes at `from` of the member at position i.
typedef jitc_error* (*jitc_all_gather_callback)(void* user_data, const jitc_group* group,
                                                const void* from, void* to, size_t size,
                                                void* stream);
/// `from` and `to` have a part of `size` bytes for each member. Part j of member i becomes part i
/// of member j.
typedef jitc_error* (*jitc_all_to_all_callback)(void* user_data, const jitc_group* group,
                                                const void* from, void* to, size_t size,
                                                void* stream);
/// Sends `from` to the rank `target` and fills `to` from the rank `source`, at once. One may be -1,
/// for none. Neither is the caller's own rank. A rank with neither makes no call.
typedef jitc_error* (*jitc_permute_callback)(void* user_data, int32_t source, int32_t target,
                                             const void* from, void* to, size_t size, void* stream);

/// Each function runs on the launching thread, and returns NULL or an error, which ends the launch
/// and which jitc releases. A launch that needs one which is NULL fails. `size` is in bytes, and
/// never 0. `from` and `to` do not overlap. On CUDA they are device memory, the primary context is
/// current, and the work may be queued on `stream`. On the CPU `stream` is NULL, and the work is
/// complete on return.
typedef struct jitc_collectives {
  size_t struct_size;  ///< sizeof(jitc_collectives)
  jitc_all_gather_callback all_gather;
  jitc_all_to_all_callback all_to_all;
  jitc_permute_callback permute;
} jitc_collectives;

/// Gives later launches with `state` their rank, and the table, which is copied. Without this call
/// the rank is 0, and an exchange with another rank is an error. `table` may be NULL. `release` may
/// be NULL; otherwise it is called once, when the table is replaced or the state is destroyed, or
/// at once if this call fails.
JITC_API jitc_error* jitc_launch_state_set_collectives(jitc_launch_state* state, int32_t rank,
                                                       const jitc_collectives* table,
                                                       void* user_data,
                                                       jitc_release_callback release);

/// The rank of the launch, as an i32 scalar.
JITC_API jitc_value* jitc_op_rank(jitc_graph* graph);

// In the next five ops `ranks` lists groups of `group_size`, one after another, and no rank twice.
// Unless the groups have one member, or the op says otherwise, a launch whose rank is not listed
// fails. Every dimension of `x` must be known, and a negative axis counts from the last. Errors are
// kept by the graph: see graph.h.

/// Combines the members' arrays element by element, and gives each member the same bits.
/// `combiner` is a finished graph from two scalars to one, of the element type of `x`.
JITC_API jitc_value* jitc_op_all_reduce(jitc_graph* graph, jitc_value* x,
                                        const jitc_graph* combiner, const int64_t* ranks,
                                        size_t count, int64_t group_size);
/// Member i's part of what jitc_op_all_reduce() gives, when that is cut evenly along `axis`.
JITC_API jitc_value* jitc_op_reduce_scatter(jitc_graph* graph, jitc_value* x, int64_t axis,
                                            const jitc_graph* combiner, const int64_t* ranks,
                                            size_t count, int64_t group_size);
/// The members' arrays, concatenated along `axis`.
JITC_API jitc_value* jitc_op_all_gather(jitc_graph* graph, jitc_value* x, int64_t axis,
                                        const int64_t* ranks, size_t count, int64_t group_size);
/// Cuts `x` evenly along `split_axis`, sends part i to member i, and concatenates what arrives.
JITC_API jitc_value* jitc_op_all_to_all(jitc_graph* graph, jitc_value* x, int64_t split_axis,
                                        int64_t concat_axis, const int64_t* ranks, size_t count,
                                        int64_t group_size);
/// The array of the group's first member. A rank that is in no group gets zeros.
JITC_API jitc_value* jitc_op_collective_broadcast(jitc_graph* graph, jitc_value* x,
                                                  const int64_t* ranks, size_t count,
                                                  int64_t group_size);

/// Rank `targets[i]` gets the array of rank `sources[i]`, and any other rank gets zeros. No rank is
/// twice in one list.
JITC_API jitc_value* jitc_op_collective_permute(jitc_graph* graph, jitc_value* x,
                                                const int64_t* sources, const int64_t* targets,
                                                size_t count);

#endif  // JITC_COLLECTIVES_H_
