#include "runtime/cpu/linear_algebra/reflectors.h"

#include <limits>
#include <utility>

#include "runtime/cpu/linear_algebra/blocks.h"

namespace jitc::cpu {

template <typename T>
RealOf<T> Reflectors<T>::Make(const Team& team, T* x, int64_t length, T& scale) {
  using Real = RealOf<T>;
  using Limits = std::numeric_limits<Real>;
  constexpr Real kSafe = Limits::min() / (Limits::epsilon() * Limits::epsilon());
  const auto squares_of_tail = [&] {
    T sum;
    team.For<T>().dot_rows(&sum, {x + 1, 1, length - 1}, x + 1);
    return RealPart(sum);
  };
  Real tail = squares_of_tail(), unit = 1;
  if (tail < kSafe || tail + SquaredMagnitude(x[0]) > 1 / kSafe) {
    if (length > 1) unit = LargerPart(x[1 + team.For<T>().find_largest(x + 1, length - 1)]);
    if ((length == 1 || unit == 0) && ImaginaryPart(x[0]) == 0) {
      scale = 0;
      return RealPart(std::exchange(x[0], T(1)));
    }
    unit = std::max(length > 1 ? unit : 0, LargerPart(x[0]));
    Blocks<T>::Divide(team, x, length, unit);
    tail = squares_of_tail();
  }
  const Real image = -std::copysign(std::sqrt(tail + SquaredMagnitude(x[0])), RealPart(x[0]));
  const T head = x[0] - T(image);
  scale = -head / image;
  team.For<T>().scale(x + 1, length - 1, Conjugate(head) / SquaredMagnitude(head), 1);
  x[0] = 1;
  return image * unit;
}

// Each vector of a block passes over those before it. If they are few and too long to stay cached,
// that takes most of the time.
template <typename T>
void Reflectors<T>::SetVectors(const Matrix<T>& vectors) {
  vectors_ = vectors;
  const bool is_long = kMaxBlock * vectors.columns * sizeof(T) > 2 * kCoreCacheBytes;
  block_ = kMaxBlock;
  while (is_long && block_ > kMaxBlock / 4 && vectors.rows < 4 * block_) block_ /= 2;
}

template <typename T>
Matrix<T> Reflectors<T>::BlockAt(int64_t first) const {
  return vectors_.Rows(first, std::min(first + block_, vectors_.rows)).ColumnsFrom(first);
}

// `overlaps` are the dot products of the block's earlier vectors with this one.
template <typename T>
void Reflectors<T>::ExtendTriangle(const Team& team, int64_t index, T* overlaps) const {
  const int64_t earlier = index % block_;
  for (int64_t i = 0; i < earlier; ++i) overlaps[i] = overlaps[i] * scales[index];
  std::fill_n(triangles_[index], kMaxBlock, T(0));
  team.For<T>().subtract_rows(triangles_[index], triangles_.Rows(index - earlier, index), overlaps);
  triangles_[index][earlier] = scales[index];
}

template <typename T>
void Reflectors<T>::FactorBlock(const Team& team, int64_t first, const Matrix<T>& leading) {
  const RowRoutines<T>& rows = team.For<T>();
  const Matrix<T> block = BlockAt(first);
  for (int64_t j = 0; j < block.rows; ++j) {
    const int64_t index = first + j;
    const Matrix<T> earlier = block.Rows(0, j);
    T dots[kMaxBlock], weights[kMaxBlock];
    rows.dot_rows(dots, earlier, block[j]);
    rows.dot_rows(weights, triangles_.Rows(first, index).Columns(0, j), dots);
    rows.subtract_rows(block[j], earlier, weights);

    std::copy_n(vectors_[index], index, leading[index]);
    std::fill_n(vectors_[index], index, T(0));
    std::fill_n(leading[index] + index, leading.columns - index, T(0));
    leading[index][index] = Make(team, block[j] + j, block.columns - j, scales[index]);
    if (std::isnan(RealPart(scales[index]))) {
      first_nan_ = std::min(first_nan_, index);
      std::fill_n(block[j], block.columns, T(0));
      scales[index] = 0;
    }
    rows.dot_rows(dots, earlier, block[j]);
    ExtendTriangle(team, index, dots);
  }
}

template <typename T>
void Reflectors<T>::ApplyBlock(const Team& member, int64_t first, bool as_adjoint,
                               const Matrix<T>& targets, int64_t start, int64_t limit) const {
  const Matrix<T> block = BlockAt(first), part = targets.Rows(start, limit).ColumnsFrom(first);
  const Matrix<T> triangle = triangles_.Rows(first, first + block.rows).Columns(0, block.rows);
  const Matrix<T> dots = weights_.Rows(start, limit).Columns(0, block.rows);
  const Matrix<T> weights = weights_.Rows(start, limit).Columns(kMaxBlock, kMaxBlock + block.rows);
  Blocks<T>::Multiply(member, Update::kAssign, dots, part, block.Adjoint());
  Blocks<T>::Multiply(member, Update::kAssign, weights, dots,
                      as_adjoint ? triangle.Adjoint() : triangle);
  Blocks<T>::Multiply(member, Update::kSubtract, part, weights, block);
}

// The thread with the first columns goes on to factor them, so it is given fewer.
template <typename T>
void Reflectors<T>::Factor(const Team& team, const Matrix<T>& columns, const Matrix<T>& leading) {
  SetVectors(columns.Rows(0, leading.rows));
  const int64_t handicap = 2 * block_;
  first_nan_ = vectors_.rows;
  FactorBlock(team, 0, leading);
  for (int64_t first = 0; first < vectors_.rows && !team.is_cancelled(); first += block_) {
    const int64_t next = std::min(first + block_, vectors_.rows);
    const auto boundary = [&](int64_t at) {
      return at == 0 ? next : std::min(next + std::max(at - handicap, block_), columns.rows);
    };
    const Matrix<T> rest = columns.RowsFrom(next).ColumnsFrom(first);
    team.Split(rest.rows + handicap, kTileRows, rest.Work(block_),
               [&](const Team& member, int64_t start, int64_t limit) {
                 const bool is_last = limit == rest.rows + handicap;
                 ApplyBlock(member, first, /*as_adjoint=*/true, columns, boundary(start),
                            is_last ? columns.rows : boundary(limit));
                 if (start == 0 && next < vectors_.rows) FactorBlock(member, next, leading);
               });
  }
  if (first_nan_ == vectors_.rows) return;
  std::fill(scales + first_nan_, scales + vectors_.rows, NotANumber<T>());
  for (const Matrix<T>& spoilt : {columns, leading})
    Blocks<T>::Fill(spoilt.RowsFrom(first_nan_).ColumnsFrom(first_nan_), NotANumber<T>());
}

template <typename T>
void Reflectors<T>::Adopt(const Team& team, const Matrix<T>& vectors) {
  SetVectors(vectors);
  const auto join = [&](const Team& member, int64_t task) {
    const int64_t first = task * block_;
    const Matrix<T> block = BlockAt(first);
    const Matrix<T> gram = triangles_.Rows(first, first + block.rows).Columns(0, block.rows);
    Blocks<T>::Multiply(member, Update::kAssign, gram, block, block.Adjoint());
    for (int64_t j = 0; j < block.rows; ++j) {
      T overlaps[kMaxBlock];
      std::copy_n(gram[j], j, overlaps);
      ExtendTriangle(member, first + j, overlaps);
    }
  };
  team.ForEach((vectors.rows + block_ - 1) / block_, vectors.Work(block_), join);
}

template <typename T>
void Reflectors<T>::Apply(const Team& team, const Matrix<T>& targets, bool are_axes) const {
  for (int64_t block = (vectors_.rows + block_ - 1) / block_; block-- > 0;) {
    const int64_t first = block * block_, untouched = are_axes ? first : 0;
    const Matrix<T> part = targets.RowsFrom(untouched).ColumnsFrom(first);
    team.Split(part.rows, kTileRows, part.Work(block_),
               [&](const Team& member, int64_t start, int64_t limit) {
                 ApplyBlock(member, first, /*as_adjoint=*/false, targets, untouched + start,
                            untouched + limit);
               });
  }
}

#define JITC_INSTANTIATE(T) template class Reflectors<T>;
JITC_FOR_EACH_ELEMENT_TYPE(JITC_INSTANTIATE)
#undef JITC_INSTANTIATE

}  // namespace jitc::cpu
