// How a client is set up: from its options, or else from the environment.
#ifndef JITC_PJRT_SETTINGS_H_
#define JITC_PJRT_SETTINGS_H_

#include <chrono>
#include <optional>
#include <span>
#include <string>

#include "pjrt/abi.h"

namespace jitc::pjrt {

struct Settings {
  static Settings From(std::span<const abi::NamedValue> options);

  std::string device = "cpu";
  std::optional<int> device_count;  // By default one CPU device, or every GPU.
  std::optional<std::string> cache_dir;
  int process = 0;
  int process_count = 1;
  std::string host;  // Where other processes reach this one.
  std::chrono::milliseconds timeout = std::chrono::minutes(5);  // For a peer to answer.
};

}  // namespace jitc::pjrt

#endif  // JITC_PJRT_SETTINGS_H_
