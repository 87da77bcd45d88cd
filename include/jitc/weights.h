/// Named arrays that take the place of a graph's parameters. They become its constants: each is
/// held once and packed once, for all the shapes that the graph is compiled for.
#ifndef JITC_WEIGHTS_H_
#define JITC_WEIGHTS_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/graph.h"
#include "jitc/type.h"

typedef struct jitc_weights jitc_weights;

JITC_API jitc_error* jitc_weights_create(jitc_weights** out_weights);
JITC_API void jitc_weights_release(jitc_weights* weights);

/// Adds a copy of a dense array. A name that is there already is an error.
JITC_API jitc_error* jitc_weights_add(jitc_weights* weights, const char* name, jitc_dtype dtype,
                                      const int64_t* dims, size_t rank, const void* data,
                                      size_t size);

/// Adds all the arrays of a safetensors file, or none if it fails. The file is mapped, not copied:
/// it may be deleted or replaced, but not written to while anything that was made from it is in
/// use.
JITC_API jitc_error* jitc_weights_map_file(jitc_weights* weights, const char* path);

/// Makes a finished graph like `graph`, without the parameters that have a weight of their name.
/// Names also match if their keys do, so JAX's `params['dense'][0]` finds `dense.0`. A weight of
/// another type or shape is an error; one that no parameter asks for is ignored.
///
/// `inputs` names the parameters that are to stay. Any other that has a name then needs a weight,
/// and the error lists those that lack one. If `inputs` is NULL, those simply stay.
JITC_API jitc_error* jitc_graph_bind_weights(const jitc_graph* graph, const jitc_weights* weights,
                                             const char* const* inputs, size_t input_count,
                                             jitc_graph** out_graph);

#endif  // JITC_WEIGHTS_H_
