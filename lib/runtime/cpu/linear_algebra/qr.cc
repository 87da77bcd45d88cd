#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/job.h"
#include "runtime/cpu/linear_algebra/reflectors.h"

namespace jitc::cpu {

template <typename T>
void Routines<T>::Qr(Job& job) {
  const int64_t m = job.plan.rows, n = job.plan.columns, k = std::min(m, n);
  const Matrix<T> columns = job.arena.TakeMatrix<T>(n, m);
  const Matrix<T> leading = job.arena.TakeMatrix<T>(k, k);
  Reflectors<T> q(job.arena, k, n);
  if (job.arena.is_counting()) return;

  Blocks<T>::Copy(job.team, columns, job.MatrixAt<T>(0, m, n).Transposed());
  q.Factor(job.team, columns, leading);
  for (int64_t j = 0; j < k; ++j) std::copy_n(leading[j], j + 1, columns[j]);
  Blocks<T>::Copy(job.team, job.MatrixAt<T>(1, m, n), columns.Transposed());
  std::copy_n(q.scales, k, job.Array<T>(2));
}

template <typename T>
void Routines<T>::HouseholderProduct(Job& job) {
  using B = Blocks<T>;
  const int64_t m = job.plan.rows, n = job.plan.columns, k = job.plan.scale_count;
  const Matrix<T> vectors = job.arena.TakeMatrix<T>(k, m);
  const Matrix<T> columns = job.arena.TakeMatrix<T>(n, m);
  Reflectors<T> q(job.arena, k, n);
  if (job.arena.is_counting()) return;

  // A reflector of NaN spoils no column before its own, as it would within a block.
  const T* const scales = job.Array<T>(1);
  const int64_t sound =
      std::find_if(scales, scales + k, [](T scale) { return std::isnan(RealPart(scale)); }) -
      scales;
  std::copy_n(scales, sound, q.scales);
  B::Copy(job.team, vectors, job.MatrixAt<T>(0, m, n).Columns(0, k).Transposed());
  for (int64_t j = 0; j < k; ++j) *std::fill_n(vectors[j], j, T(0)) = 1;
  q.Adopt(job.team, vectors.Rows(0, sound));
  B::FillIdentity(columns);
  q.Apply(job.team, columns, /*are_axes=*/true);
  if (sound < k) B::Fill(columns.RowsFrom(sound), NotANumber<T>());
  B::Copy(job.team, job.MatrixAt<T>(2, m, n), columns.Transposed());
}

JITC_INSTANTIATE_ROUTINE(Qr);
JITC_INSTANTIATE_ROUTINE(HouseholderProduct);

}  // namespace jitc::cpu
