#include "runtime/cpu/abi.h"

#include <cmath>
#include <cstring>

#include "kernel/math/expand.h"
#include "runtime/cpu/contraction/driver.h"
#include "runtime/cpu/sort_radix.h"

namespace jitc::cpu {
namespace {

template <typename T>
void FixRareLanes(Op op, DType dtype, int lanes, const bool* is_rare, void* values, const void* a,
                  const void* b) {
  for (int lane = 0; lane < lanes; ++lane) {
    if (!is_rare[lane]) continue;
    static_cast<T*>(values)[lane] = static_cast<T>(
        EvaluateRare(op, dtype, static_cast<const T*>(a)[lane], static_cast<const T*>(b)[lane]));
  }
}

void RareMath(int32_t op, int32_t dtype, int32_t lanes, const bool* is_rare, void* values,
              const void* a, const void* b) {
  const auto fix =
      static_cast<DType>(dtype) == DType::kF32 ? FixRareLanes<float> : FixRareLanes<double>;
  fix(static_cast<Op>(op), static_cast<DType>(dtype), lanes, is_rare, values, a, b);
}

}  // namespace

std::vector<std::pair<std::string_view, void*>> RuntimeSymbols() {
  return {
      {kRareMathSymbol, reinterpret_cast<void*>(&RareMath)},
      {kRunContractionSymbol, reinterpret_cast<void*>(&RunContraction)},
      {kSortKeysSymbol, reinterpret_cast<void*>(&SortKeys)},
      {"fma", reinterpret_cast<void*>(static_cast<double (*)(double, double, double)>(std::fma))},
      {"memcpy", reinterpret_cast<void*>(&std::memcpy)},
      {"memmove", reinterpret_cast<void*>(&std::memmove)},
      {"memset", reinterpret_cast<void*>(&std::memset)}};
}

}  // namespace jitc::cpu
