#include "runtime/cpu/abi.h"

#include <cmath>
#include <cstring>

#include "runtime/cpu/contraction/attention.h"
#include "runtime/cpu/contraction/driver.h"
#include "runtime/cpu/linear_algebra/routine.h"
#include "runtime/cpu/rare_math.h"
#include "runtime/cpu/sort_radix.h"

namespace jitc::cpu {

std::vector<std::pair<std::string_view, void*>> RuntimeSymbols() {
  return {
      {kRareMathSymbol, reinterpret_cast<void*>(&FixRareLanes)},
      {kRunContractionSymbol, reinterpret_cast<void*>(&RunContraction)},
      {kRunAttentionSymbol, reinterpret_cast<void*>(&RunAttention)},
      {kRunRoutineSymbol, reinterpret_cast<void*>(&RunRoutine)},
      {SoftmaxFinderSymbol(16), reinterpret_cast<void*>(&FindSoftmax128)},
      {kSortKeysSymbol, reinterpret_cast<void*>(&SortKeys)},
      {TileFinderSymbol(16), reinterpret_cast<void*>(&FindTile128)},
      {VectorFinderSymbol(16), reinterpret_cast<void*>(&FindVectors128)},
#if defined(__x86_64__)
      {SoftmaxFinderSymbol(32), reinterpret_cast<void*>(&FindSoftmaxAvx2)},
      {SoftmaxFinderSymbol(64), reinterpret_cast<void*>(&FindSoftmaxAvx512)},
      {TileFinderSymbol(32), reinterpret_cast<void*>(&FindTileAvx2)},
      {TileFinderSymbol(64), reinterpret_cast<void*>(&FindTileAvx512)},
      {TileFinderSymbol(64, /*is_narrow=*/true), reinterpret_cast<void*>(&FindNarrowTileAvx512)},
      {VectorFinderSymbol(32), reinterpret_cast<void*>(&FindVectorsAvx2)},
      {VectorFinderSymbol(64), reinterpret_cast<void*>(&FindVectorsAvx512)},
#endif
      {"fma", reinterpret_cast<void*>(static_cast<double (*)(double, double, double)>(std::fma))},
      {"memcpy", reinterpret_cast<void*>(&std::memcpy)},
      {"memmove", reinterpret_cast<void*>(&std::memmove)},
      {"memset", reinterpret_cast<void*>(&std::memset)}};
}

}  // namespace jitc::cpu
