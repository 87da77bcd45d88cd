// The lower factor is found a panel of columns at a time, each from all those before it.

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"

namespace jitc::cpu {
namespace {

// The rows of `columns` are the columns of a square, and then of its lower factor. From the first
// pivot that is not positive on, that is NaN.
template <typename T>
void FactorSquare(const Team& team, const Matrix<T>& columns) {
  using Real = RealOf<T>;
  for (int64_t j = 0; j < columns.rows; ++j) {
    T weights[kMaxPanelColumns];
    for (int64_t k = 0; k < j; ++k) weights[k] = Conjugate(columns[k][j]);
    T* const column = columns[j];
    team.For<T>().subtract_rows(column, columns.Rows(0, j), weights);
    const Real pivot = RealPart(column[j]);
    const Real root = pivot > 0 ? std::sqrt(pivot) : NotANumber<Real>();
    team.For<T>().scale(column, columns.columns, 1, root);
    std::fill_n(column, j, T(0));
    column[j] = root;
  }
}

}  // namespace

template <typename T>
void Routines<T>::Cholesky(Job& job) {
  using B = Blocks<T>;
  const Team& team = job.team;
  const int64_t n = job.plan.rows, step = PanelColumns(n);
  const Matrix<T> turned = job.arena.TakeMatrix<T>(std::min(n, step), n);
  if (job.arena.is_counting()) return;

  // The upper factor is the transpose of the transpose's lower factor.
  Matrix<T> a = job.MatrixAt<T>(0, n, n), factor = job.MatrixAt<T>(1, n, n);
  if (!job.plan.is_lower) {
    a = a.Transposed();
    factor = factor.Transposed();
  }
  for (int64_t first = 0; first < n && !team.is_cancelled(); first += step) {
    const int64_t end = std::min(first + step, n), width = end - first;
    const Matrix<T> panel = factor.RowsFrom(first).Columns(first, end);
    const Matrix<T> before = factor.RowsFrom(first).Columns(0, first);
    team.Split(panel.rows, kColumnGranule<T>, panel.Work(first + kWorkPerAccess),
               [&](const Team& member, int64_t start, int64_t limit) {
                 const Matrix<T> part = panel.Rows(start, limit);
                 B::Copy(member, part, a.Rows(first + start, first + limit).Columns(first, end));
                 B::Multiply(member, Update::kSubtract, part, before.Rows(start, limit),
                             before.Rows(0, width).Adjoint());
               });
    const Matrix<T> square = panel.Rows(0, width), below = panel.RowsFrom(width);
    B::Copy(team, turned.Square(0, width), square.Transposed());
    FactorSquare(team, turned.Square(0, width));
    B::Copy(team, square, turned.Square(0, width).Transposed());
    team.Split(below.rows, kColumnGranule<T>, below.Work(width),
               [&](const Team& member, int64_t start, int64_t limit) {
                 const Matrix<T> x = turned.Columns(start, limit), part = below.Rows(start, limit);
                 B::Copy(member, x, part.Adjoint());
                 B::Solve(member, square, /*is_lower=*/true, /*has_unit_diagonal=*/false, x);
                 B::Copy(member, part, x.Adjoint());
                 B::Fill(factor.Rows(first, end).Columns(end + start, end + limit), 0);
               });
  }
}

JITC_INSTANTIATE_ROUTINE(Cholesky);

}  // namespace jitc::cpu
