// The instruction sets that the CPU back end generates code for.
#pragma once

#include <string_view>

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

}  // namespace jitc::cpu
