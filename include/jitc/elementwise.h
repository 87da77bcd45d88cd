/// Ops that compute each element from the operands' elements at the same position.
///
/// Operands are broadcast against each other as in NumPy. Their element types are never converted
/// implicitly. Errors are kept by the graph: see graph.h.
#ifndef JITC_ELEMENTWISE_H_
#define JITC_ELEMENTWISE_H_

#include "jitc/base.h"
#include "jitc/graph.h"
#include "jitc/type.h"

typedef int32_t jitc_unary_op;
enum {
  JITC_OP_ABS = 1,
  JITC_OP_ACOS = 2,
  JITC_OP_ACOSH = 3,
  JITC_OP_ASIN = 4,
  JITC_OP_ASINH = 5,
  JITC_OP_ATAN = 6,
  JITC_OP_ATANH = 7,
  JITC_OP_BESSEL_I1E = 8,
  JITC_OP_CBRT = 9,
  JITC_OP_CEIL = 10,
  JITC_OP_CONJ = 11,
  JITC_OP_COS = 12,
  JITC_OP_COSH = 13,
  JITC_OP_COUNT_LEADING_ZEROS = 14,
  JITC_OP_DIGAMMA = 15,
  JITC_OP_ERF = 16,
  JITC_OP_ERFC = 17,
  JITC_OP_ERFC_INV = 18,
  JITC_OP_ERF_INV = 19,
  JITC_OP_EXP = 20,
  JITC_OP_EXPM1 = 21,
  JITC_OP_FLOOR = 22,
  JITC_OP_IMAG = 23,
  JITC_OP_IS_FINITE = 24,
  JITC_OP_IS_INF = 25,
  JITC_OP_IS_NEG_INF = 26,
  JITC_OP_IS_POS_INF = 27,
  JITC_OP_LGAMMA = 28,
  JITC_OP_LOG = 29,
  JITC_OP_LOG1P = 30,
  JITC_OP_LOGISTIC = 31,
  JITC_OP_NEGATE = 32,
  JITC_OP_NOT = 33,
  JITC_OP_POPCOUNT = 34,
  JITC_OP_REAL = 35,
  JITC_OP_ROUND = 36,       ///< Halves go away from zero, as in C.
  JITC_OP_ROUND_EVEN = 37,  ///< Halves go to the even neighbour.
  JITC_OP_RSQRT = 38,
  JITC_OP_SIGN = 39,
  JITC_OP_SIN = 40,
  JITC_OP_SINH = 41,
  JITC_OP_SQRT = 42,
  JITC_OP_SQUARE = 43,
  JITC_OP_TAN = 44,
  JITC_OP_TANH = 45,
  JITC_OP_EXP2 = 46,
  JITC_OP_LOG2 = 47
};

typedef int32_t jitc_binary_op;
enum {
  JITC_OP_ADD = 1001,
  JITC_OP_AND = 1002,
  JITC_OP_ATAN2 = 1003,
  JITC_OP_COMPLEX = 1004,  ///< From a real and an imaginary part.
  JITC_OP_DIVIDE = 1005,
  JITC_OP_HYPOT = 1006,
  JITC_OP_MAXIMUM = 1007,
  JITC_OP_MINIMUM = 1008,
  JITC_OP_MULTIPLY = 1009,
  JITC_OP_NEXT_AFTER = 1010,
  JITC_OP_OR = 1011,
  JITC_OP_POLYGAMMA = 1012,  ///< The order, then the argument.
  JITC_OP_POWER = 1013,
  JITC_OP_REMAINDER = 1014,  ///< Has the sign of the dividend, as C's fmod and % do.
  JITC_OP_SHIFT_LEFT = 1015,
  JITC_OP_SHIFT_RIGHT_ARITHMETIC = 1016,
  JITC_OP_SHIFT_RIGHT_LOGICAL = 1017,
  JITC_OP_SUBTRACT = 1018,
  JITC_OP_XOR = 1019,
  JITC_OP_ZETA = 1020
};

typedef int32_t jitc_comparison;
enum { JITC_EQ = 0, JITC_NE = 1, JITC_GE = 2, JITC_GT = 3, JITC_LE = 4, JITC_LT = 5 };

JITC_API jitc_value* jitc_op_unary(jitc_graph* graph, jitc_unary_op op, jitc_value* x);
JITC_API jitc_value* jitc_op_binary(jitc_graph* graph, jitc_binary_op op, jitc_value* a,
                                    jitc_value* b);

/// Gives bools. A NaN is unequal to everything, and neither less nor greater.
JITC_API jitc_value* jitc_op_compare(jitc_graph* graph, jitc_comparison comparison, jitc_value* a,
                                     jitc_value* b);
/// Compares floats in the order -NaN < -inf < -0 < +0 < +inf < +NaN, which suits sorting.
JITC_API jitc_value* jitc_op_compare_total_order(jitc_graph* graph, jitc_comparison comparison,
                                                 jitc_value* a, jitc_value* b);

JITC_API jitc_value* jitc_op_select(jitc_graph* graph, jitc_value* predicate, jitc_value* on_true,
                                    jitc_value* on_false);
JITC_API jitc_value* jitc_op_clamp(jitc_graph* graph, jitc_value* low, jitc_value* x,
                                   jitc_value* high);
/// a * b + c, rounded once.
JITC_API jitc_value* jitc_op_fma(jitc_graph* graph, jitc_value* a, jitc_value* b, jitc_value* c);

/// Rounds to nearest even. A float is truncated to an integer, and saturates; NaN gives 0.
JITC_API jitc_value* jitc_op_convert(jitc_graph* graph, jitc_value* x, jitc_dtype dtype);
/// Reinterprets the bits. A narrower `dtype` adds a last dimension, and a wider one consumes it.
JITC_API jitc_value* jitc_op_bitcast(jitc_graph* graph, jitc_value* x, jitc_dtype dtype);
/// Rounds to a float format with these widths, and keeps the element type.
JITC_API jitc_value* jitc_op_reduce_precision(jitc_graph* graph, jitc_value* x,
                                              int32_t exponent_bits, int32_t mantissa_bits);

#endif  // JITC_ELEMENTWISE_H_
