// Products of blocks, over the micro-kernels of contraction/tile.h.
#pragma once

#include <cstdint>

#include "runtime/cpu/hardware.h"
#include "runtime/cpu/linear_algebra/matrix.h"
#include "runtime/cpu/linear_algebra/team.h"

namespace jitc::cpu {

enum class Update : uint8_t { kAssign, kSubtract };

// The bytes of a member's buffer, for matrices with no side longer than `extent`.
int64_t ProductBufferBytes(int64_t extent, int64_t element_bytes);

// Assigns a * b to c, or subtracts it. No side is empty, and c has contiguous rows. An element's
// bits depend only on its own row of a and column of b.
template <typename T>
void MultiplyAlone(const Team& member, Update update, const Matrix<T>& c, const Matrix<T>& a,
                   const Matrix<T>& b);

}  // namespace jitc::cpu
