/// The ops of linear_algebra.h.
#ifndef JITC_CPP_LINEAR_ALGEBRA_HPP_
#define JITC_CPP_LINEAR_ALGEBRA_HPP_

#include <vector>

#include "jitc/cpp/ops.hpp"

namespace jitc {
inline namespace cpp {

inline Value Solve(Value a, Value b) { return detail::Apply(jitc_op_solve, a, b); }
inline Value Inverse(Value a) { return detail::Apply(jitc_op_inverse, a); }
inline Value Determinant(Value a) { return detail::Apply(jitc_op_determinant, a); }
inline Value LeastSquares(Value a, Value b) { return detail::Apply(jitc_op_least_squares, a, b); }

/// The factors, then the permutation.
inline std::vector<Value> Lu(Value a) {
  return detail::Results(a.graph, 2,
                         [&](jitc_value** out) { jitc_op_lu(a.graph, a.handle, out, out + 1); });
}
/// The sign, then the logarithm.
inline std::vector<Value> LogDeterminant(Value a) {
  return detail::Results(a.graph, 2, [&](jitc_value** out) {
    jitc_op_log_determinant(a.graph, a.handle, out, out + 1);
  });
}
/// Q, then R.
inline std::vector<Value> Qr(Value a, bool full = false) {
  return detail::Results(
      a.graph, 2, [&](jitc_value** out) { jitc_op_qr(a.graph, a.handle, full, out, out + 1); });
}
/// The values, then the vectors.
inline std::vector<Value> Eigh(Value a, bool lower = true) {
  return detail::Results(
      a.graph, 2, [&](jitc_value** out) { jitc_op_eigh(a.graph, a.handle, lower, out, out + 1); });
}
/// U, s and Vh.
inline std::vector<Value> Svd(Value a, bool full = false) {
  return detail::Results(a.graph, 3, [&](jitc_value** out) {
    jitc_op_svd(a.graph, a.handle, full, out, out + 1, out + 2);
  });
}

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_LINEAR_ALGEBRA_HPP_
