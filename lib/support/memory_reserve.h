// Neither LLVM, which is built without exceptions, nor Abseil's hash tables, nor a destructor can
// be unwound from a failed allocation. So libjitc.so serves one from address space that it has set
// aside, and the work stops at its next CheckMemory, where all is in order. `new` throws only for
// a request that the reserve cannot hold either, such as a large array.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace jitc {

// Allocates nothing.
absl::Status OutOfMemory() noexcept;

// An error if the reserve has been drawn on and memory is still short. Otherwise it costs one load.
// Call it in each loop whose allocations grow with the input.
absl::Status CheckMemory();
// The same, for code that has no status to return. Not for use within RunWithReserve.
void ThrowIfMemoryIsShort();

// For a stretch that cannot call CheckMemory: sets `bytes` more aside for this thread while `work`
// runs. It is an error if they cannot be had, or if `work` has drawn on them.
absl::Status RunWithReserve(size_t bytes, absl::FunctionRef<absl::Status()> work);

// The rest is for the library's malloc and free.
namespace reserve {

// Null if there is no room.
void* Allocate(size_t size, size_t alignment);

// Every block lies between these.
inline std::atomic<uintptr_t> lowest_address = 0;
inline std::atomic<uintptr_t> highest_address = 0;

inline bool MayHold(const void* data) {
  const auto address = reinterpret_cast<uintptr_t>(data);
  return address < highest_address.load(std::memory_order_relaxed) &&
         address > lowest_address.load(std::memory_order_relaxed);
}

// The bytes that can be used at `data`, or 0 if it is not in the reserve.
size_t SizeOf(const void* data);
// False if `data` is not in the reserve.
bool Free(void* data);

}  // namespace reserve
}  // namespace jitc
