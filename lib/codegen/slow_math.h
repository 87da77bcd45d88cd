// The slow forms of kRare expressions, for targets that have no C library.
#pragma once

#include "llvm/IR/Module.h"

#include "artifact/types.h"
#include "graph/op.h"

namespace jitc {

// The sine, cosine or tangent of one f32 or f64 whose magnitude is at least 1, or the remainder of
// any two. The function is added to `module` on first use. It is never inlined and needs no stack.
llvm::Function* SlowMathFunction(llvm::Module& module, Op op, DType dtype);

}  // namespace jitc
