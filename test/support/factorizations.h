// Factorisations, in forms that do not depend on the signs that an algorithm gives its vectors.
#pragma once

#include "graph/builder.h"

namespace jitc {

// Of a matrix, or of each in a batch.
Value AdjointOf(Builder& b, Value a);

// The results of `op` on `a`, for kLu, and for kQr with its Q. For kEigh and kSvd: the values, the
// matrix that the factors multiply to, and the products of the vectors with each other.
Values Factorized(Builder& b, Op op, Value a, bool full = false);

}  // namespace jitc
