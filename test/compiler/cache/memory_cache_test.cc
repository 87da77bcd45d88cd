#include "compiler/cache/memory_cache.h"

#include <atomic>
#include <latch>
#include <new>
#include <thread>

#include "catch2/catch.hpp"

namespace jitc {
namespace {

constexpr uint64_t kItemBytes = 10'000;

MemoryCache::Item ItemOf(int number) { return {std::make_shared<int>(number), kItemBytes}; }

std::weak_ptr<const int> Put(MemoryCache& cache, int number) {
  return *cache.GetOrMake<int>(std::to_string(number), [&] { return ItemOf(number); });
}

void InThreads(int count, const std::function<void(int)>& body) {
  std::vector<std::jthread> threads(count);
  for (int i = 0; i < count; ++i) threads[i] = std::jthread(body, i);
}

TEST_CASE("the least recently used entry goes first") {
  MemoryCache cache(3.5 * kItemBytes);
  for (const int number : {1, 2, 3, 1}) Put(cache, number);
  CHECK(*MemoryCache::Pin(cache, "2").get<int>() == 2);
  Put(cache, 4);
  CHECK(cache.Peek("3") == nullptr);
  Put(cache, 5);
  CHECK(cache.Peek("1") == nullptr);
  CHECK(cache.Peek("2") != nullptr);
}

TEST_CASE("an evicted entry is freed when its last reader leaves") {
  MemoryCache cache(1.5 * kItemBytes);
  const std::weak_ptr<const int> first = Put(cache, 1);
  {
    const MemoryCache::Pin pin(cache, "1");
    Put(cache, 2);
    CHECK(cache.Peek("1") == nullptr);
    CHECK_FALSE(first.expired());
  }
  CHECK(first.expired());
}

TEST_CASE("an item past the limit is not kept") {
  MemoryCache cache(GENERATE(uint64_t{0}, kItemBytes / 2));
  CHECK(Put(cache, 1).expired());
}

TEST_CASE("equal requests share one call, while different ones run at once") {
  MemoryCache cache(1 << 20);
  std::latch both_running(2);
  std::atomic<int> calls = 0;
  std::atomic<int> sum = 0;
  InThreads(8, [&](int thread) {
    sum += **cache.GetOrMake<int>(std::to_string(thread % 2), [&] {
      if (++calls <= 2) both_running.arrive_and_wait();
      while (cache.statistics().hits + cache.statistics().misses < 8) std::this_thread::yield();
      return ItemOf(thread % 2);
    });
  });
  CHECK(calls == 2);
  CHECK(sum == 4);
}

TEST_CASE("a failure is not remembered") {
  MemoryCache cache(1 << 20);
  CHECK(cache.GetOrMake<int>("1", [] { return Unavailable("busy"); }).status().message() == "busy");
  const auto exhaust = []() -> MemoryCache::Item { throw std::bad_alloc(); };
  CHECK(absl::IsResourceExhausted(cache.GetOrMake<int>("1", exhaust).status()));
  CHECK(*Put(cache, 1).lock() == 1);
}

TEST_CASE("readers see right values while the table grows and evicts") {
  MemoryCache cache(100 * kItemBytes);
  std::atomic<int> wrong = 0;
  InThreads(4, [&](int thread) {
    for (int i = 0; i < 50'000; ++i) {
      const int number = (i % 1009 * (i % 1009) % 1009 + thread) % 150;
      const MemoryCache::Pin pin(cache, std::to_string(number));
      Put(cache, i % 150);
      wrong += pin.get<int>() != nullptr && *pin.get<int>() != number;
    }
  });
  CHECK(wrong == 0);
  CHECK(cache.statistics().evictions > 1000);
}

}  // namespace
}  // namespace jitc
