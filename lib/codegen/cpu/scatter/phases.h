// Lets threads share a scatter of many updates into a small target, such as a histogram.
#pragma once

#include <vector>

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"

namespace jitc::cpu {

// Kernels that start private copies of the targets, scatter a share of the updates into each, and
// combine them. None if that would not pay, or the combiner must see the updates in order.
// The number of copies follows from the shapes, so sums do not depend on the number of threads.
std::vector<Kernel> ScatterPhases(const Kernel& kernel, const Target& target);

}  // namespace jitc::cpu
