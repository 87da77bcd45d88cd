// Memory that kernels can use as it is.
#pragma once

#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

namespace jitc {

// Workspaces, buffers and constants are aligned to this many bytes.
inline constexpr int64_t kBufferAlignment = 64;

// Null if there is none. A large block asks for huge pages.
void* AllocateAligned(size_t size);
void FreeAligned(void* data, size_t size);

// Aligning takes time, which only an array of so many bytes repays.
inline constexpr size_t kLargeArrayBytes = 4096;

template <typename T>
struct LargeAlignedAllocator {
  using value_type = T;

  LargeAlignedAllocator() = default;
  template <typename U>
  explicit LargeAlignedAllocator(const LargeAlignedAllocator<U>&) {}

  T* allocate(size_t count) const {
    const size_t size = count * sizeof(T);
    void* data = size < kLargeArrayBytes ? operator new(size) : AllocateAligned(size);
    return data != nullptr ? static_cast<T*>(data) : throw std::bad_alloc();
  }
  void deallocate(T* data, size_t count) const {
    const size_t size = count * sizeof(T);
    size < kLargeArrayBytes ? operator delete(data) : FreeAligned(data, size);
  }
  bool operator==(const LargeAlignedAllocator&) const = default;
};

// The elements of an array. A large one is aligned to kBufferAlignment.
using Bytes = std::vector<std::byte, LargeAlignedAllocator<std::byte>>;

}  // namespace jitc
