#include "runtime/cuda/resources.h"

namespace jitc::cuda {

void ReplaySet::Retire() {
  if (retired.exchange(true)) return;
  gpu->CleanUp([&] {
    for (Replay& replay : replays) replay.Destroy(gpu->driver());
  });
}

Resources::~Resources() {
  if (workspace_idle_ == nullptr) return;
  gpu_->CleanUp([&] {
    gpu_->driver().EventSynchronize(workspace_idle_);
    gpu_->driver().EventDestroy(workspace_idle_);
    gpu_->FreeNow(workspace_, workspace_size_);
  });
}

absl::StatusOr<DevicePointer> Resources::AcquireWorkspace(size_t size, StreamHandle stream) {
  const Driver& driver = gpu_->driver();
  const Result result = workspace_idle_ == nullptr
                            ? driver.EventCreate(&workspace_idle_, kEventDisableTiming)
                            : driver.StreamWaitEvent(stream, workspace_idle_, 0);
  JITC_RETURN_IF_ERROR(driver.Check(result, "order the uses of a workspace"));
  if (size > workspace_size_) {
    gpu_->Free(std::exchange(workspace_, 0), std::exchange(workspace_size_, 0), stream);
    JITC_ASSIGN_OR_RETURN(workspace_, gpu_->Allocate(size, stream));
    workspace_size_ = size;
  }
  return workspace_;
}

absl::Status Resources::ReleaseWorkspace(StreamHandle stream) {
  const Driver& driver = gpu_->driver();
  return driver.Check(driver.EventRecord(workspace_idle_, stream), "order the uses of a workspace");
}

ReplaySet* Resources::FindReplays(uint64_t program) const {
  const auto found = replays_.find(program);
  return found != replays_.end() ? found->second.get() : nullptr;
}

void Resources::AddReplays(uint64_t program, const std::shared_ptr<ReplaySet>& replays) {
  absl::erase_if(replays_, [](const auto& entry) { return entry.second->retired.load(); });
  replays_.emplace(program, replays);
}

}  // namespace jitc::cuda
