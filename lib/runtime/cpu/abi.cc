#include "runtime/cpu/abi.h"

#include <cmath>
#include <cstring>

#include "runtime/cpu/contraction/driver.h"
#include "runtime/cpu/rare_math.h"
#include "runtime/cpu/sort_radix.h"

namespace jitc::cpu {

std::vector<std::pair<std::string_view, void*>> RuntimeSymbols() {
  return {
      {kRareMathSymbol, reinterpret_cast<void*>(&FixRareLanes)},
      {kRunContractionSymbol, reinterpret_cast<void*>(&RunContraction)},
      {kSortKeysSymbol, reinterpret_cast<void*>(&SortKeys)},
      {"fma", reinterpret_cast<void*>(static_cast<double (*)(double, double, double)>(std::fma))},
      {"memcpy", reinterpret_cast<void*>(&std::memcpy)},
      {"memmove", reinterpret_cast<void*>(&std::memmove)},
      {"memset", reinterpret_cast<void*>(&std::memset)}};
}

}  // namespace jitc::cpu
