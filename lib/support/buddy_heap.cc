#include "support/buddy_heap.h"

#include <algorithm>
#include <bit>
#include <new>

namespace jitc {
namespace {

// Room for a block's first two fields, and for the word before the data that leads back to them.
constexpr size_t kHeaderSize = 16;

}  // namespace

struct BuddyHeap::Block {
  int order;  // It has 2^order bytes.
  bool is_free;
  // Only while it is free.
  Block* next;
  Block** link;  // What points to this.

  size_t size() const { return size_t{1} << order; }
};

BuddyHeap::BuddyHeap(std::byte* base, size_t size) : base_(base), size_(size) {
  for (size_t offset = 0; offset < size; offset += std::bit_floor(size - offset)) {
    AddFree(offset, std::countr_zero(std::bit_floor(size - offset)));
  }
}

void* BuddyHeap::Allocate(size_t size, size_t alignment) {
  if (size > size_ || alignment > kMaxAlignment) return nullptr;
  const size_t header_size = std::max(kHeaderSize, alignment);
  const int order = std::countr_zero(std::bit_ceil(header_size + std::max<size_t>(size, 1)));
  const auto list = std::find_if(free_.begin() + order, free_.end(), [](Block* b) { return b; });
  if (list == free_.end()) return nullptr;
  Block& block = **list;
  RemoveFree(block);
  auto* const start = reinterpret_cast<std::byte*>(&block);
  while (block.order > order) {
    --block.order;
    AddFree(start - base_ + block.size(), block.order);
  }
  bytes_in_use_ += block.size();
  new (start + header_size - sizeof(Block*)) Block*(&block);
  return start + header_size;
}

void BuddyHeap::Free(void* data) {
  Block* const block = BlockOf(data);
  bytes_in_use_ -= block->size();
  size_t offset = reinterpret_cast<std::byte*>(block) - base_;
  int order = block->order;
  for (;; ++order) {
    const size_t other = offset ^ size_t{1} << order;
    if (other >= size_) break;
    Block& buddy = *reinterpret_cast<Block*>(base_ + other);
    if (!buddy.is_free || buddy.order != order) break;
    RemoveFree(buddy);
    offset = std::min(offset, other);
  }
  AddFree(offset, order);
}

size_t BuddyHeap::SizeOf(const void* data) {
  const Block* block = BlockOf(data);
  return reinterpret_cast<const char*>(block) + block->size() - static_cast<const char*>(data);
}

BuddyHeap::Block* BuddyHeap::BlockOf(const void* data) {
  return static_cast<Block* const*>(data)[-1];
}

void BuddyHeap::AddFree(size_t offset, int order) {
  Block*& first = free_[order];
  first = new (base_ + offset) Block{order, /*is_free=*/true, first, &first};
  if (first->next != nullptr) first->next->link = &first->next;
}

void BuddyHeap::RemoveFree(Block& block) {
  block.is_free = false;
  *block.link = block.next;
  if (block.next != nullptr) block.next->link = block.link;
}

}  // namespace jitc
