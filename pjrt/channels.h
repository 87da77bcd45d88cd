// Connects a launch's sends and receives to the callbacks that came with the execution.
#ifndef JITC_PJRT_CHANNELS_H_
#define JITC_PJRT_CHANNELS_H_

#include <span>

#include "jitc/jitc.hpp"
#include "pjrt/abi.h"

namespace jitc::pjrt {

struct Channels {
  // Those of the execution's `index`th device. `options` may be null.
  static Channels Of(const abi::ExecuteOptions* options, size_t index);

  // These channels must outlive the state's next launch.
  void Attach(LaunchState& state);

  std::span<const abi::SendCallbackInfo> sends;
  std::span<const abi::RecvCallbackInfo> receives;
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_CHANNELS_H_
