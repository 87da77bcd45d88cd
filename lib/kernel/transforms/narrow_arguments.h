#pragma once

#include <cstdint>

#include "kernel/kernel.h"

namespace jitc {

// If the kernel reads only a small part of an argument, makes that part the argument, so that it
// is the same kernel wherever the part lies. Returns where each argument now starts, in bytes,
// which is a multiple of `alignment`.
Dims NarrowArguments(Kernel& kernel, int64_t alignment);

}  // namespace jitc
