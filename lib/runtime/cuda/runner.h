#pragma once

#include <cstddef>

#include "absl/types/span.h"

#include "runtime/cuda/plan.h"
#include "runtime/cuda/replay.h"
#include "runtime/custom_calls.h"
#include "support/status.h"

namespace jitc::cuda {

// Follows a plan's control flow on the host, and queues its launches. It waits for the GPU only
// where a branch or a loop depends on data. The GPU's context must be current.
struct Runner {
  absl::Status Follow(const Actions& actions) const;

  const Driver& driver;
  const Plan& plan;
  absl::Span<const LoadedKernel> kernels;
  absl::Span<const DevicePointer> bases;
  StreamHandle stream;
  absl::Span<Replay> replays;  // One for each run, or none to launch every kernel directly.
  const LaunchState& state;
  const BoundCalls& calls;

 private:
  absl::Status Follow(const RunAction& action) const;
  absl::Status Follow(const WhileAction& action) const;
  absl::Status Follow(const CaseAction& action) const;
  absl::Status Follow(const CallAction& action) const;
  absl::Status Follow(const CheckAction& action) const;
  absl::StatusOr<bool> Continues(const WhileAction& loop, int64_t trips) const;
  // Zero-extends the `size` bytes at `operand`.
  absl::StatusOr<uint32_t> Read(const Operand& operand, size_t size) const;
};

}  // namespace jitc::cuda
