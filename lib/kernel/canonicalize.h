#pragma once

#include "kernel/kernel.h"

namespace jitc {

// Numbers variables and symbols in order, in a new pool. Returns the first slot that is unused.
int Renumber(Kernel& kernel);

// Splits dimensions where that removes a division, merges those that every access treats as one,
// and renumbers. Kernels that differ only in how their graphs spelled shapes then are the same.
void Canonicalize(Kernel& kernel);

// If the kernel reads only a small part of an argument, makes that part the argument, so that it
// is the same kernel wherever the part lies. Returns where each argument now starts, in bytes,
// which is a multiple of `alignment`.
Dims NarrowArguments(Kernel& kernel, int64_t alignment);

// Drops the buffers that nothing uses. Returns the old position of each one that is left.
std::vector<int> RemoveUnusedBuffers(Kernel& kernel);

}  // namespace jitc
