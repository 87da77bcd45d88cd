// The ranges of sizes that share one compile. A size's class follows from the size alone, so what a
// call computes never depends on the calls before it.
#pragma once

#include <bit>
#include <cstdint>
#include <utility>

#include "artifact/shapes.h"
#include "artifact/types.h"

namespace jitc {

enum class Grain : uint8_t {
  kBounded,  // One class reaches from 0 to a bound that the options give.
  kWide,     // As the next, but one class has the sizes from 2 to 272: for graphs that take long to
             // compile.
  kCoarse,   // The sizes of a class differ by up to 4 times.
  kFine,     // By up to 1.5 times, for arrays so large that their capacity matters.
  kExact,
};

// A class ends a little past a power of two. Round sizes then nearly fill their capacity, and rows
// at that capacity do not compete for cache sets.
inline Range ClassOf(int64_t size, Grain grain, int64_t bound) {
  constexpr int64_t kExtra = 16;
  if (grain == Grain::kBounded && size >= 0 && size <= bound) return {0, bound};
  if (grain == Grain::kExact || size > bound || size <= 1) return {size, size};
  if (grain == Grain::kWide && size <= 256 + kExtra) return {2, 256 + kExtra};
  if (size <= 4) return {2, 4};
  if (size <= kExtra) return {5, kExtra};
  if (size <= 64 + kExtra) return {kExtra + 1, 64 + kExtra};
  const int64_t rest = size - kExtra;
  int64_t low = int64_t{1} << ((std::bit_width<uint64_t>(rest - 1) - 1) & ~1);
  int64_t high = 4 * low;
  if (grain == Grain::kFine) {
    if (rest > 2 * low) low *= 2;
    high = low + low / 2;
    if (rest > high) low = std::exchange(high, 2 * low);
  }
  return {low + kExtra + 1, high + kExtra};
}

}  // namespace jitc
