// Schedules give a kernel's variables values in terms of the block and the thread. The index
// simplifier then finds out which accesses are neighbours and how they are aligned.
#pragma once

#include <cstdint>
#include <utility>

#include "kernel/kernel.h"
#include "kernel/rewrite.h"

namespace jitc::cuda {

// The schedules' own variables, above those of any kernel.
inline constexpr int kBlockSlot = 62;
inline constexpr int kThreadSlot = 61;
inline constexpr int kStepSlot = 60;
inline constexpr int kInnerStepSlot = 59;
inline constexpr int kPieceSlot = 58;

inline const Expr* VarOf(ExprPool& pool, Dim dim) { return pool.Var(dim.slot, dim.range()); }

// The position of a point of `dims` in row-major order.
const Expr* FlatIndex(ExprPool& pool, absl::Span<const Dim> dims);

// Values for some variables. They are always in range: a thread past the end repeats the last
// point, so that all threads reach the same barriers, and must only keep from storing.
struct Point {
  absl::InlinedVector<std::pair<int, const Expr*>, 6> values;  // By slot.
  const Expr* is_inside = nullptr;
};

// Point `run * lanes + lane` of `dims`, in row-major order.
Point PointAt(ExprPool& pool, absl::Span<const Dim> dims, const Expr* run, int lanes = 1,
              int lane = 0);
Point Joined(ExprPool& pool, Point a, const Point& b);

// Tests on the `count` points from number `first` on, in row-major order. Each may err towards the
// answer that saves no work.
const Expr* AnyWithinLimits(ExprPool& pool, absl::Span<const Dim> dims, const Expr* first,
                            int64_t count);
const Expr* AllWithinLimits(ExprPool& pool, absl::Span<const Dim> dims, const Expr* first,
                            int64_t count);
// How many runs of `length` points reach all that the first dimension's limit leaves. Null if it
// has none.
const Expr* RunsWithinLimit(ExprPool& pool, absl::Span<const Dim> dims, int64_t length);

// Rewrites expressions to their values at `point`.
Rewriter At(ExprPool& pool, const Point& point);
// These stores happen only if the point is inside.
Store At(ExprPool& pool, Rewriter& at, const Point& point, const Store& store);

}  // namespace jitc::cuda
