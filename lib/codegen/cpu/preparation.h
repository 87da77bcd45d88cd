// Work on constants alone is done once, when a program is loaded.
#pragma once

#include "codegen/cpu/target.h"
#include "lower/program.h"

namespace jitc::cpu {

// Packs products' weights, and makes prepare steps of the launches that read only constants. The
// graph keeps its own constants, so only so much is prepared as adds little to their memory.
void PrepareConstants(Program& program, const Target& target);

}  // namespace jitc::cpu
