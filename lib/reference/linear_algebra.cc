// The factorisations that take a fixed number of steps, and the triangular solve.
#include <cmath>
#include <complex>
#include <numeric>

#include "reference/matrix.h"
#include "reference/ops.h"

namespace jitc::reference {
namespace {

// Replaces `a` by its lower factor. From the first pivot that is not positive on, that is NaN.
template <typename T>
void Factor(Matrix<T>& a) {
  for (int64_t j = 0; j < a.rows(); ++j) {
    for (int64_t i = 0; i < j; ++i) a(i, j) = 0;
    Wide pivot = std::real(a(j, j));
    for (int64_t k = 0; k < j; ++k) pivot -= std::norm(a(j, k));
    const Wide root = pivot > 0 ? std::sqrt(pivot) : NAN;
    a(j, j) = root;
    for (int64_t i = j + 1; i < a.rows(); ++i) {
      for (int64_t k = 0; k < j; ++k) a(i, j) -= a(i, k) * Conjugate(a(j, k));
      a(i, j) /= root;
    }
  }
}

template <typename T>
Literal CholeskyIn(const Node& node, const Literal& a) {
  Array result(node.type());
  for (int64_t batch = 0; batch < BatchCount(node.type()); ++batch) {
    // The upper factor is the transpose of the transpose's lower factor.
    Matrix<T> matrix(a, batch, /*transposed=*/!node.attrs.Flag(Attr::kLower));
    Factor(matrix);
    matrix.StoreIn(result, batch);
  }
  return std::move(result).Finish();
}

struct Triangle {
  bool lower;
  bool unit_diagonal;
  bool conjugate;
};

// Replaces `b` by the x of a x = b.
template <typename T>
void Substitute(Matrix<T>& a, Triangle triangle, Matrix<T>& b) {
  const int64_t n = a.rows();
  const auto row_of_step = [&](int64_t step) { return triangle.lower ? step : n - 1 - step; };
  const auto entry = [&](int64_t i, int64_t j) {
    return triangle.conjugate ? Conjugate(a(i, j)) : a(i, j);
  };
  for (int64_t column = 0; column < b.columns(); ++column) {
    for (int64_t step = 0; step < n; ++step) {
      const int64_t i = row_of_step(step);
      for (int64_t solved = 0; solved < step; ++solved) {
        const int64_t j = row_of_step(solved);
        b(i, column) -= entry(i, j) * b(j, column);
      }
      if (!triangle.unit_diagonal) b(i, column) /= entry(i, i);
    }
  }
}

template <typename T>
Literal TriangularSolveIn(const Node& node, const Literal& a, const Literal& b) {
  const auto transpose = node.attrs.Enum<TransposeKind>(Attr::kTranspose);
  // Transposing x a = b gives a system with `a` on the left.
  const bool transpose_b = !node.attrs.Flag(Attr::kLeftSide);
  const bool transpose_a = transpose_b != (transpose != TransposeKind::kNone);
  const Triangle triangle = {.lower = node.attrs.Flag(Attr::kLower) != transpose_a,
                             .unit_diagonal = node.attrs.Flag(Attr::kUnitDiagonal),
                             .conjugate = transpose == TransposeKind::kAdjoint};
  Array result(node.type());
  for (int64_t batch = 0; batch < BatchCount(node.type()); ++batch) {
    Matrix<T> coefficients(a, batch, transpose_a);
    Matrix<T> solution(b, batch, transpose_b);
    Substitute(coefficients, triangle, solution);
    solution.StoreIn(result, batch);
  }
  return std::move(result).Finish();
}

// As LAPACK does, this takes the first pivot of the greatest |real| + |imaginary|, and goes past a
// column of zeros. Returns the row that each step swapped in.
template <typename T>
Dims Eliminate(Matrix<T>& a) {
  const auto size = [](T x) { return std::abs(std::real(x)) + std::abs(std::imag(x)); };
  Dims pivots;
  for (int64_t k = 0; k < a.diagonal(); ++k) {
    int64_t pivot = k;
    for (int64_t i = k + 1; i < a.rows(); ++i) {
      if (size(a(i, k)) > size(a(pivot, k))) pivot = i;
    }
    pivots.push_back(pivot);
    for (int64_t j = 0; j < a.columns(); ++j) std::swap(a(k, j), a(pivot, j));
    for (int64_t i = k + 1; i < a.rows(); ++i) {
      if (a(k, k) != T(0)) a(i, k) /= a(k, k);
      for (int64_t j = k + 1; j < a.columns(); ++j) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return pivots;
}

template <typename T>
Literals LuIn(const Node& node, const Literal& a) {
  std::vector<Array> results = MakeArrays(node.types);
  const int64_t count = Product(DimSpan(a.type().dims).first(a.type().rank() - 2));
  for (int64_t batch = 0; batch < count && node.types[2].dims.back() > 0; ++batch) {
    Matrix<T> matrix(a, batch);
    const Dims pivots = Eliminate(matrix);
    Dims order(matrix.rows());
    std::iota(order.begin(), order.end(), 0);
    for (size_t k = 0; k < pivots.size(); ++k) std::swap(order[k], order[pivots[k]]);
    matrix.StoreIn(results[0], batch);
    for (const auto& [result, rows] : {std::pair(1, pivots), std::pair(2, order)}) {
      for (size_t i = 0; i < rows.size(); ++i) {
        results[result].Set(batch * rows.size() + i, FromInt(DType::kI32, rows[i]));
      }
    }
  }
  return FinishAll(std::move(results));
}

template <typename T>
Literals QrIn(const Node& node, const Literal& a) {
  std::vector<Array> results = MakeArrays(node.types);
  for (int64_t batch = 0; batch < BatchCount(a.type()); ++batch) {
    Matrix<T> matrix(a, batch);
    StoreVector(Triangularize(matrix), results[1], batch);
    matrix.StoreIn(results[0], batch);
  }
  return FinishAll(std::move(results));
}

template <typename T>
Literal HouseholderProductIn(const Node& node, const Literal& a, const Literal& scales) {
  Array result(node.type());
  const int64_t count = scales.type().dims.back();
  for (int64_t batch = 0; batch < BatchCount(a.type()); ++batch) {
    Matrix<T> reflectors(a, batch);
    std::vector<T> own(count);
    for (int64_t k = 0; k < count; ++k) own[k] = NumberAt<T>(scales, batch * count + k);
    MultiplyReflectors(reflectors, own, reflectors.columns()).StoreIn(result, batch);
  }
  return std::move(result).Finish();
}

}  // namespace

Literals Lu(const Node& node, const Literal& a) {
  return IsComplex(a.type().dtype) ? LuIn<WideComplex>(node, a) : LuIn<Wide>(node, a);
}

Literals Qr(const Node& node, const Literal& a) {
  return IsComplex(a.type().dtype) ? QrIn<WideComplex>(node, a) : QrIn<Wide>(node, a);
}

Literal HouseholderProduct(const Node& node, const Literal& a, const Literal& scales) {
  return IsComplex(a.type().dtype) ? HouseholderProductIn<WideComplex>(node, a, scales)
                                   : HouseholderProductIn<Wide>(node, a, scales);
}

Literal Cholesky(const Node& node, const Literal& a) {
  return IsComplex(a.type().dtype) ? CholeskyIn<WideComplex>(node, a) : CholeskyIn<Wide>(node, a);
}

Literal TriangularSolve(const Node& node, const Literal& a, const Literal& b) {
  return IsComplex(a.type().dtype) ? TriangularSolveIn<WideComplex>(node, a, b)
                                   : TriangularSolveIn<Wide>(node, a, b);
}

}  // namespace jitc::reference
