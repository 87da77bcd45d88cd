// Puts the memory reserve behind the host's malloc. The linker's --wrap sends here the calls of
// jitc, LLVM and the C++ runtime within the library, and none of the host's.

#include <malloc.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "llvm/Support/MathExtras.h"

#include "support/memory_reserve.h"

namespace reserve = jitc::reserve;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
extern "C" {

void* __real_malloc(size_t size);
void* __real_calloc(size_t count, size_t size);
void* __real_aligned_alloc(size_t alignment, size_t size);
void* __real_realloc(void* data, size_t size);
void __real_free(void* data);

void* __wrap_malloc(size_t size) {
  void* data = __real_malloc(size);
  return data != nullptr ? data : reserve::Allocate(size, alignof(std::max_align_t));
}

void* __wrap_calloc(size_t count, size_t size) {
  if (void* data = __real_calloc(count, size)) return data;
  const size_t bytes = llvm::SaturatingMultiply(count, size);
  void* data = reserve::Allocate(bytes, alignof(std::max_align_t));
  return data != nullptr ? std::memset(data, 0, bytes) : nullptr;
}

void* __wrap_aligned_alloc(size_t alignment, size_t size) {
  void* data = __real_aligned_alloc(alignment, size);
  return data != nullptr ? data : reserve::Allocate(size, alignment);
}

void __wrap_free(void* data) {
  if (!reserve::MayHold(data) || !reserve::Free(data)) __real_free(data);
}

void* __wrap_realloc(void* data, size_t size) {
  size_t old_size = reserve::MayHold(data) ? reserve::SizeOf(data) : 0;
  if (old_size == 0) {
    void* resized = __real_realloc(data, size);
    if (resized != nullptr || size == 0) return resized;
    old_size = malloc_usable_size(data);
  }
  void* moved = __wrap_malloc(size);
  if (moved == nullptr || data == nullptr) return moved;
  std::memcpy(moved, data, std::min(old_size, size));
  __wrap_free(data);
  return moved;
}

}  // extern "C"
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
