// The one definition of RowRoutines. The rule at the top of lanes.h holds here too.
#pragma once

#include "runtime/cpu/linear_algebra/lanes.h"
#include "runtime/cpu/linear_algebra/vector_routines.h"

namespace jitc::cpu {

// Within it, lengths and strides count reals.
template <typename Isa, typename T>
class RowLoops {
 public:
  static constexpr RowRoutines<T> Routines() {
    return {Copy, Swap, Scale, SubtractRows, DotRows, FindLargest, MultiplyHermitian};
  }

  // Interleaves the elements of the lower or upper halves of two vectors. g++ needs it public.
  template <int kHalf>
  static constexpr int Zip(int lane) {
    const int element = lane / kWidth;
    return element % 2 * kLanes + kHalf * kLanes / 2 + element / 2 * kWidth + lane % kWidth;
  }

 private:
  using Real = RealOf<T>;
  using L = Lanes<Isa, Real>;
  using Vector = typename L::Vector;
  static constexpr int64_t kWidth = kParts<T>;
  static constexpr bool kIsComplex = kWidth == 2;
  static constexpr int64_t kLanes = L::kCount;
  static constexpr int64_t kElements = kLanes / kWidth;

  [[gnu::always_inline]] static Real* Reals(const T* x) {
    return reinterpret_cast<Real*>(const_cast<T*>(x));
  }
  [[gnu::always_inline]] static Real* Row(const Matrix<T>& matrix, int64_t row) {
    return Reals(matrix.data + row * matrix.row_stride);
  }

  // One element, ready to multiply vectors of them.
  struct Factor {
    Vector re, im;
  };
  [[gnu::always_inline]] static Factor FactorOf(const T* element) {
    const Real* parts = Reals(element);
    return {L::Splat(parts[0]), L::Splat(parts[kWidth - 1]) * L::Pairs(-1, 1)};
  }
  [[gnu::always_inline]] static void AddProduct(Vector& sum, const Factor& factor, Vector x) {
    sum += factor.re * x;
    if constexpr (kIsComplex) sum += factor.im * L::SwapPairs(x);
  }

  // A sum of conjugate(row) * x.
  struct Dot {
    [[gnu::always_inline]] void Add(Vector row, Vector x) {
      re += row * x;
      if constexpr (kIsComplex) im += row * L::SwapPairs(x);
    }
    [[gnu::always_inline]] void Store(T* to) const {
      Reals(to)[0] = L::Sum(re);
      if constexpr (kIsComplex) Reals(to)[1] = L::Sum(im * L::Pairs(1, -1));
    }

    Vector re, im;
  };

  [[gnu::always_inline]] static void TransposeSquare(Real* to, int64_t to_stride, const Real* from,
                                                     int64_t from_stride, Vector signs) {
    Vector rows[kElements];
#pragma GCC unroll 16
    for (int i = 0; i < kElements; ++i, from += from_stride) rows[i] = L::Load(from);
#pragma GCC unroll 4
    for (int round = 1; round < kElements; round *= 2) {
      Vector zipped[kElements];
#pragma GCC unroll 16
      for (int i = 0; i < kElements / 2; ++i) {
        zipped[2 * i] = L::template Shuffle<Zip<0>>(rows[i], rows[i + kElements / 2]);
        zipped[2 * i + 1] = L::template Shuffle<Zip<1>>(rows[i], rows[i + kElements / 2]);
      }
#pragma GCC unroll 16
      for (int i = 0; i < kElements; ++i) rows[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (int i = 0; i < kElements; ++i, to += to_stride) L::Store(to, rows[i] * signs);
  }

  // The last squares overlap those before. A matrix that is narrower than one has none.
  static void CopyTransposed(const Matrix<T> to, const Matrix<T> from, Vector signs) {
    const int64_t stride = from.column_stride * kWidth;
    if (to.rows < kElements || to.columns < kElements) {
      for (int64_t i = 0; i < to.rows; ++i) {
        for (int64_t j = 0; j < to.columns; ++j) {
          for (int part = 0; part < kWidth; ++part)
            Row(to, i)[j * kWidth + part] = Row(from, i)[j * stride + part] * signs[part];
        }
      }
      return;
    }
    constexpr int64_t kBandColumns = 32;
    for (int64_t band = 0; band < to.columns; band += kBandColumns) {
      for (int64_t row = 0; row < to.rows; row += kElements) {
        const int64_t i = row + kElements > to.rows ? to.rows - kElements : row;
        for (int64_t at = band; at < band + kBandColumns && at < to.columns; at += kElements) {
          const int64_t j = at + kElements > to.columns ? to.columns - kElements : at;
          TransposeSquare(Row(to, i) + j * kWidth, to.row_stride * kWidth,
                          Row(from, i) + j * stride, stride, signs);
        }
      }
    }
  }

  // It swaps parts only where `from` has contiguous rows.
  static void Copy(const Matrix<T>& to, const Matrix<T>& from, Twist twist) {
    const Vector signs =
        L::Pairs(twist.real_sign, kIsComplex ? twist.imaginary_sign : twist.real_sign);
    if (from.column_stride != 1) return CopyTransposed(to, from, signs);
    const auto twisted = [&](Vector x) __attribute__((always_inline)) {
      return (kIsComplex && twist.swaps ? L::SwapPairs(x) : x) * signs;
    };
    const int64_t length = to.columns * kWidth;
    for (int64_t row = 0, rows = to.rows; row < rows; ++row) {
      const Real* x = Row(from, row);
      Real* y = Row(to, row);
      int64_t i = 0;
      for (; i + kLanes <= length; i += kLanes) L::Store(y + i, twisted(L::Load(x + i)));
      if (i < length) L::Store(y + i, twisted(L::Load(x + i, length - i)), length - i);
    }
  }

  static void Swap(T* x, T* y, int64_t length) {
    for (int64_t i = 0, left = length * kWidth; left > 0; i += kLanes, left -= kLanes) {
      const Vector first = L::Load(Reals(x) + i, left), second = L::Load(Reals(y) + i, left);
      L::Store(Reals(x) + i, second, left);
      L::Store(Reals(y) + i, first, left);
    }
  }

  static void Scale(T* x, int64_t length, T factor, Real divisor) {
    const Factor by = FactorOf(&factor);
    for (int64_t i = 0, left = length * kWidth; left > 0; i += kLanes, left -= kLanes) {
      Vector product = L::Splat(-0.0);
      AddProduct(product, by, L::Load(Reals(x) + i, left));
      if (divisor != 1) product /= divisor;
      L::Store(Reals(x) + i, product, left);
    }
  }

  template <int kVectors>
  [[gnu::always_inline]] static void SubtractPart(Real* y, const Real* row, int64_t stride,
                                                  const T* weights, int64_t count, int64_t left) {
    Vector sums[kVectors] = {};
    for (int64_t k = 0; k < count; ++k, row += stride) {
      const Factor weight = FactorOf(weights + k);
#pragma GCC unroll 8
      for (int v = 0; v < kVectors; ++v)
        AddProduct(sums[v], weight, L::Load(row + v * kLanes, left));
    }
#pragma GCC unroll 8
    for (int v = 0; v < kVectors; ++v)
      L::Store(y + v * kLanes, L::Load(y + v * kLanes, left) - sums[v], left);
  }

  static void SubtractRows(T* y, const Matrix<T>& rows, const T* weights) {
    constexpr int64_t kStreams = 8;  // As many as a processor prefetches well.
    const int64_t length = rows.columns * kWidth, stride = rows.row_stride * kWidth;
    for (int64_t first = 0, total = rows.rows; first < total; first += kStreams) {
      const int64_t count = total - first < kStreams ? total - first : kStreams;
      const Real* row = Row(rows, first);
      int64_t i = 0;
      for (; i + 4 * kLanes <= length; i += 4 * kLanes)
        SubtractPart<4>(Reals(y) + i, row + i, stride, weights + first, count, kLanes);
      for (; i < length; i += kLanes)
        SubtractPart<1>(Reals(y) + i, row + i, stride, weights + first, count, length - i);
    }
  }

  template <int kRows>
  [[gnu::always_inline]] static void DotSomeRows(T* dots, const Real* row, int64_t stride,
                                                 const Real* x, int64_t length) {
    constexpr int kWays = kRows == 1 ? 4 : 2 / kWidth;  // Sums side by side hide their latency.
    Dot sums[kRows][kWays] = {};
    const auto add = [&](int64_t i, int way, int64_t left) __attribute__((always_inline)) {
#pragma GCC unroll 4
      for (int r = 0; r < kRows; ++r)
        sums[r][way].Add(L::Load(row + r * stride + i, left), L::Load(x + i, left));
    };
    int64_t i = 0;
    for (; i + kWays * kLanes <= length; i += kWays * kLanes) {
#pragma GCC unroll 4
      for (int way = 0; way < kWays; ++way) add(i + way * kLanes, way, kLanes);
    }
    for (; i < length; i += kLanes) add(i, 0, length - i);
#pragma GCC unroll 4
    for (int r = 0; r < kRows; ++r) {
#pragma GCC unroll 4
      for (int way = 1; way < kWays; ++way) {
        sums[r][0].re += sums[r][way].re;
        sums[r][0].im += sums[r][way].im;
      }
      sums[r][0].Store(dots + r);
    }
  }

  static void DotRows(T* dots, const Matrix<T>& rows, const T* x) {
    const int64_t length = rows.columns * kWidth, stride = rows.row_stride * kWidth;
    int64_t r = 0;
    for (; r + 4 <= rows.rows; r += 4)
      DotSomeRows<4>(dots + r, Row(rows, r), stride, Reals(x), length);
    for (; r < rows.rows; ++r) DotSomeRows<1>(dots + r, Row(rows, r), stride, Reals(x), length);
  }

  static int64_t FindLargest(const T* x, int64_t length) {
    Vector largest = {};
    typename L::Integers step = {}, steps = {};
    for (int64_t i = 0, left = length * kWidth; left > 0; i += kLanes, left -= kLanes, step += 1) {
      Vector size = L::Abs(L::Load(Reals(x) + i, left));
      if constexpr (kIsComplex) size += L::SwapPairs(size);
      steps = size > largest ? step : steps;
      largest = size > largest ? size : largest;
    }
    int64_t position = 0;
    Real best = 0;
    for (int lane = 0; lane < kLanes; lane += kWidth) {
      const int64_t at = steps[lane] * kElements + lane / kWidth;
      const bool is_better = (largest[lane] > best) | ((largest[lane] == best) & (at < position));
      position = is_better ? at : position;
      best = is_better ? largest[lane] : best;
    }
    return position;
  }

  static void MultiplyHermitian(T* y, T* dots, const Matrix<T>& upper, const Real* diagonal,
                                const T* x, int64_t start, int64_t limit) {
    const int64_t length = upper.columns * kWidth, stride = upper.row_stride * kWidth;
    for (int64_t first = start; first < limit; first += kHermitianRows) {
      const Real* rows = Row(upper, first);
      Factor weights[kHermitianRows];
      Dot sums[kHermitianRows] = {};
#pragma GCC unroll 4
      for (int r = 0; r < kHermitianRows; ++r) weights[r] = FactorOf(x + first + r);
      for (int64_t i = first * kWidth / kLanes * kLanes; i < length; i += kLanes) {
        const Vector along = L::Load(Reals(x) + i);
        Vector total = L::Load(Reals(y) + i);
#pragma GCC unroll 4
        for (int r = 0; r < kHermitianRows; ++r) {
          const Vector row = L::Load(rows + r * stride + i);
          sums[r].Add(row, along);
          AddProduct(total, weights[r], row);
        }
        L::Store(Reals(y) + i, total);
      }
#pragma GCC unroll 4
      for (int r = 0; r < kHermitianRows; ++r) {
        sums[r].Store(dots + first + r);
        for (int part = 0; part < kWidth; ++part)
          Reals(dots + first + r)[part] += diagonal[first + r] * Reals(x + first + r)[part];
      }
    }
  }
};

}  // namespace jitc::cpu
