// Array elements at addresses that no expression describes. A bool is an i1, and a byte in memory.
#pragma once

#include "codegen/ir_helpers.h"

namespace jitc::cpu {

llvm::Value* ElementAt(IrBuilder& b, llvm::Type* element, llvm::Value* array, llvm::Value* index);

// A scalar or a vector; only the lanes of `mask`, unless that is null.
llvm::Value* LoadElements(IrBuilder& b, llvm::Type* type, llvm::Value* address,
                          llvm::Value* mask = nullptr);
void StoreElements(IrBuilder& b, llvm::Value* value, llvm::Value* address,
                   llvm::Value* mask = nullptr);

}  // namespace jitc::cpu
