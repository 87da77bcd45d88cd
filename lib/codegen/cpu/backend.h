#pragma once

#include "runtime/backend.h"

namespace jitc::cpu {

extern const Backend kBackend;

}  // namespace jitc::cpu
