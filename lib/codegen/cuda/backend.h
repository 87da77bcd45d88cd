#pragma once

#include "codegen/backend.h"

namespace jitc::cuda {

extern const Backend kBackend;

}  // namespace jitc::cuda
