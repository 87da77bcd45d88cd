#pragma once

#include "kernel/kernel.h"

namespace jitc {

// Numbers variables and symbols in order, in a new pool. Returns the first slot that is unused.
int Renumber(Kernel& kernel);

// Splits dimensions where that removes a division, merges those that every access treats as one,
// and renumbers. Kernels that differ only in how their graphs spelled shapes then are the same.
void Canonicalize(Kernel& kernel);

// Drops the buffers that nothing uses. Returns the old position of each one that is left.
std::vector<int> RemoveUnusedBuffers(Kernel& kernel);

}  // namespace jitc
