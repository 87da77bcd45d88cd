// Householder reflectors, I - scale * v * adjoint(v), with LAPACK's signs. Here every vector is a
// row of a matrix, so a matrix that they act on is held transposed.
#pragma once

#include <cstdint>

#include "runtime/cpu/linear_algebra/job.h"

namespace jitc::cpu {

// A sequence whose product is Q. They are applied a block at a time, as I - V * T * adjoint(V).
template <typename T>
class Reflectors {
 public:
  static constexpr int64_t kMaxBlock = 32;

  // For up to `count` of them, which act on up to `targets` vectors at once.
  Reflectors(Arena& arena, int64_t count, int64_t targets)
      : scales(arena.Take<T>(count)),
        triangles_(arena.TakeMatrix<T>(count, kMaxBlock)),
        weights_(arena.TakeMatrix<T>(targets, 2 * kMaxBlock)) {}

  // Replaces x by the v whose reflector's adjoint takes x to a real multiple of the first axis.
  // Returns that multiple.
  static RealOf<T> Make(const Team& team, T* x, int64_t length, T& scale);

  // Takes the columns of a matrix, and leaves the vectors of its QR factorisation in their place.
  // The columns of R that they displace go into the square `leading`.
  void Factor(const Team& team, const Matrix<T>& columns, const Matrix<T>& leading);

  // Takes vectors that were made elsewhere, whose scales have been set.
  void Adopt(const Team& team, const Matrix<T>& vectors);

  // Multiplies each row of `targets` by Q. It saves work to know that they are the first axes.
  void Apply(const Team& team, const Matrix<T>& targets, bool are_axes = false) const;

  T* const scales;

 private:
  void SetVectors(const Matrix<T>& vectors);
  void FactorBlock(const Team& team, int64_t first, const Matrix<T>& leading);
  void ExtendTriangle(const Team& team, int64_t index, T* overlaps) const;
  // To rows [start, limit) of `targets`.
  void ApplyBlock(const Team& member, int64_t first, bool as_adjoint, const Matrix<T>& targets,
                  int64_t start, int64_t limit) const;
  Matrix<T> BlockAt(int64_t first) const;

  int64_t block_ = kMaxBlock;
  // Factoring puts off a reflector of NaN. In a block it would also spoil the rows above its own.
  int64_t first_nan_ = 0;
  Matrix<T> vectors_;          // Row i is zero before column i, and one there.
  const Matrix<T> triangles_;  // The transpose of each block's T.
  const Matrix<T> weights_;
};

}  // namespace jitc::cpu
