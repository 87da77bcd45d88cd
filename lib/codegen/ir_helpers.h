// Control flow, variables and lane shuffles in LLVM IR.
#pragma once

#include <cstdint>

#include "absl/functional/function_ref.h"
#include "absl/types/span.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/IRBuilder.h"

namespace jitc {

using IrBuilder = llvm::IRBuilder<>;
using IrValues = llvm::SmallVector<llvm::Value*, 4>;
using IrValueSpan = absl::Span<llvm::Value* const>;

// At the end of the current function.
llvm::BasicBlock* NewBlock(IrBuilder& b, const char* name);

// A stack slot in the entry block. PromoteVariables turns those that it can into registers.
llvm::AllocaInst* NewVariable(IrBuilder& b, llvm::Type* type);
llvm::Value* Read(IrBuilder& b, llvm::AllocaInst* variable);
void PromoteVariables(llvm::Function& function);

// These two work in the middle of a block as well as at its end.
void EmitIf(
    IrBuilder& b, llvm::Value* condition, absl::FunctionRef<void()> then,
    absl::FunctionRef<void()> otherwise = [] {});
// `usual`, or else the value of `emit`, which runs only if `is_rare`.
llvm::Value* EmitUnlikely(IrBuilder& b, llvm::Value* is_rare, llvm::Value* usual,
                          absl::FunctionRef<llvm::Value*()> emit);

// Emits the body for a counter and returns its next value. Code that need not be repeated can be
// inserted before `entry`.
using CountedBody = absl::FunctionRef<llvm::Value*(llvm::Value* counter, llvm::Instruction* entry)>;
// for (counter = start; counter < limit; counter = body(counter)). Returns the final counter.
llvm::Value* EmitLoop(IrBuilder& b, llvm::Value* start, llvm::Value* limit, CountedBody body);
// while (condition()) body().
void EmitWhile(IrBuilder& b, absl::FunctionRef<llvm::Value*()> condition,
               absl::FunctionRef<void()> body);

// Signed, and folded if both are constants.
llvm::Value* EmitMin(IrBuilder& b, llvm::Value* x, llvm::Value* y);
llvm::Value* EmitMax(IrBuilder& b, llvm::Value* x, llvm::Value* y);

// A scalar has one lane.
int LaneCount(const llvm::Value* value);
llvm::Value* Splat(IrBuilder& b, llvm::Value* scalar, int lanes);
// 0, step, 2 * step...
llvm::Constant* LaneNumbers(llvm::Type* element, int lanes, int64_t step = 1);
llvm::Value* AnyLane(IrBuilder& b, llvm::Value* mask);
// Lane i of the result is lane `source(i)` of all `vectors` laid end to end.
llvm::Value* Shuffle(IrBuilder& b, IrValueSpan vectors, int lanes,
                     absl::FunctionRef<int(int)> source);
// Stores the lanes of `value` where `mask` is set. Use this, never the builder's own.
void EmitMaskedStore(IrBuilder& b, llvm::Value* value, llvm::Value* address, llvm::Align alignment,
                     llvm::Value* mask);
// Takes n vectors, and transposes each n-by-n block of their lanes. n is a power of two.
IrValues TransposeBlocks(IrBuilder& b, IrValues rows);

}  // namespace jitc
