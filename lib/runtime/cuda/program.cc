#include "runtime/cuda/program.h"

#include <array>
#include <atomic>
#include <iterator>
#include <mutex>
#include <string>
#include <utility>
#include <vector>

#include "runtime/cuda/plan.h"
#include "runtime/cuda/resources.h"
#include "runtime/cuda/runner.h"

namespace jitc::cuda {
namespace {

std::atomic<uint64_t> next_program_id = 0;

class Program final : public LoadedProgram {
 public:
  Program(std::shared_ptr<Gpu> gpu, const Artifact& artifact,
          const CustomCallRegistry& custom_calls)
      : gpu_(std::move(gpu)),
        driver_(gpu_->driver()),
        artifact_(artifact),
        plan_(MakePlan(artifact)),
        calls_(custom_calls, DeviceKind::kCuda) {}

  ~Program() override {
    gpu_->CleanUp([&] {
      driver_.CtxSynchronize();  // Its work may be queued on any stream.
      for (const std::weak_ptr<ReplaySet>& weak : replay_sets_) {
        if (const std::shared_ptr<ReplaySet> replays = weak.lock()) replays->Retire();
      }
      for (ModuleHandle module : modules_) driver_.ModuleUnload(module);
      gpu_->FreeNow(constants_, plan_.constants_size);
    });
  }

  absl::Status Load(SharedConstants& shared) {
    JITC_RETURN_IF_ERROR(calls_.Bind(artifact_.steps));
    for (const std::string& ptx : artifact_.code) JITC_RETURN_IF_ERROR(LoadModule(ptx));
    for (const std::string& ptx : plan_.helper_code) JITC_RETURN_IF_ERROR(LoadModule(ptx));
    for (const CompiledKernel& kernel : plan_.kernels) {
      LoadedKernel loaded = {.block = kernel.block, .shared_bytes = kernel.dynamic_shared_bytes};
      JITC_ASSIGN_OR_RETURN(loaded.function, FindFunction(kernel, kernel.symbol));
      if (!kernel.unaligned_symbol.empty()) {
        JITC_ASSIGN_OR_RETURN(loaded.unaligned_function,
                              FindFunction(kernel, kernel.unaligned_symbol));
      }
      kernels_.push_back(loaded);
    }
    for (const Constant& constant : artifact_.constants) {
      if (!constant.is_shared()) continue;
      JITC_ASSIGN_OR_RETURN(
          shared_constants_.emplace_back(),
          shared.FindOrMake("", {constant.blob}, [&] { return Upload(*constant.blob); }));
    }
    return UploadOwnConstants();
  }

  absl::Status Run(const Arguments& arguments, LaunchState& state) const override {
    return gpu_->Enter([&]() -> absl::Status {
      Resources& resources = state.resources<Resources>(gpu_);
      const StreamHandle stream = HandleOf(state.stream());
      JITC_ASSIGN_OR_RETURN(const bool capturing, gpu_->IsCapturing(stream));
      std::vector<DevicePointer>& bases = resources.bases();
      bases.assign(kFirstArrayBase, 0);
      bases[kConstantsBase] = constants_;
      JITC_RETURN_IF_ERROR(AddArrays("input", artifact_.signature.parameters, arguments.inputs,
                                     arguments.input_sizes, capturing, bases));
      JITC_RETURN_IF_ERROR(AddArrays("output", artifact_.signature.results, arguments.outputs,
                                     arguments.output_sizes, capturing, bases));
      for (const SharedConstants::Held& constant : shared_constants_)
        bases.push_back(reinterpret_cast<DevicePointer>(constant.get()));
      bases.insert(bases.end(), arguments.scalars,
                   arguments.scalars + artifact_.signature.shapes.ranges.size());
      for (const auto& [most, limits] : plan_.counts) {
        bases.push_back(Limited(most, limits, arguments.scalars));
      }
      Runner runner = {driver_, plan_, kernels_, bases, stream, {}, state, calls_};
      return capturing ? RunCaptured(runner, bases[kWorkspaceBase])
                       : RunReplaying(runner, resources);
    });
  }

 private:
  absl::Status LoadModule(const std::string& ptx) {
    std::array<char, 8192> log = {};
    int keys[] = {kJitErrorLog, kJitErrorLogSize};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
    ModuleHandle module = nullptr;
    const Result result =
        driver_.ModuleLoadData(&module, ptx.c_str(), std::size(keys), keys, values);
    if (result == kSuccess) {
      modules_.push_back(module);
      return absl::OkStatus();
    }
    const absl::Status error = driver_.Error(result, "load a PTX module");
    return absl::Status(error.code(), fmt::format("{}{}{}", std::string(error.message()),
                                                  log[0] ? "\n" : "", log.data()));
  }

  absl::StatusOr<FunctionHandle> FindFunction(const CompiledKernel& kernel,
                                              const std::string& symbol) const {
    FunctionHandle function = nullptr;
    Result result = driver_.ModuleGetFunction(&function, modules_[kernel.code], symbol.c_str());
    // More than 48 KiB of shared memory has to be asked for.
    if (result == kSuccess && kernel.dynamic_shared_bytes > 0) {
      result =
          driver_.FuncSetAttribute(function, kMaxDynamicSharedBytes, kernel.dynamic_shared_bytes);
    }
    if (result != kSuccess) return driver_.Error(result, "load the kernel " + symbol);
    return function;
  }

  // Each program that holds the copy waits for its own work before it lets go.
  absl::StatusOr<SharedConstants::Held> Upload(const Blob& blob) const {
    JITC_ASSIGN_OR_RETURN(const DevicePointer data, gpu_->AllocateNow(blob.size()));
    SharedConstants::Held held(reinterpret_cast<void*>(data),
                               [gpu = gpu_, data, size = blob.size()](void*) {
                                 gpu->CleanUp([&] { gpu->FreeNow(data, size); });
                               });
    JITC_RETURN_IF_ERROR(gpu_->UploadNow(data, blob.bytes().data(), blob.size()));
    return held;
  }

  absl::Status UploadOwnConstants() {
    if (plan_.constants_size == 0) return absl::OkStatus();
    JITC_ASSIGN_OR_RETURN(constants_, gpu_->AllocateNow(plan_.constants_size));
    std::vector<std::byte> image(plan_.constants_size);
    for (size_t i = 0; i < artifact_.constants.size(); ++i) {
      const Constant& constant = artifact_.constants[i];
      if (!constant.is_shared())
        constant.blob->RepeatInto(image.data() + plan_.constants[i].offset, constant.size);
    }
    return gpu_->UploadNow(constants_, image.data(), image.size());
  }

  absl::Status AddArrays(std::string_view noun, const std::vector<TensorType>& types,
                         const void* const* arrays, const size_t* sizes, bool capturing,
                         std::vector<DevicePointer>& bases) const {
    for (size_t i = 0; i < types.size(); ++i) {
      bases.push_back(reinterpret_cast<DevicePointer>(arrays[i]));
      const absl::Status status = gpu_->CheckAccessible(bases.back(), sizes[i], capturing);
      if (status.ok()) continue;
      return absl::Status(status.code(), fmt::format("{} {} ({}) {}", noun, i, ToString(types[i]),
                                                     std::string(status.message())));
    }
    return absl::OkStatus();
  }

  // The caller's graph may run at any later time, so it allocates a workspace of its own.
  absl::Status RunCaptured(const Runner& runner, DevicePointer& workspace) const {
    if (plan_.reads_device_values) {
      return Unimplemented(
          "a program whose control flow depends on data cannot be captured into a CUDA graph");
    }
    if (plan_.uses_channels)
      return Unimplemented("a program that uses a channel cannot be captured into a CUDA graph");
    if (plan_.workspace_size > 0) {
      JITC_ASSIGN_OR_RETURN(workspace, gpu_->Allocate(plan_.workspace_size, runner.stream));
    }
    absl::Status status = runner.Follow(plan_.actions);
    gpu_->Free(workspace, plan_.workspace_size, runner.stream);
    return status;
  }

  absl::Status RunReplaying(Runner& runner, Resources& resources) const {
    runner.replays = absl::MakeSpan(ReplaysIn(resources).replays);
    if (plan_.workspace_size == 0) return runner.Follow(plan_.actions);
    JITC_ASSIGN_OR_RETURN(resources.bases()[kWorkspaceBase],
                          resources.AcquireWorkspace(plan_.workspace_size, runner.stream));
    absl::Status status = runner.Follow(plan_.actions);
    status.Update(resources.ReleaseWorkspace(runner.stream));
    return status;
  }

  ReplaySet& ReplaysIn(Resources& resources) const {
    if (ReplaySet* known = resources.FindReplays(id_)) return *known;
    const auto replays = std::make_shared<ReplaySet>(gpu_, plan_.runs.size());
    resources.AddReplays(id_, replays);
    const std::lock_guard lock(mutex_);
    std::erase_if(replay_sets_,
                  [](const std::weak_ptr<ReplaySet>& weak) { return weak.expired(); });
    replay_sets_.push_back(replays);
    return *replays;
  }

  const uint64_t id_ = next_program_id++;
  const std::shared_ptr<Gpu> gpu_;
  const Driver& driver_;
  const Artifact& artifact_;
  const Plan plan_;
  BoundCalls calls_;
  std::vector<ModuleHandle> modules_;
  std::vector<LoadedKernel> kernels_;
  DevicePointer constants_ = 0;
  std::vector<SharedConstants::Held> shared_constants_;

  mutable std::mutex mutex_;
  mutable std::vector<std::weak_ptr<ReplaySet>> replay_sets_;  // Guarded by the mutex.
};

}  // namespace

absl::StatusOr<std::unique_ptr<LoadedProgram>> LoadProgram(const std::shared_ptr<Gpu>& gpu,
                                                           const Artifact& artifact,
                                                           const CustomCallRegistry& custom_calls,
                                                           SharedConstants& shared) {
  auto program = std::make_unique<Program>(gpu, artifact, custom_calls);
  JITC_RETURN_IF_ERROR(gpu->Enter([&] { return program->Load(shared); }));
  return program;
}

}  // namespace jitc::cuda
