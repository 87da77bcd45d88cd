// One GPU's primary context, which other CUDA libraries share, and jitc's memory on it.
#pragma once

#include <cstddef>
#include <memory>
#include <string>

#include "absl/functional/function_ref.h"

#include "runtime/cuda/api.h"
#include "runtime/device.h"
#include "support/status.h"

namespace jitc::cuda {

// The default stream is CUDA's legacy one, whose handle is null.
inline StreamHandle HandleOf(const Stream* stream) {
  return stream != nullptr ? static_cast<StreamHandle>(stream->native_handle()) : nullptr;
}

// 0 if the driver works but sees no GPU.
absl::StatusOr<int> CountGpus();

class Gpu {
 public:
  static absl::StatusOr<std::shared_ptr<Gpu>> Open(int ordinal);
  Gpu(const Gpu&) = delete;
  ~Gpu();

  const Driver& driver() const { return driver_; }
  ContextHandle context() const { return context_; }
  int ordinal() const { return ordinal_; }
  const std::string& name() const { return name_; }
  // 90 for sm_90.
  int compute_capability() const { return compute_capability_; }
  MemoryCounter& memory() { return memory_; }

  // Runs `work` with the context current, and then restores the caller's.
  absl::Status Enter(absl::FunctionRef<absl::Status()> work) const;
  // The same for destructors, which can do nothing about an error.
  void CleanUp(absl::FunctionRef<void()> work) const;

  // The rest need the context to be current.

  // In the order of `stream`.
  absl::StatusOr<DevicePointer> Allocate(size_t size, StreamHandle stream);
  void Free(DevicePointer data, size_t size, StreamHandle stream);
  // Memory for any stream. No queued work may use it when it is freed.
  absl::StatusOr<DevicePointer> AllocateNow(size_t size);
  void FreeNow(DevicePointer data, size_t size) { Free(data, size, own_stream_); }
  absl::Status UploadNow(DevicePointer to, const void* from, size_t size) const;

  absl::StatusOr<bool> IsCapturing(StreamHandle stream) const;

  // An illegal access ends CUDA for the whole process, so the caller's pointers are checked first.
  // The message continues a sentence that names the array.
  absl::Status CheckAccessible(DevicePointer data, size_t size, bool capturing) const;

 private:
  Gpu(const Driver& driver, int ordinal) : driver_(driver), ordinal_(ordinal) {}

  absl::Status Identify();
  absl::Status CreatePool();

  const Driver& driver_;
  const int ordinal_;
  DeviceId id_ = 0;
  std::string name_;
  int compute_capability_ = 0;
  ContextHandle context_ = nullptr;
  PoolHandle pool_ = nullptr;
  StreamHandle own_stream_ = nullptr;
  MemoryCounter memory_;
};

}  // namespace jitc::cuda
