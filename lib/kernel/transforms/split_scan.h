// Turns one long scan into a kernel that reduces its pieces and one that scans each of them.
// That exposes parallelism, and keeps the error of long sums small.
#pragma once

#include <cstdint>
#include <utility>

#include "kernel/kernel.h"

namespace jitc {

// A piece's own product of floats may overflow where the running one is 0, which would make a NaN.
bool MayOverflowInPieces(const Reduction& scan);

// The sweep that SplitScan would split, or null if the kernel is not of the right form: one sweep,
// whose scans are independent and commutative.
const Sweep* SplittableScan(const Kernel& kernel);

// Both kernels have the buffers of `kernel`, followed by one for each scan's totals; neither is
// canonical. Each piece combines the totals of all before it, so there should be few.
std::pair<Kernel, Kernel> SplitScan(const Kernel& kernel, int64_t piece_size);

}  // namespace jitc
