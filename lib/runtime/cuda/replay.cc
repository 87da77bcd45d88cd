#include "runtime/cuda/replay.h"

#include <algorithm>
#include <utility>

#include "absl/container/inlined_vector.h"

namespace jitc::cuda {
namespace {

constexpr uint64_t kVectorAlignment = 16;

// One launch in the driver's terms. The driver copies the arguments, as many as the kernel has.
class BoundLaunch {
 public:
  BoundLaunch(const BoundRun& run, const Launch& launch) {
    bool aligned = true;
    for (const Operand& operand : launch.arguments) {
      values_.push_back(run.bases[operand.base] + operand.offset);
      aligned &= operand.is_number || run.bases[operand.base] % kVectorAlignment == 0;
    }
    for (uint64_t& value : values_) pointers_.push_back(&value);
    const LoadedKernel& kernel = run.kernels[launch.kernel];
    parameters_ = {.function = aligned || !kernel.unaligned_function ? kernel.function
                                                                     : kernel.unaligned_function,
                   .grid = {launch.grid[0], launch.grid[1], launch.grid[2]},
                   .block = {kernel.block[0], kernel.block[1], kernel.block[2]},
                   .shared_bytes = kernel.shared_bytes,
                   .arguments = pointers_.data()};
  }
  BoundLaunch(const BoundLaunch&) = delete;

  const KernelNodeParameters& parameters() const { return parameters_; }

 private:
  absl::InlinedVector<uint64_t, 32> values_;
  absl::InlinedVector<void*, 32> pointers_;
  KernelNodeParameters parameters_;
};

}  // namespace

absl::Status LaunchDirectly(const BoundRun& run) {
  for (const Launch& launch : run.launches) {
    const BoundLaunch bound(run, launch);
    const KernelNodeParameters& p = bound.parameters();
    const Result result =
        run.driver.LaunchKernel(p.function, p.grid[0], p.grid[1], p.grid[2], p.block[0], p.block[1],
                                p.block[2], p.shared_bytes, run.stream, p.arguments, nullptr);
    JITC_RETURN_IF_ERROR(run.driver.Check(result, "launch a kernel"));
  }
  return absl::OkStatus();
}

absl::Status Replay::Launch(const BoundRun& run) {
  if (run.launches.size() == 1 || !std::exchange(used_, true)) return LaunchDirectly(run);
  if (run.bases != absl::MakeConstSpan(bases_)) {
    const absl::Status status = executable_ == nullptr ? Instantiate(run) : Update(run);
    if (!status.ok()) {
      Destroy(run.driver);  // It may be half made or half updated.
      return status;
    }
    bases_.assign(run.bases.begin(), run.bases.end());
  }
  return run.driver.Check(run.driver.GraphLaunch(executable_, run.stream), "launch a CUDA graph");
}

void Replay::Destroy(const Driver& driver) {
  if (executable_ != nullptr) driver.GraphExecDestroy(executable_);
  if (graph_ != nullptr) driver.GraphDestroy(graph_);
  *this = Replay();
}

absl::Status Replay::Instantiate(const BoundRun& run) {
  const auto check = [&](Result result) { return run.driver.Check(result, "make a CUDA graph"); };
  JITC_RETURN_IF_ERROR(check(run.driver.GraphCreate(&graph_, 0)));
  nodes_.resize(run.launches.size());
  for (size_t i = 0; i < nodes_.size(); ++i) {
    const BoundLaunch bound(run, run.launches[i]);
    const NodeHandle* previous = i > 0 ? &nodes_[i - 1] : nullptr;
    JITC_RETURN_IF_ERROR(check(run.driver.GraphAddKernelNode(&nodes_[i], graph_, previous,
                                                             i > 0 ? 1 : 0, &bound.parameters())));
  }
  return check(run.driver.GraphInstantiate(&executable_, graph_, 0));
}

absl::Status Replay::Update(const BoundRun& run) {
  const auto moved = [&](const Operand& operand) {
    return run.bases[operand.base] != bases_[operand.base];
  };
  for (size_t i = 0; i < nodes_.size(); ++i) {
    if (std::ranges::none_of(run.launches[i].arguments, moved)) continue;
    const BoundLaunch bound(run, run.launches[i]);
    const Result result =
        run.driver.GraphExecSetKernelNode(executable_, nodes_[i], &bound.parameters());
    JITC_RETURN_IF_ERROR(run.driver.Check(result, "update a CUDA graph"));
  }
  return absl::OkStatus();
}

}  // namespace jitc::cuda
