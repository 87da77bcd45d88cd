// Concatenate and pad choose among loads by position. A load that the choice will discard is
// written as select(test, load, constant), which becomes a predicated instruction.
#pragma once

#include <optional>
#include <vector>

#include "absl/functional/function_ref.h"

#include "kernel/kernel.h"

namespace jitc::cuda {

// Puts each load under the range tests that all of its uses are under.
void GuardLoads(Kernel& kernel);

struct GuardedLoad {
  const Expr* value = nullptr;  // The whole: the select, or the load if there is none.
  const Expr* load = nullptr;
  const Expr* guard = nullptr;  // Null for "always".
  const Expr* otherwise = nullptr;
  int depth = 0;  // How many loads must finish, one after another, before this one can start.

  const Expr* offset() const { return load->operands[0]; }
};

// The loads that `roots` use, without looking into expressions that are `done`.
std::vector<GuardedLoad> LoadsOf(
    ExprSpan roots, absl::FunctionRef<bool(const Expr*)> done = [](const Expr*) { return false; });

}  // namespace jitc::cuda
