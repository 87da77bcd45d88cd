#include "support/buddy_heap.h"

#include <algorithm>
#include <random>
#include <span>
#include <vector>

#include "catch2/catch.hpp"

namespace jitc {
namespace {

TEST_CASE("a buddy heap's blocks never overlap, and join again when freed") {
  constexpr size_t kLargestBlock = 1 << 16;
  // Not a power of two, so the last blocks have no buddy.
  alignas(BuddyHeap::kMaxAlignment) static std::byte space[kLargestBlock + 3 * 4096];
  BuddyHeap heap(space, sizeof space);
  std::mt19937 random(GENERATE(1, 2));
  std::vector<std::span<std::byte>> held;
  const auto free_one = [&] {
    std::swap(held[random() % held.size()], held.back());
    const std::span<std::byte> block = held.back();
    REQUIRE(std::ranges::count(block, block[0]) == block.size());
    heap.Free(block.data());
    held.pop_back();
  };
  int refusals = 0;
  for (int i = 0; i < 5000; ++i) {
    if (!held.empty() && random() % 5 < 2) free_one();
    const size_t size = random() % (1 << random() % 13);
    const size_t alignment = 1 << random() % 9;
    auto* data = static_cast<std::byte*>(heap.Allocate(size, alignment));
    if (data == nullptr) {
      ++refusals;
      free_one();
      continue;
    }
    const std::span block(data, BuddyHeap::SizeOf(data));
    REQUIRE((block.size() >= size && reinterpret_cast<uintptr_t>(data) % alignment == 0));
    REQUIRE((data >= space && data + block.size() <= std::end(space)));
    std::ranges::fill(held.emplace_back(block), static_cast<std::byte>(i));
  }
  CHECK(refusals > 0);
  while (!held.empty()) free_one();
  CHECK(heap.bytes_in_use() == 0);
  CHECK(heap.Allocate(SIZE_MAX, 1) == nullptr);
  CHECK(heap.Allocate(kLargestBlock - 16, 16) != nullptr);
}

}  // namespace
}  // namespace jitc
