// A walk through a program's steps. It needs nothing of Abseil's or LLVM's at link time, since code
// that is compiled ahead of time runs through it too.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "llvm/Support/MathExtras.h"

#include "artifact/artifact.h"
#include "runtime/arguments.h"
#include "runtime/cpu/abi.h"
#include "runtime/thread_pool.h"

namespace jitc::cpu {

// An artifact with its code and constants in memory.
struct Image {
  explicit Image(const Artifact& artifact)
      : artifact(artifact), histories(artifact.kernels.size()) {}

  const Artifact& artifact;
  std::vector<KernelFunction> functions;               // For each kernel.
  mutable std::vector<ThreadPool::History> histories;  // Likewise.
  std::vector<void*> constants;
};

inline int64_t ScratchStride(const CompiledKernel& kernel) {
  return llvm::alignTo(kernel.scratch_bytes, kBufferAlignment);
}

// What the most demanding of the artifact's kernels needs on so many threads.
int64_t ScratchSize(const Artifact& artifact, int64_t thread_count);

// A launch's memory holds the table of a kernel's arguments, the values that pass between kernels,
// and the running kernel's scratch memory.
struct LaunchLayout {
  LaunchLayout(const Artifact& artifact, int64_t thread_count);

  int64_t workspace_start;
  int64_t scratch_start;
  int64_t size;
};

// Runs one prepare step. The image has memory for the constant that it makes.
struct Preparation {
  Preparation(const Image& image, const PrepareStep& step, ThreadPool& threads);
  // `memory` is aligned, and has the layout's size.
  void Run(std::byte* memory) const;

  const Image& image;
  const PrepareStep& step;
  ThreadPool& threads;
  const LaunchLayout layout;
};

// An execution's hooks are handed each kernel and copy, and each custom call.
struct Untimed {
  void Run(const auto& /*step*/, const auto& run) const { run(); }
};

// For a program that calls no function of the host's. They compile to nothing.
struct PlainHooks : Untimed {
  // False if the call failed.
  bool Call(const CallSite& /*site*/, void* const* /*arrays*/) const { return false; }
};

template <typename Hooks = PlainHooks>
struct Execution {
  // `memory` is laid out for as many threads as the pool has.
  Execution(const Image& image, ThreadPool& threads, const LaunchLayout& layout, std::byte* memory,
            const Arguments& given, const std::atomic<bool>& is_cancelled, Hooks hooks = {})
      : image(image),
        threads(threads),
        workspace(memory + layout.workspace_start),
        scalars(given.scalars),
        bases{given.inputs, given.outputs, image.constants.data(), &workspace, scalars},
        arguments(reinterpret_cast<void**>(memory) + kHiddenArguments),
        scratch(memory + layout.scratch_start),
        is_cancelled(is_cancelled),
        hooks(hooks) {
    arguments[-1] = const_cast<std::atomic<bool>*>(&is_cancelled);
    arguments[-2] = const_cast<Workers*>(&workers);
  }
  Execution(const Execution&) = delete;

  static constexpr int64_t kCopyTaskBytes = 1 << 17;

  const Image& image;
  ThreadPool& threads;
  const Workers workers = {threads.thread_count(), &threads,
                           [](ThreadPool* pool, int64_t count, ThreadPool::Body body,
                              void* context) { pool->ParallelFor(count, body, context); }};
  void* const workspace;
  const int64_t* const scalars;
  const std::array<const void*, 5> bases;  // Tables of words, by Space.
  void** const arguments;
  std::byte* const scratch;
  const std::atomic<bool>& is_cancelled;
  const Hooks hooks;
  mutable const CheckStep* failed_check = nullptr;

  std::byte* Resolve(const Address& address) const {
    std::byte* base = nullptr;
    const auto* table = static_cast<const std::byte*>(bases[static_cast<int>(address.space)]);
    std::memcpy(static_cast<void*>(&base), table + address.index * sizeof base, sizeof base);
    return base + address.offset;
  }

  // These return false if the launch was cancelled, or a custom call or a check failed.
  bool Run(const Steps& steps) const {
    for (const Step& step : steps) {
      if (const auto* launch = std::get_if<LaunchStep>(&step)) [[likely]] {
        hooks.Run(*launch, [&] { Launch(*launch); });
        if (is_cancelled.load(std::memory_order_relaxed)) return false;
      } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
        hooks.Run(*copy, [&] { Copy(*copy); });
      } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
        if (!Repeat(*loop)) return false;
      } else if (const auto* call = std::get_if<CallStep>(&step)) {
        if (!Call(*call)) return false;
      } else if (const auto* check = std::get_if<CheckStep>(&step)) {
        if (*Resolve(check->predicate) != std::byte{0}) continue;
        failed_check = check;
        return false;
      } else if (!Run(Chosen(std::get<CaseStep>(step)))) {
        return false;
      }
    }
    return true;
  }

  bool Repeat(const WhileStep& loop) const {
    const int64_t trips = Limited(loop.trip_count.value_or(0), loop.limits, scalars);
    for (int64_t trip = 0; !loop.trip_count || trip < trips; ++trip) {
      if (is_cancelled.load(std::memory_order_relaxed) || !Run(loop.condition)) return false;
      if (!loop.trip_count && *Resolve(loop.predicate) == std::byte{0}) break;
      if (!Run(loop.body)) return false;
    }
    return true;
  }

  bool Call(const CallStep& call) const {
    SetArguments(call.arguments);
    return hooks.Call(call.site, arguments) && !is_cancelled.load(std::memory_order_relaxed);
  }

  void SetArguments(const std::vector<Address>& addresses) const {
    for (size_t i = 0; i < addresses.size(); ++i) arguments[i] = Resolve(addresses[i]);
  }

  const Steps& Chosen(const CaseStep& choice) const {
    uint32_t selector = 0;
    std::memcpy(&selector, Resolve(choice.selector), sizeof(selector));
    return choice.branches[std::min<size_t>(selector, choice.branches.size() - 1)];
  }

  template <typename Body>
  void ParallelFor(int64_t count, ThreadPool::History* history, Body body) const {
    threads.ParallelFor(
        count,
        [](void* context, int64_t start, int64_t limit, int worker) {
          (*static_cast<Body*>(context))(start, limit, worker);
        },
        &body, history);
  }

  void Launch(const LaunchStep& launch) const {
    SetArguments(launch.arguments);
    const auto function = image.functions[launch.kernel];
    const CompiledKernel& kernel = image.artifact.kernels[launch.kernel];
    int64_t tasks = kernel.task_count;
    if (kernel.min_shared_tasks > 0) function(arguments, kCountTasks, 0, &tasks);
    if (tasks < std::max<int64_t>(kernel.min_shared_tasks, 2)) {
      return function(arguments, 0, tasks, scratch);
    }
    // There is scratch memory for each thread or for each task, whichever are fewer.
    const bool is_by_task = kernel.task_count < threads.thread_count();
    ParallelFor(tasks, &image.histories[launch.kernel],
                [&](int64_t start, int64_t limit, int worker) {
                  function(arguments, start, limit,
                           scratch + (is_by_task ? start : worker) * ScratchStride(kernel));
                });
  }

  void Copy(const CopyStep& copy) const {
    std::byte* to = Resolve(copy.to);
    const std::byte* from = Resolve(copy.from);
    const int64_t size = Limited(copy.size, copy.limits, scalars);
    if (size == 0) return;
    if (size < 2 * kCopyTaskBytes) {
      std::memcpy(to, from, size);
      return;
    }
    const int64_t tasks = llvm::divideCeilSigned(size, kCopyTaskBytes);
    ParallelFor(tasks, nullptr, [&](int64_t start, int64_t limit, int) {
      const int64_t first = start * kCopyTaskBytes;
      std::memcpy(to + first, from + first, std::min(limit * kCopyTaskBytes, size) - first);
    });
  }
};

}  // namespace jitc::cpu
