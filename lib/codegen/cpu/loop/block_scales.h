#pragma once

#include "kernel/kernel.h"

namespace jitc::cpu {

// If a Loop's first sweep converts one narrow number for each block of its row, adds a sweep before
// it that converts them a vector at a time. Returns whether it did.
bool WidenScalesFirst(Kernel& kernel);

}  // namespace jitc::cpu
