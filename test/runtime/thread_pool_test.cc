#include "runtime/thread_pool.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <chrono>
#include <functional>
#include <thread>
#include <vector>

#include "catch2/catch.hpp"

#include "runtime/thread.h"

namespace jitc {
namespace {

using Body = std::function<void(int64_t start, int64_t limit, int worker)>;

void For(ThreadPool& pool, int64_t count, Body body) {
  pool.ParallelFor(
      count,
      [](void* context, int64_t start, int64_t limit, int worker) {
        (*static_cast<Body*>(context))(start, limit, worker);
      },
      &body);
}

// Whether a loop visits each item once, and never gives one worker number to two calls at a time.
bool RunsCorrectly(ThreadPool& pool, int64_t count) {
  std::vector<std::atomic<int>> visits(count);
  std::vector<std::atomic<bool>> busy(pool.thread_count());
  std::atomic<bool> valid = true;
  For(pool, count, [&](int64_t start, int64_t limit, int worker) {
    if (start >= limit || busy.at(worker).exchange(true)) valid = false;
    for (int64_t i = start; i < limit; ++i) ++visits.at(i);
    busy[worker] = false;
  });
  return valid && std::ranges::all_of(visits, [](int n) { return n == 1; });
}

// Returns only if `count` threads are in the loop at once.
void Rendezvous(ThreadPool& pool, int count, const Body& then) {
  std::atomic<int> arrived = 0;
  For(pool, count, [&](int64_t start, int64_t limit, int worker) {
    for (++arrived; arrived < count;) std::this_thread::yield();
    then(start, limit, worker);
  });
}

bool SucceedsInChild(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    _exit(work() ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  return status == 0;
}

TEST_CASE("a loop visits every item once") {
  ThreadPool pool(GENERATE(1, 2, 3, 7));
  for (const int64_t count : {0, 1, 2, 3, 7, 64, 65, 1000, 4099}) {
    CAPTURE(pool.thread_count(), count);
    for (int repeat = 0; repeat < 10; ++repeat) REQUIRE(RunsCorrectly(pool, count));
  }
}

TEST_CASE("a loop may be longer than 32 bits can count") {
  ThreadPool pool(3);
  const int64_t count = (int64_t{1} << 62) + 5;
  std::atomic<int64_t> total = 0;
  For(pool, count, [&](int64_t start, int64_t limit, int) { total += limit - start; });
  CHECK(total == count);
}

TEST_CASE("sleeping workers wake, and each starts on its own share") {
  ThreadPool pool(3);
  for (int round = 0; round < 3; ++round) {
    std::vector<int> workers(3, -1);
    Rendezvous(pool, 3, [&](int64_t start, int64_t, int worker) { workers[start] = worker; });
    CHECK(workers == std::vector{0, 1, 2});
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

TEST_CASE("the caller waits for a slow worker") {
  ThreadPool pool(2);
  bool finished = false;
  Rendezvous(pool, 2, [&](int64_t, int64_t, int worker) {
    if (worker == 0) return;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    finished = true;
  });
  CHECK(finished);
}

TEST_CASE("workers do not inherit the caller's rounding mode") {
  ThreadPool pool(2);
  volatile float tiny = 1e-20f;
  float sums[2];
  std::fesetround(FE_UPWARD);
  Rendezvous(pool, 2, [&](int64_t, int64_t, int worker) { sums[worker] = 1 + tiny; });
  std::fesetround(FE_TONEAREST);
  CHECK(sums[0] > 1);
  CHECK(sums[1] == 1);
}

TEST_CASE("concurrent and nested loops share a pool") {
  ThreadPool pool(3);
  std::atomic<int> failures = 0;
  {
    std::vector<std::jthread> callers(4);
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        for (int i = 0; i < 200; ++i) failures += !RunsCorrectly(pool, 100);
      });
    }
  }
  For(pool, 6, [&](int64_t, int64_t, int) { failures += !RunsCorrectly(pool, 100); });
  CHECK(failures == 0);
}

TEST_CASE("a forked child gets workers of its own") {
  auto pool = std::make_unique<ThreadPool>(2);
  REQUIRE(RunsCorrectly(*pool, 100));
  CHECK(SucceedsInChild([&] {
    Rendezvous(*pool, 2, [](int64_t, int64_t, int) {});
    return RunsCorrectly(*pool, 100);
  }));
  CHECK(SucceedsInChild([&] {
    pool.reset();
    return true;
  }));
}

TEST_CASE("a loop runs when no thread can be started") {
  CHECK(SucceedsInChild([] {
    constexpr uid_t kNobody = 65534;
    if (geteuid() == 0 && setuid(kNobody) != 0) return false;  // The limit does not bind root.
    const rlimit no_more_threads = {0, 0};
    ThreadPool pool(4);
    return setrlimit(RLIMIT_NPROC, &no_more_threads) == 0 &&
           Thread::Start(1 << 20, [] {}) == nullptr && RunsCorrectly(pool, 100);
  }));
}

TEST_CASE("a brief loop now and then wakes no worker") {
  ThreadPool pool(2);
  REQUIRE(RunsCorrectly(pool, 100));
  const auto count_calls = [](void* calls, int64_t, int64_t, int) {
    ++*static_cast<std::atomic<int>*>(calls);
  };
  // With workers, even a caller that is left alone takes a loop in several parts.
  std::atomic<int> calls = 0;
  for (int attempt = 0; attempt < 1000 && calls != 1; ++attempt) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    ThreadPool::History history{true};
    calls = 0;
    pool.ParallelFor(100, count_calls, &calls, &history);
  }
  CHECK(calls == 1);
}

}  // namespace
}  // namespace jitc
