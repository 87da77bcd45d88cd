// NVIDIA's library of math functions, as far as it is accurate enough.
#pragma once

#include <string>

#include "codegen/cuda/target.h"
#include "codegen/ir_helpers.h"
#include "kernel/expr.h"
#include "support/status.h"

namespace jitc::cuda {

bool LibdeviceHas(Op op, DType dtype);

// A call for the kOp expression `op_expr` over scalars, or null unless LibdeviceHas it.
llvm::Value* CallLibdevice(IrBuilder& b, const Expr& op_expr, IrValueSpan operands);

// Inlines what `module` calls from the bitcode file at `path`, which is not read if that is
// nothing.
absl::Status LinkLibdevice(llvm::Module& module, const std::string& path, const Target& target);

}  // namespace jitc::cuda
