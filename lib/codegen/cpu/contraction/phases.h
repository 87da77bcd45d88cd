#pragma once

#include <vector>

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"

namespace jitc::cpu {

// Brings a Contraction kernel into the form that the micro-kernels take; see lower/phases.h.
// One Loop may come before it, to stage its lhs, and one after it, to add up pieces of its depth.
std::vector<Kernel> ContractionPhases(Kernel kernel, const Target& target);

}  // namespace jitc::cpu
