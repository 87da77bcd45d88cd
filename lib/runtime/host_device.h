// The base of devices that compute in the process's own memory, and finish before they return.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>

#include "runtime/device.h"
#include "runtime/environment.h"
#include "runtime/launch_state.h"
#include "support/status.h"

namespace jitc {

// Counted memory, aligned to kBufferAlignment: from the host's allocator, or else the C library's.
class HostMemory {
 public:
  explicit HostMemory(Allocator allocator) : allocator_(std::move(allocator)) {}

  absl::StatusOr<void*> Allocate(size_t size);
  void Free(void* data, size_t size);
  MemoryCounter& counter() { return counter_; }
  bool is_lent() const { return allocator_.allocate != nullptr; }

 private:
  Allocator allocator_;
  MemoryCounter counter_;
};

// Memory aligned to kBufferAlignment that grows on demand. Growing discards the contents.
class HostArena {
 public:
  explicit HostArena(std::shared_ptr<HostMemory> memory) : memory_(std::move(memory)) {}
  HostArena(const HostArena&) = delete;
  ~HostArena() { Release(); }

  absl::Status Reserve(size_t size) { return size <= size_ ? absl::OkStatus() : Grow(size); }
  void Release();
  std::byte* data() const { return data_; }
  size_t size() const { return size_; }

 private:
  absl::Status Grow(size_t size);

  std::shared_ptr<HostMemory> memory_;
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

class HostDevice : public Device {
 public:
  HostArena& launch_memory(LaunchState& state) const {
    return state.resources<Resources>(memory_).arena;
  }
  // For a program that is going, and took `size` bytes to launch: frees what the device's own idle
  // launch states hold, unless a larger program has grown it.
  void ReleaseIdleMemory(size_t size);

  DeviceKind kind() const final { return DeviceKind::kCpu; }
  absl::StatusOr<void*> Allocate(size_t size) final;
  void Free(void* data, size_t size) final;
  absl::Status Copy(CopyKind kind, void* to, const void* from, size_t size, Stream* stream) final;
  absl::StatusOr<std::unique_ptr<Stream>> CreateStream() final;
  absl::StatusOr<std::unique_ptr<Stream>> WrapStream(void* native_handle) final;
  absl::Status Synchronize(Stream*) final { return absl::OkStatus(); }
  MemoryCounter& memory() final { return memory_->counter(); }
  const std::shared_ptr<HostMemory>& host_memory() const { return memory_; }

 protected:
  HostDevice(std::string target, std::string description, Allocator allocator = {})
      : Device(std::move(target), std::move(description)),
        memory_(std::make_shared<HostMemory>(std::move(allocator))) {}

 private:
  struct Resources : LaunchState::Resources {
    explicit Resources(const std::shared_ptr<HostMemory>& memory) : arena(memory) {}

    HostArena arena;
  };

  std::shared_ptr<HostMemory> memory_;
};

}  // namespace jitc
