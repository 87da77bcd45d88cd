// The types in which a GPU multiplies a contraction's factors.
#pragma once

#include "kernel/kernel.h"

namespace jitc::cuda {

// Before this compute capability, tensor cores take only f16 and bytes, and in smaller shapes.
inline constexpr int kAmpere = 80;

struct TensorCores {
  int capability = 0;
  bool may_round_to_tf32 = false;

  bool Take(DType lhs, DType rhs) const;
};

// If `kernel` is a contraction, gives it a result of at least 32 bits, and leaves factors that
// tensor cores take in their own narrow types. This must precede the expansion of conversions.
void ChooseFactorTypes(Kernel& kernel, const TensorCores& cores);

}  // namespace jitc::cuda
