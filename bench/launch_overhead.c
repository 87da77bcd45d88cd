// Times the launch of a 16-element kernel through the C API, and counts what it allocates.
// Exits with 1 if a warm launch allocates or computes a wrong result, whatever the time.
#include <errno.h>
#include <stdatomic.h>

#include "bench/addition.h"
#include "bench/timing.h"
#include "examples/check.h"

static atomic_long allocation_count;

// These replace the C library's allocator for the whole process, and pass each call on to it.
// NOLINTBEGIN(bugprone-reserved-identifier)
void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* data, size_t size);
void* __libc_memalign(size_t alignment, size_t size);
// NOLINTEND(bugprone-reserved-identifier)

static void* counted(void* data) {
  ++allocation_count;
  return data;
}

void* malloc(size_t size) { return counted(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return counted(__libc_calloc(count, size)); }
void* realloc(void* data, size_t size) { return counted(__libc_realloc(data, size)); }
void* aligned_alloc(size_t alignment, size_t size) {
  return counted(__libc_memalign(alignment, size));
}
int posix_memalign(void** data, size_t alignment, size_t size) {
  *data = aligned_alloc(alignment, size);
  return *data == NULL ? ENOMEM : 0;
}

static jitc_executable* compile_addition(const jitc_device* device) {
  jitc_graph* g = addition_graph(kElements);
  jitc_executable* executable;
  check(jitc_graph_compile(g, device, NULL, &executable));
  jitc_graph_release(g);
  return executable;
}

// Returns whether the launches were right and allocated nothing.
static bool measure(const char* label, const jitc_executable* executable,
                    jitc_launch_state* state) {
  float x[kElements];
  float sum[kElements] = {0};
  for (int i = 0; i < kElements; ++i) x[i] = i;
  const void* inputs[] = {x, x};
  void* outputs[] = {sum};
  const size_t sizes[] = {sizeof x, sizeof x};
  check(jitc_executable_launch(executable, state, inputs, sizes, 2, outputs, sizes, 1));

  double times[kBatches];
  const long allocations_before = allocation_count;
  for (int batch = 0; batch < kBatches; ++batch) {
    const double start = now_ns();
    for (int i = 0; i < kCallsPerBatch; ++i) {
      check(jitc_executable_launch(executable, state, inputs, sizes, 2, outputs, sizes, 1));
    }
    times[batch] = (now_ns() - start) / kCallsPerBatch;
  }
  const long allocations = allocation_count - allocations_before;
  printf("%-20s %6.1f ns a launch (median of %d batches), %ld allocations in %d launches\n", label,
         median(times, kBatches), kBatches, allocations, kBatches * kCallsPerBatch);

  bool right = true;
  for (int i = 0; i < kElements; ++i) right &= sum[i] == 2 * x[i];
  if (!right) printf("the results are wrong\n");
  return right && allocations == 0;
}

int main(void) {
  jitc_device* device = open_cpu();
  const long allocations_before = allocation_count;
  jitc_executable* executable = compile_addition(device);
  if (allocation_count == allocations_before) {
    printf("the library's allocations are not being counted\n");
    return 1;
  }
  jitc_launch_state* state;
  check(jitc_launch_state_create(device, &state));
  bool passed = measure("with a launch state", executable, state);
  passed &= measure("without one", executable, NULL);
  jitc_launch_state_release(state);
  jitc_executable_release(executable);
  jitc_device_release(device);
  return !passed;
}
