/// Linear algebra on floats and complex numbers. The last two dimensions are a matrix of m rows and
/// n columns, k is the lesser of those, and any dimensions before them are a batch. A matrix that
/// is singular or holds a NaN gives infinities or NaNs, not an error. Cholesky's factorisation and
/// the triangular solve are in ops.h. Errors are kept by the graph: see graph.h.
#ifndef JITC_LINEAR_ALGEBRA_H_
#define JITC_LINEAR_ALGEBRA_H_

#include "jitc/base.h"
#include "jitc/graph.h"

/// Row i of L * U is row `permutation[i]` of `a`, an i32. The factors share one matrix, in which
/// the ones on the diagonal of L are left out.
JITC_API void jitc_op_lu(jitc_graph* graph, jitc_value* a, jitc_value** out_factors,
                         jitc_value** out_permutation);
/// The x of a * x = b, for a square `a`. As in NumPy, `b` is a vector if its rank is 1, and
/// batches are broadcast.
JITC_API jitc_value* jitc_op_solve(jitc_graph* graph, jitc_value* a, jitc_value* b);
JITC_API jitc_value* jitc_op_inverse(jitc_graph* graph, jitc_value* a);
JITC_API jitc_value* jitc_op_determinant(jitc_graph* graph, jitc_value* a);
/// The determinant as sign * exp(log), which does not overflow.
JITC_API void jitc_op_log_determinant(jitc_graph* graph, jitc_value* a, jitc_value** out_sign,
                                      jitc_value** out_log);

/// a = Q * R. Q has k orthonormal columns, or m if `full`, and R is upper triangular.
JITC_API void jitc_op_qr(jitc_graph* graph, jitc_value* a, bool full, jitc_value** out_q,
                         jitc_value** out_r);
/// The shortest x among those that bring a * x closest to `b`, which is as for a solve.
JITC_API jitc_value* jitc_op_least_squares(jitc_graph* graph, jitc_value* a, jitc_value* b);

/// The eigenvalues, in ascending order, of the Hermitian matrix whose lower or upper triangle is in
/// `a`, and its eigenvectors, as columns. Vectors that are not used are not computed.
JITC_API void jitc_op_eigh(jitc_graph* graph, jitc_value* a, bool lower, jitc_value** out_values,
                           jitc_value** out_vectors);
/// a = U * diag(s) * Vh, with s in descending order. U has k columns and Vh has k rows, or both are
/// square if `full`. Vectors that are not used are not computed.
JITC_API void jitc_op_svd(jitc_graph* graph, jitc_value* a, bool full, jitc_value** out_u,
                          jitc_value** out_s, jitc_value** out_vh);

#endif  // JITC_LINEAR_ALGEBRA_H_
