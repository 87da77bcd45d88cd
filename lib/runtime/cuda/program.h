#pragma once

#include <memory>

#include "artifact/artifact.h"
#include "runtime/cuda/gpu.h"
#include "runtime/custom_calls.h"
#include "runtime/device.h"
#include "support/status.h"

namespace jitc::cuda {

// Loads the artifact's PTX modules and uploads its constants.
//
// Every kernel parameter is a u64: the addresses in a LaunchStep, or that of a table of them.
// Addresses are global ones, which equal generic ones.
absl::StatusOr<std::unique_ptr<LoadedProgram>> LoadProgram(const std::shared_ptr<Gpu>& gpu,
                                                           const Artifact& artifact,
                                                           const CustomCallRegistry& custom_calls,
                                                           SharedConstants& shared);

}  // namespace jitc::cuda
