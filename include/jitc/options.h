/// Options for one compile. Wherever they are taken, NULL stands for the defaults.
/// Indices and types are checked against the graph when it is compiled.
#ifndef JITC_OPTIONS_H_
#define JITC_OPTIONS_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/type.h"

typedef struct jitc_options jitc_options;

JITC_API jitc_error* jitc_options_create(jitc_options** out_options);
JITC_API void jitc_options_release(jitc_options* options);

/// Specialises for a parameter of this type. Required where the graph has unknown dimensions.
JITC_API jitc_error* jitc_options_set_parameter_type(jitc_options* options, size_t parameter,
                                                     jitc_dtype dtype, const int64_t* dims,
                                                     size_t rank);

/// Makes a function compile for each size of an unknown dimension, rather than for a class of
/// sizes.
JITC_API jitc_error* jitc_options_specialize_dimension(jitc_options* options, size_t parameter,
                                                       size_t axis);
/// Promises that an unknown dimension is at most `most`, which is positive. One compile then serves
/// every size from 0 to that, with memory planned for `most`: in a function, or in a model that is
/// compiled ahead of time, which takes the size as an argument. A larger size is an error.
JITC_API jitc_error* jitc_options_bound_dimension(jitc_options* options, size_t parameter,
                                                  size_t axis, int64_t most);

/// Makes a parameter static: its value is compiled in as a constant, so it may decide shapes.
/// A function takes the value from each call; any other compile needs the call below instead.
JITC_API jitc_error* jitc_options_set_static(jitc_options* options, size_t parameter);
/// Makes a parameter static, with this type and these `size` bytes of host memory as its value.
/// It keeps its place in the executable's signature as an empty array: launch with NULL and 0.
JITC_API jitc_error* jitc_options_set_parameter_value(jitc_options* options, size_t parameter,
                                                      jitc_dtype dtype, const int64_t* dims,
                                                      size_t rank, const void* data, size_t size);

/// Promises that arrays start at a multiple of `bytes`, a power of two up to 4096. The code relies
/// on that, and each launch checks it. The first call covers every array that the others do not
/// name. Without a promise, an array is aligned as its element is in C.
JITC_API jitc_error* jitc_options_set_alignment(jitc_options* options, size_t bytes);
JITC_API jitc_error* jitc_options_set_parameter_alignment(jitc_options* options, size_t parameter,
                                                          size_t bytes);
JITC_API jitc_error* jitc_options_set_result_alignment(jitc_options* options, size_t result,
                                                       size_t bytes);

/// Lets a launch pass one array as both `parameter` and `result`, to update it in place. They must
/// be of one size. A launch that passes two arrays still works, at the cost of a copy, and leaves
/// the input as it was. A module's `tf.aliasing_output` attributes are donations too; one made here
/// replaces those that involve its parameter or its result.
JITC_API jitc_error* jitc_options_donate(jitc_options* options, size_t parameter, size_t result);

/// Compiles for a CPU in less time, into slower code: for a kernel that will run only a few times.
/// Every numeric rule still holds, but a sum may be taken in another order. Off by default.
JITC_API jitc_error* jitc_options_set_fast_compile(jitc_options* options, bool enabled);

/// Makes a scatter on a GPU combine its updates in a fixed order, which is slower. Off by default.
JITC_API jitc_error* jitc_options_set_deterministic_scatter(jitc_options* options, bool enabled);

/// Lets a GPU of sm_80 or later round the factors of f32 matrix products and convolutions to TF32,
/// which has 11 significant bits, and multiply them on tensor cores. Off by default.
JITC_API jitc_error* jitc_options_set_tf32(jitc_options* options, bool enabled);

/// The CUDA toolkit folder that holds libdevice and ptxas; one that lacks them is an error. By
/// default jitc tries CUDA_HOME, CUDA_PATH and the usual places, and can do without. "none" makes
/// it do so.
JITC_API jitc_error* jitc_options_set_cuda_data_dir(jitc_options* options, const char* path);

/// Runs this ptxas on the PTX, and logs each kernel's registers, spills and shared memory.
JITC_API jitc_error* jitc_options_set_ptxas_path(jitc_options* options, const char* path);

/// Keeps the LLVM IR for jitc_executable_embedded_ir(). Off by default.
JITC_API jitc_error* jitc_options_set_embed_ir(jitc_options* options, bool enabled);

/// Whether exported IR has source locations. On by default.
JITC_API jitc_error* jitc_options_set_export_locations(jitc_options* options, bool enabled);

/// Makes each compile write the IR after every pass, and the passes' times, to a new folder within
/// `path`, which is created if it is missing. "", the default, writes nothing.
JITC_API jitc_error* jitc_options_set_dump_dir(jitc_options* options, const char* path);

#endif  // JITC_OPTIONS_H_
