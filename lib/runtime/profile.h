// Where the time of one launch went.
#pragma once

#include <chrono>
#include <cstdint>
#include <vector>

#include "artifact/artifact.h"

namespace jitc {

struct ProfileEntry {
  KernelWork work;  // Of all runs.
  uint64_t run_count = 0;
  std::chrono::nanoseconds time = {};
};

// An entry for each of the artifact's kernels, then one for all copies.
using Profile = std::vector<ProfileEntry>;

}  // namespace jitc
