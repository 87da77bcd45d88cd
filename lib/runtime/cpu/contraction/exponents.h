// x86's instruction for pairs of bf16 takes subnormal factors and sums for 0. None can arise unless
// a factor is tiny: not 0, and below 2^-56. All products are then multiples of the least normal
// number.
#pragma once

#include <cstdint>

#include "runtime/cpu/contraction/driver.h"

namespace jitc::cpu {

// Among so many steps and columns of a packed rhs.
bool HasTinyBf16(Panels rhs, int64_t depth, int64_t columns, const Blocking& blocking);
// Among the first rows of the strip's lhs.
bool HasTinyBf16(const Strip& strip, int height);

}  // namespace jitc::cpu
