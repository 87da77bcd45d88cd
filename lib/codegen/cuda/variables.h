#pragma once

#include <vector>

#include "codegen/ir_helpers.h"

namespace jitc::cuda {

// Values that last across the iterations of a loop.
class Variables {
 public:
  Variables(IrBuilder& b, const IrValues& initial) : b_(b) {
    for (llvm::Value* value : initial) slots_.push_back(NewVariable(b, value->getType()));
    Set(initial);
  }

  IrValues Get() const {
    IrValues values;
    for (llvm::AllocaInst* slot : slots_) values.push_back(Read(b_, slot));
    return values;
  }

  void Set(const IrValues& values) {
    for (size_t i = 0; i < values.size(); ++i) b_.CreateStore(values[i], slots_[i]);
  }

 private:
  IrBuilder& b_;
  std::vector<llvm::AllocaInst*> slots_;
};

}  // namespace jitc::cuda
