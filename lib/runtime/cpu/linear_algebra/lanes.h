// Vectors of reals. Each file that includes this is compiled for another instruction set, so
// nothing here may become, or call, a symbol that the linker could share between them.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

namespace jitc::cpu {

// `Isa` is local to its file. It has kVectorBytes and kRegisters, and perhaps LoadWords and
// StoreWords, which access only so many four-byte words.
template <typename Isa, typename Real>
struct Lanes {
  using Integer = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  // NOLINTNEXTLINE(modernize-use-using): g++ drops the attribute from a dependent alias.
  typedef Real Vector __attribute__((vector_size(Isa::kVectorBytes)));
  // NOLINTNEXTLINE(modernize-use-using): likewise.
  typedef Integer Integers __attribute__((vector_size(Isa::kVectorBytes)));
  static constexpr int64_t kCount = Isa::kVectorBytes / sizeof(Real);

  [[gnu::always_inline]] static Vector Load(const Real* from) {
    Vector x;
    __builtin_memcpy(&x, from, sizeof(x));
    return x;
  }

  [[gnu::always_inline]] static void Store(Real* to, Vector x) {
    __builtin_memcpy(to, &x, sizeof(x));
  }

  // These two stop after `left` lanes. Loading makes the rest zero.
  [[gnu::always_inline]] static Vector Load(const Real* from, int64_t left) {
    if (left >= kCount) return Load(from);
    if constexpr (requires { Isa::LoadWords(from, left); }) {
      return Vector(Isa::LoadWords(from, left * (sizeof(Real) / 4)));
    } else {
      Vector x = {};
#pragma GCC unroll 16
      for (int i = 0; i < kCount - 1; ++i) x[i] = i < left ? from[i] : 0;
      return x;
    }
  }

  [[gnu::always_inline]] static void Store(Real* to, Vector x, int64_t left) {
    if (left >= kCount) return Store(to, x);
    if constexpr (requires { Isa::LoadWords(to, left); }) {
      Isa::StoreWords(to, x, left * (sizeof(Real) / 4));
    } else {
#pragma GCC unroll 16
      for (int i = 0; i < kCount - 1; ++i) {
        if (i < left) to[i] = x[i];
      }
    }
  }

  // Lane i is lane kSource(i) of x followed by y.
  template <auto kSource>
  [[gnu::always_inline]] static Vector Shuffle(Vector x, Vector y) {
    return [&]<int... kLane>(std::integer_sequence<int, kLane...>) __attribute__((always_inline)) {
      return __builtin_shufflevector(x, y, kSource(kLane)...);
    }(std::make_integer_sequence<int, kCount>());
  }

  template <int kDistance>
  static constexpr int Partner(int lane) {
    return lane ^ kDistance;
  }
  static constexpr int Alternating(int lane) { return lane % 2 * kCount + lane; }

  [[gnu::always_inline]] static Vector SwapPairs(Vector x) { return Shuffle<Partner<1>>(x, x); }
  // Subtracting zero broadcasts, and keeps the sign of a zero.
  [[gnu::always_inline]] static Vector Splat(Real x) { return x - Vector{}; }
  [[gnu::always_inline]] static Vector Pairs(Real even, Real odd) {
    return Shuffle<Alternating>(Splat(even), Splat(odd));
  }
  [[gnu::always_inline]] static Vector Abs(Vector x) {
    return Vector(Integers(x) & ~Integers(Splat(-0.0)));
  }

  template <int kDistance = kCount / 2>
  [[gnu::always_inline]] static Real Sum(Vector x) {
    x += Shuffle<Partner<kDistance>>(x, x);
    if constexpr (kDistance > 1) return Sum<kDistance / 2>(x);
    return x[0];
  }
};

}  // namespace jitc::cpu
