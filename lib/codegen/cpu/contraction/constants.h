// An rhs that is a constant is packed once, by a prepare step: for each batch, into panels that
// each span the whole depth.
#pragma once

#include "codegen/cpu/target.h"
#include "lower/program.h"

namespace jitc::cpu {

// Takes a program whose contractions have been through ContractionPhases. Constants narrower than
// their sums are left as they are, since widening them would multiply the bytes that a launch
// reads. What is packed is taken from `budget`, in bytes.
void PackConstants(Program& program, const Target& target, int64_t& budget);

}  // namespace jitc::cpu
