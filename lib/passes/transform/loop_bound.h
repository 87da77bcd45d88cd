#pragma once

#include <optional>

#include "passes/transform/quantity.h"

namespace jitc::transform {

struct LoopBound {
  Quantity steps;
  // Otherwise the loop may end sooner.
  bool is_exact = false;
  // Its counter might wrap around, and the loop go on.
  bool needs_check = false;
};

// Computes, before a loop, how many steps it takes at most. Its condition must compare a counter
// with a value that does not change, and may require more. `state` stands for the loop's operands;
// a null one is not to be used.
std::optional<LoopBound> FindLoopBound(Builder& b, const Node& loop, ValueSpan state);

}  // namespace jitc::transform
