/// Reads a StableHLO module that is meant for several devices, as the graph that each of them runs.
/// Its launches exchange arrays as collectives.h describes.
#ifndef JITC_PARTITION_H_
#define JITC_PARTITION_H_

#include "jitc/base.h"
#include "jitc/error.h"
#include "jitc/graph.h"

/// As jitc_graph_parse(), for `replicas * partitions` launches, whose ranks are
/// `replica * partitions + partition`. Each parameter and result of the graph is the tile of the
/// module's array that one rank holds. Replicas have arrays of their own.
///
/// A parameter without a sharding is whole. A result without one is tiled as its value was last.
JITC_API jitc_error* jitc_graph_parse_partitioned(const void* source, size_t size,
                                                  const char* file_name, size_t replicas,
                                                  size_t partitions, jitc_graph** out_graph);

/// How an array is cut into equal tiles among the partitions, of which several may hold one tile.
/// It is borrowed from its graph.
typedef struct jitc_tiling jitc_tiling;

/// NULL for an array that every partition holds whole, for an index out of range, and for a graph
/// that jitc_graph_parse_partitioned() did not make.
JITC_API const jitc_tiling* jitc_graph_parameter_tiling(const jitc_graph* graph, size_t index);
JITC_API const jitc_tiling* jitc_graph_result_tiling(const jitc_graph* graph, size_t index);

/// The number of tiles along `axis`. It is 1 for NULL, or for an axis out of range.
JITC_API int64_t jitc_tiling_count(const jitc_tiling* tiling, size_t axis);
/// Which of them `partition` holds. It is 0 for NULL, or for an argument out of range.
JITC_API int64_t jitc_tiling_position(const jitc_tiling* tiling, size_t partition, size_t axis);

#endif  // JITC_PARTITION_H_
