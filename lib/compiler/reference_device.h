#pragma once

#include <memory>

#include "runtime/device.h"
#include "runtime/environment.h"

namespace jitc {

// A device that runs an artifact's graph on the reference interpreter.
std::shared_ptr<Device> MakeReferenceDevice(const DeviceEnvironment& environment = {});

}  // namespace jitc
