#include "runtime/process.h"

#include <pthread.h>

#include <atomic>

namespace jitc {
namespace {

std::atomic<uint32_t> generation = 1;

// Not on first use, when memory may have run out. The C library drops the handler on unloading.
[[gnu::constructor]] void CountForks() {
  pthread_atfork(nullptr, nullptr, [] { ++generation; });
}

}  // namespace

uint32_t ProcessGeneration() { return generation.load(std::memory_order_relaxed); }

}  // namespace jitc
