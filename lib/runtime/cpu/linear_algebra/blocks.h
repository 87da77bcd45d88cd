// Operations on whole blocks of matrices, of which the factorisations are made.
#pragma once

#include <cstdint>

#include "runtime/cpu/linear_algebra/matrix.h"
#include "runtime/cpu/linear_algebra/product.h"
#include "runtime/cpu/linear_algebra/team.h"

namespace jitc::cpu {

// Threads take columns in multiples of this, which is whole tiles on every processor.
template <typename T>
inline constexpr int64_t kColumnGranule = 256 / sizeof(T);

// Of Cholesky's factorisation and LU. A wider panel reads the rest less often, but is itself
// slower.
inline constexpr int64_t kMaxPanelColumns = 128;
inline int64_t PanelColumns(int64_t size) { return kMaxPanelColumns / (size > 1500 ? 1 : 2); }

template <typename T>
struct Blocks {
  static void Copy(const Team& team, const Matrix<T>& to, const Matrix<T>& from);
  static void Fill(const Matrix<T>& to, T value);
  // Ones where the column is the row plus `offset`, and zeros elsewhere.
  static void FillIdentity(const Matrix<T>& to, int64_t offset = 0);

  // Assigns a * b to c, or subtracts it.
  static void Multiply(const Team& team, Update update, const Matrix<T>& c, const Matrix<T>& a,
                       const Matrix<T>& b);

  // Replaces x, which has contiguous rows, by the y of triangle * y = x.
  static void Solve(const Team& team, const Matrix<T>& triangle, bool is_lower,
                    bool has_unit_diagonal, const Matrix<T>& x);

  static void Divide(const Team& team, T* x, int64_t length, T divisor);
  // Scales `a` if squares of its elements would overflow or vanish. Returns what it was divided by.
  static RealOf<T> Normalize(const Team& team, const Matrix<T>& a);
};

}  // namespace jitc::cpu
