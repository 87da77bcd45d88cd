// How a kernel runs on a GPU: as one launch or several.
#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "codegen/cuda/contraction/factors.h"
#include "kernel/kernel.h"

namespace jitc::cuda {

class KernelEmitter;

struct GridLaunch {
  std::string_view name;  // Of the strategy. It ends up in the symbol, for profiles.
  int64_t blocks = 1;
  int threads = 0;  // In a block: a power of two, and at least a warp.
  // May be called more than once. The results must not depend on the alignment of buffers.
  std::function<void(KernelEmitter&)> emit;
  // If set, the kernel may use all the registers that leave a multiprocessor this many blocks.
  int resident_blocks = 0;
};

struct Schedule {
  // With its ops expanded, and with the buffers that the launches add. Local buffers are in shared
  // memory, one for each block. Every launch takes all of the others as its arguments.
  Kernel kernel;
  std::vector<GridLaunch> launches;

  ExprPool& pool() const { return *kernel.pool; }
  const std::vector<KernelBuffer>& buffers() const { return kernel.buffers; }

  // Global memory that lasts from the first launch to the last.
  int AddTemporary(DType dtype, int64_t size);
  int AddShared(DType dtype, int64_t size);
};

// `kernel` holds only primitives and library calls.
Schedule ScheduleKernel(Kernel kernel, bool deterministic_scatter, const TensorCores& cores);

// Each of these appends launches for a form over the schedule's buffers.
void ScheduleLoop(Schedule& schedule, Loop loop);
void ScheduleContraction(Schedule& schedule, const Contraction& contraction,
                         const TensorCores& cores);
void ScheduleScatter(Schedule& schedule, const Scatter& scatter, bool deterministic);
void ScheduleSort(Schedule& schedule, const Sort& sort);

// These serve some loops only, and return whether `loop` is one.
bool ScheduleTranspose(Schedule& schedule, const Loop& loop);
bool ScheduleLongScan(Schedule& schedule, const Loop& loop);

}  // namespace jitc::cuda
