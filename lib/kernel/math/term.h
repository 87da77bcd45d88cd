// Expressions with operators, so that math functions read as formulas.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>

#include "graph/vocabulary.h"
#include "kernel/expr.h"
#include "kernel/math/expand.h"

namespace jitc::math {

struct Context {
  ExprPool& pool;
  MathFeatures features;
};

// The layout of a floating-point type.
struct Format {
  explicit Format(DType dtype);

  int bias() const { return (1 << (width - mantissa - 2)) - 1; }
  uint64_t sign_bit() const { return uint64_t{1} << (width - 1); }
  // The bits of 2^exponent. The two ends of the range give zero and infinity.
  uint64_t PowerOfTwo(int exponent) const {
    return static_cast<uint64_t>(exponent + bias()) << mantissa;
  }
  uint64_t infinity() const { return PowerOfTwo(bias() + 1); }

  int width;
  int mantissa;  // Without the implicit bit.
};

// An expression, or a plain number, which takes the type of the expression that it meets.
class Term : public Vocabulary<Term> {
 public:
  Term(const Context& context, const Expr* expr) : context_(&context), expr_(expr) {}
  Term(double number) : number_(number) {}
  template <std::integral T>
  Term(T number) : number_(static_cast<double>(number)), integer_(number) {}

  bool is_number() const { return expr_ == nullptr; }
  // `other`, made a constant of this term's type if it is a plain number.
  Term Like(Term other) const;

  // The rest need an expression.
  const Expr* expr() const { return expr_; }
  ExprPool& pool() const { return context_->pool; }
  const MathFeatures& features() const { return context_->features; }
  DType dtype() const { return expr_->dtype; }
  Format format() const { return Format(dtype()); }
  Term Wrap(const Expr* expr) const { return {*context_, expr}; }

  // The one of two figures that suits this f32 or f64.
  template <typename T>
  T Pick(T f32, T f64) const {
    return dtype() == DType::kF32 ? f32 : f64;
  }

  Term To(DType dtype) const { return Wrap(pool().Convert(expr_, dtype)); }
  Term As(DType dtype) const { return Wrap(pool().Bitcast(expr_, dtype)); }
  Term Bits() const { return As(IntegerType(SizeOf(dtype()), /*is_signed=*/false)); }
  Term SignedBits() const { return As(IntegerType(SizeOf(dtype()), /*is_signed=*/true)); }

 private:
  const Context* context_ = nullptr;
  const Expr* expr_ = nullptr;
  double number_ = 0;
  uint64_t integer_ = 0;
};

// A primitive over operands of one type, of which at least one is an expression.
Term Apply(Op op, std::initializer_list<Term> operands);
Term Compare(Direction direction, Term a, Term b);
Term Select(Term condition, Term on_true, Term on_false);

// The sign bit of `x`, in place, as an unsigned integer.
inline Term SignBit(Term x) { return x.Bits() & x.format().sign_bit(); }
inline Term FlipSign(Term x, Term sign_bit) { return (x.Bits() ^ sign_bit).As(x.dtype()); }
// Sets the sign of `magnitude` if that of `x` is set.
inline Term WithSignOf(Term magnitude, Term x) {
  return (magnitude.Bits() | SignBit(x)).As(x.dtype());
}
// A NaN with every bit set, which makes the select an `or`.
inline Term NanIf(Term condition, Term x) {
  return Select(condition, ~uint64_t{0}, x.Bits()).As(x.dtype());
}

// `usual`, or the slow form of `op` in the lanes that are rare.
Term Rare(Op op, Term is_rare, Term usual, std::initializer_list<Term> arguments);

}  // namespace jitc::math
