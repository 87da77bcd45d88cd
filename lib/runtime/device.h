// A place where programs run and arrays live. Every method may be called from many threads at once.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "artifact/artifact.h"
#include "runtime/arguments.h"
#include "runtime/launch_state.h"
#include "runtime/profile.h"
#include "runtime/shared_constants.h"
#include "support/status.h"

namespace jitc {

// An artifact made ready to run. The artifact and the device outlive it.
class LoadedProgram {
 public:
  virtual ~LoadedProgram() = default;

  // The arguments have been checked against the signature, donated ones are in their results'
  // memory, and the thread is in IEEE mode. Only an empty array's pointer may be null.
  virtual absl::Status Run(const Arguments& arguments, LaunchState& state) const = 0;
  // The bytes that a launch needs within kernels, besides the artifact's workspace.
  virtual int64_t scratch_size() const { return 0; }
  // Run, timing each kernel.
  virtual absl::StatusOr<Profile> RunTimed(const Arguments& /*arguments*/,
                                           LaunchState& /*state*/) const {
    return Unimplemented("only a launch on a CPU device can be profiled");
  }
};

// An ordered queue of a device's work. Wherever one is taken, null is the device's default stream.
class Stream {
 public:
  virtual ~Stream() = default;
  // What the device's own API calls it, or null if it has no such API.
  virtual void* native_handle() const { return nullptr; }
};

// The work that a stream had been given at one moment.
class Event {
 public:
  virtual ~Event() = default;
  // Makes the stream's later work wait for it. The caller does not wait.
  virtual absl::Status OrderBefore(Stream* stream) const = 0;
};

// Counts the bytes of buffers, workspaces and constants that a device holds.
class MemoryCounter {
 public:
  void Add(int64_t bytes);
  void Remove(int64_t bytes) { in_use_ -= bytes; }

  int64_t in_use() const { return in_use_; }
  int64_t peak() const { return peak_; }

 private:
  std::atomic<int64_t> in_use_ = 0;
  std::atomic<int64_t> peak_ = 0;
};

enum class CopyKind : uint8_t { kHostToDevice, kDeviceToHost, kDeviceToDevice };

// Whose memory a device's arrays are in. The reference interpreter runs on the CPU.
enum class DeviceKind : uint8_t { kCpu, kCuda };

class Device {
 public:
  virtual ~Device() = default;

  // What to compile for: "cpu", "cpu:x86-64-v3", "cuda:sm_90" or "reference".
  const std::string& target() const { return target_; }
  // For people: the processor's model.
  const std::string& description() const { return description_; }

  virtual DeviceKind kind() const = 0;
  // Which of the devices of its kind this is.
  virtual int ordinal() const { return 0; }

  virtual absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) = 0;

  // Memory that is aligned to kBufferAlignment and ready for use on any stream.
  virtual absl::StatusOr<void*> Allocate(size_t size) = 0;
  // Work already queued may still use the memory.
  virtual void Free(void* data, size_t size) = 0;
  // May return before the copy is done.
  virtual absl::Status Copy(CopyKind kind, void* to, const void* from, size_t size,
                            Stream* stream) = 0;

  virtual absl::StatusOr<std::unique_ptr<Stream>> CreateStream() = 0;
  // Borrows a stream that the caller made through the device's own API.
  virtual absl::StatusOr<std::unique_ptr<Stream>> WrapStream(void* native_handle) = 0;
  // Waits for the stream's work, and reports its errors.
  virtual absl::Status Synchronize(Stream* stream) = 0;
  // Null if the stream queues no work, as on a device that finishes it in the call.
  virtual absl::StatusOr<std::unique_ptr<Event>> RecordEvent(Stream* /*stream*/) { return nullptr; }

  virtual MemoryCounter& memory() = 0;
  LaunchStatePool& launch_states() { return launch_states_; }
  SharedConstants& shared_constants() { return shared_constants_; }

 protected:
  Device(std::string target, std::string description)
      : target_(std::move(target)), description_(std::move(description)) {}

 private:
  std::string target_;
  std::string description_;
  LaunchStatePool launch_states_;
  SharedConstants shared_constants_;
};

}  // namespace jitc
