#include "runtime/cpu/linear_algebra/blocks.h"

#include <cstring>
#include <utility>

namespace jitc::cpu {
namespace {

constexpr int64_t kSubstitutedRows = 16;

template <typename T>
void Substitute(const Team& team, const Matrix<T>& triangle, bool is_lower, bool has_unit_diagonal,
                const Matrix<T>& x) {
  constexpr int64_t kColumns = kNearestCacheBytes / 2 / kSubstitutedRows / sizeof(T);
  for (int64_t column = 0; column < x.columns; column += kColumns) {
    const Matrix<T> part = x.Columns(column, std::min(column + kColumns, x.columns));
    for (int64_t solved = 0; solved < x.rows; ++solved) {
      const int64_t row = is_lower ? solved : x.rows - 1 - solved;
      const int64_t first = is_lower ? 0 : row + 1;
      T weights[kSubstitutedRows];
      for (int64_t k = 0; k < solved; ++k) weights[k] = triangle(row, first + k);
      team.For<T>().subtract_rows(part[row], part.Rows(first, first + solved), weights);
      if (!has_unit_diagonal) Blocks<T>::Divide(team, part[row], part.columns, triangle(row, row));
    }
  }
}

template <typename T>
void SolveByHalves(const Team& team, const Matrix<T>& triangle, bool is_lower,
                   bool has_unit_diagonal, const Matrix<T>& x) {
  if (x.rows <= kSubstitutedRows) return Substitute(team, triangle, is_lower, has_unit_diagonal, x);
  const int64_t middle = (x.rows / 2 + kSubstitutedRows - 1) / kSubstitutedRows * kSubstitutedRows;
  std::pair<int64_t, int64_t> halves[] = {{0, middle}, {middle, x.rows}};
  if (!is_lower) std::swap(halves[0], halves[1]);
  const auto [start, limit] = halves[0];
  const auto [later_start, later_limit] = halves[1];
  const Matrix<T> earlier = x.Rows(start, limit), later = x.Rows(later_start, later_limit);
  SolveByHalves(team, triangle.Square(start, limit), is_lower, has_unit_diagonal, earlier);
  Blocks<T>::Multiply(team, Update::kSubtract, later,
                      triangle.Rows(later_start, later_limit).Columns(start, limit), earlier);
  SolveByHalves(team, triangle.Square(later_start, later_limit), is_lower, has_unit_diagonal,
                later);
}

}  // namespace

template <typename T>
void Blocks<T>::Copy(const Team& team, const Matrix<T>& to, const Matrix<T>& from) {
  if (to.column_stride != 1) return Copy(team, to.Transposed(), from.Transposed());
  const Twist twist = {.imaginary_sign = static_cast<int8_t>(from.is_conjugate ? -1 : 1)};
  team.Split(to.rows, kCacheLineBytes / sizeof(T), to.Work(kWorkPerAccess),
             [&](const Team&, int64_t start, int64_t limit) {
               team.For<T>().copy(to.Rows(start, limit), from.Rows(start, limit), twist);
             });
}

template <typename T>
void Blocks<T>::Fill(const Matrix<T>& to, T value) {
  if (to.column_stride != 1) return Fill(to.Transposed(), value);
  for (int64_t row = 0; row < to.rows; ++row) {
    if (value == T(0)) {
      std::memset(to[row], 0, to.columns * sizeof(T));
    } else {
      std::fill_n(to[row], to.columns, value);
    }
  }
}

template <typename T>
void Blocks<T>::FillIdentity(const Matrix<T>& to, int64_t offset) {
  Fill(to, 0);
  for (int64_t i = 0; i < std::min(to.rows, to.columns - offset); ++i) to.Stored(i, i + offset) = 1;
}

template <typename T>
void Blocks<T>::Multiply(const Team& team, Update update, const Matrix<T>& c, const Matrix<T>& a,
                         const Matrix<T>& b) {
  if (c.rows == 0 || c.columns == 0) return;
  if (a.columns == 0) return update == Update::kAssign ? Fill(c, 0) : void();
  if (c.column_stride != 1)
    return Multiply(team, update, c.Transposed(), b.Transposed(), a.Transposed());
  if (c.columns >= c.rows) {
    team.Split(c.columns, kColumnGranule<T>, c.Work(a.columns),
               [&](const Team& member, int64_t start, int64_t limit) {
                 MultiplyAlone(member, update, c.Columns(start, limit), a, b.Columns(start, limit));
               });
  } else {
    team.Split(c.rows, kTileRows, c.Work(a.columns),
               [&](const Team& member, int64_t start, int64_t limit) {
                 MultiplyAlone(member, update, c.Rows(start, limit), a.Rows(start, limit), b);
               });
  }
}

template <typename T>
void Blocks<T>::Solve(const Team& team, const Matrix<T>& triangle, bool is_lower,
                      bool has_unit_diagonal, const Matrix<T>& x) {
  // Few columns leave only the products to be shared.
  if (x.columns < 2 * kColumnGranule<T>)
    return SolveByHalves(team, triangle, is_lower, has_unit_diagonal, x);
  team.Split(x.columns, kColumnGranule<T>, x.Work(x.rows),
             [&](const Team& member, int64_t start, int64_t limit) {
               SolveByHalves(member, triangle, is_lower, has_unit_diagonal,
                             x.Columns(start, limit));
             });
}

template <typename T>
void Blocks<T>::Divide(const Team& team, T* x, int64_t length, T divisor) {
  if (ImaginaryPart(divisor) == 0) return team.For<T>().scale(x, length, 1, RealPart(divisor));
  const RealOf<T> size = LargerPart(divisor);
  const T direction = divisor / size;
  team.For<T>().scale(x, length, Conjugate(direction) / SquaredMagnitude(direction), size);
}

template <typename T>
RealOf<T> Blocks<T>::Normalize(const Team& team, const Matrix<T>& a) {
  using Real = RealOf<T>;
  constexpr Real kSafe = sizeof(Real) == 4 ? 0x1p20 : 0x1p200;
  Real largest = 0;
  for (int64_t row = 0; row < a.rows; ++row) {
    largest = std::max(largest, LargerPart(a[row][team.For<T>().find_largest(a[row], a.columns)]));
  }
  if (largest == 0 || (largest > 1 / kSafe && largest < kSafe)) return 1;
  for (int64_t row = 0; row < a.rows; ++row) Divide(team, a[row], a.columns, largest);
  return largest;
}

#define JITC_INSTANTIATE(T) template struct Blocks<T>;
JITC_FOR_EACH_ELEMENT_TYPE(JITC_INSTANTIATE)
#undef JITC_INSTANTIATE

}  // namespace jitc::cpu
