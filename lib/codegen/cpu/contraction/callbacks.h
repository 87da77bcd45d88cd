// The BlockFunctions of a product's driver. Each takes a Contraction kernel of primitives with one
// dimension in `n`, and adds a function to the frame's module.
#pragma once

#include "codegen/cpu/kernel_emitter.h"
#include "runtime/cpu/contraction/driver.h"

namespace jitc::cpu {

// Packs the rhs. There is one dimension in `k`.
llvm::Function* EmitPack(const Kernel& kernel, const Blocking& blocking, const Frame& frame);
// Makes the stores from the sums.
llvm::Function* EmitFinish(const Kernel& kernel, const Blocking& blocking, const Frame& frame);
// Replaces each sum by the lhs, which may use it. The columns are then in order, with none twice.
llvm::Function* EmitInPlace(const Kernel& kernel, const Blocking& blocking, const Frame& frame);

// An array of pointers and 64-bit integers, for a driver to read as a struct.
llvm::Value* OnStack(IrBuilder& b, IrValueSpan words);

// Has the driver named `symbol` run the frame's share of `tasks`, of which there are at most as
// many as `needs` says. Returns what the kernel then needs.
KernelNeeds CallDriver(const Frame& frame, std::string_view symbol, llvm::Value* plan,
                       IrValueSpan operands, llvm::Value* tasks, KernelNeeds needs,
                       double task_cycles);

}  // namespace jitc::cpu
