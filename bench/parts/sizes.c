// Times launches for sizes.py, as Python's own overhead would drown a small one.
#include "bench/timing.h"
#include "examples/check.h"

typedef struct {
  const jitc_executable* executable;
  void* const* arrays;
  const size_t* sizes;
  size_t input_count;
} Launch;

static void launch(const void* data) {
  const Launch* l = data;
  const size_t n = l->input_count;
  check(jitc_executable_launch(l->executable, NULL, (const void* const*)l->arrays, l->sizes, n,
                               l->arrays + n, l->sizes + n, 1));
}

// `arrays` and `sizes` list the inputs, and then the one output.
double launch_ns(const jitc_executable* executable, void* const* arrays, const size_t* sizes,
                 size_t input_count, double budget_ns) {
  return median_call_ns(launch, &(Launch){executable, arrays, sizes, input_count}, budget_ns);
}
