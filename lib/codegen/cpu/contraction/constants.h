// An rhs that is a constant is packed once, by a prepare step: for each batch, into panels that
// each span the whole depth.
#pragma once

#include "codegen/cpu/target.h"
#include "lower/program.h"

namespace jitc::cpu {

// Takes a program whose contractions have been through ContractionPhases. Constants narrower than
// their sums are left as they are, since widening them would multiply the bytes that a launch
// reads. The graph keeps its own copy of each, so only so many are packed as add little to its
// memory.
void PackConstants(Program& program, const Target& target);

}  // namespace jitc::cpu
