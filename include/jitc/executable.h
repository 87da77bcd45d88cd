/// An executable is a graph compiled for one set of shapes and one target.
#ifndef JITC_EXECUTABLE_H_
#define JITC_EXECUTABLE_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/device.h"
#include "jitc/error.h"
#include "jitc/graph.h"
#include "jitc/options.h"
#include "jitc/type.h"

typedef struct jitc_executable jitc_executable;
typedef struct jitc_launch_state jitc_launch_state;

/// Compiles a finished graph and loads it on `device`.
JITC_API jitc_error* jitc_graph_compile(const jitc_graph* graph, const jitc_device* device,
                                        const jitc_options* options,
                                        jitc_executable** out_executable);

/// Compiles for "cpu", "cpu:ARCH", "cuda", "cuda:sm_NN" or "reference", whether or not this machine
/// has such a device. The executable can be inspected and serialised, but not launched.
JITC_API jitc_error* jitc_graph_compile_for_target(const jitc_graph* graph,
                                                   const jitc_context* context, const char* target,
                                                   const jitc_options* options,
                                                   jitc_executable** out_executable);

/// Saves an executable's code, with the graph and options that it came from.
JITC_API jitc_error* jitc_executable_serialize(const jitc_executable* executable,
                                               jitc_bytes** out_bytes);

/// Loads what this release or an earlier one saved. Code from another build of jitc, or that
/// `device` cannot run, is compiled again from its graph, with a line in the log. Of `options`,
/// only the paths of CUDA tools apply. Truncated or corrupt bytes are an error.
/// The bytes are code: load only what you would trust as a shared library.
JITC_API jitc_error* jitc_executable_deserialize(const void* data, size_t size,
                                                 const jitc_device* device,
                                                 const jitc_options* options,
                                                 jitc_executable** out_executable);

/// Waits for its queued launches. No call may still be using it.
JITC_API void jitc_executable_release(jitc_executable* executable);

/// Runs the executable on the caller's own arrays: one input for each parameter and one output for
/// each result, in the device's memory. Sizes are in bytes.
///
/// Nothing runs if a count or size is wrong, if a pointer is NULL (unless its array is empty) or
/// less aligned than was promised, or if an output overlaps another array that was not donated to
/// it. Inputs may overlap each other.
///
/// On the CPU the outputs are complete on return. On CUDA the work is queued on the state's stream.
/// Many threads may launch one executable at once, each with its own `state` or with NULL, which
/// borrows a state from the device and uses the default stream.
JITC_API jitc_error* jitc_executable_launch(const jitc_executable* executable,
                                            jitc_launch_state* state, const void* const* inputs,
                                            const size_t* input_sizes, size_t input_count,
                                            void* const* outputs, const size_t* output_sizes,
                                            size_t output_count);

/// The signature, in which every dimension is known. An index out of range gives NULL.
JITC_API size_t jitc_executable_parameter_count(const jitc_executable* executable);
JITC_API const jitc_type* jitc_executable_parameter_type(const jitc_executable* executable,
                                                         size_t index);
JITC_API size_t jitc_executable_result_count(const jitc_executable* executable);
JITC_API const jitc_type* jitc_executable_result_type(const jitc_executable* executable,
                                                      size_t index);
/// The index of the parameter that is donated to `result`, or -1.
JITC_API int64_t jitc_executable_donor(const jitc_executable* executable, size_t result);

JITC_API const char* jitc_executable_target(const jitc_executable* executable);
/// The number of distinct kernels.
JITC_API size_t jitc_executable_kernel_count(const jitc_executable* executable);
/// The bytes that a launch works in: for the values that pass between kernels and, if the
/// executable has a device, for what that device's threads need within a kernel.
JITC_API size_t jitc_executable_workspace_size(const jitc_executable* executable);
/// The LLVM IR as text, or NULL if it was not kept: see jitc_options_set_embed_ir().
JITC_API const char* jitc_executable_embedded_ir(const jitc_executable* executable);

/// A launch state holds a stream and a workspace, which grows to fit the executables that it is
/// used with and is freed with it. It serves one launch call at a time.
JITC_API jitc_error* jitc_launch_state_create(const jitc_device* device,
                                              jitc_launch_state** out_state);
/// Waits for queued launches that are using its workspace.
JITC_API void jitc_launch_state_release(jitc_launch_state* state);
/// Queues later launches on `stream`. NULL, the initial value, is the device's default stream.
JITC_API jitc_error* jitc_launch_state_set_stream(jitc_launch_state* state,
                                                  const jitc_stream* stream);

/// While a state is cancelled, a launch with it stops at its start or at the next iteration of a
/// loop, and returns JITC_CANCELLED with its outputs undefined. On the CPU it also stops after a
/// kernel, or between a parallel kernel's tasks. Any thread may call this, even during a launch.
JITC_API jitc_error* jitc_launch_state_set_cancelled(jitc_launch_state* state, bool cancelled);

#endif  // JITC_EXECUTABLE_H_
