// The host's functions. Artifacts only name them, so they can be cached and saved.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <utility>

#include "absl/container/flat_hash_map.h"

#include "artifact/exchanges.h"
#include "artifact/steps.h"
#include "runtime/device.h"
#include "support/status.h"

namespace jitc {

class LaunchState;
class RemoteArrays;

struct CallFrame {
  const CallSite& site;
  void* const* arrays;  // The inputs, then the outputs.
  const LaunchState& state;
  // CUDA only.
  void* stream = nullptr;
  const RemoteArrays* remote = nullptr;
};

using CustomFunction = std::function<absl::Status(const CallFrame&)>;

// May be used from many threads at once. A name's function never changes.
class CustomCallRegistry {
 public:
  absl::Status Add(const std::string& name, DeviceKind platform, CustomFunction function);
  // The function lasts as long as the registry.
  absl::StatusOr<const CustomFunction*> Find(const std::string& name, DeviceKind platform) const;

 private:
  mutable std::mutex mutex_;
  std::map<std::pair<std::string, DeviceKind>, CustomFunction> functions_;
};

// The functions that one program calls, found ahead so that a launch takes no lock.
class BoundCalls {
 public:
  // `registry` must outlive this.
  BoundCalls(const CustomCallRegistry& registry, DeviceKind platform)
      : registry_(registry), platform_(platform) {}

  absl::Status Bind(const Steps& steps);
  absl::Status Bind(const std::string& name, const std::string& config);

  // The site has been bound. An error keeps its code, and gains the function's name.
  absl::Status Call(const CallFrame& frame) const;

 private:
  const CustomCallRegistry& registry_;
  DeviceKind platform_;
  absl::flat_hash_map<std::string, const CustomFunction*> functions_;
  // By kind and config.
  std::array<absl::flat_hash_map<std::string, Exchange>, kExchangeKindCount> exchanges_;
};

}  // namespace jitc
