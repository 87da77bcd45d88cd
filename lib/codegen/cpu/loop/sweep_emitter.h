#pragma once

#include <optional>

#include "codegen/cpu/loop/schedule.h"
#include "codegen/expr_emitter.h"

namespace jitc::cpu {

struct RowContext {
  llvm::Value* mask = nullptr;  // Of the rows, if they are in the lanes and not all are new.
  bool is_idempotent = false;   // Stores may be made twice.
  int border_budget = 0;
  std::optional<Prefetch> prefetch;
};

// Emits one sweep of the current row or rows, and defines the results of its reductions.
void EmitSweep(ExprEmitter& emitter, const Sweep& sweep, Pace pace, const RowContext& row);

// The first store that a loop over `slot` should be shifted to align, or null if there is no need.
const Store* StoreToAlign(const ExprEmitter& emitter, const Sweep& sweep, int slot, Range range,
                          Pace pace);

}  // namespace jitc::cpu
