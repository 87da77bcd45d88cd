// The threads and memory that the CPU models of one program share. All of it is made on first use.
#include <sched.h>

#include <array>
#include <limits>
#include <memory>
#include <mutex>
#include <utility>

#include "absl/cleanup/cleanup.h"

#include "runtime/aot/cpu_model.h"

// What the runtime's own copy of the C++ library set aside, to throw when memory has run out.
void FreeExceptionPool() asm("_ZN9__gnu_cxx9__freeresEv");

namespace jitc::aot {
namespace {

// It has no destructor, because a thread may launch while the process exits.
class Shared {
 public:
  // Nothing is freed until the result goes.
  auto Use() {
    while (users_.fetch_add(1, std::memory_order_acquire) < 0) [[unlikely]] {
      --users_;
      sched_yield();
    }
    return absl::Cleanup([this] { users_.fetch_sub(1, std::memory_order_release); });
  }

  // 0 is one for each processor.
  ThreadPool& PoolOf(size_t thread_count) {
    if (thread_count > ThreadPool::kMaxThreads) {
      throw Failure("the thread count is %zu, and the most is %d", thread_count,
                    ThreadPool::kMaxThreads);
    }
    return MadeOnce<ThreadPool>(pools_[thread_count], [&] {
      return new ThreadPool(thread_count > 0 ? static_cast<int>(thread_count)
                                             : ThreadPool::DefaultThreadCount());
    });
  }

  const CpuModel& Load(Model& model, ThreadPool& threads) {
    return MadeOnce<Loaded>(model.loaded,
                            [&] { return loaded_ = new Loaded{{model, threads}, model, loaded_}; })
        .ready;
  }

  std::unique_ptr<Bytes> TakeWorkspace(size_t size) {
    std::unique_ptr<Bytes> memory;
    for (std::atomic<Bytes*>& idle : idle_workspaces_) {
      if (idle.load(std::memory_order_relaxed) != nullptr) memory.reset(idle.exchange(nullptr));
      if (memory != nullptr) break;
    }
    if (memory != nullptr && memory->size() >= size) return memory;
    memory.reset();
    return std::make_unique<Bytes>(size);
  }

  void KeepWorkspace(std::unique_ptr<Bytes> memory) {
    Bytes* const kept = memory.release();
    for (std::atomic<Bytes*>& idle : idle_workspaces_) {
      if (Bytes* none = nullptr; idle == nullptr && idle.compare_exchange_strong(none, kept))
        return;
    }
    delete kept;
  }

  // A later launch would start afresh.
  bool FreeUnlessUsed() {
    constexpr int64_t kFreeing = std::numeric_limits<int64_t>::min() / 2;
    if (int64_t none = 0; !users_.compare_exchange_strong(none, kFreeing)) return false;
    for (std::atomic<void*>& pool : pools_) delete static_cast<ThreadPool*>(pool.exchange(nullptr));
    for (std::atomic<Bytes*>& idle : idle_workspaces_) delete idle.exchange(nullptr);
    while (loaded_ != nullptr) {
      loaded_->model.loaded = nullptr;
      delete std::exchange(loaded_, loaded_->next);
    }
    users_ -= kFreeing;
    return true;
  }

 private:
  struct Loaded {
    CpuModel ready;
    Model& model;
    Loaded* next;
  };

  template <typename T>
  T& MadeOnce(std::atomic<void*>& place, const auto& make) {
    if (void* made = place.load(std::memory_order_acquire)) [[likely]] {
      return *static_cast<T*>(made);
    }
    const std::lock_guard lock(mutex_);
    if (place == nullptr) place = make();
    return *static_cast<T*>(place.load());
  }

  std::atomic<int64_t> users_ = 0;
  std::mutex mutex_;
  Loaded* loaded_ = nullptr;
  std::array<std::atomic<void*>, ThreadPool::kMaxThreads + 1> pools_ = {};
  std::array<std::atomic<Bytes*>, 256> idle_workspaces_ = {};
};

constinit Shared shared;

// A shared library that holds a model may be unloaded, and its workers must not outlive their code.
[[gnu::destructor]] void FreeShared() {
  if (shared.FreeUnlessUsed()) FreeExceptionPool();
}

// The host's workspace may start anywhere.
size_t WithRoomToAlign(size_t size) { return size + kBufferAlignment - 1; }

void CheckApart(const Arguments& arguments, const void* workspace, size_t size) {
  const auto start = reinterpret_cast<uintptr_t>(workspace);
  const auto check = [&](const char* noun, const void* const* arrays, const size_t* sizes,
                         size_t count) {
    for (size_t i = 0; i < count; ++i) {
      const auto array = reinterpret_cast<uintptr_t>(arrays[i]);
      if (std::max(start, array) >= std::min(start + size, array + sizes[i])) continue;
      throw Failure("the workspace overlaps %s %zu", noun, i);
    }
  };
  check("input", arguments.inputs, arguments.input_sizes, arguments.input_count);
  check("output", arguments.outputs, arguments.output_sizes, arguments.output_count);
}

void RunOn(ThreadPool& threads, Model& model, const Options& options, void* const* arrays) {
  const CpuModel& ready = shared.Load(model, threads);
  const Call call(ready.signature(), arrays);
  const size_t size = ready.MemorySize(threads.thread_count());
  if (options.workspace != nullptr) {
    if (options.workspace_size < WithRoomToAlign(size)) {
      throw Failure("the workspace has %zu bytes, but needs %zu for a thread count of %d",
                    options.workspace_size, WithRoomToAlign(size), threads.thread_count());
    }
    CheckApart(call.arguments(), options.workspace, WithRoomToAlign(size));
    const uintptr_t start =
        llvm::alignTo(reinterpret_cast<uintptr_t>(options.workspace), kBufferAlignment);
    ready.Run(call.arguments(), threads, reinterpret_cast<std::byte*>(start));
  } else if (size <= kLargeArrayBytes) {
    alignas(kBufferAlignment) std::byte memory[kLargeArrayBytes];
    ready.Run(call.arguments(), threads, memory);
  } else {
    std::unique_ptr<Bytes> memory = shared.TakeWorkspace(size);
    ready.Run(call.arguments(), threads, memory->data());
    shared.KeepWorkspace(std::move(memory));
  }
}

void Launch(Model& model, const Options& options, void* const* arrays) {
  ThreadPool& own = shared.PoolOf(options.thread_count);
  if (options.parallel_for == nullptr) return RunOn(own, model, options, arrays);
  ThreadPool lent(own.thread_count(), [&](size_t count, void (*task)(void*, size_t), void* data) {
    options.parallel_for(options.user_data, count, task, data);
  });
  RunOn(lent, model, options, arrays);
}

}  // namespace

const char* LaunchOnCpu(Model& model, const Options* options, void* const* arrays) noexcept {
  static constexpr Options kDefaults = {};
  const auto use = shared.Use();
  return MessageOf([&] { Launch(model, options != nullptr ? *options : kDefaults, arrays); });
}

size_t WorkspaceSize(Model& model, size_t thread_count) noexcept {
  const auto use = shared.Use();
  size_t size = 0;
  MessageOf([&] {
    const int count = shared.PoolOf(thread_count).thread_count();
    // The host may be about to lend its threads, so none is started.
    size = WithRoomToAlign(shared.Load(model, shared.PoolOf(1)).MemorySize(count));
  });
  return size;
}

}  // namespace jitc::aot
