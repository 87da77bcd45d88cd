// Matrices of Wide or WideComplex numbers, and the reflections that several factorisations use.
#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <type_traits>
#include <vector>

#include "reference/array.h"

namespace jitc::reference {

inline Wide Conjugate(Wide x) { return x; }
inline WideComplex Conjugate(WideComplex z) { return std::conj(z); }

template <typename T>
T NumberAt(const Literal& x, int64_t offset) {
  const WideComplex value = ToComplex(x.type().dtype, At(x, offset));
  if constexpr (std::is_same_v<T, Wide>) {
    return value.real();
  } else {
    return value;
  }
}

// Writes `numbers` as item `batch` of `result`.
template <typename T>
void StoreVector(const std::vector<T>& numbers, Array& result, int64_t batch) {
  for (size_t i = 0; i < numbers.size(); ++i) {
    result.Set(batch * numbers.size() + i, FromComplex(result.type().dtype, numbers[i]));
  }
}

// The number of matrices, or 0 if they are empty.
inline int64_t BatchCount(const TensorType& type) {
  if (type.element_count() == 0) return 0;
  return Product(DimSpan(type.dims).first(type.rank() - 2));
}

// One matrix of a batch, seen either as it is stored or transposed.
template <typename T>
class Matrix {
 public:
  Matrix(const Literal& x, int64_t batch, bool transposed = false)
      : Matrix(x.type().dims[x.type().rank() - 2], x.type().dims.back()) {
    transposed_ = transposed;
    for (size_t i = 0; i < elements_.size(); ++i) {
      elements_[i] = NumberAt<T>(x, batch * elements_.size() + i);
    }
  }
  // Zeros.
  Matrix(int64_t rows, int64_t columns)
      : rows_(rows), columns_(columns), elements_(rows * columns) {}

  static Matrix Identity(int64_t rows, int64_t columns) {
    Matrix identity(rows, columns);
    for (int64_t i = 0; i < identity.diagonal(); ++i) identity(i, i) = 1;
    return identity;
  }

  int64_t rows() const { return transposed_ ? columns_ : rows_; }
  int64_t columns() const { return transposed_ ? rows_ : columns_; }
  int64_t diagonal() const { return std::min(rows_, columns_); }
  T& operator()(int64_t row, int64_t column) {
    return elements_[transposed_ ? column * columns_ + row : row * columns_ + column];
  }
  std::vector<T>& elements() { return elements_; }

  // Writes the matrix as it is stored.
  void StoreIn(Array& result, int64_t batch) const { StoreVector(elements_, result, batch); }

 private:
  int64_t rows_;
  int64_t columns_;
  bool transposed_ = false;
  std::vector<T> elements_;
};

// Applies I - scale v adjoint(v) to the columns of `x` from `first` on. Element k of v is 1, and
// those after it are below the diagonal of `reflectors`.
template <typename T>
void Reflect(Matrix<T>& reflectors, int64_t k, T scale, Matrix<T>& x, int64_t first) {
  for (int64_t j = first; j < x.columns(); ++j) {
    T along = x(k, j);
    for (int64_t i = k + 1; i < x.rows(); ++i) along += Conjugate(reflectors(i, k)) * x(i, j);
    along *= scale;
    x(k, j) -= along;
    for (int64_t i = k + 1; i < x.rows(); ++i) x(i, j) -= along * reflectors(i, k);
  }
}

// Replaces `a` by R above its reflectors, and returns their scales. The signs are LAPACK's.
template <typename T>
std::vector<T> Triangularize(Matrix<T>& a) {
  std::vector<T> scales(a.diagonal());
  for (int64_t k = 0; k < a.diagonal(); ++k) {
    const T head = a(k, k);
    Wide rest = 0;
    for (int64_t i = k + 1; i < a.rows(); ++i) rest += std::norm(a(i, k));
    if (rest == 0 && std::imag(head) == 0) continue;
    const Wide target = -std::copysign(std::sqrt(std::norm(head) + rest), std::real(head));
    scales[k] = (target - head) / target;
    for (int64_t i = k + 1; i < a.rows(); ++i) a(i, k) /= head - target;
    a(k, k) = target;
    Reflect(a, k, Conjugate(scales[k]), a, k + 1);
  }
  return scales;
}

// The first `columns` columns of Q.
template <typename T>
Matrix<T> MultiplyReflectors(Matrix<T>& reflectors, const std::vector<T>& scales, int64_t columns) {
  Matrix<T> q = Matrix<T>::Identity(reflectors.rows(), columns);
  for (int64_t k = std::ssize(scales) - 1; k >= 0; --k) Reflect(reflectors, k, scales[k], q, k);
  return q;
}

}  // namespace jitc::reference
