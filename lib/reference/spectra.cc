// Eigenvalues and singular values, by Jacobi's rotations. A matrix that holds an infinity or a NaN
// gives only NaNs.
#include <algorithm>
#include <limits>
#include <numeric>

#include "reference/matrix.h"
#include "reference/ops.h"

namespace jitc::reference {
namespace {

constexpr int kMaxSweeps = 60;
constexpr Wide kTolerance = 16 * std::numeric_limits<Wide>::epsilon();

// Makes the Hermitian matrix [[first, coupling], [.., second]] diagonal.
template <typename T>
class Rotation {
 public:
  Rotation(Wide first, Wide second, T coupling) {
    const Wide ratio = (second - first) / (2 * std::abs(coupling));
    const Wide tangent = std::copysign(Wide{1}, ratio) / (std::abs(ratio) + std::hypot(ratio, 1));
    cosine_ = 1 / std::hypot(tangent, 1);
    sine_ = coupling / std::abs(coupling) * (tangent * cosine_);
  }

  void ApplyToColumns(Matrix<T>& a, int64_t p, int64_t q) const {
    for (int64_t i = 0; i < a.rows(); ++i) Mix(a(i, p), a(i, q), sine_);
  }
  void ApplyAdjointToRows(Matrix<T>& a, int64_t p, int64_t q) const {
    for (int64_t j = 0; j < a.columns(); ++j) Mix(a(p, j), a(q, j), Conjugate(sine_));
  }

 private:
  void Mix(T& x, T& y, T sine) const {
    const T old = x;
    x = cosine_ * old - Conjugate(sine) * y;
    y = sine * old + cosine_ * y;
  }

  Wide cosine_;
  T sine_;
};

// Visits the pairs p < q below `n` again and again, until `rotate` has declined them all.
void Sweep(int64_t n, absl::FunctionRef<bool(int64_t p, int64_t q)> rotate) {
  bool changed = true;
  for (int sweep = 0; sweep < kMaxSweeps && changed; ++sweep) {
    changed = false;
    for (int64_t p = 0; p < n; ++p) {
      for (int64_t q = p + 1; q < n; ++q) changed |= rotate(p, q);
    }
  }
}

template <typename T>
bool IsNegligible(T coupling, Wide first, Wide second) {
  return std::abs(coupling) <=
         kTolerance * std::sqrt(std::abs(first)) * std::sqrt(std::abs(second));
}

// Sorts `values`, and the columns of `matrices` with them.
template <typename T, typename Before>
void SortColumns(std::vector<Wide>& values, Before before,
                 std::initializer_list<Matrix<T>*> matrices) {
  for (auto next = values.begin(); next != values.end(); ++next) {
    const auto best = std::min_element(next, values.end(), before);
    std::iter_swap(next, best);
    for (Matrix<T>* matrix : matrices) {
      for (int64_t i = 0; i < matrix->rows(); ++i) {
        std::swap((*matrix)(i, next - values.begin()), (*matrix)(i, best - values.begin()));
      }
    }
  }
}

// If `a` is not finite, makes item `batch` of each result NaN and returns true.
template <typename T>
bool SpreadsNans(Matrix<T>& a, std::vector<Array>& results, int64_t batch, int64_t count) {
  if (std::ranges::all_of(a.elements(), [](T x) { return std::isfinite(std::abs(x)); })) {
    return false;
  }
  for (Array& result : results) {
    const int64_t size = result.type().element_count() / count;
    StoreVector(std::vector(size, WideComplex(NAN, NAN)), result, batch);
  }
  return true;
}

template <typename T>
Literals EighIn(const Node& node, const Literal& input) {
  std::vector<Array> results = MakeArrays(node.types);
  const bool lower = node.attrs.Flag(Attr::kLower);
  const int64_t count = BatchCount(input.type());
  for (int64_t batch = 0; batch < count; ++batch) {
    Matrix<T> a(input, batch);
    const int64_t n = a.rows();
    for (int64_t i = 0; i < n; ++i) {
      a(i, i) = std::real(a(i, i));
      for (int64_t j = 0; j < i; ++j) {
        (lower ? a(j, i) : a(i, j)) = Conjugate(lower ? a(i, j) : a(j, i));
      }
    }
    if (SpreadsNans(a, results, batch, count)) continue;
    Matrix<T> vectors = Matrix<T>::Identity(n, n);
    Sweep(n, [&](int64_t p, int64_t q) {
      if (IsNegligible(a(p, q), std::real(a(p, p)), std::real(a(q, q)))) return false;
      const Rotation<T> rotation(std::real(a(p, p)), std::real(a(q, q)), a(p, q));
      rotation.ApplyToColumns(a, p, q);
      rotation.ApplyAdjointToRows(a, p, q);
      rotation.ApplyToColumns(vectors, p, q);
      a(p, q) = a(q, p) = 0;
      return true;
    });
    std::vector<Wide> values(n);
    for (int64_t i = 0; i < n; ++i) values[i] = std::real(a(i, i));
    SortColumns(values, std::less(), {&vectors});
    StoreVector(values, results[0], batch);
    if (results.size() > 1) vectors.StoreIn(results[1], batch);
  }
  return FinishAll(std::move(results));
}

template <typename T>
T ColumnProduct(Matrix<T>& a, int64_t p, int64_t q) {
  T sum = 0;
  for (int64_t i = 0; i < a.rows(); ++i) sum += Conjugate(a(i, p)) * a(i, q);
  return sum;
}

// The orthogonal columns of `a` at unit length, with others for those that are zero or missing.
template <typename T>
Matrix<T> Orthonormalize(Matrix<T>& a, int64_t columns) {
  Matrix<T> q = MultiplyReflectors(a, Triangularize(a), columns);
  for (int64_t j = 0; j < a.columns(); ++j) {
    for (int64_t i = 0; i < q.rows() && std::real(a(j, j)) < 0; ++i) q(i, j) = -q(i, j);
  }
  return q;
}

template <typename T>
Matrix<T> Adjoint(Matrix<T> a) {
  Matrix<T> adjoint(a.columns(), a.rows());
  for (int64_t i = 0; i < a.rows(); ++i) {
    for (int64_t j = 0; j < a.columns(); ++j) adjoint(j, i) = Conjugate(a(i, j));
  }
  return adjoint;
}

// Rotates the columns of a tall matrix until they are orthogonal. A wide one is the adjoint of
// that.
template <typename T>
Literals SvdIn(const Node& node, const Literal& input) {
  std::vector<Array> results = MakeArrays(node.types);
  if (std::ranges::all_of(node.types, [](const TensorType& t) { return t.element_count() == 0; })) {
    return FinishAll(std::move(results));
  }
  const bool full = node.attrs.Enum<Vectors>(Attr::kVectors) == Vectors::kFull;
  const int64_t count = Product(DimSpan(input.type().dims).first(input.type().rank() - 2));
  for (int64_t batch = 0; batch < count; ++batch) {
    Matrix<T> a(input, batch);
    if (SpreadsNans(a, results, batch, count)) continue;
    const bool is_wide = a.rows() < a.columns();
    if (is_wide) a = Adjoint(a);
    const int64_t n = a.columns();
    Matrix<T> right = Matrix<T>::Identity(n, n);
    Sweep(n, [&](int64_t p, int64_t q) {
      const Wide first = std::real(ColumnProduct(a, p, p));
      const Wide second = std::real(ColumnProduct(a, q, q));
      const T coupling = ColumnProduct(a, p, q);
      if (IsNegligible(coupling, first, second)) return false;
      const Rotation<T> rotation(first, second, coupling);
      rotation.ApplyToColumns(a, p, q);
      rotation.ApplyToColumns(right, p, q);
      return true;
    });
    std::vector<Wide> values(n);
    for (int64_t j = 0; j < n; ++j) values[j] = std::sqrt(std::real(ColumnProduct(a, j, j)));
    SortColumns(values, std::greater(), {&a, &right});
    StoreVector(values, results[0], batch);
    if (results.size() == 1) continue;
    Matrix<T> left = Orthonormalize(a, full ? a.rows() : n);
    if (is_wide) std::swap(left, right);
    left.StoreIn(results[1], batch);
    Adjoint(right).StoreIn(results[2], batch);
  }
  return FinishAll(std::move(results));
}

}  // namespace

Literals Eigh(const Node& node, const Literal& a) {
  return IsComplex(a.type().dtype) ? EighIn<WideComplex>(node, a) : EighIn<Wide>(node, a);
}

Literals Svd(const Node& node, const Literal& a) {
  return IsComplex(a.type().dtype) ? SvdIn<WideComplex>(node, a) : SvdIn<Wide>(node, a);
}

}  // namespace jitc::reference
