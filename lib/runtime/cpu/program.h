#pragma once

#include <memory>
#include <vector>

#include "runtime/cpu/abi.h"
#include "runtime/host_device.h"

namespace jitc::cpu {

// An artifact's kernels, made callable.
struct LinkedCode {
  virtual ~LinkedCode() = default;

  std::vector<KernelFunction> functions;
};

// Puts the artifact's constants in place, and runs its prepare steps. `environment` outlives it.
absl::StatusOr<std::unique_ptr<LoadedProgram>> LoadProgram(HostDevice& device,
                                                           const DeviceEnvironment& environment,
                                                           const Artifact& artifact,
                                                           std::unique_ptr<LinkedCode> code);

}  // namespace jitc::cpu
