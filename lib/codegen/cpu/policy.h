#pragma once

#include "codegen/cpu/target.h"
#include "lower/lower.h"

namespace jitc::cpu {

// Lowers an optimised graph with the fusions and splits that pay on a CPU.
absl::StatusOr<Program> LowerFor(const Target& target, const GraphPtr& graph,
                                 const Signature& signature);

}  // namespace jitc::cpu
