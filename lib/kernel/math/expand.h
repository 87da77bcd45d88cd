// Elementwise ops in terms of the few that targets execute directly.
#pragma once

#include "artifact/types.h"
#include "graph/op.h"
#include "kernel/expr.h"

namespace jitc {

// What a target has an instruction for. Results meet the numeric rules with or without each.
struct MathFeatures {
  bool fma = false;
  bool f16_conversions = false;    // Between f16 and f32.
  bool int64_conversions = false;  // Between 64-bit integers and floats, in vectors too.
};

// The kOp expression `op_expr` over `operands`, which are already expanded, as branch-free
// primitives and kRare expressions. `op_expr` may belong to another pool. The primitives are:
//
//   any type   select, bitcast
//   bool       and, or, xor, not, compare
//   integers   those, and add, subtract, multiply, divide, remainder, negate, abs, maximum,
//              minimum, the shifts, popcnt, count_leading_zeros
//   f32, f64   add, subtract, multiply, divide, negate, abs, sqrt, floor, ceil, round_nearest_even,
//              maximum, minimum, compare in IEEE order, and fma, which for f64 may become a call
//   convert    among bool, integers, f32 and f64, and between f16 and f32, as `features` allow
const Expr* ExpandOp(ExprPool& pool, const Expr& op_expr, ExprSpan operands,
                     const MathFeatures& features);

}  // namespace jitc
