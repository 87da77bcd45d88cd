// Reflectors from both sides take a matrix to a real bidiagonal one, and that one's vectors back. A
// wide matrix is replaced by its adjoint, and a very tall one by the R of its QR factorisation.

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"
#include "runtime/cpu/linear_algebra/reflectors.h"
#include "runtime/cpu/linear_algebra/spectrum.h"

namespace jitc::cpu {
namespace {

// Each reflector subtracts a column times the adjoint of another. Those of a panel wait for one
// product.
template <typename T>
class Bidiagonalization {
 public:
  // The rows of `columns` are those of a matrix that is not wide, and then its left reflectors.
  Bidiagonalization(Arena& arena, const Matrix<T>& columns, bool has_vectors)
      : left(arena, columns.rows, has_vectors ? columns.columns : 0),
        right(arena, columns.rows, has_vectors ? columns.rows : 0),
        m_(columns.columns),
        n_(columns.rows),
        columns_(columns),
        right_vectors_(arena.TakeMatrix<T>(n_, n_)),
        lefts_(arena.TakeMatrix<T>(2 * kPanel, m_)),
        rights_(arena.TakeMatrix<T>(2 * kPanel, n_)) {}

  void Run(const Team& team, double* diagonal, double* beside) const {
    for (int64_t first = 0; first < n_ && !team.is_cancelled(); first += kPanel) {
      const int64_t end = std::min(first + kPanel, n_);
      for (int64_t j = first; j < end; ++j) {
        diagonal[j] = ReduceColumn(team, j, 2 * (j - first));
        if (j + 1 == n_) return;
        beside[j] = ReduceRow(team, j, 2 * (j - first) + 1);
      }
      Blocks<T>::Multiply(team, Update::kSubtract, columns_.RowsFrom(end).ColumnsFrom(end),
                          rights_.ColumnsFrom(end).Adjoint(), lefts_.ColumnsFrom(end));
    }
  }

  void JoinReflectors(const Team& team) {
    left.Adopt(team, columns_);
    right.Adopt(team, right_vectors_.Rows(0, n_ - 1).ColumnsFrom(1));
  }

  Reflectors<T> left, right;  // The right ones leave the first axis out.

 private:
  static constexpr int64_t kPanel = 16;

  // Brings x up to date, given the pending changes along it, and where it crosses their partners.
  static void CatchUp(const Team& team, T* x, const Matrix<T>& along, const Matrix<T>& partners,
                      int64_t crossing) {
    T weights[2 * kPanel];
    for (int64_t i = 0; i < along.rows; ++i) weights[i] = Conjugate(partners[i][crossing]);
    team.For<T>().subtract_rows(x, along, weights);
  }

  // Likewise for the product of the stored matrix with v.
  static void CatchUpProduct(const Team& team, T* product, const Matrix<T>& along,
                             const Matrix<T>& partners, const T* v) {
    T weights[2 * kPanel];
    team.For<T>().dot_rows(weights, partners, v);
    team.For<T>().subtract_rows(product, along, weights);
  }

  double ReduceColumn(const Team& team, int64_t j, int64_t pending) const {
    const Matrix<T> lefts = lefts_.Rows(0, pending).ColumnsFrom(j);
    T* const v = std::fill_n(columns_[j], j, T(0));
    CatchUp(team, v, lefts, rights_, j);
    const double image = Reflectors<T>::Make(team, v, m_ - j, left.scales[j]);
    std::copy_n(v, m_ - j, lefts_[pending] + j);

    const Matrix<T> rest = columns_.RowsFrom(j + 1).ColumnsFrom(j);
    T* const product = rights_[pending] + j + 1;
    team.Split(rest.rows, 16, rest.Work(kWorkPerAccess / 2),
               [&](const Team&, int64_t start, int64_t limit) {
                 team.For<T>().dot_rows(product + start, rest.Rows(start, limit), v);
               });
    CatchUpProduct(team, product, rights_.Rows(0, pending).ColumnsFrom(j + 1), lefts, v);
    team.For<T>().scale(product, rest.rows, left.scales[j], 1);
    return image;
  }

  double ReduceRow(const Team& team, int64_t j, int64_t pending) const {
    const int64_t next = j + 1;
    const Matrix<T> rights = rights_.Rows(0, pending).ColumnsFrom(next);
    T* const v = std::fill_n(right_vectors_[j], next, T(0));
    for (int64_t i = next; i < n_; ++i) v[i - next] = Conjugate(columns_[i][j]);
    CatchUp(team, v, rights, lefts_, j);
    const double image = Reflectors<T>::Make(team, v, n_ - next, right.scales[j]);

    // Subtracting gives the product with -v. So that is the partner, and the product keeps its
    // sign.
    T* const negated = rights_[pending] + next;
    std::transform(v, v + n_ - next, negated, [](T x) { return -x; });
    const Matrix<T> rest = columns_.RowsFrom(next).ColumnsFrom(next);
    T* const product = lefts_[pending] + next;
    std::fill_n(product, rest.columns, T(0));
    team.Split(rest.columns, kColumnGranule<T>, rest.Work(kWorkPerAccess / 2),
               [&](const Team&, int64_t start, int64_t limit) {
                 team.For<T>().subtract_rows(product + start, rest.Columns(start, limit), negated);
               });
    CatchUpProduct(team, product, lefts_.Rows(0, pending).ColumnsFrom(next), rights, v);
    team.For<T>().scale(product, rest.columns, -right.scales[j], 1);
    return image;
  }

  const int64_t m_, n_;
  const Matrix<T> columns_, right_vectors_;
  // The matrix is what is stored, less each of `lefts_` times the adjoint of the same of `rights_`.
  const Matrix<T> lefts_, rights_;
};

}  // namespace

template <typename T>
void Routines<T>::Svd(Job& job) {
  using Real = RealOf<T>;
  using B = Blocks<T>;
  const RoutinePlan& plan = job.plan;
  const Team& team = job.team;
  const bool is_wide = plan.rows < plan.columns;
  const int64_t m = std::max(plan.rows, plan.columns), n = std::min(plan.rows, plan.columns);
  const bool is_tall = 2 * m >= 3 * n;
  const int64_t right_count = plan.has_vectors ? n : 0;
  const int64_t left_count = plan.has_full_vectors ? m : right_count;
  const Matrix<T> columns = job.arena.TakeMatrix<T>(n, m);
  const Matrix<T> reduced = is_tall ? job.arena.TakeMatrix<T>(n, n) : columns;
  Reflectors<T> q(job.arena, is_tall ? n : 0, is_tall ? std::max(n, left_count) : 0);
  Bidiagonalization<T> reduction(job.arena, reduced, plan.has_vectors);
  Spectrum<Real> spectrum(job.arena, Spectrum<Real>::Form::kBidiagonal, n, plan.has_vectors);
  const Matrix<T> left = job.arena.TakeMatrix<T>(left_count, m);
  const Matrix<T> right = job.arena.TakeMatrix<T>(right_count, n);
  if (job.arena.is_counting()) return;

  const Matrix<T> a = job.MatrixAt<T>(0, plan.rows, plan.columns);
  B::Copy(team, columns, is_wide ? a.Conjugated() : a.Transposed());
  const Real unit = B::Normalize(team, columns);
  if (is_tall) q.Factor(team, columns, reduced);
  reduction.Run(team, spectrum.diagonal, spectrum.beside);

  Real* const values = job.Array<Real>(1);
  if (spectrum.Solve(team)) {
    for (int64_t i = 0; i < n; ++i) values[i] = static_cast<Real>(spectrum.value(n - 1 - i) * unit);
    if (!plan.has_vectors) return;
    B::FillIdentity(left);
    for (int64_t i = 0; i < n; ++i) {
      std::copy_n(spectrum.left_vector(n - 1 - i), n, left[i]);
      std::copy_n(spectrum.right_vector(n - 1 - i), n, right[i]);
    }
    reduction.JoinReflectors(team);
    reduction.right.Apply(team, right.ColumnsFrom(1));
    reduction.left.Apply(team, is_tall ? left.Square(0, n) : left);
    if (is_tall) q.Apply(team, left);
  } else {
    std::fill_n(values, n, NotANumber<Real>());
    if (!plan.has_vectors) return;
    for (const Matrix<T>& vectors : {left, right}) B::Fill(vectors, NotANumber<T>());
  }
  const Matrix<T>&u = is_wide ? right : left, &v = is_wide ? left : right;
  B::Copy(team, job.MatrixAt<T>(2, u.columns, u.rows), u.Transposed());
  B::Copy(team, job.MatrixAt<T>(3, v.rows, v.columns), v.Conjugated());
}

JITC_INSTANTIATE_ROUTINE(Svd);

}  // namespace jitc::cpu
