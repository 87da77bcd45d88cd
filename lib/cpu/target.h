// The instruction sets that the CPU back end generates code for.
#pragma once

#include <string>
#include <string_view>

#include "llvm/IR/Module.h"

#include "codegen/features.h"
#include "support/status.h"

namespace jitc::cpu {

struct Target {
  std::string_view name;  // "x86-64-v3"
  std::string_view triple;
  std::string_view llvm_cpu;
  int vector_registers;
  TargetFeatures features;
  bool fast_compile = false;  // Compile time counts for more than run time.
};

// An empty name, or "native", is the best that the host can run.
absl::StatusOr<Target> FindTarget(std::string_view name);
bool HostCanRun(const Target& target);

// Gives a new module the target's triple and data layout.
void Configure(llvm::Module& module, const Target& target);

enum class CodeFormat : uint8_t { kObject, kAssembly };
absl::StatusOr<std::string> GenerateCode(llvm::Module& module, const Target& target,
                                         CodeFormat format);

}  // namespace jitc::cpu
