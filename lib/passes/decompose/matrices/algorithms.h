// The factorisations of a matrix in each lane. Elements are f32, f64 or complex, no size is zero,
// and the results are those of the ops.
#pragma once

#include <vector>

#include "passes/decompose/matrices/lanes.h"

namespace jitc::decompose {

// elimination.cc
// The lower factor, from the lower triangle.
Table FactorLower(Lanes& lanes, Table a);
// The x of a x = target, which reads only one triangle of `a`.
Table Substitute(Lanes& lanes, Table a, Table target, bool lower, bool unit_diagonal);
struct LuTables {
  Table factors;
  Table pivots;
  Table permutation;
};
LuTables Eliminate(Lanes& lanes, Table a);

// reflections.cc
struct QrTables {
  Table factors;
  Table scales;
};
QrTables Triangularize(Lanes& lanes, Table a);
// The first `columns` columns of Q.
Table MultiplyReflectors(Lanes& lanes, QrTables qr, int64_t columns);

// rotations.cc
// The values, and then the vectors if wanted.
std::vector<Table> Diagonalize(Lanes& lanes, const Table& a, bool lower, bool wants_vectors);
// The values, and then any U and adjoint of V.
std::vector<Table> SingularValues(Lanes& lanes, const Table& a, Vectors vectors);

// blocks.cc. For matrices too large for a lane, as arrays of [batch, rows, columns].
inline constexpr int64_t kMaxBlockRows = 32;
inline Term Transposed(Term x) { return Transpose(x, {0, 2, 1}); }
Term FactorLowerInBlocks(Term a);
Term SubstituteInBlocks(Term a, Term target, bool lower, bool unit_diagonal);

}  // namespace jitc::decompose
