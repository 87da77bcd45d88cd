// How a Scatter kernel runs on a CPU.
#pragma once

#include <cstdint>

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"

namespace jitc::cpu {

struct ScatterSchedule {
  // All dimensions, outermost first. The serial ones keep their order.
  DimList loops;
  Dims tiles;  // How much of each one task covers.
  int64_t task_count = 1;
  int lanes = 1;  // Along the last loop.
  // Whether its lanes update neighbouring elements, all at once. Otherwise they take turns.
  bool is_contiguous = false;
  double cycles = 0;
};

ScatterSchedule ScheduleScatter(const Kernel& kernel, const Target& target);

}  // namespace jitc::cpu
