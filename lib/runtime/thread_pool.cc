#include "runtime/thread_pool.h"

#include <linux/futex.h>
#include <sched.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <new>
#include <optional>
#include <tuple>
#include <vector>

#include "runtime/cgroup.h"
#include "runtime/ieee_mode.h"
#include "runtime/process.h"
#include "runtime/thread.h"

namespace jitc {
namespace {

// Long enough to bridge the gap between the kernels of a program, or launches in a loop.
constexpr std::chrono::microseconds kSpinTime(200);
// About how long a sleeping worker takes to arrive. Waking it costs the caller a fifth of that.
constexpr std::chrono::microseconds kWakingTime(30);
constexpr std::chrono::milliseconds kTimeBetweenStarts(100);
constexpr int kSpinsPerClockRead = 32;
// The finest division of a thread's share. It bounds the imbalance at the end of a loop.
constexpr int64_t kChunksPerShare = 32;
// Workers may also run LLVM, which recurses.
constexpr size_t kWorkerStackSize = size_t{8} << 20;

void Pause() {
#if defined(__x86_64__)
  __builtin_ia32_pause();
#else
  asm volatile("yield");
#endif
}

// Returns false if `done` is still false after kSpinTime.
template <typename Predicate>
bool SpinUntil(const Predicate& done) {
  std::optional<std::chrono::steady_clock::time_point> deadline;
  while (true) {
    for (int i = 0; i < kSpinsPerClockRead; ++i) {
      if (done()) return true;
      Pause();
    }
    const auto now = std::chrono::steady_clock::now();
    if (!deadline) deadline = now + kSpinTime;
    if (now > *deadline) return false;
  }
}

// std::atomic::wait shares state across the process, which a fork can leave inconsistent.
void SleepWhileEqual(std::atomic<uint32_t>& word, uint32_t value) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, value, nullptr, nullptr, 0);
}

void Wake(std::atomic<uint32_t>& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

struct alignas(8) Chunks {
  uint32_t begin = 0;
  uint32_t end = 0;

  bool empty() const { return begin == end; }
};

// The chunks of one thread's share that nobody has taken yet.
class alignas(64) Share {
 public:
  void Assign(Chunks chunks) { left_.store(chunks, std::memory_order_relaxed); }

  // Takes half of what is left: the owner from the front and thieves from the back, so that the
  // owner's accesses stay sequential.
  Chunks Take(bool from_front) {
    Chunks left = left_.load(std::memory_order_relaxed);
    while (!left.empty()) {
      const uint32_t half = (left.end - left.begin + 1) / 2;
      const uint32_t cut = from_front ? left.begin + half : left.end - half;
      const Chunks front = {left.begin, cut};
      const Chunks back = {cut, left.end};
      if (left_.compare_exchange_weak(left, from_front ? back : front, std::memory_order_relaxed)) {
        return from_front ? front : back;
      }
    }
    return {};
  }

 private:
  std::atomic<Chunks> left_;
};

// Where part `index` starts when `total` items are divided evenly into `parts`.
int64_t Boundary(int64_t total, int64_t parts, int64_t index) {
  return total / parts * index + std::min(index, total % parts);
}

// A loop on the host's threads. Tasks take chunks until none is left, so any may start late.
class HostedLoop {
 public:
  HostedLoop(int64_t count, int thread_count, ThreadPool::Body body, void* context)
      : count_(count),
        task_count_(std::min<int64_t>(count, thread_count)),
        body_(body),
        context_(context) {}

  void Run(const ThreadPool::Scheduler& scheduler) {
    scheduler(task_count_, Work, this);
    Work(this, 0);  // The host may have had no thread to run them on.
  }

 private:
  static void Work(void* self, size_t worker) {
    const ScopedIeeeMode ieee_mode;
    HostedLoop& loop = *static_cast<HostedLoop*>(self);
    for (int64_t start = loop.next_; start < loop.count_;) {
      const int64_t size = std::max<int64_t>((loop.count_ - start) / (2 * loop.task_count_), 1);
      if (!loop.next_.compare_exchange_weak(start, start + size)) continue;
      loop.body_(loop.context_, start, start + size, static_cast<int>(worker));
      start = loop.next_;
    }
  }

  const int64_t count_;
  const int64_t task_count_;
  const ThreadPool::Body body_;
  void* const context_;
  std::atomic<int64_t> next_ = 0;
};

}  // namespace

// The workers of one process, and the loop that they are running.
class ThreadPool::Crew {
 public:
  explicit Crew(int thread_count) : shares_(thread_count) { threads_.reserve(thread_count); }

  // Starts as many as the system allows. A shortage may pass, so the rest are tried again later.
  void StartMissingWorkers() {
    if (threads_.size() + 1 == shares_.size() || Clock::now() < next_start_) return;
    next_start_ = Clock::now() + kTimeBetweenStarts;
    for (int worker = static_cast<int>(threads_.size()) + 1; worker < shares_.size(); ++worker) {
      auto thread = Thread::Start(kWorkerStackSize, [this, worker] { Serve(worker); });
      if (thread == nullptr) break;
      threads_.push_back(std::move(thread));
    }
  }

  ~Crew() {
    stopping_ = true;
    Announce(kMaxThreads);
    threads_.clear();
  }

  // Workers are woken for brief loops only once these come thick and fast.
  void Run(int64_t count, Body body, void* context, History* history) {
    if (history == nullptr || sleepers_ < threads_.size()) return RunTogether(count, body, context);
    const Clock::time_point start = Clock::now();
    if (start - last_end_ > kSpinTime) time_alone_ = {};
    const bool is_alone = history->is_brief && time_alone_ < kWakingTime;
    is_alone ? body(context, 0, count, 0) : RunTogether(count, body, context);
    last_end_ = Clock::now();
    time_alone_ += last_end_ - start;
    history->is_brief = last_end_ - start < kWakingTime;
  }

 private:
  using Clock = std::chrono::steady_clock;

  void RunTogether(int64_t count, Body body, void* context) {
    const int share_count = std::min<int64_t>(count, threads_.size() + 1);
    loop_ = {body, context, count, std::min(count, share_count * kChunksPerShare), share_count};
    for (int i = 0; i < share_count; ++i) {
      shares_[i].Assign({static_cast<uint32_t>(Boundary(loop_.chunk_count, share_count, i)),
                         static_cast<uint32_t>(Boundary(loop_.chunk_count, share_count, i + 1))});
    }
    door_.store(kOpen, std::memory_order_release);
    Announce(share_count - 1);
    Work(0);
    CloseAndWait();
  }

  struct Loop {
    Body body;
    void* context;
    int64_t count;
    int64_t chunk_count;
    int share_count;
  };

  // The bits of `door_`. The rest count the workers that are inside the loop.
  static constexpr uint32_t kOpen = 1u << 31;
  static constexpr uint32_t kCallerAsleep = 1u << 30;

  void Announce(int wanted_workers) {
    ++epoch_;
    if (sleepers_ > 0) Wake(epoch_, wanted_workers);
  }

  // Only workers that came in are waited for; one that wakes too late finds the door shut.
  void CloseAndWait() {
    if (door_.fetch_sub(kOpen) == kOpen || SpinUntil([&] { return door_ == 0; })) return;
    for (uint32_t door = door_ |= kCallerAsleep; door != kCallerAsleep; door = door_) {
      SleepWhileEqual(door_, door);
    }
  }

  void Serve(int worker) {
    for (uint32_t seen = 0;;) {
      if (!SpinUntil([&] { return epoch_ != seen; })) {
        ++sleepers_;
        while (epoch_ == seen) SleepWhileEqual(epoch_, seen);
        --sleepers_;
      }
      seen = epoch_;
      if (stopping_) return;
      if (!Enter()) continue;
      Work(worker);
      if (--door_ == kCallerAsleep) Wake(door_, 1);
    }
  }

  bool Enter() {
    for (uint32_t door = door_; (door & kOpen) != 0;) {
      if (door_.compare_exchange_weak(door, door + 1)) return true;
    }
    return false;
  }

  void Work(int worker) {
    for (int i = 0; i < loop_.share_count; ++i) {
      const int owner = (worker + i) % loop_.share_count;
      for (Chunks chunks; !(chunks = shares_[owner].Take(owner == worker)).empty();) {
        loop_.body(loop_.context, Boundary(loop_.count, loop_.chunk_count, chunks.begin),
                   Boundary(loop_.count, loop_.chunk_count, chunks.end), worker);
      }
    }
  }

  // One cache line, so that a worker that sees a new epoch has the loop too.
  alignas(64) std::atomic<uint32_t> epoch_ = 0;
  std::atomic<uint32_t> door_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::atomic<bool> stopping_ = false;
  Loop loop_ = {};  // Written only while the door is shut and nobody is inside.

  alignas(64) std::vector<Share> shares_;
  std::vector<std::unique_ptr<Thread>> threads_;
  Clock::time_point next_start_;
  // Of the loops that began while all workers slept.
  Clock::time_point last_end_;
  Clock::duration time_alone_{};
};

int ThreadPool::DefaultThreadCount() {
  cpu_set_t allowed;
  // This fails only if there are more processors than the set has bits.
  const int count =
      sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed) : kMaxThreads;
  return std::min(count, CgroupProcessorLimit().value_or(kMaxThreads));
}

ThreadPool::ThreadPool(int thread_count, Scheduler scheduler)
    : thread_count_(std::clamp(thread_count, 1, kMaxThreads)), scheduler_(std::move(scheduler)) {}

ThreadPool::~ThreadPool() { AbandonInheritedCrew(ProcessGeneration()); }

void ThreadPool::ParallelFor(int64_t count, Body body, void* context, History* history) {
  if (count <= 0) return;
  if (count == 1 || thread_count_ == 1) return body(context, 0, count, 0);
  if (scheduler_) return HostedLoop(count, thread_count_, body, context).Run(scheduler_);
  const uint32_t process = ProcessGeneration();
  if (user_.exchange(process, std::memory_order_acquire) == process) {
    return body(context, 0, count, 0);
  }
  if (Crew* crew = CrewFor(process)) {
    crew->Run(count, body, context, history);
  } else {
    body(context, 0, count, 0);
  }
  user_.store(0, std::memory_order_release);
}

ThreadPool::Crew* ThreadPool::CrewFor(uint32_t process) {
  AbandonInheritedCrew(process);
  try {
    if (crew_ == nullptr) {
      crew_process_ = process;
      crew_ = std::make_unique<Crew>(thread_count_);
    }
    crew_->StartMissingWorkers();
  } catch (const std::bad_alloc&) {
    return crew_.get();  // With fewer workers, or null.
  }
  return crew_.get();
}

// A forked child has none of its parent's threads, so it must not join them.
void ThreadPool::AbandonInheritedCrew(uint32_t process) {
  if (crew_process_ != process) std::ignore = crew_.release();
}

}  // namespace jitc
