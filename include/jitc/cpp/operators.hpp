/// Elementwise ops. They broadcast as in NumPy.
#ifndef JITC_CPP_OPERATORS_HPP_
#define JITC_CPP_OPERATORS_HPP_

#include <type_traits>

#include "jitc/cpp/graph.hpp"

namespace jitc {
inline namespace cpp {

inline Value ScalarLike(Value like, double value) {
  return {like.graph, jitc_op_scalar_like(like.graph, like.handle, value)};
}

/// A value, or a number that takes the element type of the value that it is combined with.
class Operand {
 public:
  Operand(Value value) : value_(value) {}
  template <typename T, typename = std::enable_if_t<std::is_arithmetic_v<T>>>
  Operand(T number) : is_number_(true), real_(static_cast<double>(number)) {
    if constexpr (std::is_integral_v<T>) {
      // A double would round a large integer. One past int64_t keeps its bits instead.
      is_integer_ = true;
      integer_ = static_cast<int64_t>(number);
    }
  }

  jitc_graph* graph(const Operand& other) const {
    detail::Require(!is_number_ || !other.is_number_, "one of the operands must be a value");
    return (is_number_ ? other : *this).value_.graph;
  }
  jitc_value* Beside(const Operand& other) const {
    if (!is_number_) return value_.handle;
    const jitc_dtype dtype = jitc_type_dtype(jitc_value_type(other.value_.handle));
    return is_integer_ && dtype >= JITC_I8 && dtype <= JITC_U64
               ? jitc_op_scalar_int(graph(other), dtype, integer_)
               : ScalarLike(other.value_, real_).handle;
  }

 private:
  Value value_;
  bool is_number_ = false;
  bool is_integer_ = false;
  double real_ = 0;
  int64_t integer_ = 0;
};

inline Value Unary(jitc_unary_op op, Value x) {
  return {x.graph, jitc_op_unary(x.graph, op, x.handle)};
}
inline Value Binary(jitc_binary_op op, Operand a, Operand b) {
  return {a.graph(b), jitc_op_binary(a.graph(b), op, a.Beside(b), b.Beside(a))};
}
inline Value Compare(jitc_comparison comparison, Operand a, Operand b) {
  return {a.graph(b), jitc_op_compare(a.graph(b), comparison, a.Beside(b), b.Beside(a))};
}
inline Value CompareTotalOrder(jitc_comparison comparison, Operand a, Operand b) {
  return {a.graph(b),
          jitc_op_compare_total_order(a.graph(b), comparison, a.Beside(b), b.Beside(a))};
}
inline Value Select(Value predicate, Operand on_true, Operand on_false) {
  return {predicate.graph, jitc_op_select(on_true.graph(on_false), predicate.handle,
                                          on_true.Beside(on_false), on_false.Beside(on_true))};
}
inline Value Clamp(Operand low, Value x, Operand high) {
  return {x.graph, jitc_op_clamp(x.graph, low.Beside(x), x.handle, high.Beside(x))};
}
inline Value Fma(Value a, Operand b, Operand c) {
  return {a.graph, jitc_op_fma(a.graph, a.handle, b.Beside(a), c.Beside(a))};
}

inline Value operator-(Value x) { return Unary(JITC_OP_NEGATE, x); }
inline Value operator~(Value x) { return Unary(JITC_OP_NOT, x); }
inline Value operator+(Operand a, Operand b) { return Binary(JITC_OP_ADD, a, b); }
inline Value operator-(Operand a, Operand b) { return Binary(JITC_OP_SUBTRACT, a, b); }
inline Value operator*(Operand a, Operand b) { return Binary(JITC_OP_MULTIPLY, a, b); }
inline Value operator/(Operand a, Operand b) { return Binary(JITC_OP_DIVIDE, a, b); }
inline Value operator%(Operand a, Operand b) { return Binary(JITC_OP_REMAINDER, a, b); }
inline Value operator&(Operand a, Operand b) { return Binary(JITC_OP_AND, a, b); }
inline Value operator|(Operand a, Operand b) { return Binary(JITC_OP_OR, a, b); }
inline Value operator^(Operand a, Operand b) { return Binary(JITC_OP_XOR, a, b); }
inline Value operator<<(Operand a, Operand b) { return Binary(JITC_OP_SHIFT_LEFT, a, b); }
inline Value operator==(Operand a, Operand b) { return Compare(JITC_EQ, a, b); }
inline Value operator!=(Operand a, Operand b) { return Compare(JITC_NE, a, b); }
inline Value operator>=(Operand a, Operand b) { return Compare(JITC_GE, a, b); }
inline Value operator>(Operand a, Operand b) { return Compare(JITC_GT, a, b); }
inline Value operator<=(Operand a, Operand b) { return Compare(JITC_LE, a, b); }
inline Value operator<(Operand a, Operand b) { return Compare(JITC_LT, a, b); }
inline Value& operator+=(Value& a, Operand b) { return a = a + b; }
inline Value& operator-=(Value& a, Operand b) { return a = a - b; }
inline Value& operator*=(Value& a, Operand b) { return a = a * b; }
inline Value& operator/=(Value& a, Operand b) { return a = a / b; }

inline Value Abs(Value x) { return Unary(JITC_OP_ABS, x); }
inline Value Acos(Value x) { return Unary(JITC_OP_ACOS, x); }
inline Value Acosh(Value x) { return Unary(JITC_OP_ACOSH, x); }
inline Value Asin(Value x) { return Unary(JITC_OP_ASIN, x); }
inline Value Asinh(Value x) { return Unary(JITC_OP_ASINH, x); }
inline Value Atan(Value x) { return Unary(JITC_OP_ATAN, x); }
inline Value Atanh(Value x) { return Unary(JITC_OP_ATANH, x); }
inline Value BesselI1e(Value x) { return Unary(JITC_OP_BESSEL_I1E, x); }
inline Value Cbrt(Value x) { return Unary(JITC_OP_CBRT, x); }
inline Value Ceil(Value x) { return Unary(JITC_OP_CEIL, x); }
inline Value Conj(Value x) { return Unary(JITC_OP_CONJ, x); }
inline Value Cos(Value x) { return Unary(JITC_OP_COS, x); }
inline Value Cosh(Value x) { return Unary(JITC_OP_COSH, x); }
inline Value CountLeadingZeros(Value x) { return Unary(JITC_OP_COUNT_LEADING_ZEROS, x); }
inline Value Digamma(Value x) { return Unary(JITC_OP_DIGAMMA, x); }
inline Value Erf(Value x) { return Unary(JITC_OP_ERF, x); }
inline Value Erfc(Value x) { return Unary(JITC_OP_ERFC, x); }
inline Value ErfcInv(Value x) { return Unary(JITC_OP_ERFC_INV, x); }
inline Value ErfInv(Value x) { return Unary(JITC_OP_ERF_INV, x); }
inline Value Exp(Value x) { return Unary(JITC_OP_EXP, x); }
inline Value Exp2(Value x) { return Unary(JITC_OP_EXP2, x); }
inline Value Expm1(Value x) { return Unary(JITC_OP_EXPM1, x); }
inline Value Floor(Value x) { return Unary(JITC_OP_FLOOR, x); }
inline Value Imag(Value x) { return Unary(JITC_OP_IMAG, x); }
inline Value IsFinite(Value x) { return Unary(JITC_OP_IS_FINITE, x); }
inline Value IsInf(Value x) { return Unary(JITC_OP_IS_INF, x); }
inline Value IsNegInf(Value x) { return Unary(JITC_OP_IS_NEG_INF, x); }
inline Value IsPosInf(Value x) { return Unary(JITC_OP_IS_POS_INF, x); }
inline Value Lgamma(Value x) { return Unary(JITC_OP_LGAMMA, x); }
inline Value Log(Value x) { return Unary(JITC_OP_LOG, x); }
inline Value Log1p(Value x) { return Unary(JITC_OP_LOG1P, x); }
inline Value Log2(Value x) { return Unary(JITC_OP_LOG2, x); }
inline Value Logistic(Value x) { return Unary(JITC_OP_LOGISTIC, x); }
inline Value Popcount(Value x) { return Unary(JITC_OP_POPCOUNT, x); }
inline Value Real(Value x) { return Unary(JITC_OP_REAL, x); }
inline Value Round(Value x) { return Unary(JITC_OP_ROUND, x); }
inline Value RoundEven(Value x) { return Unary(JITC_OP_ROUND_EVEN, x); }
inline Value Rsqrt(Value x) { return Unary(JITC_OP_RSQRT, x); }
inline Value Sign(Value x) { return Unary(JITC_OP_SIGN, x); }
inline Value Sin(Value x) { return Unary(JITC_OP_SIN, x); }
inline Value Sinh(Value x) { return Unary(JITC_OP_SINH, x); }
inline Value Sqrt(Value x) { return Unary(JITC_OP_SQRT, x); }
inline Value Square(Value x) { return Unary(JITC_OP_SQUARE, x); }
inline Value Tan(Value x) { return Unary(JITC_OP_TAN, x); }
inline Value Tanh(Value x) { return Unary(JITC_OP_TANH, x); }

inline Value Atan2(Operand a, Operand b) { return Binary(JITC_OP_ATAN2, a, b); }
inline Value Complex(Operand a, Operand b) { return Binary(JITC_OP_COMPLEX, a, b); }
inline Value Hypot(Operand a, Operand b) { return Binary(JITC_OP_HYPOT, a, b); }
inline Value Maximum(Operand a, Operand b) { return Binary(JITC_OP_MAXIMUM, a, b); }
inline Value Minimum(Operand a, Operand b) { return Binary(JITC_OP_MINIMUM, a, b); }
inline Value NextAfter(Operand a, Operand b) { return Binary(JITC_OP_NEXT_AFTER, a, b); }
inline Value Polygamma(Operand a, Operand b) { return Binary(JITC_OP_POLYGAMMA, a, b); }
inline Value Power(Operand a, Operand b) { return Binary(JITC_OP_POWER, a, b); }
inline Value ShiftRightArithmetic(Operand a, Operand b) {
  return Binary(JITC_OP_SHIFT_RIGHT_ARITHMETIC, a, b);
}
inline Value ShiftRightLogical(Operand a, Operand b) {
  return Binary(JITC_OP_SHIFT_RIGHT_LOGICAL, a, b);
}
inline Value Zeta(Operand a, Operand b) { return Binary(JITC_OP_ZETA, a, b); }

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_OPERATORS_HPP_
