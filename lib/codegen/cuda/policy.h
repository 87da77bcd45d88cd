#pragma once

#include "lower/lower.h"

namespace jitc::cuda {

// The same for every GPU.
LoweringPolicy Policy();

}  // namespace jitc::cuda
