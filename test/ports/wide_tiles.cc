// AVX-512's micro-kernels in instructions that any host has. The linker takes them instead of the
// library's.

#include "runtime/cpu/contraction/softmax_template.h"
#include "runtime/cpu/contraction/tile.h"
#include "runtime/cpu/linear_algebra/vector_template.h"

// The template pins each sum to a register, and no register here is that wide.
#define asm(...)
#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct Wide {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;

  template <typename Vector>
  static void AddPairs(Vector& sum, const Vector& a, const Vector& b) {
    using Signed = int32_t __attribute__((vector_size(kVectorBytes)));
    const auto high = [](const Vector& words) { return Vector(Signed(words) >> 16); };
    sum += high(a) * high(b) + high(a << 16) * high(b << 16);
  }
};

}  // namespace

TileFunction FindTileAvx512(Multiplication multiplication, int rows, int vectors) {
  return FindPlainTile<Wide>(multiplication, rows, vectors);
}

TileFunction FindNarrowTileAvx512(Multiplication multiplication, int rows, int vectors) {
  using enum Multiplication;
  return FindNarrowTile<Wide, kI16Pairs, kUnsignedQuads, kSignedQuads, kExactBf16Pairs>(
      multiplication, rows, vectors);
}

SoftmaxRoutines FindSoftmaxAvx512() { return RunningSoftmax<Wide>::Routines(); }

const VectorRoutines* FindVectorsAvx512() { return FindVectors<Wide>(); }

}  // namespace jitc::cpu
