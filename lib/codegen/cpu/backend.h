#pragma once

#include "codegen/backend.h"

namespace jitc::cpu {

extern const Backend kBackend;

}  // namespace jitc::cpu
