// Times models that were compiled ahead of time, next to the JIT's code for the same modules.
#include <string.h>

#include "bench/timing.h"
#include "classify.h"
#include "dense_layer.h"
#include "examples/check.h"

enum { kRounds = 9, kMostElements = 512 * 512 };

typedef struct {
  const char* (*ahead)(const float*, float*);
  jitc_executable* jit;
  size_t input_size;
  size_t output_size;
} model;

static float x[kMostElements], y[kMostElements], expected[kMostElements];

static void call_ahead(const void* data) {
  if (((const model*)data)->ahead(x, y) != NULL) abort();
}

static void call_jit(const void* data) {
  const model* m = data;
  check(jitc_executable_launch(m->jit, NULL, (const void*[]){x}, &m->input_size, 1, (void*[]){y},
                               &m->output_size, 1));
}

static jitc_executable* compile(const jitc_device* device, const char* path) {
  static char text[1 << 12];
  FILE* file = fopen(path, "rb");
  if (file == NULL) perror(path), exit(1);
  const size_t size = fread(text, 1, sizeof text, file);
  fclose(file);
  jitc_graph* graph;
  jitc_executable* executable;
  check(jitc_graph_parse(text, size, path, &graph));
  check(jitc_graph_compile(graph, device, NULL, &executable));
  jitc_graph_release(graph);
  return executable;
}

// Returns whether both give the same bits.
static bool compare(const jitc_device* device, const char* path,
                    const char* (*ahead)(const float*, float*)) {
  jitc_executable* jit = compile(device, path);
  const model m = {ahead, jit, jitc_type_byte_size(jitc_executable_parameter_type(jit, 0)),
                   jitc_type_byte_size(jitc_executable_result_type(jit, 0))};
  call_jit(&m);
  memcpy(expected, y, m.output_size);
  memset(y, 0, m.output_size);
  call_ahead(&m);
  const bool is_same = memcmp(expected, y, m.output_size) == 0;

  double ahead_ns[kRounds];
  double jit_ns[kRounds];
  for (int round = 0; round < kRounds; ++round) {
    ahead_ns[round] = median_call_ns(call_ahead, &m, 5e7);
    jit_ns[round] = median_call_ns(call_jit, &m, 5e7);
  }
  printf("%s: ahead %.0f ns, JIT %.0f ns\n", strrchr(path, '/') + 1, median(ahead_ns, kRounds),
         median(jit_ns, kRounds));
  jitc_executable_release(jit);
  return is_same;
}

int main(void) {
  for (int i = 0; i < kMostElements; ++i) x[i] = (float)(i % 13) / 200;
  jitc_device* device = open_cpu();
  const bool is_same = compare(device, JITC_SOURCE_DIR "/examples/ahead/classify.mlir", classify) &&
                       compare(device, JITC_SOURCE_DIR "/bench/dense_layer.mlir", dense_layer);
  jitc_device_release(device);
  if (!is_same) fputs("the results differ\n", stderr);
  return !is_same;
}
