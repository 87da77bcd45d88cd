#include "support/aligned_memory.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdlib>

#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

constexpr size_t kHugePageSize = size_t{2} << 20;

// Huge pages are physically contiguous, so arrays that all started on one would compete for the
// same cache sets. Each starts a few small pages in.
size_t NextCacheColour() {
  constexpr size_t kColours = 16;
  constexpr size_t kColourSize = 4096;
  static std::atomic<size_t> next = 0;
  return next++ % kColours * kColourSize;
}

}  // namespace

void* AllocateAligned(size_t size) {
  const bool huge = size >= kHugePageSize;
  const size_t offset = huge ? NextCacheColour() : 0;
  const size_t padded = llvm::SaturatingAdd(size, offset);
  void* base = nullptr;
  if (posix_memalign(&base, huge ? kHugePageSize : kBufferAlignment, padded) != 0) return nullptr;
  // Only advice: where it is refused, the memory has small pages.
  if (huge) madvise(base, padded, MADV_HUGEPAGE);
  return static_cast<std::byte*>(base) + offset;
}

void FreeAligned(void* data, size_t size) {
  const size_t offset =
      size >= kHugePageSize ? reinterpret_cast<uintptr_t>(data) % kHugePageSize : 0;
  std::free(static_cast<std::byte*>(data) - offset);
}

}  // namespace jitc
