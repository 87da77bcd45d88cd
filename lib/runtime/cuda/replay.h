// Queues a run of launches: one by one, or as a CUDA graph. The GPU's context must be current.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "absl/types/span.h"

#include "runtime/cuda/api.h"
#include "runtime/cuda/plan.h"
#include "support/status.h"

namespace jitc::cuda {

struct LoadedKernel {
  FunctionHandle function = nullptr;
  FunctionHandle unaligned_function = nullptr;  // Null if `function` takes any alignment.
  std::array<uint32_t, 3> block;
  uint32_t shared_bytes = 0;
};

// A run of launches, with the addresses that one launch of the program gives them.
struct BoundRun {
  const Driver& driver;
  absl::Span<const LoadedKernel> kernels;
  absl::Span<const Launch> launches;
  absl::Span<const DevicePointer> bases;
  StreamHandle stream;
};

absl::Status LaunchDirectly(const BoundRun& run);

// The instantiated graph of one run. It is not thread-safe, so each launch state has its own.
class Replay {
 public:
  // A run that is used only once, or has only one launch, is not worth a graph.
  absl::Status Launch(const BoundRun& run);
  // Launches that are queued still run.
  void Destroy(const Driver& driver);

 private:
  absl::Status Instantiate(const BoundRun& run);
  absl::Status Update(const BoundRun& run);

  bool used_ = false;
  GraphHandle graph_ = nullptr;  // Kept, because updates name its nodes.
  GraphExecHandle executable_ = nullptr;
  std::vector<NodeHandle> nodes_;
  std::vector<DevicePointer> bases_;  // Those that the nodes hold.
};

}  // namespace jitc::cuda
