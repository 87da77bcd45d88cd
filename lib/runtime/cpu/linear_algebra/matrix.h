// Numbers and views of matrices, for the routines that are written once for all four types.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace jitc::cpu {

// Unlike std::complex, it calls no library, which a program that is compiled ahead may not have.
template <typename Real>
struct Complex {
  Complex() = default;
  constexpr Complex(Real re, Real im = 0) : re(re), im(im) {}

  bool operator==(const Complex&) const = default;
  friend Complex operator-(Complex z) { return {-z.re, -z.im}; }
  friend Complex operator-(Complex z, Complex w) { return {z.re - w.re, z.im - w.im}; }
  friend Complex operator*(Complex z, Complex w) {
    return {z.re * w.re - z.im * w.im, z.re * w.im + z.im * w.re};
  }
  friend Complex operator/(Complex z, Real x) { return {z.re / x, z.im / x}; }
  friend Complex Conjugate(Complex z) { return {z.re, -z.im}; }
  friend Real RealPart(Complex z) { return z.re; }
  friend Real ImaginaryPart(Complex z) { return z.im; }

  Real re, im;
};

template <typename Real>
  requires std::is_floating_point_v<Real>
Real Conjugate(Real x) {
  return x;
}
template <typename Real>
  requires std::is_floating_point_v<Real>
Real RealPart(Real x) {
  return x;
}
template <typename Real>
  requires std::is_floating_point_v<Real>
Real ImaginaryPart(Real) {
  return 0;
}

template <typename T>
using RealOf = decltype(RealPart(T()));
// How many reals make one T.
template <typename T>
inline constexpr int kParts = std::is_floating_point_v<T> ? 1 : 2;

#define JITC_FOR_EACH_ELEMENT_TYPE(X) X(float) X(double) X(Complex<float>) X(Complex<double>)

// In both parts.
template <typename T>
T NotANumber() {
  const T nan = std::numeric_limits<RealOf<T>>::quiet_NaN();
  return nan * nan;
}

template <typename T>
RealOf<T> LargerPart(T x) {
  return std::max(std::abs(RealPart(x)), std::abs(ImaginaryPart(x)));
}

template <typename T>
RealOf<T> SquaredMagnitude(T x) {
  return RealPart(x) * RealPart(x) + ImaginaryPart(x) * ImaginaryPart(x);
}

// One of the strides, which count elements, is 1.
template <typename T>
struct Matrix {
  T* data = nullptr;
  int64_t rows = 0, columns = 0;
  int64_t row_stride = 0, column_stride = 1;
  bool is_conjugate = false;  // Only a matrix that is read may be.

  // These two give what is stored, unconjugated. The first is for contiguous rows.
  T* operator[](int64_t row) const { return data + row * row_stride; }
  T& Stored(int64_t row, int64_t column) const { return (*this)[row][column * column_stride]; }
  T operator()(int64_t row, int64_t column) const {
    return is_conjugate ? Conjugate(Stored(row, column)) : Stored(row, column);
  }

  Matrix Rows(int64_t start, int64_t limit) const {
    return {(*this)[start], limit - start, columns, row_stride, column_stride, is_conjugate};
  }
  Matrix Columns(int64_t start, int64_t limit) const {
    return Transposed().Rows(start, limit).Transposed();
  }
  Matrix RowsFrom(int64_t start) const { return Rows(start, rows); }
  Matrix ColumnsFrom(int64_t start) const { return Columns(start, columns); }
  Matrix Square(int64_t start, int64_t limit) const {
    return Rows(start, limit).Columns(start, limit);
  }
  Matrix Transposed() const {
    return {data, columns, rows, column_stride, row_stride, is_conjugate};
  }
  Matrix Conjugated() const {
    return {data, rows, columns, row_stride, column_stride, kParts<T> == 2 && !is_conjugate};
  }
  Matrix Adjoint() const { return Transposed().Conjugated(); }

  // The real multiplications in a product with `depth` terms to each element.
  double Work(int64_t depth) const {
    return static_cast<double>(rows * columns) * static_cast<double>(depth * kParts<T> * kParts<T>);
  }
};

}  // namespace jitc::cpu
