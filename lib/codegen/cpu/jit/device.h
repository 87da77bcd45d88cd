#pragma once

#include <memory>
#include <string_view>

#include "runtime/device.h"
#include "runtime/environment.h"

namespace jitc::cpu {

// The host's processors, running code for `architecture`; if that is empty, for the best they have.
absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view architecture,
                                                   const DeviceEnvironment& environment);

}  // namespace jitc::cpu
