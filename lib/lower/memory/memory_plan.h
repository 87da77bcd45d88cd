#pragma once

#include "artifact/signature.h"
#include "lower/program.h"

namespace jitc {

// Places each temporary in the workspace, sharing memory between those whose lives do not overlap.
// Every workspace address then has index 0 and its final offset.
// Given a signature, results that are as aligned as the workspace hold temporaries too, until they
// are first written.
void PlanMemory(Program& program, const Signature& signature = {});

}  // namespace jitc
