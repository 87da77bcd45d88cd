// How generated code is called, and what it may call.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

namespace jitc::cpu {

// Runs tasks [start, limit). `scratch` is the calling thread's own, aligned to kBufferAlignment.
// arguments[-1] points to a bool; once another thread sets it, the kernel may return unfinished.
//
// Given kCountTasks as its start, a kernel whose sizes decide its number of tasks runs none, and
// stores that number at `scratch`.
using KernelFunction = void (*)(void* const* arguments, int64_t start, int64_t limit,
                                void* scratch);

inline constexpr int64_t kCountTasks = -1;

// Every function that generated code may call, by name.
std::vector<std::pair<std::string_view, void*>> RuntimeSymbols();

}  // namespace jitc::cpu
