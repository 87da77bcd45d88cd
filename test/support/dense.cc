#include "test/support/dense.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <random>

namespace jitc {
namespace {

using Number = std::complex<double>;

template <typename Real>
Number Read(const std::byte* element, bool is_complex) {
  Real parts[2] = {};
  std::memcpy(parts, element, (is_complex ? 2 : 1) * sizeof(Real));
  return {parts[0], parts[1]};
}

template <typename Real>
void Write(Number z, std::byte* element, size_t size) {
  const std::complex<Real> rounded(z);
  std::memcpy(element, &rounded, size);
}

Number ElementOf(const Literal& x, int64_t index) {
  const DType dtype = x.type().dtype;
  return (RealType(dtype) == DType::kF32 ? Read<float> : Read<double>)(x.element(index),
                                                                       IsComplex(dtype));
}

Dense Times(const Dense& a, const Dense& vector) {
  return {a.rows, 1, [&](int64_t i, int64_t) {
            Number sum = 0;
            for (int64_t k = 0; k < a.columns; ++k) sum += a(i, k) * vector(k, 0);
            return sum;
          }};
}

double Length(const Dense& vector) {
  double length = 0;
  for (const Number z : vector.elements) length = std::hypot(length, std::abs(z));
  return length;
}

}  // namespace

Dense::Dense(int64_t rows, int64_t columns, const Formula& formula) : rows(rows), columns(columns) {
  elements.reserve(rows * columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t j = 0; j < columns; ++j) elements.push_back(formula(i, j));
  }
}

Dense::Dense(const Literal& matrix)
    : Dense(matrix.type().dims[0], matrix.type().dims[1], [&](int64_t i, int64_t j) {
        return ElementOf(matrix, i * matrix.type().dims[1] + j);
      }) {}

Dense Dense::Diagonal(const Literal& vector) {
  const int64_t size = vector.type().element_count();
  return {size, size, [&](int64_t i, int64_t j) { return i == j ? ElementOf(vector, i) : 0; }};
}

Dense Dense::Random(DType dtype, int64_t rows, int64_t columns) {
  std::mt19937 random(1000 * rows + columns);
  const auto part = [&] { return static_cast<double>(random() >> 12) * 0x1p-19 - 1; };
  return {rows, columns,
          [&](int64_t, int64_t) { return Number{part(), IsComplex(dtype) ? part() : 0}; }};
}

Literal Dense::As(DType dtype) const {
  const size_t size = SizeOf(dtype);
  const auto write = RealType(dtype) == DType::kF32 ? Write<float> : Write<double>;
  Bytes bytes(elements.size() * size);
  for (size_t i = 0; i < elements.size(); ++i) write(elements[i], &bytes[i * size], size);
  return {{dtype, {rows, columns}}, std::move(bytes)};
}

double Dense::Largest() const {
  double largest = 0;
  for (const Number z : elements) largest = std::max(largest, std::abs(z));
  return largest;
}

Dense Dense::Adjoint() const {
  return {columns, rows, [&](int64_t i, int64_t j) { return std::conj((*this)(j, i)); }};
}

Dense Dense::Hermitian(double shift) const {
  return {rows, rows, [&](int64_t i, int64_t j) {
            return ((*this)(i, j) + std::conj((*this)(j, i))) / 2.0 + (i == j ? shift : 0);
          }};
}

Dense Dense::Resized(int64_t new_rows, int64_t new_columns) const {
  return {new_rows, new_columns,
          [&](int64_t i, int64_t j) { return i < rows && j < columns ? (*this)(i, j) : 0; }};
}

Dense Dense::Triangle(bool lower, bool has_unit_diagonal) const {
  return {rows, columns, [&](int64_t i, int64_t j) -> Number {
            if (i == j && has_unit_diagonal) return 1;
            return i == j || (i > j) == lower ? (*this)(i, j) : 0;
          }};
}

Dense Dense::NanOutsideTriangle(bool lower) const {
  return {rows, columns,
          [&](int64_t i, int64_t j) { return i == j || (i > j) == lower ? (*this)(i, j) : NAN; }};
}

double Residual(const std::vector<Dense>& factors, const Dense& expected) {
  Dense actual = Dense::Random(DType::kC128, expected.columns, 1);
  const Dense wanted = Times(expected, actual);
  for (size_t i = factors.size(); i-- > 0;) actual = Times(factors[i], actual);
  for (int64_t i = 0; i < wanted.rows; ++i) actual.elements[i] -= wanted.elements[i];
  const double error = Length(actual);
  return error == 0 ? 0 : error / Length(wanted);
}

double Orthogonality(const Dense& q) {
  return Residual({q.Adjoint(), q},
                  {q.columns, q.columns, [](int64_t i, int64_t j) { return i == j ? 1.0 : 0.0; }});
}

}  // namespace jitc
