// Operators and names for elementwise ops, so that formulas read as formulas. The decompositions,
// which build graphs, and the math functions, which build a kernel's expressions, share them.
#pragma once

#include "graph/attributes.h"
#include "graph/op.h"

namespace jitc {

// A Term derives from this, converts from a plain number, and has the functions
// Apply(op, {operands...}) and Compare(direction, a, b).
template <typename Term>
class Vocabulary {
  friend Term operator+(Term a, Term b) { return Apply(Op::kAdd, {a, b}); }
  friend Term operator-(Term a, Term b) { return Apply(Op::kSubtract, {a, b}); }
  friend Term operator*(Term a, Term b) { return Apply(Op::kMultiply, {a, b}); }
  friend Term operator/(Term a, Term b) { return Apply(Op::kDivide, {a, b}); }
  friend Term operator&(Term a, Term b) { return Apply(Op::kAnd, {a, b}); }
  friend Term operator|(Term a, Term b) { return Apply(Op::kOr, {a, b}); }
  friend Term operator^(Term a, Term b) { return Apply(Op::kXor, {a, b}); }
  friend Term operator<<(Term a, Term b) { return Apply(Op::kShiftLeft, {a, b}); }
  friend Term operator>>(Term a, Term b) {
    return Apply(IsSigned(a.dtype()) ? Op::kShiftRightArithmetic : Op::kShiftRightLogical, {a, b});
  }
  friend Term operator-(Term a) { return Apply(Op::kNegate, {a}); }
  friend Term operator!(Term a) { return Apply(Op::kNot, {a}); }
  friend Term operator==(Term a, Term b) { return Compare(Direction::kEq, a, b); }
  friend Term operator!=(Term a, Term b) { return Compare(Direction::kNe, a, b); }
  friend Term operator<(Term a, Term b) { return Compare(Direction::kLt, a, b); }
  friend Term operator<=(Term a, Term b) { return Compare(Direction::kLe, a, b); }
  friend Term operator>(Term a, Term b) { return Compare(Direction::kGt, a, b); }
  friend Term operator>=(Term a, Term b) { return Compare(Direction::kGe, a, b); }

  friend Term Abs(Term x) { return Apply(Op::kAbs, {x}); }
  friend Term Floor(Term x) { return Apply(Op::kFloor, {x}); }
  friend Term Sqrt(Term x) { return Apply(Op::kSqrt, {x}); }
  friend Term IsNan(Term x) { return Compare(Direction::kNe, x, x); }
  // These keep NaN. With a constant limit other than zero, each is one instruction.
  friend Term Min(Term x, Term limit) { return Apply(Op::kMinimum, {x, limit}); }
  friend Term Max(Term x, Term limit) { return Apply(Op::kMaximum, {x, limit}); }
  friend Term Clamp(Term x, Term low, Term high) { return Min(Max(x, low), high); }
};

}  // namespace jitc
