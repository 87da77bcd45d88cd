// The loop over one dimension: whole steps, then whatever is left.
#pragma once

#include "absl/functional/function_ref.h"

#include "codegen/cpu/loop/schedule.h"
#include "codegen/expr_emitter.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {

// The part of a dimension that a task covers. Null bounds stand for all of it.
struct Bounds {
  llvm::Value* start = nullptr;
  llvm::Value* limit = nullptr;
};

// Of each dimension, for task number `task`, when tasks are boxes of the size `tiles`.
std::vector<Bounds> TileBounds(ExprEmitter& emitter, llvm::Value* task, const DimList& dims,
                               DimSpan tiles);
llvm::Value* TileCount(ExprEmitter& emitter, const DimList& dims, DimSpan tiles);

struct DimLoop {
  int slot = 0;
  Range range;
  VarBounds ends;  // Where sizes leave less of the range.
  // Tasks whose bounds tile the dimension also tile its steps, wherever these fall.
  Bounds bounds;
  Pace pace;  // Narrowed as necessary to fit the range.
  // Points may be run twice. The last step then overlaps the one before, and needs no code or mask
  // of its own.
  bool is_idempotent = false;
  bool starts_row = false;
  // If not null, steps are placed so that this store is aligned. Needs is_idempotent.
  const Store* aligned_store = nullptr;
};

// Emits one step. `copies` are what to substitute for the variable, one for each vector. Only the
// lanes of `mask` are new, unless it is null.
using StepBody = absl::FunctionRef<void(ExprSpan copies, llvm::Value* mask)>;

void EmitDimLoop(ExprEmitter& emitter, const DimLoop& loop, StepBody body);

}  // namespace jitc::cpu
