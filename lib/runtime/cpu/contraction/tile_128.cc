#if defined(__x86_64__)
#include <emmintrin.h>
#else
#include <arm_neon.h>
#include <sys/auxv.h>
#endif

#include "runtime/cpu/contraction/softmax_template.h"
#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

#if defined(__x86_64__)
struct Baseline {
  static constexpr int kVectorBytes = 16;
  static constexpr int kRegisters = 16;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    sum += Vector(_mm_madd_epi16(__m128i(a), __m128i(b)));
  }
};
#else
struct Baseline {
  static constexpr int kVectorBytes = 16;
  static constexpr int kRegisters = 32;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    const auto x = int16x8_t(a);
    const auto y = int16x8_t(b);
    sum += Vector(vpaddq_s32(vmull_s16(vget_low_s16(x), vget_low_s16(y)), vmull_high_s16(x, y)));
  }
};

// In assembly, so that the compiler uses this instruction nowhere else.
struct WithDotProduct : Baseline {
  template <typename Vector>
  static void AddQuads(Vector& sum, Vector a, Vector b) {
    asm(".arch armv8.2-a+dotprod\nsdot %0.4s, %1.16b, %2.16b" : "+w"(sum) : "w"(a), "w"(b));
  }
};
#endif

}  // namespace

TileFunction FindTile128(Multiplication multiplication, int rows, int vectors) {
#if !defined(__x86_64__)
  using enum Multiplication;
  if (multiplication == kUnsignedQuads || multiplication == kSignedQuads) {
    const auto find = (getauxval(AT_HWCAP) & HWCAP_ASIMDDP) != 0
                          ? FindNarrowTile<WithDotProduct, kUnsignedQuads, kSignedQuads>
                          : FindNarrowTile<Baseline, kUnsignedQuads, kSignedQuads>;
    return find(multiplication, rows, vectors);
  }
#endif
  return FindTile<Baseline>(multiplication, rows, vectors);
}

SoftmaxRoutines FindSoftmax128() { return RunningSoftmax<Baseline>::Routines(); }

}  // namespace jitc::cpu
