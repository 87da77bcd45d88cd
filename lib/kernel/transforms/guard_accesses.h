// Keeps a kernel within arrays that are shorter than their capacity, whatever else it knows.
#pragma once

#include <cstdint>
#include <map>

#include "kernel/kernel.h"

namespace jitc {

// Guards every access of the buffers that `lengths` has, which says how many elements each holds.
void GuardAccesses(Kernel& kernel, const std::map<int, const Expr*>& lengths);

}  // namespace jitc
