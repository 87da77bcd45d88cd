// Matrices of weights, stored [out, in]: as the file's bf16, or as codes of 8 or 4 bits with an f16
// scale for each block of 32.
#ifndef JITC_EXAMPLES_GENERATE_MATRICES_H_
#define JITC_EXAMPLES_GENERATE_MATRICES_H_

#include "jitc/jitc.h"

typedef struct store {
  jitc_weights* weights;
  const jitc_device* cpu;  // It does the quantising.
  int bits;
  bool is_quantized;  // The codes and scales are among the weights already.
} store;

typedef struct matrix {
  jitc_value* codes;
  jitc_value* scales;  // NULL for bf16.
  int64_t columns;
  int bits;
} matrix;

// Adds the parameters for the file's matrix of this name, and quantises it if that is still to do.
matrix add_matrix(jitc_graph* g, const store* s, const char* name, int64_t rows, int64_t columns);

// These two are in f32. jitc never stores the first: a product converts each weight as it reads it.
jitc_value* all_rows(jitc_graph* g, matrix m);
jitc_value* rows_at(jitc_graph* g, matrix m, jitc_value* indices);

#endif  // JITC_EXAMPLES_GENERATE_MATRICES_H_
