// LLVM cannot be unwound, so it runs with enough memory set aside to finish.
#pragma once

#include <cstddef>
#include <exception>
#include <memory>

#include "llvm/IR/Module.h"

namespace jitc {

// For RunWithReserve: enough to build one kernel's IR, and to run passes over `module`.
inline constexpr size_t kReserveForEmitting = size_t{4} << 20;
size_t ReserveForPasses(const llvm::Module& module);

// If even the reserve runs out, an exception leaves LLVM's objects half changed. Their destructors
// could then crash, so they are leaked.
struct DeleteUnlessUnwinding {
  void operator()(const auto* object) const {
    if (std::uncaught_exceptions() == 0) delete object;
  }
};
template <typename T>
using LlvmPtr = std::unique_ptr<T, DeleteUnlessUnwinding>;

}  // namespace jitc
