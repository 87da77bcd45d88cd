// How generated code is called, and what it may call.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/thread_pool.h"

namespace jitc::cpu {

// A launch's threads. A kernel of one task may share its work among them.
struct Workers {
  int count = 1;
  ThreadPool* pool = nullptr;
  // Ahead of time, a routine that named the pool's own function would link a second copy of it.
  void (*parallel_for)(ThreadPool* pool, int64_t count, ThreadPool::Body body,
                       void* context) = nullptr;
};

// Runs tasks [start, limit). `scratch` is the calling thread's own, aligned to kBufferAlignment.
// arguments[-1] points to a bool; once another thread sets it, the kernel may return unfinished.
// arguments[-2] points to the Workers.
//
// Given kCountTasks as its start, a kernel whose sizes decide its number of tasks runs none, and
// stores that number at `scratch`.
using KernelFunction = void (*)(void* const* arguments, int64_t start, int64_t limit,
                                void* scratch);

inline constexpr int kHiddenArguments = 2;
inline constexpr int64_t kCountTasks = -1;

// Every function that generated code may call, by name.
std::vector<std::pair<std::string_view, void*>> RuntimeSymbols();

}  // namespace jitc::cpu
