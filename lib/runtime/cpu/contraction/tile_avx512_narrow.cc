#if defined(__x86_64__)

#include <cpuid.h>
#include <immintrin.h>

#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct WithoutVnni {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    sum += Vector(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }
};

// In assembly, so that the compiler uses these instructions nowhere else.
struct WithVnni : WithoutVnni {
  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    asm("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
  template <typename Vector>
  static void AddQuads(Vector& sum, Vector a, Vector b) {
    asm("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
  }
};

// Under a hypervisor, asking takes longer than a small product.
bool HasVnni() {
  static int known = -1;
  int has_vnni = __atomic_load_n(&known, __ATOMIC_RELAXED);
  if (has_vnni < 0) {
    unsigned unused = 0, features = 0;
    __get_cpuid_count(7, 0, &unused, &unused, &features, &unused);
    has_vnni = (features & bit_AVX512VNNI) != 0;
    __atomic_store_n(&known, has_vnni, __ATOMIC_RELAXED);
  }
  return has_vnni != 0;
}

}  // namespace

TileFunction FindNarrowTileAvx512(Multiplication multiplication, int rows, int vectors) {
  return (HasVnni() ? FindNarrowTile<WithVnni> : FindNarrowTile<WithoutVnni>)(multiplication, rows,
                                                                              vectors);
}

}  // namespace jitc::cpu

#endif
