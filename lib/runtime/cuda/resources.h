// What a launch state keeps on a GPU between launches.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <utility>
#include <vector>

#include "absl/container/flat_hash_map.h"

#include "runtime/cuda/gpu.h"
#include "runtime/cuda/replay.h"
#include "runtime/launch_state.h"

namespace jitc::cuda {

// The graphs that one launch state has made for one program. They go when either of those does.
struct ReplaySet {
  ReplaySet(std::shared_ptr<Gpu> gpu, size_t run_count) : gpu(std::move(gpu)), replays(run_count) {}
  ReplaySet(const ReplaySet&) = delete;
  ~ReplaySet() { Retire(); }

  void Retire();

  std::shared_ptr<Gpu> gpu;
  std::vector<Replay> replays;  // One for each of the plan's runs.
  std::atomic<bool> retired = false;
};

// Apart from the destructor, methods need the GPU's context to be current.
class Resources final : public LaunchState::Resources {
 public:
  explicit Resources(std::shared_ptr<Gpu> gpu) : gpu_(std::move(gpu)) {}
  ~Resources() override;

  // Makes `stream` wait for the workspace's last use, which may be on another stream.
  absl::StatusOr<DevicePointer> AcquireWorkspace(size_t size, StreamHandle stream);
  // Marks the end of this use.
  absl::Status ReleaseWorkspace(StreamHandle stream);

  // Programs are named by numbers that are never reused. Null if there is none yet.
  ReplaySet* FindReplays(uint64_t program) const;
  void AddReplays(uint64_t program, const std::shared_ptr<ReplaySet>& replays);

  std::vector<DevicePointer>& bases() { return bases_; }

 private:
  std::shared_ptr<Gpu> gpu_;
  DevicePointer workspace_ = 0;
  size_t workspace_size_ = 0;
  // An event, not a stream, because the caller may have destroyed the last stream since.
  EventHandle workspace_idle_ = nullptr;
  absl::flat_hash_map<uint64_t, std::shared_ptr<ReplaySet>> replays_;
  std::vector<DevicePointer> bases_;
};

}  // namespace jitc::cuda
