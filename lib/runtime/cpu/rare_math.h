// The slow forms of math functions, for arguments that vector code cannot reduce.
#pragma once

#include <cstdint>
#include <string_view>

namespace jitc::cpu {

enum class RareFunction : int32_t { kSine, kCosine, kTangent, kRemainder };

// Replaces each rare lane of `values`, which are floats of `bytes` each. Only kRemainder reads `b`.
void FixRareLanes(RareFunction function, int32_t bytes, int32_t lanes, const bool* is_rare,
                  void* values, const void* a, const void* b) asm("jitc_rare_math");
inline constexpr std::string_view kRareMathSymbol = "jitc_rare_math";

}  // namespace jitc::cpu
