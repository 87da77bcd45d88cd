// The eigenvalues of a real tridiagonal matrix, or the singular values of an upper bidiagonal one,
// by divide and conquer. Each half is solved alone, which leaves a diagonal matrix and a change of
// rank one. The new vectors are a product of its vectors with the halves'.
#pragma once

#include <cstdint>

#include "runtime/cpu/linear_algebra/job.h"

namespace jitc::cpu {

// Values are found in double precision, whatever the vectors' type.
template <typename Real>
class Spectrum {
 public:
  enum class Form : uint8_t { kTridiagonal, kBidiagonal };

  Spectrum(Arena& arena, Form form, int64_t size, bool has_vectors);

  // Returns false if the matrix is not finite, or the launch was cancelled.
  bool Solve(const Team& team);

  // By rank, in ascending order. Only a bidiagonal matrix has left vectors.
  double value(int64_t rank) const { return values_[order_[rank]]; }
  const Real* right_vector(int64_t rank) const { return right_[order_[rank]]; }
  const Real* left_vector(int64_t rank) const { return left_[order_[rank]]; }

  // The matrix, for the caller to fill in. Element i beside the diagonal is in row i.
  double* const diagonal;
  double* const beside;

 private:
  class Merge;

  // Some rows. A bidiagonal part keeps its middle row out of both halves, and has one more column
  // than rows unless it is the last.
  struct Part {
    int64_t start, limit;

    int64_t middle() const { return (start + limit) / 2; }
  };

  Part Half(Part part, bool is_second) const;
  void SolvePart(const Team& member, Part part);

  const bool is_bidiagonal_;
  const int64_t size_;
  const bool has_vectors_;
  double* const values_;
  int32_t* const order_;  // The rows of each solved part, by value.
  // A vector in each row. If none are wanted, only the first and last elements of the right ones.
  const Matrix<Real> right_, left_;

  // A merge uses the elements of its own rows in these, and so can run beside another.
  const Matrix<Real> gathered_, right_mixture_, left_mixture_;
  double* const coupling_;
  double* const secular_;
  SecularPoint* const roots_;
  int32_t* const lists_;
  uint8_t* const sides_;
};

}  // namespace jitc::cpu
