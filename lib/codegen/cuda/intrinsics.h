// The NVPTX intrinsics that schedules use. Every supported target has all of them.
#pragma once

#include <cstdint>

#include "codegen/ir_helpers.h"

namespace jitc::cuda {

inline constexpr unsigned kGlobalSpace = 1;
inline constexpr unsigned kSharedSpace = 3;

enum class Geometry : uint8_t { kThreadIndex, kBlockIndex, kBlockSize, kGridSize };
enum class Axis : uint8_t { kX, kY, kZ };
// Where a thread's value comes from: lane n, its own lane less n, or its own lane xor n.
enum class ShuffleKind : uint8_t { kIndex, kUp, kXor };

// Makes `function` a kernel, to be launched with exactly `threads` in each block. Unless it is 0,
// ptxas allocates registers for `resident_blocks` on a multiprocessor, rather than for as many as
// it can.
void MarkKernel(llvm::Function& function, int threads, int resident_blocks);

// An i32.
llvm::Value* EmitGeometry(IrBuilder& b, Geometry what, Axis axis);
// Every thread of the block must reach it.
void EmitBarrier(IrBuilder& b);
// Of a scalar of any type. Every thread of the warp must reach it.
llvm::Value* EmitShuffle(IrBuilder& b, ShuffleKind kind, llvm::Value* value, llvm::Value* n);

// These are atomic and relaxed. The first two take 16, 32 or 64 bits, and return what was there.
llvm::Value* EmitAtomicLoad(IrBuilder& b, llvm::Type* type, llvm::Value* address);
llvm::Value* EmitCompareAndSwap(IrBuilder& b, llvm::Value* address, llvm::Value* expected,
                                llvm::Value* desired);
void EmitAtomic(IrBuilder& b, llvm::AtomicRMWInst::BinOp op, llvm::Value* address,
                llvm::Value* value);

}  // namespace jitc::cuda
