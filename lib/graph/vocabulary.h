// Operators and names for elementwise ops, so that formulas read as formulas. The decompositions,
// which build graphs, and the math functions, which build a kernel's expressions, share them.
#pragma once

#include <initializer_list>

#include "graph/attributes.h"
#include "graph/op.h"

namespace jitc {

// A Term derives from this, converts from a plain number, and has the functions
// Apply(op, {operands...}) and Compare(direction, a, b).
template <typename Term>
class Vocabulary {
  friend Term;
  Vocabulary() = default;

  using Terms = std::initializer_list<Term>;

  friend Term operator+(Term a, Term b) { return Apply(Op::kAdd, Terms{a, b}); }
  friend Term operator-(Term a, Term b) { return Apply(Op::kSubtract, Terms{a, b}); }
  friend Term operator*(Term a, Term b) { return Apply(Op::kMultiply, Terms{a, b}); }
  friend Term operator/(Term a, Term b) { return Apply(Op::kDivide, Terms{a, b}); }
  friend Term operator&(Term a, Term b) { return Apply(Op::kAnd, Terms{a, b}); }
  friend Term operator|(Term a, Term b) { return Apply(Op::kOr, Terms{a, b}); }
  friend Term operator^(Term a, Term b) { return Apply(Op::kXor, Terms{a, b}); }
  friend Term operator<<(Term a, Term b) { return Apply(Op::kShiftLeft, Terms{a, b}); }
  friend Term operator>>(Term a, Term b) {
    return Apply(IsSigned(a.dtype()) ? Op::kShiftRightArithmetic : Op::kShiftRightLogical,
                 Terms{a, b});
  }
  friend Term operator-(Term a) { return Apply(Op::kNegate, Terms{a}); }
  friend Term operator!(Term a) { return Apply(Op::kNot, Terms{a}); }
  friend Term operator==(Term a, Term b) { return Compare(Direction::kEq, a, b); }
  friend Term operator!=(Term a, Term b) { return Compare(Direction::kNe, a, b); }
  friend Term operator<(Term a, Term b) { return Compare(Direction::kLt, a, b); }
  friend Term operator<=(Term a, Term b) { return Compare(Direction::kLe, a, b); }
  friend Term operator>(Term a, Term b) { return Compare(Direction::kGt, a, b); }
  friend Term operator>=(Term a, Term b) { return Compare(Direction::kGe, a, b); }

  friend Term Abs(Term x) { return Apply(Op::kAbs, Terms{x}); }
  friend Term Floor(Term x) { return Apply(Op::kFloor, Terms{x}); }
  friend Term Sqrt(Term x) { return Apply(Op::kSqrt, Terms{x}); }
  friend Term IsNan(Term x) { return Compare(Direction::kNe, x, x); }
  // These keep NaN. With a constant limit other than zero, each is one instruction.
  friend Term Min(Term x, Term limit) { return Apply(Op::kMinimum, Terms{x, limit}); }
  friend Term Max(Term x, Term limit) { return Apply(Op::kMaximum, Terms{x, limit}); }
  friend Term Clamp(Term x, Term low, Term high) { return Min(Max(x, low), high); }
};

}  // namespace jitc
