#ifndef JITC_BENCH_TIMING_H_
#define JITC_BENCH_TIMING_H_

#include <stdlib.h>
#include <time.h>

static inline double now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return 1e9 * time.tv_sec + time.tv_nsec;
}

static inline int compare_doubles(const void* a, const void* b) {
  return (*(const double*)a > *(const double*)b) - (*(const double*)a < *(const double*)b);
}

// Sorts `samples`.
static inline double median(double* samples, size_t count) {
  qsort(samples, count, sizeof *samples, compare_doubles);
  return samples[count / 2];
}

static inline double batch_ns(void (*call)(const void*), const void* data, long count) {
  const double start = now_ns();
  for (long i = 0; i < count; ++i) call(data);
  return now_ns() - start;
}

// The median time of `call(data)`, over some `budget_ns` after a warm-up. Calls are timed in
// batches, so that reading the clock costs nothing next to them.
static inline double median_call_ns(void (*call)(const void*), const void* data, double budget_ns) {
  enum { kMaxBatches = 15 };
  call(data);
  long count = 1;
  double samples[kMaxBatches];
  while ((samples[0] = batch_ns(call, data, count)) < budget_ns / (2 * kMaxBatches)) count *= 2;
  size_t batches = 1;
  for (double spent = samples[0]; batches < kMaxBatches && spent < budget_ns; ++batches) {
    samples[batches] = batch_ns(call, data, count);
    spent += samples[batches];
  }
  return median(samples, batches) / count;
}

#endif  // JITC_BENCH_TIMING_H_
