// Runs a model's PTX as the JIT would, on a device that all the program's models share.
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "absl/cleanup/cleanup.h"

#include "runtime/aot/model.h"
#include "runtime/cuda/device.h"
#include "runtime/executable.h"

namespace jitc::aot {
namespace {

void Check(const absl::Status& status) {
  if (!status.ok()) throw Failure("%s", std::string(status.message()).c_str());
}

template <typename T>
T Checked(absl::StatusOr<T> result) {
  Check(result.status());
  return *std::move(result);
}

class Gpus {
 public:
  const Executable& Load(const Model& model, int32_t ordinal) {
    const std::lock_guard lock(mutex_);
    std::unique_ptr<Executable>& loaded = loaded_[{&model, ordinal}];
    if (loaded != nullptr) return *loaded;
    std::shared_ptr<Device>& device = devices_[ordinal];
    if (device == nullptr) device = Checked(cuda::OpenDevice(std::to_string(ordinal)));
    const auto artifact = std::make_shared<const Artifact>(Decode(*model.variants));
    loaded = Checked(Executable::Load(artifact, device));
    return *loaded;
  }

 private:
  std::mutex mutex_;
  std::map<int32_t, std::shared_ptr<Device>> devices_;
  std::map<std::pair<const Model*, int32_t>, std::unique_ptr<Executable>> loaded_;
};

void Launch(const Model& model, const Options& options, void* const* arrays) {
  if (options.workspace != nullptr) throw Failure("a CUDA model takes no workspace from the host");
  static Gpus& gpus = *new Gpus;  // Never destroyed: at exit the driver may have gone first.
  const Executable& executable = gpus.Load(model, options.device);
  const Call call(executable.artifact()->signature, arrays);
  Device& device = executable.device();
  const LaunchStatePool::Lease lease(device.launch_states());
  LaunchState& state = lease.state();
  const absl::Cleanup forget_stream = [&] { state.set_stream(nullptr); };
  if (options.stream != nullptr) state.set_stream(Checked(device.WrapStream(options.stream)));
  Check(executable.Launch(call.arguments(), state));
}

}  // namespace

const char* LaunchOnCuda(Model& model, const Options* options, void* const* arrays) noexcept {
  return MessageOf([&] { Launch(model, options != nullptr ? *options : Options(), arrays); });
}

}  // namespace jitc::aot
