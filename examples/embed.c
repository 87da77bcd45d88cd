// Compares sentences by their embeddings, with an encoder in an ONNX file such as onnx/model.onnx
// of Xenova/all-MiniLM-L6-v2. A sentence is a list of token ids:
//
//   embed model.onnx "101 1037 4937 2938 102" "101 1996 18401 2003 3564 102" "101 7773 2709 102"
//
// It prints the cosine between the first sentence and each other one.
#include <stdio.h>
#include <stdlib.h>

#include "check.h"

enum { kMaxTokens = 512, kMaxInputs = 3 };

static void fail(const char* message) {
  fprintf(stderr, "embed: %s\n", message);
  exit(1);
}

// Adds to the encoder a mean over the tokens, scaled to length 1, so that all of it is compiled.
static jitc_graph* sentence_embedder(const jitc_graph* encoder) {
  const int64_t dims[] = {1, JITC_UNKNOWN_DIM};
  jitc_graph* g = jitc_graph_create("embed");
  jitc_value* ids = jitc_graph_add_parameter(g, "ids", JITC_I64, dims, 2);
  jitc_value* zeros = jitc_op_binary(g, JITC_OP_SUBTRACT, ids, ids);
  jitc_value* ones = jitc_op_binary(g, JITC_OP_ADD, zeros, jitc_op_scalar_like(g, ids, 1));

  const size_t count = jitc_graph_parameter_count(encoder);
  const int64_t ids_at = jitc_graph_find_parameter(encoder, "input_ids");
  const int64_t mask_at = jitc_graph_find_parameter(encoder, "attention_mask");
  if (ids_at < 0 || mask_at < 0 || count > kMaxInputs) {
    fail("the model must take input_ids, attention_mask and perhaps token_type_ids");
  }
  jitc_value* arguments[kMaxInputs] = {zeros, zeros, zeros};
  arguments[ids_at] = ids;
  arguments[mask_at] = ones;
  jitc_value* tokens;
  jitc_op_call(g, encoder, arguments, count, &tokens, 1);

  const int64_t rows[] = {0, 1}, features = 0;
  jitc_value* sum = jitc_op_sum(g, tokens, rows, 2, false);
  jitc_value* squares = jitc_op_binary(g, JITC_OP_MULTIPLY, sum, sum);
  jitc_value* norm = jitc_op_unary(g, JITC_OP_SQRT, jitc_op_sum(g, squares, &features, 1, false));
  jitc_value* embedding = jitc_op_binary(g, JITC_OP_DIVIDE, sum, norm);
  check(jitc_graph_finish(g, &embedding, 1));
  return g;
}

static void* allocate(void* where, size_t result, const int64_t* dims, size_t rank, size_t size) {
  (void)result, (void)dims, (void)rank;
  return *(void**)where = malloc(size);
}

// The caller frees the result, which has `*width` elements.
static float* embed(const jitc_function* embedder, const char* sentence, int64_t* width) {
  int64_t ids[kMaxTokens], dims[] = {1, 0};
  for (char* end; *sentence != '\0'; sentence = end) {
    if (dims[1] == kMaxTokens) fail("a sentence has too many tokens");
    ids[dims[1]++] = strtoll(sentence, &end, 10);
    if (end == sentence) fail("a sentence must be token ids with spaces between them");
  }
  const jitc_view input = {
      .data = ids, .dtype = JITC_I64, .rank = 2, .dims = dims, .size = sizeof ids};
  void* embedding = NULL;
  check(
      jitc_function_run(embedder, NULL, &input, 1, NULL, 1, allocate, (void*)&embedding, width, 1));
  return embedding;
}

int main(int argc, char** argv) {
  if (argc < 4) fail("give a model and at least two sentences");
  jitc_graph* encoder;
  check(jitc_graph_load(argv[1], &encoder));
  jitc_graph* graph = sentence_embedder(encoder);

  jitc_device* device = open_cpu();
  jitc_function* embedder;
  check(jitc_function_create(graph, device, NULL, &embedder));

  int64_t width;
  float* first = embed(embedder, argv[2], &width);
  for (int i = 3; i < argc; ++i) {
    float* other = embed(embedder, argv[i], &width);
    float cosine = 0;
    for (int64_t j = 0; j < width; ++j) cosine += first[j] * other[j];
    printf("%.3f\n", cosine);
    free(other);
  }

  free(first);
  jitc_function_release(embedder);
  jitc_device_release(device);

  jitc_graph_release(graph);
  jitc_graph_release(encoder);
}
