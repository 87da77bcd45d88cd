// Continues a text with a language model from a safetensors file, always taking the likeliest
// token:
//
//   generate model.safetensors BITS COUNT "504 3575 282 4649 314" [SHAPE]
//
// BITS is 16, 8 or 4, and the text is token ids. It prints COUNT more of them, and how fast they
// came. SHAPE is "layers width heads kv_heads hidden vocabulary", and by default that of
// SmolLM2-135M.
#include <inttypes.h>
#include <time.h>

#include "../check.h"
#include "model.h"

enum { kContext = 1024, kAlignment = 64 };

static void fail(const char* message) {
  fprintf(stderr, "generate: %s\n", message);
  exit(2);
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

// Returns how many there were.
static int64_t read_numbers(const char* text, int32_t* numbers, int64_t most, int32_t limit) {
  int64_t count = 0;
  for (char* end; *text != '\0'; text = end) {
    const long number = strtol(text, &end, 10);
    if (end == text || number < 0 || number >= limit) fail("a number is missing or out of range");
    if (count == most) fail("there are too many numbers");
    numbers[count++] = (int32_t)number;
  }
  return count;
}

static config read_config(const char* bits, const char* shape) {
  int32_t n[6] = {0}, width = 0;
  read_numbers(bits, &width, 1, 17);
  if (width != 16 && width != 8 && width != 4) fail("BITS must be 16, 8 or 4");
  read_numbers(shape, n, 6, INT32_MAX);
  if (n[2] == 0 || n[3] == 0 || n[5] == 0) fail("SHAPE must be six positive numbers");
  return (config){n[0], n[1], n[2], n[3], n[4], n[5], 1e5, 1e-5, kContext, width};
}

typedef struct session {
  jitc_function* prompt;
  jitc_function* token;
  int64_t dims[5];  // The tokens', and then the cache's.
  void* cache;
  size_t cache_size;
} session;

// Takes in `count` tokens from position `start` on, and gives the next.
static int32_t advance(session* s, const int32_t* tokens, int64_t count, int32_t start) {
  int32_t next = 0;
  s->dims[0] = count;
  check(jitc_function_call(
      count > 1 ? s->prompt : s->token, NULL, (const void*[]){tokens, &start, s->cache},
      (size_t[]){count * sizeof *tokens, sizeof start, s->cache_size},
      (jitc_dtype[]){JITC_I32, JITC_I32, JITC_F32}, (size_t[]){1, 0, 4}, s->dims, 3,
      (void*[]){&next, s->cache}, (size_t[]){sizeof next, s->cache_size}, 2));
  return next;
}

int main(int argc, char** argv) {
  if (argc != 5 && argc != 6) fail("give a model, BITS, COUNT and the tokens");
  const config c = read_config(argv[2], argc == 6 ? argv[5] : "30 576 9 3 1536 49152");
  int32_t tokens[kContext], count = 0;
  read_numbers(argv[3], &count, 1, kContext);
  const int32_t given =
      (int32_t)read_numbers(argv[4], tokens, kContext - count, (int32_t)c.vocabulary);
  if (given == 0 || count < 2) fail("give at least one token, and ask for at least two");

  const double begun = now();
  jitc_device* cpu = open_cpu();
  const model m = load_model(&c, argv[1], cpu);
  jitc_options* options;
  check(jitc_options_create(&options));
  check(jitc_options_donate(options, 2, 1));
  check(jitc_options_set_parameter_alignment(options, 2, kAlignment));
  check(jitc_options_set_result_alignment(options, 1, kAlignment));
  session s = {.cache_size = jitc_type_byte_size(jitc_graph_parameter_type(m.token, 2))};
  cache_dims(&c, &s.dims[1]);
  if (posix_memalign(&s.cache, kAlignment, s.cache_size) != 0)
    fail("there is no memory for the cache");
  check(jitc_function_create(m.prompt, cpu, options, &s.prompt));
  check(jitc_function_create(m.token, cpu, options, &s.token));
  // These compile, and so keep that out of the rates.
  tokens[given] = advance(&s, tokens, given, 0);
  advance(&s, &tokens[given], 1, given);

  const double ready = now();
  tokens[given] = advance(&s, tokens, given, 0);
  const double prefilled = now();
  for (int32_t i = given; i + 1 < given + count; ++i) tokens[i + 1] = advance(&s, &tokens[i], 1, i);
  const double finished = now();
  for (int32_t i = 0; i < count; ++i)
    printf("%" PRId32 "%c", tokens[given + i], i + 1 < count ? ' ' : '\n');
  fprintf(stderr, "ready in %.2f s; prefill %.0f and decode %.1f tokens a second\n", ready - begun,
          given / (prefilled - ready), (count - 1) / (finished - prefilled));

  free(s.cache);
  jitc_function_release(s.prompt);
  jitc_function_release(s.token);
  jitc_options_release(options);
  jitc_graph_release(m.prompt);
  jitc_graph_release(m.token);
  jitc_device_release(cpu);
}
