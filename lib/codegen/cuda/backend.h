#pragma once

#include "runtime/backend.h"

namespace jitc::cuda {

extern const Backend kBackend;

}  // namespace jitc::cuda
