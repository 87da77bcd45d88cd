#if defined(__x86_64__)

#include "runtime/cpu/contraction/softmax_template.h"
#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct Avx2 {
  static constexpr int kVectorBytes = 32;
  static constexpr int kRegisters = 16;

  template <typename Vector>
  static void AddPairs(Vector& sum, Vector a, Vector b) {
    // Every register is taken, and compilers spill unless the sum is made to stay where it is.
    Vector products;
    asm volatile("vpmaddwd %3, %2, %1; vpaddd %1, %0, %0"
                 : "+x"(sum), "=x"(products)
                 : "x"(a), "x"(b));
  }
};

}  // namespace

TileFunction FindTileAvx2(Multiplication multiplication, int rows, int vectors) {
  return FindTile<Avx2>(multiplication, rows, vectors);
}

SoftmaxRoutines FindSoftmaxAvx2() { return RunningSoftmax<Avx2>::Routines(); }

}  // namespace jitc::cpu

#endif
