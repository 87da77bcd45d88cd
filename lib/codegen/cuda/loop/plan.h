// How a loop's rows and sweeps are shared out among threads. Any plan gives right results; which
// one is chosen depends on shapes and strides alone.
#pragma once

#include <cstdint>
#include <optional>

#include "codegen/cuda/hardware.h"
#include "kernel/kernel.h"

namespace jitc::cuda {

// All counts but `most_straight_steps` are powers of two.
struct LoopPlan {
  // A group of threads works on the same rows. In each step of a sweep, each member takes the
  // next `sweep_lanes` points.
  int group_size = 1;
  int groups = kBlockThreads;  // In a block.
  // Whether adjacent threads are members of one group, rather than work on adjacent rows.
  bool along_sweeps = false;
  int sweep_lanes = 1;

  // A group takes `repeats` runs of `row_lanes` consecutive rows.
  int row_lanes = 1;
  int repeats = 1;

  // A sweep of up to so many steps needs no loop, so what it reads stays in registers for the next.
  int most_straight_steps = 2;
  int unroll = 1;  // Steps in each iteration of a longer one.

  int threads() const { return group_size * groups; }
  int64_t rows_per_block() const { return int64_t{groups} * row_lanes * repeats; }
  int LanesOf(const Sweep& sweep) const {
    return PointCount(sweep.dims) >= sweep_lanes ? sweep_lanes : 1;
  }
  int64_t StepsOf(const Sweep& sweep) const {
    return CeilDiv(PointCount(sweep.dims), group_size * LanesOf(sweep));
  }
  bool IsStraight(const Sweep& sweep) const { return StepsOf(sweep) <= most_straight_steps; }
  int64_t BlocksFor(const Loop& loop) const {
    return CeilDiv(PointCount(loop.parallel), rows_per_block());
  }
};

// Also reorders the dimensions of `loop`, so that those to lay adjacent threads along come last.
LoopPlan PlanLoop(ExprPool& pool, Loop& loop, absl::Span<const KernelBuffer> buffers);

struct Pieces {
  int64_t length = 0;
  int64_t granule = 1;  // Divides the length. A multiple of it leaves no thread idle.
  bool along_sweeps = false;
};

// How to cut the first sweep so that more blocks can work on it, if that is worth another launch.
std::optional<Pieces> PlanPieces(ExprPool& pool, Loop loop, absl::Span<const KernelBuffer> buffers);

}  // namespace jitc::cuda
