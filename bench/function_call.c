// Times what finding its executable adds to a function's call, next to a plain launch.
#include "bench/addition.h"
#include "bench/timing.h"
#include "examples/check.h"

enum { kSpecializations = 100 };

static jitc_function* make_addition(const jitc_device* device) {
  jitc_graph* g = addition_graph(JITC_UNKNOWN_DIM);
  jitc_function* function;
  check(jitc_function_create(g, device, NULL, &function));
  jitc_graph_release(g);
  return function;
}

static const jitc_dtype dtypes[] = {JITC_F32, JITC_F32};
static const size_t ranks[] = {1, 1};

static jitc_executable* specialize(const jitc_function* function, int64_t length) {
  const int64_t dims[] = {length, length};
  jitc_executable* executable;
  check(jitc_function_specialize(function, NULL, NULL, dtypes, ranks, dims, 2, &executable));
  return executable;
}

int main(void) {
  jitc_device* device = open_cpu();
  jitc_function* function = make_addition(device);
  for (int n = 1; n <= kSpecializations; ++n) jitc_executable_release(specialize(function, n));
  jitc_executable* executable = specialize(function, kElements);

  float x[kElements] = {0};
  float sum[kElements];
  const void* inputs[] = {x, x};
  void* outputs[] = {sum};
  const size_t sizes[] = {sizeof x, sizeof x};
  const int64_t dims[] = {kElements, kElements};
  double launches[kBatches];
  double calls[kBatches];
  for (int batch = 0; batch < kBatches; ++batch) {
    const double start = now_ns();
    for (int i = 0; i < kCallsPerBatch; ++i) {
      check(jitc_executable_launch(executable, NULL, inputs, sizes, 2, outputs, sizes, 1));
    }
    const double middle = now_ns();
    for (int i = 0; i < kCallsPerBatch; ++i) {
      check(jitc_function_call(function, NULL, inputs, sizes, dtypes, ranks, dims, 2, outputs,
                               sizes, 1));
    }
    calls[batch] = (now_ns() - middle) / kCallsPerBatch;
    launches[batch] = (middle - start) / kCallsPerBatch;
  }
  const double launch = median(launches, kBatches);
  const double call = median(calls, kBatches);
  printf("launch %.1f ns, call %.1f ns: a hit among %d specialisations adds %.1f ns\n", launch,
         call, kSpecializations, call - launch);
  jitc_executable_release(executable);
  jitc_function_release(function);
  jitc_device_release(device);
}
