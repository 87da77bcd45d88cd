// Measures what one core can do at best, for floor.py: move bytes, and multiply and add.
// Each function returns the median nanoseconds of one pass.
#include <stdbool.h>

#include "bench/timing.h"

#ifdef __AVX512F__
enum { kVectorBytes = 64, kChains = 24 };
#elif defined(__AVX__)
enum { kVectorBytes = 32, kChains = 12 };
#elif defined(__aarch64__)
enum { kVectorBytes = 16, kChains = 24 };
#else
enum { kVectorBytes = 16, kChains = 12 };
#endif

typedef long Bytes __attribute__((vector_size(kVectorBytes)));

enum { kLineVectors = 64 / kVectorBytes, kSteps = 1000 };

typedef struct {
  Bytes* data;
  size_t count;
} Span;

static inline void read_streams(Span span, int streams) {
  const size_t length = span.count / streams;
  const volatile Bytes* vectors = span.data;
  for (size_t i = 0; i < length; i += kLineVectors) {
    for (int stream = 0; stream < streams; ++stream) {
      for (int j = 0; j < kLineVectors; ++j) (void)vectors[stream * length + i + j];
    }
  }
}

static inline void store(Bytes value, Bytes* place, bool past_cache) {
  if (past_cache) {
    __builtin_nontemporal_store(value, place);
  } else {
    *(volatile Bytes*)place = value;
  }
}

static inline void fill(Span span, bool past_cache) {
  for (size_t i = 0; i < span.count; ++i) store((Bytes){1}, &span.data[i], past_cache);
}

// From the first half to the second.
static inline void copy(Span span, bool past_cache) {
  const size_t half = span.count / 2;
  for (size_t i = 0; i < half; ++i) store(span.data[i], &span.data[half + i], past_cache);
}

static void read_few(const void* span) { read_streams(*(const Span*)span, 2); }
static void read_many(const void* span) { read_streams(*(const Span*)span, 8); }
static void fill_cached(const void* span) { fill(*(const Span*)span, false); }
static void fill_streamed(const void* span) { fill(*(const Span*)span, true); }
static void copy_cached(const void* span) { copy(*(const Span*)span, false); }
static void copy_streamed(const void* span) { copy(*(const Span*)span, true); }

// `size` is a multiple of 512, and `data` of 64.
static double pass_ns(void (*pass)(const void*), void* data, size_t size, double budget_ns) {
  return median_call_ns(pass, &(Span){data, size / kVectorBytes}, budget_ns);
}

// Many streams at once keep more cache misses in flight, but a few suit the caches better.
double read_ns(void* data, size_t size, bool in_many_streams, double budget_ns) {
  return pass_ns(in_many_streams ? read_many : read_few, data, size, budget_ns);
}

double write_ns(void* data, size_t size, bool past_cache, double budget_ns) {
  return pass_ns(past_cache ? fill_streamed : fill_cached, data, size, budget_ns);
}

double copy_ns(void* data, size_t size, bool past_cache, double budget_ns) {
  return pass_ns(past_cache ? copy_streamed : copy_cached, data, size, budget_ns);
}

// Independent chains of multiply-adds in registers. NAME_ns gives the time for one lane's.
#define DEFINE_MULTIPLY_ADDS(NAME, T)                                                      \
  static void NAME(const void* unused) {                                                   \
    (void)unused;                                                                          \
    typedef T Vector __attribute__((vector_size(kVectorBytes)));                           \
    volatile Vector opaque = (Vector){0} + (T)0.5;                                         \
    const Vector half = opaque;                                                            \
    Vector sums[kChains];                                                                  \
    for (int c = 0; c < kChains; ++c) sums[c] = opaque;                                    \
    for (int step = 0; step < kSteps; ++step) {                                            \
      _Pragma("unroll") for (int c = 0; c < kChains; ++c) sums[c] = sums[c] * half + half; \
    }                                                                                      \
    for (int c = 0; c < kChains; ++c) opaque = sums[c];                                    \
  }                                                                                        \
  double NAME##_ns(double budget_ns) {                                                     \
    const size_t lanes = kVectorBytes / sizeof(T);                                         \
    return median_call_ns(NAME, NULL, budget_ns) / (kSteps * kChains * lanes);             \
  }

DEFINE_MULTIPLY_ADDS(multiply_add_f32, float)
DEFINE_MULTIPLY_ADDS(multiply_add_f64, double)
