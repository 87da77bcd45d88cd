// The CUDA device: what the back end's entry in the table of back ends refers to.
#pragma once

#include <memory>
#include <string_view>

#include "runtime/device.h"
#include "runtime/environment.h"
#include "support/status.h"

namespace jitc::cuda {

// `suffix` is empty, an ordinal, or "sm_NN" for the first GPU with code for that capability.
// The device's target is "cuda:sm_NN". For Backend::count_devices, see CountGpus in gpu.h.
absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view suffix,
                                                   const DeviceEnvironment& environment = {});

}  // namespace jitc::cuda
