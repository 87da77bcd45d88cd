// How a Loop kernel runs on a CPU. Every choice follows from the kernel and the instruction set
// alone, so results do not depend on the number of threads or on where arrays lie.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"
#include "runtime/cpu/hardware.h"

namespace jitc::cpu {

// How one loop advances: by `copies` vectors of `lanes` elements at a time.
struct Pace {
  int lanes = 1;
  int copies = 1;
  // The copies are columns that are transposed together, so they should not be fewer.
  bool is_block = false;

  int64_t step() const { return int64_t{lanes} * copies; }
  // Narrowed for a loop of `size`. A last step that `overlaps` the one before must not waste much.
  Pace FittedTo(int64_t size, bool overlaps) const;
};

// One sweep fetches the vectors that it will load when a parallel variable is `distance` higher.
struct Prefetch {
  size_t sweep = 0;
  int vector_slot = 0;
  int slot = 0;
  int64_t distance = 0;
  int64_t min_bytes = kCoreCacheBytes;  // Of an array.
};

struct LoopSchedule {
  // For each parallel dimension: its pace, and how much of it one task covers.
  std::vector<Pace> paces;
  Dims tiles;
  int64_t task_count = 1;
  // For each sweep: the pace of its last dimension.
  std::vector<Pace> sweep_paces;
  // For each buffer: whether its stores bypass the cache.
  std::vector<bool> streaming;
  int64_t min_streaming_rows = 0;  // If not 0, they do so only in a launch with this many.
  std::optional<Prefetch> prefetch;
  // What is left of the vector dimension is done in ever narrower vectors. A load that straddled
  // two overlapping stores would have to wait for both.
  bool avoids_overlap = false;
  double cycles = 0;

  bool has_rows_in_lanes() const { return !paces.empty() && paces.back().lanes > 1; }
};

// Also unrolls the kernel's short dimensions, and moves its vector dimensions innermost.
LoopSchedule ScheduleLoop(Kernel& kernel, const Target& target);

// Whether the first sweep walks down columns, with neighbouring ones in the lanes.
bool SweepsDownColumns(const Kernel& kernel, const Target& target);

}  // namespace jitc::cpu
