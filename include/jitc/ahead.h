/// Compiles a graph into a static library that runs without jitc.
#ifndef JITC_AHEAD_H_
#define JITC_AHEAD_H_

#include "jitc/base.h"
#include "jitc/context.h"
#include "jitc/error.h"
#include "jitc/graph.h"
#include "jitc/options.h"

/// Writes NAME.h and libNAME.a into `output_dir`, which is made if it is missing. `name` is a C
/// identifier, and names the function that runs the graph. `targets` is one target as for
/// jitc_graph_compile_for_target(), or several levels of x86-64 with commas between them, of which
/// the library runs the best that its processor can. `options` must fix or bound any unknown
/// dimension that the module does not bound.
JITC_API jitc_error* jitc_graph_compile_ahead(const jitc_graph* graph, const jitc_context* context,
                                              const char* targets, const jitc_options* options,
                                              const char* name, const char* output_dir);

#endif  // JITC_AHEAD_H_
