// Plain matrices of complex doubles, for judging factorisations.
#pragma once

#include <complex>
#include <cstdint>
#include <functional>
#include <vector>

#include "graph/literal.h"

namespace jitc {

struct Dense {
  using Formula = std::function<std::complex<double>(int64_t row, int64_t column)>;

  Dense() = default;
  Dense(int64_t rows, int64_t columns, const Formula& formula);
  explicit Dense(const Literal& matrix);
  static Dense Diagonal(const Literal& vector);
  // Its parts are between -1 and 1, and exact in `dtype`.
  static Dense Random(DType dtype, int64_t rows, int64_t columns);

  Literal As(DType dtype) const;
  std::complex<double> operator()(int64_t row, int64_t column) const {
    return elements[row * columns + column];
  }
  double Largest() const;

  Dense Adjoint() const;
  // The mean with the adjoint, plus `shift` on the diagonal.
  Dense Hermitian(double shift = 0) const;
  // Cut, or padded with zeros.
  Dense Resized(int64_t new_rows, int64_t new_columns) const;
  Dense Triangle(bool lower, bool has_unit_diagonal = false) const;
  Dense NanOutsideTriangle(bool lower) const;

  int64_t rows = 0, columns = 0;
  std::vector<std::complex<double>> elements;
};

// How far the product of `factors` is from `expected`, relative to that. It compares what they do
// to a random vector, which takes no product of matrices.
double Residual(const std::vector<Dense>& factors, const Dense& expected);
// How far the columns are from being orthonormal.
double Orthogonality(const Dense& q);

}  // namespace jitc
