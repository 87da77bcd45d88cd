// What schedules assume about NVIDIA GPUs. The limits hold from sm_75 on; the sizes are an H100's.
#pragma once

#include <cstdint>

namespace jitc::cuda {

inline constexpr int kWarpSize = 32;
inline constexpr int kWidestAccess = 16;  // In bytes, for one thread.
inline constexpr int kSectorBytes = 32;   // The least that global memory transfers.

inline constexpr int64_t kMaxGridX = (int64_t{1} << 31) - 1;
inline constexpr int64_t kMaxGridY = 65535;
inline constexpr int64_t kMaxSharedBytes = 48 << 10;
inline constexpr int kMaxParameterBytes = 4096;

// With two blocks on every multiprocessor, each thread waiting for 64 bytes, memory is kept busy.
inline constexpr int kBlockThreads = 256;
inline constexpr int64_t kMultiprocessors = 132;
inline constexpr int64_t kEnoughBlocks = 2 * kMultiprocessors;
inline constexpr int64_t kEnoughThreads = kEnoughBlocks * kBlockThreads;
inline constexpr int kBytesInFlight = 64;

// The shared memory through which the warps of a block exchange values, and what that leaves.
inline constexpr int64_t kExchangeBytes = 4 << 10;
inline constexpr int64_t kMaxTileBytes = 40 << 10;

constexpr int64_t CeilDiv(int64_t a, int64_t b) { return (a + b - 1) / b; }

// The least power of two that is at least `n`, but no more than `limit`, which is one itself.
constexpr int PowerOfTwoFor(int64_t n, int limit) {
  int power = 1;
  while (power < n && power < limit) power *= 2;
  return power;
}

}  // namespace jitc::cuda
