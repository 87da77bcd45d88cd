// Primitive elementwise ops as LLVM instructions, on scalars and on vectors.
#pragma once

#include "absl/types/span.h"
#include "llvm/IR/IRBuilder.h"

#include "artifact/types.h"
#include "codegen/features.h"
#include "kernel/expr.h"

namespace jitc {

// One lane gives a scalar. A bool is an i1; f16 and bf16 are their bits, an i16.
llvm::Type* RegisterType(llvm::LLVMContext& context, DType dtype, int lanes);

// The kConstant expression `constant` in every lane.
llvm::Constant* EmitConstant(llvm::LLVMContext& context, const Expr& constant, int lanes);

// The primitive `op_expr` (see ExpandOp) over `operands`, which all have one lane count. The result
// is defined whatever bits they hold, needs no IR pass to select well, and calls no library.
llvm::Value* EmitOp(llvm::IRBuilder<>& builder, const TargetFeatures& target, const Expr& op_expr,
                    absl::Span<llvm::Value* const> operands);

}  // namespace jitc
