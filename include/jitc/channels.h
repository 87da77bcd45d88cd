/// Channels: a running program sends arrays to its host, and receives arrays from it.
///
/// Unlike custom calls these have effects: each happens whenever control reaches it, even if
/// nothing uses its results, and they happen in the order in which they were added to the graph.
/// Errors of the ops are kept by the graph: see graph.h.
#ifndef JITC_CHANNELS_H_
#define JITC_CHANNELS_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/error.h"
#include "jitc/executable.h"
#include "jitc/graph.h"
#include "jitc/type.h"

/// A token is an array of type bool[0], as a parameter or a result too. It holds nothing.
JITC_API jitc_value* jitc_op_create_token(jitc_graph* graph);
/// Gives `x`, whose dimensions must be known, to the host. Returns a token.
JITC_API jitc_value* jitc_op_send(jitc_graph* graph, jitc_value* x, jitc_value* token,
                                  int64_t channel);
/// Returns an array from the host, of known dimensions. `out_token` may be NULL.
JITC_API jitc_value* jitc_op_recv(jitc_graph* graph, jitc_value* token, int64_t channel,
                                  jitc_dtype dtype, const int64_t* dims, size_t rank,
                                  jitc_value** out_token);

/// `data` is host memory on every device. It holds jitc_type_byte_size(type) bytes, perhaps none,
/// and lasts with `type` until the callback returns. Both callbacks run on the launching thread,
/// and return NULL or an error, which ends the launch and which jitc releases. They may call jitc,
/// but not with the same launch state.
typedef jitc_error* (*jitc_send_callback)(void* user_data, int64_t channel, const jitc_type* type,
                                          const void* data);
/// Fills `data`. Write a bool as 0 or 1.
typedef jitc_error* (*jitc_recv_callback)(void* user_data, int64_t channel, const jitc_type* type,
                                          void* data);

/// Serves the channels of later launches with `state`. A launch that needs a callback which is NULL
/// fails. `release` may be NULL; otherwise it is called once, when the callbacks are replaced or
/// the state is destroyed, or at once if this call fails.
JITC_API jitc_error* jitc_launch_state_set_channels(jitc_launch_state* state,
                                                    jitc_send_callback send,
                                                    jitc_recv_callback recv, void* user_data,
                                                    jitc_release_callback release);

#endif  // JITC_CHANNELS_H_
