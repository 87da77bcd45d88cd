// One step of divide and conquer. In the basis of its halves' vectors, a tridiagonal part is
// D + z * transpose(z). A bidiagonal one is D with z for its middle row, whose own value is 0.
#pragma once

#include <algorithm>
#include <limits>
#include <numeric>

#include "runtime/cpu/linear_algebra/blocks.h"
#include "runtime/cpu/linear_algebra/secular.h"
#include "runtime/cpu/linear_algebra/spectrum.h"

namespace jitc::cpu {

template <typename Real>
class Spectrum<Real>::Merge {
 public:
  // What it needs for each row.
  static constexpr int64_t kSecularDoubles = 2 * kSecularPadding, kLists = 5;

  static double RootWork(int64_t count) {
    return static_cast<double>(count * (100 * count + 5000));
  }

  Merge(Spectrum& spectrum, const Team& team, Part part) : s_(spectrum), team_(team), part_(part) {}

  void Run() {
    if (team_.is_cancelled()) return;
    Couple();
    Deflate();
    ListPoles();
    if (count_ > 1) {
      FindRoots();
      FindMixtures();
    } else if (count_ == 1) {
      const double z = z_[kept_[0]];
      s_.right_mixture_[part_.start][part_.start] = 1;
      if (has_left_) s_.left_mixture_[part_.start][part_.start] = z < 0 ? -1 : 1;
    }
    Mix(right_, s_.right_mixture_);
    if (has_left_) Mix(left_, s_.left_mixture_);
    StoreValues();
  }

 private:
  // The halves in whose columns a vector is not zero.
  enum Side : uint8_t { kFirst = 1, kSecond = 2, kBoth = 3 };
  static constexpr double kTolerance = 2 * std::numeric_limits<Real>::epsilon();
  static constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

  // Finds z, and sorts the rows by value.
  void Couple() {
    const int64_t middle = part_.middle();
    const double across = s_.beside[second_ - 1];
    const double root = std::sqrt(std::abs(across));
    const double first_factor = is_bidiagonal_ ? s_.diagonal[middle] : root;
    const double second_factor = is_bidiagonal_ ? across : std::copysign(root, across);
    for (int64_t row = part_.start; row < column_limit_; ++row) {
      const bool is_first = row < second_;
      Real& end = right_[row][s_.has_vectors_ == is_first ? split_ - 1 : split_];
      z_[row] = end * (is_first ? first_factor : second_factor);
      if (!s_.has_vectors_) end = 0;
      s_.sides_[row] = is_first ? kFirst : kSecond;
    }
    // Both halves have a vector that they take to zero. One combination of the two stays so.
    if (column_limit_ > part_.limit) Rotate(part_.limit, middle, /*turns_left=*/false);
    const int32_t* order = s_.order_;
    std::merge(order + part_.start, order + middle, order + second_, order + part_.limit, sorted_,
               [&](int32_t i, int32_t j) { return values_[i] < values_[j]; });
  }

  // Moves all the coupling of row `from` into row `to`, and returns the cosine, which is positive.
  double Rotate(int64_t from, int64_t to, bool turns_left) {
    const double unit = std::max(std::abs(z_[from]), std::abs(z_[to]));
    if (unit == 0) return 1;
    const double x = z_[to] / unit, y = z_[from] / unit;
    const double length = std::copysign(std::sqrt(x * x + y * y), x);
    const double cosine = x / length, sine = y / length;
    z_[to] = length * unit;
    s_.sides_[to] |= s_.sides_[from];
    const auto turn = [&](const Matrix<Real>& vectors) {
      for (int64_t i = 0; i < vectors.columns; ++i) {
        const double kept = vectors[to][i], freed = vectors[from][i];
        vectors[to][i] = static_cast<Real>(cosine * kept + sine * freed);
        vectors[from][i] = static_cast<Real>(cosine * freed - sine * kept);
      }
    };
    turn(right_);
    if (turns_left) turn(left_);
    return cosine;
  }

  // Sets aside the rows that are solved already, or are once equal values have shared a rotation.
  void Deflate() {
    const int64_t middle = part_.middle();
    double largest = 0;
    for (int64_t row = part_.start; row < part_.limit; ++row) {
      unit_ = std::max(unit_, std::abs(values_[row]));
      largest = std::max(largest, std::abs(z_[row]));
    }
    const double reach = is_bidiagonal_ ? 1 : std::sqrt(2 * std::abs(s_.beside[middle - 1]));
    unit_ = std::max(unit_, largest * reach);
    const double tolerance = kTolerance * unit_;
    if (is_bidiagonal_) kept_[count_++] = static_cast<int32_t>(middle);
    const int64_t fixed = count_;
    for (int64_t i = 0; i < size_ - fixed; ++i) {
      const int32_t row = sorted_[i];
      if (std::abs(z_[row]) * reach <= tolerance) {
        SetAside(row);
      } else if (is_bidiagonal_ && values_[row] <= tolerance) {
        values_[row] *= Rotate(row, middle, /*turns_left=*/false);
        SetAside(row);
      } else {
        if (count_ > fixed && JoinIfClose(kept_[count_ - 1], row, tolerance))
          SetAside(kept_[--count_]);
        kept_[count_++] = row;
      }
    }
  }

  bool JoinIfClose(int32_t lower, int32_t upper, double tolerance) {
    const double gap = values_[upper] - values_[lower], ratio = std::abs(z_[lower] / z_[upper]);
    if (gap * ratio > tolerance * (1 + ratio * ratio)) return false;
    const double cosine = Rotate(lower, upper, has_left_);
    const double shift = gap * (1 - cosine * cosine);
    values_[lower] += shift;
    values_[upper] -= shift;
    return true;
  }

  // A rotation may have moved its value past others.
  void SetAside(int32_t row) {
    int64_t at = solved_count_++;
    for (; at > 0 && values_[solved_[at - 1]] > values_[row]; --at) solved_[at] = solved_[at - 1];
    solved_[at] = row;
  }

  // Poles are grouped by side, so that the products can skip the zeros of the halves' vectors.
  void ListPoles() {
    constexpr double kDistant = 1e50;
    const double weight_unit = is_bidiagonal_ ? unit_ : std::sqrt(unit_);
    int64_t place = 0;
    for (const Side side : {kFirst, kBoth, kSecond}) {
      if (side == kBoth) first_only_ = place;
      if (side == kSecond) not_second_only_ = place;
      for (int64_t rank = 0; rank < count_; ++rank) {
        const int32_t row = kept_[rank];
        if (s_.sides_[row] != side) continue;
        poles_[place] = values_[row] / unit_;
        // Only the middle row's can be so small, and it cannot be set aside.
        const double weight = z_[row] / weight_unit;
        weights_[place] = std::copysign(std::max(std::abs(weight), kEpsilon / 8), weight);
        rows_[place] = row;
        places_[rank] = static_cast<int32_t>(place++);
      }
    }
    for (; place % kSecularPadding != 0; ++place) {
      poles_[place] = kDistant;
      weights_[place] = 0;
    }
  }

  SecularFunction function() const { return {poles_, weights_, count_, is_bidiagonal_}; }

  // Vectors come out orthogonal only with the weights for which the computed roots are exact.
  void FindRoots() {
    constexpr double kPrecision = std::max(2 * kEpsilon, kTolerance / 256);
    const SecularRoutines& routines = team_.vectors->secular;
    team_.Split(count_, 1, RootWork(count_), [&](const Team&, int64_t start, int64_t limit) {
      for (int64_t rank = start; rank < limit; ++rank) {
        const double upper = poles_[places_[std::min(rank + 1, count_ - 1)]];
        roots_[places_[rank]] =
            FindSecularRoot(routines, function(), poles_[places_[rank]], upper, kPrecision);
      }
    });
    team_.Split(count_, kSecularPadding, RootWork(count_) / 8,
                [&](const Team&, int64_t start, int64_t limit) {
                  routines.fit_weights(function(), roots_, start, limit);
                  for (int64_t i = start; i < limit; ++i)
                    weights_[i] = std::copysign(std::sqrt(std::abs(weights_[i])), weights_[i]);
                });
  }

  void FindMixtures() {
    const auto find = [&](const Team& member, int64_t start, int64_t limit) {
      auto* const terms = reinterpret_cast<double*>(member.buffer);
      const auto store = [&](Real* to, double squares) {
        const double factor = 1 / std::sqrt(squares);
        for (int64_t i = 0; i < count_; ++i) to[i] = static_cast<Real>(terms[i] * factor);
      };
      for (int64_t rank = start; rank < limit; ++rank) {
        const int64_t row = part_.start + rank;
        store(s_.right_mixture_[row] + part_.start,
              team_.vectors->secular.list_terms(function(), roots_[places_[rank]], terms));
        if (!has_left_) continue;
        for (int64_t i = 0; i < count_; ++i) terms[i] *= poles_[i];
        terms[places_[0]] = -1;
        double squares = 0;
        team_.For<double>().dot_rows(&squares, {terms, 1, count_}, terms);
        store(s_.left_mixture_[row] + part_.start, squares);
      }
    };
    team_.Split(count_, 1, RootWork(count_) / 4, find);
  }

  // The new vectors come first, and then those that were set aside.
  void Mix(const Matrix<Real>& vectors, const Matrix<Real>& mixtures) const {
    const Matrix<Real> old =
        s_.gathered_.Rows(part_.start, part_.limit).Columns(0, vectors.columns);
    for (int64_t i = 0; i < size_; ++i)
      std::copy_n(vectors[i < count_ ? rows_[i] : solved_[i - count_]], old.columns, old[i]);
    for (int64_t i = count_; i < size_; ++i)
      std::copy_n(old[i], old.columns, vectors[part_.start + i]);
    const Matrix<Real> mixture = mixtures.Square(part_.start, part_.start + count_);
    const Matrix<Real> mixed = vectors.Rows(part_.start, part_.start + count_);
    Blocks<Real>::Multiply(team_, Update::kAssign, mixed.Columns(0, split_),
                           mixture.Columns(0, not_second_only_),
                           old.Rows(0, not_second_only_).Columns(0, split_));
    Blocks<Real>::Multiply(team_, Update::kAssign, mixed.ColumnsFrom(split_),
                           mixture.ColumnsFrom(first_only_),
                           old.Rows(first_only_, count_).ColumnsFrom(split_));
  }

  double NewValue(int64_t rank) const {
    if (count_ == 1) {
      const double z = z_[kept_[0]];
      return is_bidiagonal_ ? std::abs(z) : values_[kept_[0]] + z * z;
    }
    const auto [origin, offset] = roots_[places_[rank]];
    return unit_ * (is_bidiagonal_ ? std::sqrt(origin * origin + offset) : origin + offset);
  }

  void StoreValues() {
    for (int64_t i = 0; i < size_; ++i)
      weights_[i] = i < count_ ? NewValue(i) : values_[solved_[i - count_]];
    std::copy_n(weights_, size_, values_ + part_.start);
    std::iota(sorted_, sorted_ + size_, static_cast<int32_t>(part_.start));
    std::merge(sorted_, sorted_ + count_, sorted_ + count_, sorted_ + size_,
               s_.order_ + part_.start,
               [&](int32_t i, int32_t j) { return values_[i] < values_[j]; });
  }

  Spectrum& s_;
  const Team& team_;
  const Part part_;
  const bool is_bidiagonal_ = s_.is_bidiagonal_, has_left_ = s_.left_.rows > 0;
  const int64_t size_ = part_.limit - part_.start;
  const int64_t second_ = s_.Half(part_, /*is_second=*/true).start;
  const int64_t column_limit_ = std::min(part_.limit + (is_bidiagonal_ ? 1 : 0), s_.size_);

  // The part's own columns, of which the second half's start at `split_`.
  const Matrix<Real> right_ =
      s_.has_vectors_ ? s_.right_.Columns(part_.start, column_limit_) : s_.right_;
  const Matrix<Real> left_ = has_left_ ? s_.left_.Columns(part_.start, part_.limit) : s_.left_;
  const int64_t split_ = s_.has_vectors_ ? second_ - part_.start : 1;

  double* const values_ = s_.values_;  // By row.
  double* const z_ = s_.coupling_;     // Likewise.
  // Lists of rows, by value: all, those that need the secular function, and the others.
  int32_t* const sorted_ = s_.lists_ + kLists * part_.start;
  int32_t* const kept_ = sorted_ + size_;
  int32_t* const solved_ = kept_ + size_;
  int64_t count_ = 0, solved_count_ = 0;

  // The kept rows have places in the secular function, which is scaled by `unit_`.
  double unit_ = 0;
  int32_t* const places_ = solved_ + size_;  // By rank.
  int32_t* const rows_ = places_ + size_;    // By place, as are the rest.
  double* const poles_ = s_.secular_ + kSecularDoubles * part_.start;
  double* const weights_ = poles_ + size_ + kSecularPadding - 1;
  SecularPoint* const roots_ = s_.roots_ + part_.start;
  int64_t first_only_ = 0, not_second_only_ = 0;  // Where those groups of places end.
};

}  // namespace jitc::cpu
