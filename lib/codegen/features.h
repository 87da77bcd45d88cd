// What code generation needs to know about a target's instruction set.
#pragma once

#include <cstdint>

#include "kernel/math/expand.h"

namespace jitc {

enum class Architecture : uint8_t { kX86, kAArch64, kNvptx };

struct TargetFeatures {
  Architecture architecture = Architecture::kX86;
  int vector_bytes = 16;  // Of a register; on a GPU, of the widest memory access.
  MathFeatures math;
};

inline constexpr MathFeatures kAllMath = {
    .fma = true, .f16_conversions = true, .int64_conversions = true};

inline constexpr TargetFeatures kSse4 = {};
inline constexpr TargetFeatures kAvx2 = {.vector_bytes = 32,
                                         .math = {.fma = true, .f16_conversions = true}};
inline constexpr TargetFeatures kAvx512 = {.vector_bytes = 64, .math = kAllMath};
inline constexpr TargetFeatures kNeon = {.architecture = Architecture::kAArch64, .math = kAllMath};
inline constexpr TargetFeatures kNvidiaGpu = {.architecture = Architecture::kNvptx,
                                              .math = kAllMath};

}  // namespace jitc
