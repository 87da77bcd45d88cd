// Elimination with partial pivoting. One thread factors the next panel of columns while the others
// bring the rest up to date.

#include <numeric>
#include <utility>

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"

namespace jitc::cpu {
namespace {

template <typename T>
class Elimination {
 public:
  // These are eliminated one by one, in a copy in which they are contiguous.
  static constexpr int64_t kLeafColumns = 16;

  Elimination(const Matrix<T>& a, int32_t* pivots, const Matrix<T>& leaf)
      : a_(a), pivots_(pivots), leaf_(leaf) {}

  void Run(const Team& team) const {
    const int64_t diagonal = std::min(a_.rows, a_.columns);
    const int64_t width = PanelColumns(diagonal);
    FactorPanel(team, 0, std::min(width, diagonal));
    for (int64_t first = 0; first < diagonal && !team.is_cancelled(); first += width) {
      const int64_t end = std::min(first + width, diagonal), next = std::min(end + width, diagonal);
      const int64_t blocks = (a_.columns - next + kTaskColumns - 1) / kTaskColumns;
      const double work = a_.RowsFrom(first).ColumnsFrom(first).Work(width);
      team.ForEach(blocks + 2, work, [&](const Team& member, int64_t task) {
        if (task == 0) {
          Eliminate(member, first, end, a_.Columns(end, next));
          FactorPanel(member, end, next);
        } else if (task <= blocks) {
          const int64_t start = next + (task - 1) * kTaskColumns;
          Eliminate(member, first, end,
                    a_.Columns(start, std::min(start + kTaskColumns, a_.columns)));
        } else {
          SwapRows(member, first, end, a_.Columns(0, first));
        }
      });
    }
  }

 private:
  using B = Blocks<T>;
  static constexpr int64_t kTaskColumns = 4 * kColumnGranule<T>;

  void SwapRows(const Team& team, int64_t first, int64_t end, const Matrix<T>& part) const {
    for (int64_t row = first; row < end; ++row) {
      if (pivots_[row] != row) team.For<T>().swap(part[row], part[pivots_[row]], part.columns);
    }
  }

  // Does to the columns `part` what was done to the factored columns [first, end).
  void Eliminate(const Team& team, int64_t first, int64_t end, const Matrix<T>& part) const {
    if (part.columns == 0) return;
    SwapRows(team, first, end, part);
    B::Solve(team, a_.Square(first, end), /*is_lower=*/true, /*has_unit_diagonal=*/true,
             part.Rows(first, end));
    B::Multiply(team, Update::kSubtract, part.RowsFrom(end), a_.RowsFrom(end).Columns(first, end),
                part.Rows(first, end));
  }

  void FactorPanel(const Team& team, int64_t first, int64_t end) const {
    if (end - first <= kLeafColumns) return FactorLeaf(team, first, end);
    const int64_t middle = first + ((end - first - 1) / kLeafColumns + 1) / 2 * kLeafColumns;
    FactorPanel(team, first, middle);
    Eliminate(team, first, middle, a_.Columns(middle, end));
    FactorPanel(team, middle, end);
    SwapRows(team, middle, end, a_.Columns(first, middle));
  }

  void FactorLeaf(const Team& team, int64_t first, int64_t end) const {
    const Matrix<T> part = a_.RowsFrom(first).Columns(first, end);
    const Matrix<T> columns = leaf_.Rows(0, part.columns).Columns(0, part.rows);
    B::Copy(team, columns, part.Transposed());
    for (int64_t j = 0; j < columns.rows; ++j) {
      T* const column = columns[j];
      for (int64_t k = 0; k < j; ++k) {
        for (int64_t i = k + 1; i < j; ++i) column[i] = column[i] - columns[k][i] * column[k];
      }
      team.For<T>().subtract_rows(column + j, columns.Rows(0, j).ColumnsFrom(j), column);
      const int64_t pivot = j + team.For<T>().find_largest(column + j, part.rows - j);
      pivots_[first + j] = static_cast<int32_t>(first + pivot);
      for (int64_t k = 0; k < columns.rows; ++k) std::swap(columns[k][j], columns[k][pivot]);
      if (column[j] != T(0)) B::Divide(team, column + j + 1, part.rows - j - 1, column[j]);
    }
    B::Copy(team, part, columns.Transposed());
  }

  const Matrix<T> a_;
  int32_t* const pivots_;
  const Matrix<T> leaf_;
};

}  // namespace

template <typename T>
void Routines<T>::Lu(Job& job) {
  const int64_t m = job.plan.rows, n = job.plan.columns;
  const Matrix<T> leaf = job.arena.TakeMatrix<T>(std::min(Elimination<T>::kLeafColumns, n), m);
  if (job.arena.is_counting()) return;

  const Matrix<T> factors = job.MatrixAt<T>(1, m, n);
  int32_t* const pivots = job.Array<int32_t>(2);
  int32_t* const order = job.Array<int32_t>(3);
  Blocks<T>::Copy(job.team, factors, job.MatrixAt<T>(0, m, n));
  Elimination<T>(factors, pivots, leaf).Run(job.team);
  if (job.team.is_cancelled()) return;
  std::iota(order, order + m, 0);
  for (int64_t row = 0; row < std::min(m, n); ++row) std::swap(order[row], order[pivots[row]]);
}

JITC_INSTANTIATE_ROUTINE(Lu);

}  // namespace jitc::cpu
