// Linear algebra as NumPy users expect it, built from the factorisations and ordinary ops. These
// mean what their namesakes in include/jitc/linear_algebra.h do, and accept unknown dimensions.
#pragma once

#include "graph/builder.h"

namespace jitc {

// The factors, and the permutation.
Values Lu(Builder& b, Value a);
Value Solve(Builder& b, Value a, Value target);
Value Inverse(Builder& b, Value a);
Value Determinant(Builder& b, Value a);
// The sign, and the logarithm.
Values LogDeterminant(Builder& b, Value a);

// Q and R.
Values Qr(Builder& b, Value a, bool full);
Value LeastSquares(Builder& b, Value a, Value target);

// The values, and the vectors.
Values Eigh(Builder& b, Value a, bool lower);
// U, s and Vh.
Values Svd(Builder& b, Value a, bool full);

}  // namespace jitc
