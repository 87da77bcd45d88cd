// Reflectors take a Hermitian matrix to a real tridiagonal one, and that one's vectors back.

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"
#include "runtime/cpu/linear_algebra/reflectors.h"
#include "runtime/cpu/linear_algebra/spectrum.h"

namespace jitc::cpu {
namespace {

// Each step subtracts v * adjoint(w) + w * adjoint(v). Those of a panel wait for one product.
template <typename T>
class Tridiagonalization {
 public:
  using Real = RealOf<T>;

  Tridiagonalization(Arena& arena, int64_t n)
      : n_(n),
        padded_(arena.TakeMatrix<T>(n + kHermitianRows, n + kHermitianRows)),
        diagonal_(arena.Take<Real>(padded_.rows)),
        pending_(arena.TakeMatrix<T>(2 * kPanel, n)),
        sums_(arena.TakeMatrix<T>(1 + PartCount(n), padded_.columns)) {}

  // Row j is column j of the lower triangle, and later has reflector j from column j + 1 on.
  Matrix<T> columns() const { return padded_.Square(0, n_); }

  // Returns what the matrix has been divided by.
  Real Load(const Team& team, const Matrix<T>& lower) const {
    B::Copy(team, columns(), lower.Transposed());
    for (int64_t j = 0; j < padded_.rows; ++j) {
      std::fill_n(padded_[j], std::min(j, n_), T(0));
      std::fill(padded_[j] + n_, padded_[j + 1], T(0));
      if (j < n_) padded_[j][j] = RealPart(padded_[j][j]);
      diagonal_[j] = 0;
    }
    return B::Normalize(team, columns());
  }

  void Run(const Team& team, double* diagonal, double* beside, T* scales) const {
    for (int64_t first = 0; first < n_ && !team.is_cancelled(); first += kPanel) {
      // Products leave anything below the diagonal, and multiply_hermitian wants zeros.
      for (int64_t j = first; j < n_; ++j) {
        diagonal_[j] += RealPart(padded_[j][j]);
        std::fill(padded_[j] + j / kLine * kLine, padded_[j] + j + 1, T(0));
      }
      const int64_t end = std::min(first + kPanel, n_);
      for (int64_t j = first; j < end; ++j) {
        T* const column = padded_[j];
        const Matrix<T> pending = Pending(j - first);
        T weights[2 * kPanel];
        for (int64_t i = 0; i < pending.rows; ++i)
          weights[i] = Conjugate(pending[pending.rows - 1 - i][j]);
        team.For<T>().subtract_rows(column + j, pending.ColumnsFrom(j), weights);
        diagonal[j] = diagonal_[j] + RealPart(column[j]);
        if (j + 1 == n_) return;
        std::fill_n(column, j + 1, T(0));
        beside[j] = Reflectors<T>::Make(team, column + j + 1, n_ - j - 1, scales[j]);
        AddPending(team, j, j - first, scales[j]);
      }
      SubtractPending(team, end);
    }
  }

 private:
  using B = Blocks<T>;
  static constexpr int64_t kPanel = 16;
  static constexpr int64_t kLine = kCacheLineBytes / sizeof(T);
  static constexpr int64_t kMaxParts = 8;

  // A product with a vector is summed in parts, whose number depends on the size alone.
  static int64_t PartCount(int64_t size) {
    int64_t count = 1;
    while (count < kMaxParts && size * size * sizeof(T) >= count * kCoreCacheBytes) count *= 2;
    return count;
  }

  // The w of so many steps in reverse, then their v. So reversing the rows pairs them up.
  Matrix<T> Pending(int64_t steps) const { return pending_.Rows(kPanel - steps, kPanel + steps); }

  // Leaves rows that add up to the stored matrix times v, from column `start` on.
  Matrix<T> MultiplyStored(const Team& team, int64_t start, const T* v) const {
    const int64_t size = n_ - start, parts = PartCount(size);
    const auto boundary = [&](int64_t part) {
      if (part == parts) return (n_ + kHermitianRows - 1) / kHermitianRows * kHermitianRows;
      const double share =
          std::sqrt(static_cast<double>(parts - part) / static_cast<double>(parts));
      const auto rows_after = static_cast<int64_t>(static_cast<double>(size) * share);
      return (n_ - rows_after) / kHermitianRows * kHermitianRows;
    };
    const double work = columns().Square(start, n_).Work(kWorkPerAccess);
    team.Split(parts, 1, work, [&](const Team&, int64_t first, int64_t limit) {
      for (int64_t part = first; part < limit; ++part) {
        std::fill(sums_[1 + part] + boundary(0) / kLine * kLine, sums_[2 + part], T(0));
        team.For<T>().multiply_hermitian(sums_[1 + part], sums_[0], columns(), diagonal_, v,
                                         boundary(part), boundary(part + 1));
      }
    });
    return sums_.Rows(0, 1 + parts).Columns(start, n_);
  }

  void AddPending(const Team& team, int64_t j, int64_t step, T scale) const {
    const RowRoutines<T>& rows = team.For<T>();
    const int64_t start = j + 1, length = n_ - start;
    T* const v = pending_[kPanel + step] + start;
    T* const w = pending_[kPanel - 1 - step] + start;
    std::copy_n(padded_[j] + start, length, v);
    std::fill_n(w, length, T(0));
    T weights[2 * kPanel];
    std::fill_n(weights, 1 + kMaxParts, -scale);
    rows.subtract_rows(w, MultiplyStored(team, start, padded_[j]), weights);

    const Matrix<T> pending = Pending(step).ColumnsFrom(start);
    T dots[2 * kPanel];
    rows.dot_rows(dots, pending, v);
    for (int64_t i = 0; i < pending.rows; ++i) weights[i] = scale * dots[pending.rows - 1 - i];
    rows.subtract_rows(w, pending, weights);
    rows.dot_rows(dots, {w, 1, length}, v);
    weights[0] = scale * dots[0] / 2;
    rows.subtract_rows(w, {v, 1, length}, weights);
  }

  void SubtractPending(const Team& team, int64_t start) const {
    constexpr int64_t kWidth = 2 * kColumnGranule<T>;
    const Matrix<T> reversed = {pending_[2 * kPanel - 1], 2 * kPanel, n_, -pending_.row_stride};
    const int64_t blocks = (n_ - start + kWidth - 1) / kWidth;
    const double work = columns().Square(start, n_).Work(kPanel);
    team.ForEach(blocks, work, [&](const Team& member, int64_t task) {
      const int64_t first = start + (blocks - 1 - task) * kWidth;
      const int64_t end = std::min(first + kWidth, n_);
      B::Multiply(member, Update::kSubtract, padded_.Rows(start, end).Columns(first, end),
                  reversed.Columns(start, end).Adjoint(), pending_.Columns(first, end));
    });
  }

  const int64_t n_;
  const Matrix<T> padded_;
  Real* const diagonal_;
  const Matrix<T> pending_;
  const Matrix<T> sums_;
};

}  // namespace

template <typename T>
void Routines<T>::Eigh(Job& job) {
  using Real = RealOf<T>;
  const Team& team = job.team;
  const int64_t n = job.plan.rows, wanted = job.plan.has_vectors ? n : 0;
  const Tridiagonalization<T> reduction(job.arena, n);
  Reflectors<T> q(job.arena, n, wanted);
  Spectrum<Real> spectrum(job.arena, Spectrum<Real>::Form::kTridiagonal, n, wanted > 0);
  const Matrix<T> vectors = job.arena.TakeMatrix<T>(wanted, n);
  if (job.arena.is_counting()) return;

  const Matrix<T> a = job.MatrixAt<T>(0, n, n), result = job.MatrixAt<T>(2, wanted, n);
  Real* const values = job.Array<Real>(1);
  const Real unit = reduction.Load(team, job.plan.is_lower ? a : a.Adjoint());
  reduction.Run(team, spectrum.diagonal, spectrum.beside, q.scales);
  if (!spectrum.Solve(team)) {
    std::fill_n(values, n, NotANumber<Real>());
    return Blocks<T>::Fill(result, NotANumber<T>());
  }
  for (int64_t i = 0; i < n; ++i) values[i] = static_cast<Real>(spectrum.value(i) * unit);
  if (wanted == 0) return;
  for (int64_t i = 0; i < n; ++i) std::copy_n(spectrum.right_vector(i), n, vectors[i]);
  q.Adopt(team, reduction.columns().Rows(0, n - 1).ColumnsFrom(1));
  q.Apply(team, vectors.ColumnsFrom(1));
  Blocks<T>::Copy(team, result, vectors.Transposed());
}

JITC_INSTANTIATE_ROUTINE(Eigh);

}  // namespace jitc::cpu
