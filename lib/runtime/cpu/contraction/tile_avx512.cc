#if defined(__x86_64__)

#include "runtime/cpu/contraction/softmax_template.h"
#include "runtime/cpu/contraction/tile_template.h"

namespace jitc::cpu {
namespace {

struct Avx512 {
  static constexpr int kVectorBytes = 64;
  static constexpr int kRegisters = 32;
};

}  // namespace

TileFunction FindTileAvx512(Multiplication multiplication, int rows, int vectors) {
  return FindPlainTile<Avx512>(multiplication, rows, vectors);
}

SoftmaxRoutines FindSoftmaxAvx512() { return RunningSoftmax<Avx512>::Routines(); }

}  // namespace jitc::cpu

#endif
