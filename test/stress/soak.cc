// Repeats launches, compiles and specialisations, and fails if memory or mappings grow.
//     soak [--full]
#include <malloc.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <fstream>
#include <functional>
#include <iterator>
#include <optional>
#include <string_view>
#include <vector>

#include "jitc/jitc.hpp"

namespace jitc {
namespace {

using Floats = std::vector<float>;

struct Usage {
  static Usage Now() {
    long pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    std::ifstream maps("/proc/self/maps");
    const struct mallinfo2 heap = mallinfo2();
    return {pages * getpagesize() / 1024, static_cast<long>(heap.uordblks + heap.hblkhd) / 1024,
            std::count(std::istreambuf_iterator<char>(maps), {}, '\n')};
  }

  long resident_kib;
  long heap_kib;
  long mappings;
};

// What caches at their limits and the allocator's fragments vary by.
constexpr Usage kSlack = {.resident_kib = 2048, .heap_kib = 128, .mappings = 20};

// `step` returns whether its result is right. The first fifth of the steps fill the caches.
bool StaysFlat(const char* name, int count, const std::function<bool(int)>& step) {
  int wrong = 0;
  for (int i = 0; i < count / 5; ++i) wrong += !step(i);
  const Usage early = Usage::Now();
  for (int i = count / 5; i < count; ++i) wrong += !step(i);
  const Usage late = Usage::Now();
  std::printf(
      "%8d %-15s resident %ld -> %ld KiB, heap %ld -> %ld KiB, mappings %ld -> %ld, %d wrong\n",
      count, name, early.resident_kib, late.resident_kib, early.heap_kib, late.heap_kib,
      early.mappings, late.mappings, wrong);
  return wrong == 0 && late.resident_kib <= early.resident_kib + kSlack.resident_kib &&
         late.heap_kib <= early.heap_kib + kSlack.heap_kib &&
         late.mappings <= early.mappings + kSlack.mappings;
}

Device OpenCpu(uint64_t cache_limit) {
  ContextOptions options;
  options.SetThreadCount(2).SetCacheDir("");
  for (const jitc_cache cache : {JITC_CACHE_FUNCTIONS, JITC_CACHE_PROGRAMS, JITC_CACHE_KERNELS}) {
    options.SetCacheLimit(cache, cache_limit);
  }
  return {Context(options), "cpu"};
}

Graph SumPlusScaled(int64_t length, int factor) {
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {length});
  graph.Finish({Sum(x, {0}) + x * factor});
  return graph;
}

// With a borrowed state, with the caller's, through a function, and now and then on two threads.
bool Launches(int count) {
  const Device cpu = OpenCpu(1 << 20);
  const Executable executable(SumPlusScaled(8, 2), cpu);
  const Function function(SumPlusScaled(JITC_UNKNOWN_DIM, 2), cpu);
  const LaunchState state(cpu);
  const Floats small(8, 1), large(200'000, 1);
  Floats y(large.size());
  return StaysFlat("launches", count, [&](int i) {
    const Floats& x = i % 3000 == 0 ? large : small;
    const Memory<void> out(y.data(), x.size() * sizeof(float));
    y[0] = 0;
    if (i % 3 == 0) function.Call({{{JITC_F32, {std::ssize(x)}}, x}}, {out});
    if (i % 3 == 1) executable.Launch({x}, {out});
    if (i % 3 == 2) executable.Launch({x}, {out}, state);
    return y[0] == static_cast<float>(x.size() + 2);
  });
}

// Each has a kernel of its own. One in ten has its own context too.
bool Compiles(int count) {
  constexpr uint64_t kLimit = 32 << 10;
  const Device lasting = OpenCpu(kLimit);
  return StaysFlat("compiles", count, [&](int i) {
    const auto brief = i % 10 == 0 ? std::optional(OpenCpu(kLimit)) : std::nullopt;
    const Floats x(8, 1);
    Floats y(8);
    Executable(SumPlusScaled(8, i), brief ? *brief : lasting).Launch({x}, {y});
    return y[7] == static_cast<float>(8 + i);
  });
}

// The static table becomes data, so the programs differ and share their kernel.
bool Specialisations(int count) {
  const Type type = {JITC_F32, {256}};
  Graph graph;
  const Value table = graph.Parameter("table", type.dtype, type.dims);
  graph.Finish({table + graph.Parameter("x", type.dtype, type.dims)});
  const Function function(graph, OpenCpu(1 << 20), Options().SetStatic(0));
  const Floats ones(256, 1);
  Floats values(256), y(256);
  return StaysFlat("specialisations", count, [&](int i) {
    values[7] = static_cast<float>(i + 1);
    function.Call({{type, values}, {type, ones}}, {y});
    return y[7] == values[7] + 1;
  });
}

}  // namespace
}  // namespace jitc

int main(int argc, char** argv) {
  const bool is_full = argc == 2 && argv[1] == std::string_view("--full");
  if (argc > 1 && !is_full) {
    std::fputs("usage: soak [--full]\n", stderr);
    return 2;
  }
  bool is_flat = jitc::Launches(is_full ? 10'000'000 : 500'000);
  is_flat &= jitc::Compiles(is_full ? 10'000 : 300);
  is_flat &= jitc::Specialisations(10'000);
  return is_flat ? 0 : 1;
}
