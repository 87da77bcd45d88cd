/// A graph is a function from arrays to arrays. Read one from a file, or build one: add
/// parameters and ops, then finish it. A finished graph never changes. It can be compiled, or be a
/// region of an op in another graph: a loop's body, a reduction's combiner, a called function.
///
/// Build freely and check once. A call that adds to a graph returns no error: the graph keeps its
/// first one, that call and later ones return NULL, and jitc_graph_finish() reports it.
/// Adding to a graph that is finished does nothing, and returns NULL.
#ifndef JITC_GRAPH_H_
#define JITC_GRAPH_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/type.h"

typedef struct jitc_graph jitc_graph;
/// An array that a graph computes. It is borrowed from that graph, and usable only there and in
/// the graphs that are nested in it.
typedef struct jitc_value jitc_value;

/// Starts an empty graph. `name` is for people, and may be NULL. Returns NULL if memory has run
/// out, which jitc_graph_finish() reports like any other error.
JITC_API jitc_graph* jitc_graph_create(const char* name);
/// Starts a graph that may use the values of `outer`, and of the graphs that `outer` may use. It
/// can only be a callee, a branch, or a loop's condition or body there.
JITC_API jitc_graph* jitc_graph_create_nested(jitc_graph* outer, const char* name);
JITC_API void jitc_graph_release(jitc_graph* graph);

/// Reads a model into a finished graph: StableHLO as text or bytecode, the bytes of JAX's
/// Exported.serialize(), or ONNX. `file_name` is only quoted in errors, and may be NULL.
JITC_API jitc_error* jitc_graph_parse(const void* source, size_t size, const char* file_name,
                                      jitc_graph** out_graph);

/// The same from a file. An ONNX model's external data are read from its folder.
JITC_API jitc_error* jitc_graph_load(const char* path, jitc_graph** out_graph);

/// Adds the next parameter. Its `dims` may include JITC_UNKNOWN_DIM, and `name` may be NULL.
JITC_API jitc_value* jitc_graph_add_parameter(jitc_graph* graph, const char* name, jitc_dtype dtype,
                                              const int64_t* dims, size_t rank);

/// Names dimension `axis` of `x`; a negative axis counts from the last. Dimensions that have one
/// name in a graph must be of one size, or compiling fails with an error that quotes the name.
/// Name them before the ops that use them. A name is made of ASCII letters, digits and '_'.
JITC_API void jitc_graph_name_dimension(jitc_graph* graph, jitc_value* x, int64_t axis,
                                        const char* name);

/// Gives the ops that are added from now on a position in the caller's own source, which their
/// errors and exported IR quote. Line 0 is no position.
JITC_API void jitc_graph_set_location(jitc_graph* graph, const char* file, int32_t line,
                                      int32_t column);

/// Returns a copy of the graph's first error, or NULL if it has none so far.
JITC_API jitc_error* jitc_graph_check(const jitc_graph* graph);

/// Names the graph's results and ends its building. Returns the graph's first error, which stays
/// with it: compiling it or using it as a region reports that again.
JITC_API jitc_error* jitc_graph_finish(jitc_graph* graph, jitc_value* const* results,
                                       size_t result_count);

/// The signature of a finished graph. An index out of range gives NULL, and a name may be empty.
JITC_API size_t jitc_graph_parameter_count(const jitc_graph* graph);
JITC_API const jitc_type* jitc_graph_parameter_type(const jitc_graph* graph, size_t index);
JITC_API const char* jitc_graph_parameter_name(const jitc_graph* graph, size_t index);
JITC_API size_t jitc_graph_result_count(const jitc_graph* graph);
JITC_API const jitc_type* jitc_graph_result_type(const jitc_graph* graph, size_t index);
JITC_API const char* jitc_graph_result_name(const jitc_graph* graph, size_t index);

/// The index of the first parameter or result of that name, or -1 if there is none.
JITC_API int64_t jitc_graph_find_parameter(const jitc_graph* graph, const char* name);
JITC_API int64_t jitc_graph_find_result(const jitc_graph* graph, const char* name);

JITC_API const jitc_type* jitc_value_type(const jitc_value* value);

#endif  // JITC_GRAPH_H_
