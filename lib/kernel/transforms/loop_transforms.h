// Target-neutral steps that schedules are made of.
#pragma once

#include <vector>

#include "kernel/kernel.h"
#include "kernel/rewrite.h"

namespace jitc {

// Schedules unroll a dimension this short, so that sharing along it is free.
inline constexpr int64_t kMaxUnrolledExtent = 4;

// A copy of a loop or sweep with `value` for variable `slot`.
template <typename Holder>
Holder Substituted(ExprPool& pool, Holder holder, int slot, const Expr* value) {
  Rewriter substitution = Substitution(pool, slot, value);
  MapExprs(holder, [&](const Expr* expr) { return substitution(expr); });
  return holder;
}

// Makes each sweep do the work of several rows side by side: one for each of `values`, which
// stand for the parallel variable `slot`. What the rows have in common is then computed once.
// The loop's dimensions are left as they are. Local buffers must grow by the number of values.
Loop Replicated(ExprPool& pool, const Loop& loop, absl::Span<const KernelBuffer> buffers, int slot,
                ExprSpan values);

// Removes parallel dimension `d` of a Loop kernel by replicating its sweeps for every value.
void UnrollParallelDim(Kernel& kernel, int d);

// Makes parallel dimension `d` of a Loop kernel two, the inner of which has `period` values. If
// that leaves points over, their stores are guarded.
void SplitParallelDim(Kernel& kernel, int d, int64_t period);

// Makes the sweep's stores only where `guard` holds.
void GuardStores(ExprPool& pool, Sweep& sweep, const Expr* guard);
// Likewise, and leaves the other points out of its reductions.
void Restrict(ExprPool& pool, Sweep& sweep, const Expr* guard);

// Cuts `range` where range tests on variable `slot` change their outcome, so that each part can
// be compiled without them. Returns the whole range if there would be more than `max_parts`.
std::vector<Range> SplitAtBorders(ExprSpan exprs, int slot, Range range, int max_parts);

}  // namespace jitc
