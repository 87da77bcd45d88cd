// Splits loops where pads and concatenations change source, so that the interior tests nothing.
#pragma once

#include "absl/functional/function_ref.h"

#include "kernel/kernel.h"

namespace jitc::cpu {

// The instructions that the copies of a kernel's body may add up to.
inline constexpr int kBorderBudget = 1500;

struct Part {
  Range range;
  // For splitting it further. 0 marks a border too thin to be worth splitting or unrolling.
  int budget = 0;
};

// The parts to cut `dim` into, for a body with these roots.
std::vector<Part> SplitIntoParts(ExprSpan roots, Dim dim, int budget);

// Cuts each part into a multiple of `lanes`, and then smaller powers of two.
std::vector<Part> SplitOffNarrowVectors(const std::vector<Part>& parts, int lanes);

}  // namespace jitc::cpu
