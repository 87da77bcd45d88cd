/// jitc compiles tensor programs to fused native code, at run time.
///
///     context -> device ----.
///     graph (built or read) -+-> executable -> launch
///                            '-> function ---> call
///
/// These rules hold for every function, unless its comment says otherwise.
///
/// Errors. A call that can fail returns NULL on success, or else an error that the caller releases.
/// It then leaves NULL in its `out_` handle. A NULL handle is an error; a call that cannot report
/// one returns 0 or NULL for it. Calls that add to a graph report their errors later: see graph.h.
///
/// Ownership. A handle from `*_create` or from an `out_` parameter is the caller's, to release once
/// with its `*_release`, which accepts NULL. Handles may be released in any order and on any
/// thread, since each keeps alive what it needs. Any other pointer that a call returns is borrowed,
/// and lasts as long as the handle that it came from. jitc copies the arguments that it keeps.
///
/// Threads. Calls may run at the same time unless one of them takes a shared handle as non-const.
///
/// Text. Names and paths end with a NUL. Data and source text are a pointer and a length; the
/// pointer may be NULL when the length is 0.
///
/// Stability. Functions and constants are only ever added. Be ready for codes newer than you know.
#ifndef JITC_JITC_H_
#define JITC_JITC_H_

#include "jitc/ahead.h"
#include "jitc/array_ops.h"
#include "jitc/attributes.h"
#include "jitc/base.h"
#include "jitc/cache.h"
#include "jitc/channels.h"
#include "jitc/collectives.h"
#include "jitc/context.h"
#include "jitc/custom_call.h"
#include "jitc/device.h"
#include "jitc/dlpack.h"
#include "jitc/elementwise.h"
#include "jitc/error.h"
#include "jitc/executable.h"
#include "jitc/export.h"
#include "jitc/function.h"
#include "jitc/graph.h"
#include "jitc/host.h"
#include "jitc/linear_algebra.h"
#include "jitc/ops.h"
#include "jitc/options.h"
#include "jitc/partition.h"
#include "jitc/profile.h"
#include "jitc/random.h"
#include "jitc/size_ops.h"
#include "jitc/transform.h"
#include "jitc/type.h"
#include "jitc/weights.h"

#endif  // JITC_JITC_H_
