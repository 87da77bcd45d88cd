// Turns one long reduction into many short ones and a second kernel that combines them.
// That exposes parallelism, and keeps the error of long sums small.
#pragma once

#include <cstdint>
#include <utility>

#include "kernel/kernel.h"

namespace jitc {

struct ReductionSplit {
  int64_t piece_size = 0;  // About this many of the sweep's points go into each partial result.
  int64_t granule = 1;     // A piece of the innermost dimension is a multiple of this.
  // Whether pieces are the outermost parallel dimensions or the innermost, in the loop and in the
  // layout of the partial results.
  bool pieces_outermost = false;
};

// The sweep that SplitReduction would split, or null if the kernel is not of the right form:
// one reducing sweep, followed only by single steps.
const Sweep* SplittableSweep(const Kernel& kernel);

// Both kernels have the buffers of `kernel`, followed by one for each partial result; neither is
// canonical. `split.piece_size` must be at least 2, and less than the sweep's size.
std::pair<Kernel, Kernel> SplitReduction(const Kernel& kernel, const ReductionSplit& split);

}  // namespace jitc
