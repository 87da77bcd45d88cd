#pragma once

#include <memory>

#include "artifact/artifact.h"
#include "runtime/arguments.h"
#include "runtime/device.h"
#include "runtime/launch_state.h"
#include "support/status.h"

namespace jitc {

// An artifact that a device has loaded. Many threads may launch it at once.
class Executable {
 public:
  static absl::StatusOr<std::unique_ptr<Executable>> Load(std::shared_ptr<const Artifact> artifact,
                                                          std::shared_ptr<Device> device);

  const std::shared_ptr<const Artifact>& artifact() const { return artifact_; }
  Device& device() const { return *device_; }
  // All that a launch works in.
  int64_t workspace_size() const { return artifact_->workspace_size + program_->scratch_size(); }

  // Checks the arguments and runs the program. `state` must belong to the same device.
  absl::Status Launch(const Arguments& arguments, LaunchState& state) const;
  // The same, with a state from the device's pool.
  absl::Status Launch(const Arguments& arguments) const {
    const LaunchStatePool::Lease lease(device_->launch_states());
    return Launch(arguments, lease.state());
  }
  // Launch, timing each kernel.
  absl::StatusOr<Profile> LaunchTimed(const Arguments& arguments, LaunchState& state) const;

 private:
  Executable(std::shared_ptr<const Artifact> artifact, std::shared_ptr<Device> device);

  absl::Status Prepare(const Arguments& arguments, LaunchState& state) const;
  absl::Status CopyDonatedInputs(const Arguments& arguments, Stream* stream) const;

  std::shared_ptr<const Artifact> artifact_;
  std::shared_ptr<Device> device_;
  ArgumentChecker checker_;
  std::unique_ptr<LoadedProgram> program_;  // Last, because the others must outlive it.
};

}  // namespace jitc
