/// Context options for a host that manages its own threads and memory, or watches jitc's code.
///
/// Callbacks may be called on several threads at once, and must return normally. `release` may be
/// NULL; otherwise it is called once, when nothing can call the callbacks any more, even if the
/// call that was given it fails.
#ifndef JITC_HOST_H_
#define JITC_HOST_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/error.h"

/// Makes jitc start no thread, whatever the other options say: launches and compiles run on their
/// caller's. A compile switches to a large stack of its own, and back for each call of the log or
/// the allocator. Off by default.
JITC_API jitc_error* jitc_context_options_set_calling_thread_only(jitc_context_options* options,
                                                                  bool enabled);

typedef void (*jitc_task_callback)(void* task_data, size_t index);
/// Calls `task(task_data, index)` once for each index below `count`, in any order and on any
/// threads, and returns when they have returned. `count` is at most the context's thread count.
/// Tasks never wait for each other. If some are left out, jitc does their work itself.
typedef void (*jitc_parallel_for_callback)(void* user_data, size_t count, jitc_task_callback task,
                                           void* task_data);

/// Runs CPU launches on the host's threads. jitc then starts none, and compiles as with
/// jitc_context_options_set_calling_thread_only(). NULL restores the default.
JITC_API jitc_error* jitc_context_options_set_parallel_for(jitc_context_options* options,
                                                           jitc_parallel_for_callback parallel_for,
                                                           void* user_data,
                                                           jitc_release_callback release);

/// Returns `size` bytes, never 0, at a multiple of `alignment`. NULL makes the call that needed
/// them fail with JITC_RESOURCE_EXHAUSTED.
typedef void* (*jitc_allocate_callback)(void* user_data, size_t size, size_t alignment);
/// `size` is what was allocated. The alignment was 64, as it always is.
typedef void (*jitc_deallocate_callback)(void* user_data, void* data, size_t size);

/// Supplies the CPU's buffers, workspaces and constants. Code and the compiler's own data do not
/// come from it. Two NULLs restore the default.
JITC_API jitc_error* jitc_context_options_set_allocator(jitc_context_options* options,
                                                        jitc_allocate_callback allocate,
                                                        jitc_deallocate_callback deallocate,
                                                        void* user_data,
                                                        jitc_release_callback release);

/// Appends the name and address of each CPU kernel to /tmp/perf-PID.map, where perf looks for them.
/// Off by default.
JITC_API jitc_error* jitc_context_options_set_perf_map(jitc_context_options* options, bool enabled);

/// Tells gdb the name of each CPU kernel, for breakpoints and disassembly. Off by default.
JITC_API jitc_error* jitc_context_options_set_gdb_symbols(jitc_context_options* options,
                                                          bool enabled);

#endif  // JITC_HOST_H_
