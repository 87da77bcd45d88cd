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

// The name of a matrix's codes or scales. It lasts until the next call.
static const char* part_name(const char* name, int i) {
  static char own[kMaxName];
  snprintf(own, sizeof own, "%s.%s", name, i == 0 ? "codes" : "scales");
  return own;
}

static void quantize(const store* s, const char* name, int64_t rows, int64_t columns) {
  jitc_graph* general = quantizer(name, rows, columns, s->bits);
  jitc_graph* bound;
  jitc_executable* executable;
  check(jitc_graph_bind_weights(general, s->weights, &name, 0, &bound));
  check(jitc_graph_compile(bound, s->cpu, NULL, &executable));
  void* data[kParts];
  size_t sizes[kParts];
  for (int i = 0; i < kParts; ++i) {
    sizes[i] = jitc_type_byte_size(jitc_graph_result_type(bound, i));
    data[i] = malloc(sizes[i]);
  }
  check(jitc_executable_launch(executable, NULL, NULL, NULL, 0, data, sizes, kParts));
  for (int i = 0; i < kParts; ++i) {
    const jitc_type* type = jitc_graph_result_type(bound, i);
    check(jitc_weights_add(s->weights, part_name(name, i), jitc_type_dtype(type),
                           jitc_type_dims(type), 3, data[i], sizes[i]));
    free(data[i]);
  }
  jitc_executable_release(executable);
  jitc_graph_release(bound);
  jitc_graph_release(general);
}

matrix add_matrix(jitc_graph* g, const store* s, const char* name, int64_t rows, int64_t columns) {
  matrix m = {.columns = columns, .bits = s->bits};
  if (s->bits == 16) {
    m.codes = jitc_graph_add_parameter(g, name, JITC_BF16, LIST(rows, columns));
    return m;
  }
  if (!s->is_quantized) quantize(s, name, rows, columns);
  m.codes = jitc_graph_add_parameter(g, part_name(name, 0), s->bits == 8 ? JITC_I8 : JITC_U8,
                                     LIST(rows, columns / kBlock, kBlock * s->bits / 8));
  m.scales =
      jitc_graph_add_parameter(g, part_name(name, 1), JITC_F16, LIST(rows, columns / kBlock, 1));
  return m;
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
