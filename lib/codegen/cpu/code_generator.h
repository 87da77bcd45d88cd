// From LLVM IR to machine code.
#pragma once

#include <cstdint>
#include <string>

#include "llvm/IR/Module.h"

#include "codegen/cpu/target.h"
#include "support/status.h"

namespace jitc::cpu {

// Gives a new module the target's triple and data layout.
void Configure(llvm::Module& module, const Target& target);

enum class CodeFormat : uint8_t { kObject, kAssembly };
absl::StatusOr<std::string> GenerateCode(llvm::Module& module, const Target& target,
                                         CodeFormat format);

}  // namespace jitc::cpu
