// Splits loops where pads and concatenations change source, so that the interior tests nothing.
#pragma once

#include "absl/functional/function_ref.h"

#include "kernel/kernel.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {

// The instructions that the copies of a kernel's body may add up to.
inline constexpr int kBorderBudget = 1500;

struct Part {
  Range range;
  // For splitting it further. 0 marks a border too thin to be worth splitting or unrolling.
  int budget = 0;
  VarBounds bounds;  // Where sizes decide its ends.
};

// The parts to cut `dim` into, for a body with these roots.
std::vector<Part> SplitIntoParts(ExprPool& pool, ExprSpan roots, Dim dim, int budget);

// A loop or a sweep, less the tests on sizes that the part decides.
template <typename Holder>
Holder Within(ExprPool& pool, Holder holder, const Part& part) {
  if (part.bounds.starts.empty() && part.bounds.limits.empty()) return holder;
  Rewriter assuming = Assuming(pool, {part.bounds});
  MapExprs(holder, [&](const Expr* expr) { return assuming(expr); });
  return holder;
}

// Cuts each part into a multiple of `lanes`, and then smaller powers of two.
std::vector<Part> SplitOffNarrowVectors(const std::vector<Part>& parts, int lanes);

}  // namespace jitc::cpu
