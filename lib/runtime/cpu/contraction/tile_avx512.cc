#if defined(__x86_64__)

#include <immintrin.h>

#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct Avx512 {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    sum += Vector(_mm512_madd_epi16(__m512i(a), __m512i(b)));
  }
};

}  // namespace

TileFunction FindTileAvx512(Multiplication multiplication, int rows, int vectors) {
  return FindTile<Avx512>(multiplication, rows, vectors);
}

}  // namespace jitc::cpu

#endif
