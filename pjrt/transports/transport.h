/// Transports: tables of collectives between processes. libjitc_gloo.so (host memory) and
/// libjitc_nccl.so (CUDA) each export the one function here; libjitc does not. Link one of them,
/// or load it with dlopen().
#ifndef JITC_TRANSPORT_H_
#define JITC_TRANSPORT_H_

#include "jitc/collectives.h"

#define JITC_TRANSPORT_API JITC_API

/// How one rank finds the others.
typedef struct jitc_meeting {
  size_t struct_size;  ///< sizeof(jitc_meeting)
  int32_t rank;        ///< Of this connection. One process may make several.
  int32_t rank_count;
  int32_t device;      ///< NCCL: the CUDA ordinal.
  const char* host;    ///< Gloo: the only address to listen on. Required.
  int64_t timeout_ms;  ///< For each exchange, including meeting its members. Positive.
  /// A store that all ranks share. Each key is put once, so a second set of connections needs
  /// another store or prefix. `get` waits for the key, and passes its value to `take`.
  void* store;
  jitc_error* (*put)(void* store, const char* key, const void* value, size_t size);
  jitc_error* (*get)(void* store, const char* key, int64_t timeout_ms,
                     void (*take)(void* taker, const void* value, size_t size), void* taker);
} jitc_meeting;

/// The arguments for jitc_launch_state_set_collectives().
typedef struct jitc_connection {
  const jitc_collectives* table;
  void* user_data;
  jitc_release_callback release;
} jitc_connection;

/// Does not wait for any other rank: members meet at their first exchange, so a rank that a program
/// does not use need not take part. An exchange with a member that dies or never arrives fails with
/// JITC_UNAVAILABLE, and so does every later one.
///
/// Ownership: the caller owns `user_data` until it calls `release`. `meeting` is copied, and its
/// store must outlive the connection.
/// Threading: one thread at a time uses a connection.
JITC_TRANSPORT_API jitc_error* jitc_transport_connect(const jitc_meeting* meeting,
                                                      jitc_connection* out_connection);

#endif  // JITC_TRANSPORT_H_
