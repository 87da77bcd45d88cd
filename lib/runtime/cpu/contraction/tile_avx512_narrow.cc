#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>

#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct Plain {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    sum += Vector(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }
};

// In assembly, so that the compiler uses these instructions nowhere else.
struct Extended : Plain {
  template <typename Vector>
  static void AddBf16Pairs(Vector& sum, Vector a, Vector b) {
    asm("vdpbf16ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
  template <typename Vector>
  static void AddQuads(Vector& sum, Vector a, Vector b) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
};

constexpr int kVnni = 1, kBf16 = 2;

// Under a hypervisor, asking takes longer than a small product.
bool Has(int feature) {
  static int known = -1;
  int features = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (features < 0) {
    unsigned unused = 0, first = 0, second = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &first, &unused);
    __get_cpuid_count(7, 1, &second, &unused, &unused, &unused);
    features =
        ((first & bit_AVX512VNNI) != 0 ? kVnni : 0) | ((second & bit_AVX512BF16) != 0 ? kBf16 : 0);
    __atomic_store_n(&known, features, __ATOMIC_RELAXED);
  }
  return (features & feature) != 0;
}

}  // namespace

TileFunction FindNarrowTileAvx512(Multiplication kind, int rows, int vectors) {
  using enum Multiplication;
  if (kind == kBf16Pairs && Has(kBf16))
    return FindNarrowTile<Extended, kBf16Pairs>(kind, rows, vectors);
  if (kind < kBf16Pairs && Has(kVnni))
    return FindNarrowTile<Extended, kI16Pairs, kUnsignedQuads, kSignedQuads>(kind, rows, vectors);
  return FindNarrowTile<Plain, kI16Pairs, kUnsignedQuads, kSignedQuads, kExactBf16Pairs>(kind, rows,
                                                                                         vectors);
}

}  // namespace jitc::cpu

#endif
