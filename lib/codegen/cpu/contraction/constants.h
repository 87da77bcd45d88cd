// An rhs that is a constant is packed when the program is compiled.
#pragma once

#include "codegen/cpu/target.h"
#include "lower/program.h"

namespace jitc::cpu {

// Takes a program whose contractions have been through ContractionPhases. Constants narrower than
// their sums are left as they are, since widening them would multiply the bytes that a launch
// reads.
void PackConstants(Program& program, const Target& target);

// Whether the rhs is such a constant: for each batch, panels that each span the whole depth.
bool HasPackedRhs(const Kernel& kernel, const Target& target);

}  // namespace jitc::cpu
