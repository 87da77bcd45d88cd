#include "runtime/host_device.h"

#include <algorithm>
#include <cstring>

#include "support/aligned_memory.h"

namespace jitc {
absl::StatusOr<void*> HostMemory::Allocate(size_t size) {
  const size_t wanted = std::max<size_t>(size, 1);
  void* data =
      allocator_.allocate ? allocator_.allocate(wanted, kBufferAlignment) : AllocateAligned(wanted);
  if (data == nullptr) return ResourceExhausted("out of memory: cannot allocate {} bytes", size);
  counter_.Add(size);
  if (reinterpret_cast<uintptr_t>(data) % kBufferAlignment == 0) return data;
  Free(data, size);
  return InvalidArgument("the allocator returned memory that is not aligned to {} bytes",
                         kBufferAlignment);
}

void HostMemory::Free(void* data, size_t size) {
  if (data == nullptr) return;
  allocator_.free ? allocator_.free(data, std::max<size_t>(size, 1)) : FreeAligned(data, size);
  counter_.Remove(size);
}

absl::Status HostArena::Grow(size_t size) {
  Release();
  JITC_ASSIGN_OR_RETURN(void* data, memory_->Allocate(size));
  data_ = static_cast<std::byte*>(data);
  size_ = size;
  return absl::OkStatus();
}

void HostArena::Release() { memory_->Free(std::exchange(data_, nullptr), std::exchange(size_, 0)); }

void HostDevice::ReleaseIdleMemory(size_t size) {
  launch_states().ForEachIdle([&](LaunchState& state) {
    if (state.has_resources() && launch_memory(state).size() <= size)
      launch_memory(state).Release();
  });
}

absl::StatusOr<void*> HostDevice::Allocate(size_t size) { return memory_->Allocate(size); }

void HostDevice::Free(void* data, size_t size) { memory_->Free(data, size); }

absl::Status HostDevice::Copy(CopyKind, void* to, const void* from, size_t size, Stream*) {
  if (size > 0) std::memmove(to, from, size);
  return absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<Stream>> HostDevice::CreateStream() {
  return std::make_unique<Stream>();
}

absl::StatusOr<std::unique_ptr<Stream>> HostDevice::WrapStream(void*) {
  return InvalidArgument("the device '{}' has no native streams", target());
}

}  // namespace jitc
