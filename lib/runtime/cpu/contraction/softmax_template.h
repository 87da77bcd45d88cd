// The one definition of softmax.h's routines, under the same rule as tile_template.h.
#pragma once

#include <utility>

#include "runtime/cpu/contraction/softmax.h"
#include "runtime/cpu/contraction/tile.h"

namespace jitc::cpu {

template <typename Isa>
class RunningSoftmax {
 public:
  static SoftmaxRoutines Routines() { return {Highest, Advance}; }

 private:
  // NOLINTBEGIN(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef float Vector __attribute__((vector_size(Isa::kVectorBytes), may_alias));
  typedef uint32_t Bits __attribute__((vector_size(Isa::kVectorBytes)));
  // NOLINTEND(modernize-use-using)
  static constexpr int kLanes = Isa::kVectorBytes / sizeof(float);
  static constexpr float kLeast = -__builtin_inff();

  [[gnu::always_inline]] static Vector* Row(const FloatRows& rows, int64_t row) {
    return reinterpret_cast<Vector*>(rows.data + row * rows.stride);
  }

  [[gnu::always_inline]] static Vector Max(Vector known, Vector x) { return x > known ? x : known; }
  [[gnu::always_inline]] static Vector Add(Vector a, Vector b) { return a + b; }

  // Every lane gets the combination of all.
  template <Vector (*kCombine)(Vector, Vector), int... kLane>
  [[gnu::always_inline]] static Vector Across(Vector x, std::integer_sequence<int, kLane...>) {
    x = kCombine(x, __builtin_shufflevector(x, x, (kLane ^ 1)...));
    x = kCombine(x, __builtin_shufflevector(x, x, (kLane ^ 2)...));
    if constexpr (kLanes > 4) x = kCombine(x, __builtin_shufflevector(x, x, (kLane ^ 4)...));
    if constexpr (kLanes > 8) x = kCombine(x, __builtin_shufflevector(x, x, (kLane ^ 8)...));
    return x;
  }
  using AllLanes = std::make_integer_sequence<int, kLanes>;

  // e^x / 2^halvings for x that is not positive, to 1 ulp. It gives 0 where the result would be
  // subnormal.
  [[gnu::always_inline]] static Vector Exp(Vector x, float halvings) {
    constexpr float kLog2E = 0x1.715476p0f, kLn2High = 0x1.62e4p-1f, kLn2Low = 0x1.7f7d1cp-20f;
    // Adding this rounds to a whole number, and leaves that with the exponent's bias in the low
    // bits.
    const float rounder = 0x1.8p23f + 127 - halvings;
    const Vector rounded = x * kLog2E + rounder;
    const Vector power = rounded - rounder;
    const Vector r = x - power * kLn2High - power * kLn2Low;
    Vector p = r * 0x1.6a2352p-10f + 0x1.123a6cp-7f;
    p = p * r + 0x1.5558f4p-5f;
    p = p * r + 0x1.555490p-3f;
    p = p * r + 0x1.fffffcp-2f;
    p = p * r + 1;
    p = p * r + 1;
    return x < halvings * kLn2High - 87 ? Vector{} : p * Vector(Bits(rounded) << 23);
  }

  [[gnu::always_inline]] static Vector HighestIn(const Vector* row, int64_t count, Vector known) {
    Vector other = known;
    for (int64_t i = 0; i + 1 < count; i += 2) {
      known = Max(known, row[i]);
      other = Max(other, row[i + 1]);
    }
    return Max(Max(known, other), row[count - 1]);
  }

  static float Highest(const FloatRows& scores) {
    Vector highest = kLeast - Vector{};
    for (int64_t row = 0; row < scores.rows; ++row) {
      highest =
          Max(highest, HighestIn(Row(scores, row), scores.columns / kLanes, kLeast - Vector{}));
    }
    return Across<Max>(highest, AllLanes())[0];
  }

  static void Advance(const FloatRows& scores, float* maxima, float* totals, const FloatRows& sums,
                      int headroom) {
    const int64_t count = scores.columns / kLanes, sum_count = sums.columns / kLanes;
    // All maxima first, since each takes a while to come.
    float before[kTileRows];
    for (int64_t row = 0; row < scores.rows; ++row) {
      before[row] = maxima[row];
      maxima[row] =
          Across<Max>(HighestIn(Row(scores, row), count, before[row] - Vector{}), AllLanes())[0];
    }
    for (int64_t row = 0; row < scores.rows; ++row) {
      // A row that is masked so far has weights of 0, and not NaN.
      const Vector origin = (maxima[row] == kLeast ? 0 : maxima[row]) - Vector{};
      Vector* weights = Row(scores, row);
      Vector total = {};
#pragma GCC unroll 2
      for (int64_t i = 0; i < count; ++i) total += weights[i] = Exp(weights[i] - origin, headroom);
      if (before[row] != maxima[row] && before[row] != kLeast) {
        const Vector shrinking = Exp(before[row] - origin, 0);
        totals[row] *= shrinking[0];
        for (int64_t i = 0; i < sum_count; ++i) Row(sums, row)[i] *= shrinking;
      }
      totals[row] += Across<Add>(total, AllLanes())[0];
    }
  }
};

}  // namespace jitc::cpu
