// A call whose arrays may have strides, and whose results may be allocated as their sizes turn up.
#pragma once

#include <utility>
#include <vector>

#include "compiler/function/function.h"
#include "support/aligned_memory.h"

namespace jitc {

// Function::Run, for a graph of one stage.
absl::Status CallWithViews(const Variants& variants, absl::Span<const View> inputs,
                           absl::Span<const View> outputs, ResultAllocator allocate,
                           absl::Span<int64_t> result_dims, LaunchState* state);

// Whether there are long arrays, all aligned as the workspace is. With one answer for the whole
// call, a set of shapes has at most two executables.
bool LongArraysAreAligned(const Arguments& arguments);

inline absl::Status Launch(const Executable& executable, const Arguments& arguments,
                           LaunchState* state) {
  return state != nullptr ? executable.Launch(arguments, *state) : executable.Launch(arguments);
}

// Waits for the state's work, and reads numbers from the device's memory.
absl::Status ReadNumbers(Device& device, const void* from, absl::Span<int64_t> to,
                         LaunchState* state);

// A device's memory for the length of one call.
class DeviceMemory {
 public:
  explicit DeviceMemory(Device& device) : device_(device) {}
  DeviceMemory(const DeviceMemory&) = delete;
  ~DeviceMemory();

  absl::StatusOr<void*> Allocate(size_t size, size_t alignment = kBufferAlignment);

 private:
  Device& device_;
  std::vector<std::pair<void*, size_t>> blocks_;
};

}  // namespace jitc
