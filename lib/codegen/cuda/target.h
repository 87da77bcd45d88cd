// A compute capability, and LLVM's code generator for it.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "support/status.h"

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace jitc::cuda {

struct Target {
  int requested = 0;    // 90 for "sm_90".
  int capability = 0;   // What the PTX is for: the newest known one that `requested` can run.
  int ptx_version = 0;  // The oldest that has all of `capability`: 78 for 7.8.
};

// "sm_NN". Empty gives the oldest capability, whose PTX every supported GPU runs.
absl::StatusOr<Target> ParseTarget(std::string_view architecture);

// Use each from one thread at a time.
std::unique_ptr<llvm::TargetMachine> CreateMachine(const Target& target);

// Changes `module`, which must have been made for `machine`.
absl::StatusOr<std::string> GeneratePtx(llvm::Module& module, llvm::TargetMachine& machine);

}  // namespace jitc::cuda
