// What schedules assume about a processor. No figure is read from the host, so that code and its
// results depend on the instruction set alone.
#pragma once

#include <cstdint>

namespace jitc::cpu {

inline constexpr int kCacheLineBytes = 64;
inline constexpr int64_t kPageBytes = 4096;
inline constexpr int64_t kNearestCacheBytes = 32 << 10;
// The second level: the last that a core has to itself.
inline constexpr int64_t kCoreCacheBytes = 512 << 10;
inline constexpr int64_t kSharedCacheBytes = 32 << 20;
inline constexpr double kBytesPerCycle = 16;  // From the outer caches.

// In cycles of one core, for a whole vector unless they say otherwise.
inline constexpr double kOpCycles = 0.4;
inline constexpr double kDivideCycles = 5;
inline constexpr double kAccessCycles = 0.5;
inline constexpr double kCyclesPerGatheredLane = 1.25;
inline constexpr double kTransposedLoadCycles = 2.5;
inline constexpr double kTransposedStoreCycles = 4.5;
inline constexpr double kLoopCycles = 4;  // To start and end an inner loop.
inline constexpr double kMaskedStepCycles = 8;
inline constexpr double kAwaitedResultCycles =
    10;  // The latency of a reduction that a sweep waits for.
// Below this, handing work to other threads takes longer than it saves.
inline constexpr double kMinParallelCycles = 12'000;

}  // namespace jitc::cpu
