#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace jitc {

// Hands out parts of one range of memory, and calls no other allocator. Blocks are powers of two,
// which are halved on demand and joined again when freed. For one thread at a time.
class BuddyHeap {
 public:
  static constexpr size_t kMaxAlignment = 4096;

  // `base` and `size` are multiples of kMaxAlignment.
  BuddyHeap(std::byte* base, size_t size);
  BuddyHeap(const BuddyHeap&) = delete;

  // Null if there is no room. `alignment` is a power of two.
  void* Allocate(size_t size, size_t alignment);
  void Free(void* data);

  // At least what was asked for.
  static size_t SizeOf(const void* data);
  size_t bytes_in_use() const { return bytes_in_use_; }

 private:
  struct Block;

  static Block* BlockOf(const void* data);
  void AddFree(size_t offset, int order);
  void RemoveFree(Block& block);

  std::byte* const base_;
  const size_t size_;
  size_t bytes_in_use_ = 0;
  std::array<Block*, 64> free_ = {};  // A list for each order.
};

}  // namespace jitc
