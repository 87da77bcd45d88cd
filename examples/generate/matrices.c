#include "matrices.h"

#include "../check.h"
#include "shorthands.h"

enum { kBlock = 32, kParts = 2, kMaxName = 128 };

// (matrix) -> (codes, scales). Of 4-bit codes, a block's first half are its bytes' low bits.
static jitc_graph* quantizer(const char* name, int64_t rows, int64_t columns, int bits) {
  jitc_graph* g = jitc_graph_create("quantize");
  jitc_value* given = jitc_graph_add_parameter(g, name, JITC_BF16, LIST(rows, columns));
  jitc_value* blocks = jitc_op_reshape(g, CONVERT(F32, given), LIST(rows, -1, kBlock));
  jitc_value* most = jitc_op_max(g, blocks, LIST(2), true);
  jitc_value* least = jitc_op_min(g, blocks, LIST(2), true);
  jitc_value* peak =
      jitc_op_select(g, jitc_op_compare(g, JITC_GT, most, UNARY(NEGATE, least)), most, least);
  // The peak becomes the most negative code, so that no code goes unused.
  jitc_value* scales = CONVERT(F16, BINARY(DIVIDE, peak, NUMBER(F32, -(1 << (bits - 1)))));
  jitc_value* steps = UNARY(ROUND_EVEN, BINARY(DIVIDE, blocks, CONVERT(F32, scales)));
  jitc_value* codes = CONVERT(I8, steps);
  if (bits == 4) {
    codes = CONVERT(U8, CONVERT(U4, BINARY(ADD, steps, NUMBER(F32, 8))));
    codes = BINARY(OR, part(g, codes, 2, 0, kBlock / 2),
                   BINARY(SHIFT_LEFT, part(g, codes, 2, kBlock / 2, kBlock), NUMBER(U8, 4)));
  }
  check(jitc_graph_finish(g, (jitc_value*[]){codes, scales}, kParts));
  return g;
}

matrix add_matrix(jitc_graph* g, const store* s, const char* name, int64_t rows, int64_t columns) {
  if (s->bits == 16) {
    return (matrix){jitc_graph_add_parameter(g, name, JITC_BF16, LIST(rows, columns)), NULL,
                    columns, 16};
  }
  jitc_graph* general = quantizer(name, rows, columns, s->bits);
  jitc_graph* bound;
  jitc_executable* quantize;
  check(jitc_graph_bind_weights(general, s->weights, &name, 0, &bound));
  check(jitc_graph_compile(bound, s->cpu, NULL, &quantize));
  void* data[kParts];
  size_t sizes[kParts];
  for (int i = 0; i < kParts; ++i) {
    sizes[i] = jitc_type_byte_size(jitc_graph_result_type(bound, i));
    data[i] = malloc(sizes[i]);
  }
  check(jitc_executable_launch(quantize, NULL, NULL, NULL, 0, data, sizes, kParts));

  jitc_value* parts[kParts];
  for (int i = 0; i < kParts; ++i) {
    const jitc_type* type = jitc_graph_result_type(bound, i);
    const jitc_dtype dtype = jitc_type_dtype(type);
    char own[kMaxName];
    snprintf(own, sizeof own, "%s.%s", name, i == 0 ? "codes" : "scales");
    check(jitc_weights_add(s->weights, own, dtype, jitc_type_dims(type), 3, data[i], sizes[i]));
    parts[i] = jitc_graph_add_parameter(g, own, dtype, jitc_type_dims(type), 3);
    free(data[i]);
  }
  jitc_executable_release(quantize);
  jitc_graph_release(bound);
  jitc_graph_release(general);
  return (matrix){parts[0], parts[1], columns, s->bits};
}

jitc_value* all_rows(jitc_graph* g, matrix m) {
  jitc_value* steps = CONVERT(F32, m.codes);
  if (m.bits == 16) return steps;
  if (m.bits == 4) {
    jitc_value* low = BINARY(AND, m.codes, NUMBER(U8, 15));
    jitc_value* high = BINARY(SHIFT_RIGHT_LOGICAL, m.codes, NUMBER(U8, 4));
    steps = BINARY(SUBTRACT, CONVERT(F32, JOIN(2, low, high)), NUMBER(F32, 8));
  }
  return jitc_op_reshape(g, BINARY(MULTIPLY, steps, CONVERT(F32, m.scales)), LIST(-1, m.columns));
}

jitc_value* rows_at(jitc_graph* g, matrix m, jitc_value* indices) {
  jitc_attributes* whole_rows = jitc_graph_add_attributes(g);
  jitc_attributes_set_ints(whole_rows, JITC_ATTR_SIZES, LIST(1, m.columns));
  jitc_attributes_set_ints(whole_rows, JITC_ATTR_WINDOW_DIMS, LIST(1));
  jitc_attributes_set_ints(whole_rows, JITC_ATTR_COLLAPSED_DIMS, LIST(0));
  jitc_attributes_set_ints(whole_rows, JITC_ATTR_INDEX_MAP, LIST(0));
  jitc_attributes_set_int(whole_rows, JITC_ATTR_INDEX_VECTOR_DIM, 1);
  return jitc_op_gather(g, all_rows(g, m), indices, whole_rows);
}
