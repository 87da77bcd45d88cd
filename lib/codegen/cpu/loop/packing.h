// Sweeps that store the elements which a mask keeps, side by side.
#pragma once

#include <optional>

#include "codegen/expr_emitter.h"

namespace jitc::cpu {

// Takes out of `sweep` the one store that packs and the scan that counts for it, if it has those.
std::optional<Sweep> TakePacking(Sweep& sweep);

// One step of those two, whose lanes lie along the sweep. `count` holds how many elements came
// before, as an i64, and replaces the scan. `mask` may be null.
void EmitPackingStep(ExprEmitter& emitter, const Sweep& step, llvm::AllocaInst* count,
                     llvm::Value* mask);

}  // namespace jitc::cpu
