#include "support/memory_reserve.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <new>
#include <utility>

#include "absl/cleanup/cleanup.h"
#include "llvm/Support/MathExtras.h"

#include "support/buddy_heap.h"

namespace jitc {
namespace {

constexpr size_t kPage = BuddyHeap::kMaxAlignment;
constexpr size_t kSharedBytes = size_t{16} << 20;
// Memory is short until the system has this much to give, besides what the reserve has lent.
constexpr size_t kComfortableBytes = size_t{1} << 20;

// A range that has been drawn on. This record is its first page.
struct Region {
  Region(size_t size, Region* next)
      : heap(reinterpret_cast<std::byte*>(this) + kPage, size - kPage), size(size), next(next) {}

  uintptr_t begin() const { return reinterpret_cast<uintptr_t>(this); }
  uintptr_t end() const { return begin() + size; }

  BuddyHeap heap;
  size_t size;
  Region* next;
  bool is_claimed = true;
};

// Address space that is set aside. It takes no memory until it is drawn on.
struct Claim {
  void* base;
  size_t size;
  Claim* outer = nullptr;  // What serves once this is full.
  Region* region = nullptr;
};

alignas(kPage) std::byte shared_space[kSharedBytes];
Claim shared_claim = {shared_space, kSharedBytes};
thread_local Claim* innermost_claim = &shared_claim;
std::atomic<bool> was_drawn_on = false;

std::mutex mutex;  // For all the regions, and the functions that follow.
Region* regions = nullptr;

void UpdateBounds() {
  uintptr_t lowest = UINTPTR_MAX;
  uintptr_t highest = 0;
  for (const Region* region = regions; region != nullptr; region = region->next) {
    lowest = std::min(lowest, region->begin());
    highest = std::max(highest, region->end());
  }
  reserve::lowest_address = lowest;
  reserve::highest_address = highest;
}

Region* RegionOf(const void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  for (Region* region = regions; region != nullptr; region = region->next) {
    if (region->begin() <= address && address < region->end()) return region;
  }
  return nullptr;
}

// A region outlives its claim if it holds something that lasts, such as one of LLVM's tables.
void UnmapIfUnused(Region& region) {
  if (region.is_claimed || region.heap.bytes_in_use() > 0) return;
  Region** link = &regions;
  while (*link != &region) link = &(*link)->next;
  *link = region.next;
  UpdateBounds();
  munmap(&region, region.size);
}

size_t BytesLent() {
  const std::lock_guard lock(mutex);
  size_t bytes = 0;
  for (const Region* region = regions; region != nullptr; region = region->next) {
    bytes += region->heap.bytes_in_use();
  }
  return bytes;
}

// The reserve does not stand behind posix_memalign.
bool SystemHas(size_t bytes) {
  void* data = nullptr;
  if (posix_memalign(&data, sizeof data, bytes) != 0) return false;
  void* volatile kept = data;  // Or the compiler drops both calls.
  std::free(kept);
  return true;
}

const absl::Status kOutOfMemory = absl::ResourceExhaustedError("out of memory");

}  // namespace

absl::Status OutOfMemory() noexcept { return kOutOfMemory; }

absl::Status CheckMemory() {
  if (!was_drawn_on.load(std::memory_order_relaxed)) return absl::OkStatus();
  if (!SystemHas(kComfortableBytes + BytesLent())) return OutOfMemory();
  was_drawn_on = false;
  return absl::OkStatus();
}

void ThrowIfMemoryIsShort() {
  if (!CheckMemory().ok()) throw std::bad_alloc();
}

absl::Status RunWithReserve(size_t bytes, absl::FunctionRef<absl::Status()> work) {
  if (absl::Status status = CheckMemory(); !status.ok()) return status;
  const size_t size = llvm::alignTo(bytes, kPage) + kPage;
  void* base = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (base == MAP_FAILED) return OutOfMemory();
  Claim claim = {base, size, innermost_claim};
  {
    innermost_claim = &claim;
    const absl::Cleanup release = [&] {
      innermost_claim = claim.outer;
      if (claim.region == nullptr) {
        munmap(base, size);
        return;
      }
      const std::lock_guard lock(mutex);
      claim.region->is_claimed = false;
      UnmapIfUnused(*claim.region);
    };
    absl::Status status = work();
    if (claim.region == nullptr) return status;
  }
  return OutOfMemory();
}

void* reserve::Allocate(size_t size, size_t alignment) {
  Claim* claim = innermost_claim;
  const std::lock_guard lock(mutex);
  for (; claim != nullptr; claim = claim->outer) {
    if (claim->region == nullptr) {
      regions = claim->region = new (claim->base) Region(claim->size, regions);
      UpdateBounds();
    }
    if (void* data = claim->region->heap.Allocate(size, alignment)) {
      was_drawn_on = true;
      return data;
    }
  }
  return nullptr;
}

size_t reserve::SizeOf(const void* data) {
  const std::lock_guard lock(mutex);
  return RegionOf(data) != nullptr ? BuddyHeap::SizeOf(data) : 0;
}

bool reserve::Free(void* data) {
  const std::lock_guard lock(mutex);
  Region* region = RegionOf(data);
  if (region == nullptr) return false;
  region->heap.Free(data);
  UnmapIfUnused(*region);
  return true;
}

}  // namespace jitc
