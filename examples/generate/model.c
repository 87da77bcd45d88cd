#include "model.h"

#include <math.h>

#include "../check.h"
#include "matrices.h"
#include "shorthands.h"

enum { kMaxName = 128 };

typedef struct builder {
  jitc_graph* g;
  const config* c;
  const store* store;
  bool rounds_factors;
  int64_t layer;
  jitc_value* cache;
  jitc_value* start;      // The first token's position.
  jitc_value* stop;       // One past the last one's.
  jitc_value* positions;  // [tokens, 1]
  jitc_value* cosines;    // [tokens, head size / 2], as is the next.
  jitc_value* sines;
} builder;

void cache_dims(const config* c, int64_t dims[4]) {
  dims[0] = 2 * c->layers;
  dims[1] = c->kv_heads;
  dims[2] = c->context;
  dims[3] = c->width / c->heads;
}

// The name in the file of a part of the current layer. It lasts until the next call.
static const char* named(const builder* b, const char* part_name) {
  static char name[kMaxName];
  snprintf(name, sizeof name, "model.layers.%d.%s.weight", (int)b->layer, part_name);
  return name;
}

static jitc_value* normalized(const builder* b, jitc_value* x, const char* name) {
  jitc_graph* g = b->g;
  jitc_value* gain = jitc_graph_add_parameter(g, name, JITC_BF16, LIST(b->c->width));
  jitc_value* power = jitc_op_mean(g, BINARY(MULTIPLY, x, x), LIST(-1), true);
  jitc_value* factor = UNARY(RSQRT, BINARY(ADD, power, NUMBER(F32, b->c->epsilon)));
  return BINARY(MULTIPLY, BINARY(MULTIPLY, x, factor), CONVERT(F32, gain));
}

// x @ w.T in f32.
static jitc_value* times_transposed(jitc_graph* g, jitc_value* x, jitc_value* w) {
  jitc_attributes* how = jitc_graph_add_attributes(g);
  jitc_attributes_set_ints(how, JITC_ATTR_LHS_CONTRACTING, LIST(1));
  jitc_attributes_set_ints(how, JITC_ATTR_RHS_CONTRACTING, LIST(1));
  jitc_attributes_set_int(how, JITC_ATTR_DTYPE, JITC_F32);
  return jitc_op_dot_general(g, x, w, how);
}

static jitc_value* linear(const builder* b, jitc_value* x, const char* name, int64_t out,
                          int64_t in) {
  jitc_graph* g = b->g;
  jitc_value* w = all_rows(g, add_matrix(g, b->store, named(b, name), out, in));
  return b->rounds_factors ? times_transposed(g, CONVERT(BF16, x), CONVERT(BF16, w))
                           : times_transposed(g, x, w);
}

// [kv_heads, the heads that share each, tokens, head size]
static jitc_value* heads(const builder* b, jitc_value* x, const char* name, int64_t count) {
  const config* c = b->c;
  const int64_t size = c->width / c->heads;
  jitc_value* flat = linear(b, x, name, count * size, c->width);
  jitc_value* split = jitc_op_reshape(b->g, flat, LIST(-1, c->kv_heads, count / c->kv_heads, size));
  return jitc_op_transpose(b->g, split, LIST(1, 2, 0, 3));
}

static jitc_value* rotated(const builder* b, jitc_value* x) {
  jitc_graph* g = b->g;
  const int64_t half = b->c->width / b->c->heads / 2;
  jitc_value* u = part(g, x, 3, 0, half);
  jitc_value* v = part(g, x, 3, half, 2 * half);
  return JOIN(3, BINARY(SUBTRACT, BINARY(MULTIPLY, u, b->cosines), BINARY(MULTIPLY, v, b->sines)),
              BINARY(ADD, BINARY(MULTIPLY, v, b->cosines), BINARY(MULTIPLY, u, b->sines)));
}

static void remember(builder* b, int64_t slot, jitc_value* x) {
  jitc_graph* g = b->g;
  jitc_value* starts[] = {NUMBER(I32, (double)slot), NUMBER(I32, 0), b->start, NUMBER(I32, 0)};
  b->cache = jitc_op_dynamic_update_slice(g, b->cache, jitc_op_transpose(g, x, LIST(1, 0, 2, 3)),
                                          starts, 4);
}

// [kv_heads, the positions so far, head size]. Kernels skip the rest of the cache.
static jitc_value* recall(const builder* b, int64_t slot) {
  jitc_graph* g = b->g;
  jitc_value* all = jitc_op_reshape(g, part(g, b->cache, 0, slot, slot + 1),
                                    LIST(b->c->kv_heads, b->c->context, -1));
  return jitc_op_slice_range(g, all, 1, NULL, b->stop, 1);
}

// For each of the kv_heads, sums over the last axis of `x` and this one of `y`.
static jitc_value* contract(jitc_graph* g, jitc_value* x, jitc_value* y, int64_t axis) {
  jitc_attributes* axes = jitc_graph_add_attributes(g);
  jitc_attributes_set_ints(axes, JITC_ATTR_LHS_BATCHING, LIST(0));
  jitc_attributes_set_ints(axes, JITC_ATTR_RHS_BATCHING, LIST(0));
  jitc_attributes_set_ints(axes, JITC_ATTR_LHS_CONTRACTING, LIST(3));
  jitc_attributes_set_ints(axes, JITC_ATTR_RHS_CONTRACTING, LIST(axis));
  return jitc_op_dot_general(g, x, y, axes);
}

static jitc_value* attention(builder* b, jitc_value* x) {
  jitc_graph* g = b->g;
  const config* c = b->c;
  jitc_value* queries = rotated(b, heads(b, x, "self_attn.q_proj", c->heads));
  remember(b, 2 * b->layer, rotated(b, heads(b, x, "self_attn.k_proj", c->kv_heads)));
  remember(b, 2 * b->layer + 1, heads(b, x, "self_attn.v_proj", c->kv_heads));

  jitc_value* scores = contract(g, queries, recall(b, 2 * b->layer), 2);
  scores = BINARY(MULTIPLY, scores, NUMBER(F32, sqrt((double)c->heads / (double)c->width)));
  jitc_value* seen =
      jitc_op_slice_range(g, jitc_op_iota(g, JITC_I32, LIST(c->context), 0), 0, NULL, b->stop, 1);
  scores = jitc_op_select(g, jitc_op_compare(g, JITC_LE, seen, b->positions), scores,
                          NUMBER(F32, -INFINITY));
  jitc_value* mixed = contract(g, jitc_op_softmax(g, scores, -1), recall(b, 2 * b->layer + 1), 1);
  mixed = jitc_op_reshape(g, jitc_op_transpose(g, mixed, LIST(2, 0, 1, 3)), LIST(-1, c->width));
  return linear(b, mixed, "self_attn.o_proj", c->width, c->width);
}

static jitc_value* feed_forward(const builder* b, jitc_value* x) {
  jitc_graph* g = b->g;
  const config* c = b->c;
  jitc_value* gate = linear(b, x, "mlp.gate_proj", c->hidden, c->width);
  jitc_value* up = linear(b, x, "mlp.up_proj", c->hidden, c->width);
  jitc_value* gated = BINARY(MULTIPLY, BINARY(MULTIPLY, gate, UNARY(LOGISTIC, gate)), up);
  return linear(b, gated, "mlp.down_proj", c->width, c->hidden);
}

static void add_positions(builder* b, jitc_value* tokens) {
  jitc_graph* g = b->g;
  const int64_t half = b->c->width / b->c->heads / 2;
  jitc_value* count = jitc_op_get_dimension_size(g, tokens, 0);
  b->stop = BINARY(ADD, b->start, count);
  b->positions =
      jitc_op_reshape(g, BINARY(ADD, jitc_op_arange(g, JITC_I32, count), b->start), LIST(-1, 1));
  jitc_value* exponents =
      BINARY(DIVIDE, jitc_op_iota(g, JITC_F32, LIST(half), 0), NUMBER(F32, (double)-half));
  jitc_value* angles = BINARY(MULTIPLY, CONVERT(F32, b->positions),
                              BINARY(POWER, NUMBER(F32, b->c->rope_theta), exponents));
  b->cosines = UNARY(COS, angles);
  b->sines = UNARY(SIN, angles);
}

static jitc_graph* build(const config* c, const store* s, bool rounds_factors) {
  jitc_graph* g = jitc_graph_create("llama");
  builder b = {.g = g, .c = c, .store = s, .rounds_factors = rounds_factors};
  const char* inputs[] = {"tokens", "start", "cache"};
  int64_t dims[4];
  cache_dims(c, dims);
  jitc_value* tokens = jitc_graph_add_parameter(g, inputs[0], JITC_I32, LIST(JITC_UNKNOWN_DIM));
  b.start = jitc_graph_add_parameter(g, inputs[1], JITC_I32, NULL, 0);
  b.cache = jitc_graph_add_parameter(g, inputs[2], JITC_F32, dims, 4);
  add_positions(&b, tokens);

  const matrix embeddings = add_matrix(g, s, "model.embed_tokens.weight", c->vocabulary, c->width);
  jitc_value* x = rows_at(g, embeddings, tokens);
  for (; b.layer < c->layers; ++b.layer) {
    x = BINARY(ADD, x, attention(&b, normalized(&b, x, named(&b, "input_layernorm"))));
    x = BINARY(ADD, x, feed_forward(&b, normalized(&b, x, named(&b, "post_attention_layernorm"))));
  }
  jitc_value* end[] = {NUMBER(I32, INT32_MAX), NUMBER(I32, 0)};  // It is clamped to the last row.
  jitc_value* last = jitc_op_dynamic_slice(g, x, end, LIST(1, c->width));
  jitc_value* logits =
      times_transposed(g, normalized(&b, last, "model.norm.weight"), all_rows(g, embeddings));
  check(jitc_graph_finish(
      g, (jitc_value*[]){jitc_op_argmax(g, logits, 1, false, JITC_I32), b.cache}, 2));

  jitc_graph* bound;
  check(jitc_graph_bind_weights(g, s->weights, inputs, 3, &bound));
  jitc_graph_release(g);
  return bound;
}

model load_model(const config* c, const char* safetensors, const jitc_device* cpu) {
  store s = {.cpu = cpu, .bits = c->bits};
  check(jitc_weights_create(&s.weights));
  check(jitc_weights_map_file(s.weights, safetensors));
  model m = {.prompt = build(c, &s, true)};
  s.is_quantized = true;
  m.token = build(c, &s, false);
  jitc_weights_release(s.weights);
  return m;
}
