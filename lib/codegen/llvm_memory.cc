#include "codegen/llvm_memory.h"

#include <algorithm>

namespace jitc {

// Passes work on one function at a time, and keep only the output of those before.
size_t ReserveForPasses(const llvm::Module& module) {
  constexpr size_t kForSettingUp = size_t{6} << 20;
  constexpr size_t kPerInstructionInWork = 6 << 10;
  constexpr size_t kPerInstructionDone = 512;
  size_t largest = 0;
  size_t total = 0;
  for (const llvm::Function& function : module) {
    const size_t count = function.getInstructionCount();
    largest = std::max(largest, count);
    total += count;
  }
  return kForSettingUp + largest * kPerInstructionInWork + total * kPerInstructionDone;
}

}  // namespace jitc
