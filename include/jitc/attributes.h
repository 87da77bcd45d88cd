/// Named compile-time arguments, for the ops that have too many to list in a call.
/// Comments give StableHLO's names where they differ. Errors are kept by the graph: see graph.h.
#ifndef JITC_ATTRIBUTES_H_
#define JITC_ATTRIBUTES_H_

#include "jitc/base.h"
#include "jitc/graph.h"

/// Borrowed from a graph, and usable for any number of its ops.
typedef struct jitc_attributes jitc_attributes;

typedef int32_t jitc_attribute;
enum {
  // Integers. A flag is 0 or 1.
  JITC_ATTR_ALGORITHM = 1,  ///< A jitc_rng_algorithm.
  JITC_ATTR_BATCH_GROUPS = 2,
  JITC_ATTR_DIMENSION = 3,
  JITC_ATTR_DIRECTION = 4,  ///< A jitc_comparison.
  JITC_ATTR_DTYPE = 5,      ///< The result's jitc_dtype.
  JITC_ATTR_EXPONENT_BITS = 6,
  JITC_ATTR_FEATURE_GROUPS = 7,
  JITC_ATTR_FFT_TYPE = 8,  ///< A jitc_fft_type.
  JITC_ATTR_INDEX_VECTOR_DIM = 9,
  JITC_ATTR_K = 10,
  JITC_ATTR_LEFT_SIDE = 11,
  JITC_ATTR_LOWER = 12,
  JITC_ATTR_MANTISSA_BITS = 13,
  JITC_ATTR_REVERSE = 14,
  JITC_ATTR_TOTAL_ORDER = 15,
  JITC_ATTR_TRANSPOSE = 16,  ///< A jitc_transpose.
  JITC_ATTR_UNIQUE_INDICES = 17,
  JITC_ATTR_UNIT_DIAGONAL = 18,
  JITC_ATTR_FULL_PRECISION = 19,  ///< Keeps the tf32 option from rounding this product's factors.

  // Lists of integers.
  JITC_ATTR_BASE_DILATIONS = 1001,  ///< Also lhs_dilation.
  JITC_ATTR_COLLAPSED_DIMS = 1002,  ///< collapsed_slice_dims, inserted_window_dims
  JITC_ATTR_DIMENSIONS = 1003,      ///< Also broadcast_dimensions and permutation.
  JITC_ATTR_INDEX_MAP = 1004,       ///< start_index_map, scatter_dims_to_operand_dims
  JITC_ATTR_INDICES_BATCHING_DIMS = 1005,
  JITC_ATTR_INPUT_LAYOUT = 1006,   ///< The positions of: batch, feature, spatial...
  JITC_ATTR_KERNEL_LAYOUT = 1007,  ///< Output feature, input feature, spatial...
  JITC_ATTR_LHS_BATCHING = 1008,
  JITC_ATTR_LHS_CONTRACTING = 1009,
  JITC_ATTR_LIMITS = 1010,
  JITC_ATTR_OPERAND_BATCHING_DIMS = 1011,
  JITC_ATTR_OUTPUT_LAYOUT = 1012,  ///< Batch, feature, spatial...
  JITC_ATTR_PADDING_HIGH = 1013,
  JITC_ATTR_PADDING_INTERIOR = 1014,
  JITC_ATTR_PADDING_LOW = 1015,
  JITC_ATTR_RHS_BATCHING = 1016,
  JITC_ATTR_RHS_CONTRACTING = 1017,
  JITC_ATTR_SHAPE = 1018,  ///< The result's, as far as it is known.
  JITC_ATTR_SIZES = 1019,  ///< slice_sizes, window_dimensions, fft_length
  JITC_ATTR_STARTS = 1020,
  JITC_ATTR_STRIDES = 1021,
  JITC_ATTR_WINDOW_DILATIONS = 1022,  ///< Also rhs_dilation.
  JITC_ATTR_WINDOW_DIMS = 1023,       ///< offset_dims, update_window_dims
  JITC_ATTR_WINDOW_REVERSAL = 1024,

  // Text.
  JITC_ATTR_MESSAGE = 2001
};

JITC_API jitc_attributes* jitc_graph_add_attributes(jitc_graph* graph);

JITC_API void jitc_attributes_set_int(jitc_attributes* attributes, jitc_attribute key,
                                      int64_t value);
JITC_API void jitc_attributes_set_ints(jitc_attributes* attributes, jitc_attribute key,
                                       const int64_t* values, size_t count);
JITC_API void jitc_attributes_set_text(jitc_attributes* attributes, jitc_attribute key,
                                       const char* text);

#endif  // JITC_ATTRIBUTES_H_
