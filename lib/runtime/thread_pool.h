#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace jitc {

// Runs loops on several threads with no lock and, once its workers have started, no allocation.
// Workers start on first use, spin briefly after a loop, then sleep. Usable in a forked child.
class ThreadPool {
 public:
  // Handles the items [start, limit), and must not throw. Calls of one loop that run at the same
  // time have different values of `worker`, all in [0, thread_count()).
  using Body = void (*)(void* context, int64_t start, int64_t limit, int worker);

  // The host's threads: calls task(data, i) at most once for each i below `count`, and waits.
  using Scheduler = std::function<void(size_t count, void (*task)(void*, size_t), void* data)>;

  // What the pool has learnt about one loop from running it.
  struct History {
    std::atomic<bool> is_brief = false;
  };

  static constexpr int kMaxThreads = 1024;

  // The number of processors that this thread's affinity and the process's cgroups allow.
  static int DefaultThreadCount();

  // `thread_count` includes the caller of ParallelFor. With a scheduler, the pool starts no thread.
  explicit ThreadPool(int thread_count = DefaultThreadCount(), Scheduler scheduler = nullptr);
  ~ThreadPool();

  int thread_count() const { return thread_count_; }

  // Covers [0, count) with calls of `body`, and returns when they have returned. Each thread starts
  // on its own contiguous share, the same in every loop of that count, and then takes from others'.
  // The caller is worker 0, and works alone if the pool is busy with another loop, or if
  // `history` shows that the loop would be over before sleeping workers could join it.
  void ParallelFor(int64_t count, Body body, void* context, History* history = nullptr);

 private:
  class Crew;

  // Null if it cannot be made.
  Crew* CrewFor(uint32_t process);
  void AbandonInheritedCrew(uint32_t process);

  const int thread_count_;
  const Scheduler scheduler_;
  // The generation of the process that is running a loop, or 0. A fork thereby frees the pool.
  std::atomic<uint32_t> user_ = 0;
  std::unique_ptr<Crew> crew_;
  uint32_t crew_process_ = 0;
};

}  // namespace jitc
