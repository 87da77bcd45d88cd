// Where a dimension's extent is only its capacity, tests against sizes guard the stores and mask
// the reductions. A kernel is right as it stands. These functions find the points at which it does
// nothing, so that a target can skip them, and then drop the tests.
#pragma once

#include <vector>

#include "absl/functional/function_ref.h"

#include "kernel/kernel.h"
#include "kernel/rewrite.h"

namespace jitc {

// Tests on sizes that hold wherever the sweep has an effect, or wherever the loop writes an
// argument.
const Expr* Liveness(ExprPool& pool, const Sweep& sweep);
const Expr* Liveness(ExprPool& pool, const Loop& loop);

// Holds if some values of `vars` could make `liveness` hold.
const Expr* Somewhere(ExprPool& pool, const Expr* liveness, VarSet vars);

// An index below which `dim` lies wherever `liveness` holds, or null. It depends on no variable but
// those of `outer`.
const Expr* LimitOf(ExprPool& pool, const Expr* liveness, Dim dim, VarSet outer = 0);

// The values that a dimension's limit can come to.
Range CountOf(Dim dim);
// The variables that the limits of these dimensions depend on.
VarSet SlotsInLimits(absl::Span<const Dim> dims);

// Gives the kernel's dimensions their limits. So far, nothing depends on them.
void FindLimits(Kernel& kernel);
// Drops the tests that the limits decide. From then on, no point past a limit may be evaluated.
void AssumeLimits(Kernel& kernel);
// Both of these, on a copy.
Kernel WithinLimits(Kernel kernel);

// What is known of a variable besides its range: it is at least each start, and below each limit.
struct VarBounds {
  int slot = 0;
  ExprList starts;
  ExprList limits;
};

// How many values of `range` the bounds can leave.
Range CountOf(ExprPool& pool, Range range, const VarBounds& bounds);

// Drops the tests on sizes that the bounds decide. A bound depends only on the variables before it.
Rewriter Assuming(ExprPool& pool, std::vector<VarBounds> bounds);

// A test as the indices that must not be positive for it to hold: one or two.
ExprList ExcessesOf(ExprPool& pool, const Expr& test);

// `index`, with each term that depends on `vars` at its least.
const Expr* AtLeast(ExprPool& pool, const Expr* index, VarSet vars);

}  // namespace jitc
