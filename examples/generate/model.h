// A language model of the Llama family, with its embeddings tied to its output.
#ifndef JITC_EXAMPLES_GENERATE_MODEL_H_
#define JITC_EXAMPLES_GENERATE_MODEL_H_

#include "jitc/jitc.h"

// From the model's config.json.
typedef struct config {
  int64_t layers, width, heads, kv_heads, hidden, vocabulary;
  double rope_theta, epsilon;
  int64_t context;  // The most tokens that the cache holds.
  int bits;         // Of a weight: 16, 8 or 4.
} config;

// The cache is f32 [2 * layers, kv_heads, context, width / heads].
void cache_dims(const config* c, int64_t dims[4]);

// Both are (tokens, the first one's position, cache) -> (the likeliest next token, cache), on the
// same weights. The first rounds the factors of its products to bf16, which is faster for many
// tokens.
typedef struct model {
  jitc_graph* prompt;
  jitc_graph* token;
} model;

model load_model(const config* c, const char* safetensors, const jitc_device* cpu);

#endif  // JITC_EXAMPLES_GENERATE_MODEL_H_
