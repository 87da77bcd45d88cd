/// A profile says where the time of one launch went.
#ifndef JITC_PROFILE_H_
#define JITC_PROFILE_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/executable.h"

typedef struct jitc_profile jitc_profile;

/// Does what jitc_executable_launch() does, and times each kernel. Any executable on a CPU device
/// can be profiled; on other devices this is JITC_UNSUPPORTED, and nothing runs.
JITC_API jitc_error* jitc_executable_profile(const jitc_executable* executable,
                                             jitc_launch_state* state, const void* const* inputs,
                                             const size_t* input_sizes, size_t input_count,
                                             void* const* outputs, const size_t* output_sizes,
                                             size_t output_count, jitc_profile** out_profile);
JITC_API void jitc_profile_release(jitc_profile* profile);

/// There is an entry for each distinct kernel, and a last one for the copies between kernels. Every
/// profile of one executable has the same entries. An index out of range gives 0 or NULL.
JITC_API size_t jitc_profile_entry_count(const jitc_profile* profile);
/// The name that exported IR uses, such as "kernel_3", and a few words for people.
JITC_API const char* jitc_profile_name(const jitc_profile* profile, size_t entry);
JITC_API const char* jitc_profile_description(const jitc_profile* profile, size_t entry);

/// How often the kernel ran, and the totals over those runs. The time is wall time. The bytes that
/// it read and wrote, each counted once a run, and its floating-point operations are estimates from
/// its loops. Either is 0 if it depends on the data.
JITC_API uint64_t jitc_profile_run_count(const jitc_profile* profile, size_t entry);
JITC_API double jitc_profile_seconds(const jitc_profile* profile, size_t entry);
JITC_API double jitc_profile_bytes(const jitc_profile* profile, size_t entry);
JITC_API double jitc_profile_flops(const jitc_profile* profile, size_t entry);

#endif  // JITC_PROFILE_H_
