#include "codegen/cuda/schedule.h"

#include <utility>

#include "absl/algorithm/container.h"

#include "codegen/cuda/guarded_loads.h"
#include "codegen/cuda/hardware.h"
#include "codegen/cuda/traffic.h"
#include "kernel/transforms/limits.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cuda {
namespace {

constexpr int64_t kMaxFields = 4;
constexpr int64_t kMaxRecordInstructions = 1024;

// Gives each thread all the fields of a short record, such as a complex number or a pixel. It then
// accesses them together, and computes once what they share.
void UnrollRecords(Kernel& kernel) {
  Loop& loop = std::get<Loop>(kernel.form);
  for (int d = static_cast<int>(loop.parallel.size()) - 1; d >= 0; --d) {
    const Dim dim = loop.parallel[d];
    if (dim.extent > kMaxFields || PointCount(loop.parallel) < dim.extent * kBlockThreads) continue;
    if (InstructionCount(Roots(loop)) * dim.extent > kMaxRecordInstructions) return;
    const Sweep& longest = *absl::c_max_element(loop.sweeps, [](const Sweep& a, const Sweep& b) {
      return PointCount(a.dims) < PointCount(b.dims);
    });
    const auto is_field = [&](const Access& access) {
      return access.count == PointCount(longest.dims) &&
             TypicalStride(access.offset, dim.slot) == 1;
    };
    if (absl::c_any_of(AccessesOf(longest, kernel.buffers), is_field)) UnrollParallelDim(kernel, d);
  }
}

}  // namespace

int Schedule::AddTemporary(DType dtype, int64_t size) {
  kernel.buffers.push_back(
      {.dtype = dtype, .size = size, .alignment = kWidestAccess, .written = true});
  return static_cast<int>(kernel.buffers.size()) - 1;
}

int Schedule::AddShared(DType dtype, int64_t size) {
  const int buffer = AddTemporary(dtype, size);
  kernel.buffers[buffer].local = true;
  return buffer;
}

Schedule ScheduleKernel(Kernel kernel, bool deterministic_scatter, const TensorCores& cores) {
  const bool has_locals = kernel.argument_count() != kernel.buffers.size();
  if (std::holds_alternative<Loop>(kernel.form) && !has_locals) UnrollRecords(kernel);
  if (std::holds_alternative<Loop>(kernel.form) || std::holds_alternative<Contraction>(kernel.form))
    FindLimits(kernel);
  if (auto* loop = std::get_if<Loop>(&kernel.form); loop != nullptr) {
    for (Sweep& sweep : loop->sweeps) {
      // The rows of a block take their steps together.
      for (Dim& dim : sweep.dims) {
        if (SlotsInLimits({dim}) != 0) dim.limit = nullptr;
      }
      // A thread may as well fill its part of a local buffer, which can then stay in registers.

      for (Store& store : sweep.stores) {
        if (kernel.buffers[store.buffer].local) store.guard = nullptr;
      }
    }
  }
  GuardLoads(kernel);

  Schedule schedule{std::move(kernel)};
  const auto& form = schedule.kernel.form;
  if (const auto* loop = std::get_if<Loop>(&form)) {
    if (!ScheduleTranspose(schedule, *loop) && !ScheduleLongScan(schedule, *loop)) {
      ScheduleLoop(schedule, *loop);
    }
  } else if (const auto* contraction = std::get_if<Contraction>(&form)) {
    ScheduleContraction(schedule, *contraction, cores);
  } else if (const auto* scatter = std::get_if<Scatter>(&form)) {
    ScheduleScatter(schedule, *scatter, deterministic_scatter);
  } else {
    ScheduleSort(schedule, std::get<Sort>(form));
  }
  return schedule;
}

}  // namespace jitc::cuda
