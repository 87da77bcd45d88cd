#include "runtime/cpu/program.h"

#include <chrono>
#include <string>
#include <utility>

#include "absl/functional/function_ref.h"

#include "runtime/cpu/execution.h"

namespace jitc::cpu {
namespace {

struct CallHooks : Untimed {
  bool Call(const CallSite& site, void* const* arrays) const {
    return (status = calls.Call({site, arrays, state})).ok();
  }

  const BoundCalls& calls;
  const LaunchState& state;
  absl::Status& status;
};

struct ProfileHooks : CallHooks {
  void Run(const LaunchStep& launch, absl::FunctionRef<void()> run) const {
    Time(profile[launch.kernel], artifact.kernels[launch.kernel].work, run);
  }
  void Run(const CopyStep& copy, absl::FunctionRef<void()> run) const {
    Time(profile.back(), {.bytes = 2 * static_cast<double>(copy.size)}, run);
  }

  static void Time(ProfileEntry& entry, const KernelWork& work, absl::FunctionRef<void()> run) {
    const auto start = std::chrono::steady_clock::now();
    run();
    entry.time += std::chrono::steady_clock::now() - start;
    entry.work.bytes += work.bytes;
    entry.work.flops += work.flops;
    ++entry.run_count;
  }

  const Artifact& artifact;
  Profile& profile;
};

class CpuProgram final : public LoadedProgram {
 public:
  CpuProgram(HostDevice& device, const DeviceEnvironment& environment, const Artifact& artifact,
             std::unique_ptr<LinkedCode> code)
      : device_(device),
        threads_(*environment.threads),
        code_(std::move(code)),
        image_(artifact),
        layout_(artifact, threads_.thread_count()),
        calls_(*environment.custom_calls, DeviceKind::kCpu),
        own_constants_(device.host_memory()) {
    image_.functions = code_->functions;
  }

  ~CpuProgram() override {
    device_.ReleaseIdleMemory(layout_.size);
    // Last first, since a later constant is known by the places of earlier ones.
    while (!held_.empty()) held_.pop_back();
  }

  absl::Status Load() {
    JITC_RETURN_IF_ERROR(calls_.Bind(image_.artifact.steps));
    JITC_RETURN_IF_ERROR(PlaceConstants());
    HostArena memory(device_.host_memory());
    for (const PrepareStep& step : image_.artifact.prepare_steps)
      JITC_RETURN_IF_ERROR(FindOrPrepare(step, memory));
    return absl::OkStatus();
  }

  int64_t scratch_size() const override { return layout_.size - layout_.scratch_start; }

  absl::Status Run(const Arguments& arguments, LaunchState& state) const override {
    absl::Status status;
    return Execute(arguments, state, CallHooks{{}, calls_, state, status});
  }

  absl::StatusOr<Profile> RunTimed(const Arguments& arguments, LaunchState& state) const override {
    Profile profile;
    for (const CompiledKernel& kernel : image_.artifact.kernels) {
      profile.push_back({{kernel.work.name, kernel.work.description}});
    }
    profile.push_back({{"copies", "copies between kernels"}});
    absl::Status status;
    JITC_RETURN_IF_ERROR(Execute(
        arguments, state, ProfileHooks{{{}, calls_, state, status}, image_.artifact, profile}));
    return profile;
  }

 private:
  // Small constants, and those that repeat one element, are the program's own.
  absl::Status PlaceConstants() {
    const std::vector<Constant>& constants = image_.artifact.constants;
    const auto own_size = [](const Constant& constant) {
      return constant.blob == nullptr || constant.is_shared()
                 ? 0
                 : llvm::alignTo(constant.size, kBufferAlignment);
    };
    size_t total = 0;
    for (const Constant& constant : constants) total += own_size(constant);
    JITC_RETURN_IF_ERROR(own_constants_.Reserve(total));
    std::byte* next = own_constants_.data();
    for (const Constant& constant : constants) {
      void*& place = image_.constants.emplace_back(std::exchange(next, next + own_size(constant)));
      if (own_size(constant) > 0) constant.blob->RepeatInto(place, constant.size);
      if (!constant.is_shared()) continue;
      place = const_cast<std::byte*>(constant.blob->bytes().data());
      // A host that lends an allocator has been promised that kernels work in its memory.
      if (!device_.host_memory()->is_lent()) continue;
      JITC_RETURN_IF_ERROR(Share("", {constant.blob}, constant.size, place,
                                 [&] { constant.blob->RepeatInto(place, constant.size); }));
    }
    return absl::OkStatus();
  }

  absl::Status FindOrPrepare(const PrepareStep& step, HostArena& memory) {
    const std::vector<Constant>& constants = image_.artifact.constants;
    const std::vector<Address>& arguments = step.launch.arguments;
    std::string recipe = fmt::format("{} {}", step.recipe, constants[arguments.back().index].size);
    std::vector<SharedBlob> sources;
    for (const Address& source : absl::MakeSpan(arguments).first(arguments.size() - 1)) {
      const SharedBlob& blob = sources.emplace_back(constants[source.index].blob);
      // What an earlier step made is shared too, so its place stands for it.
      recipe += fmt::format(" {} {}", source.offset,
                            blob == nullptr ? image_.constants[source.index] : nullptr);
    }
    const int32_t made = arguments.back().index;
    const Preparation preparation(image_, step, threads_);
    JITC_RETURN_IF_ERROR(memory.Reserve(preparation.layout.size));
    return Share(std::move(recipe), sources, constants[made].size, image_.constants[made], [&] {
      preparation.Run(memory.data());
      // Launches mostly read only what was made from them.
      for (const SharedBlob& source : sources) {
        if (source != nullptr) source->DropPages();
      }
    });
  }

  // Points `place` at the device's one copy of something, which `fill` writes there if it is new.
  absl::Status Share(std::string recipe, std::vector<SharedBlob> sources, size_t size, void*& place,
                     absl::FunctionRef<void()> fill) {
    const auto make = [&]() -> absl::StatusOr<SharedConstants::Held> {
      const auto memory = std::make_shared<HostArena>(device_.host_memory());
      JITC_RETURN_IF_ERROR(memory->Reserve(size));
      place = memory->data();
      fill();
      return SharedConstants::Held(memory, place);
    };
    JITC_ASSIGN_OR_RETURN(
        SharedConstants::Held held,
        device_.shared_constants().FindOrMake(std::move(recipe), std::move(sources), make));
    place = held_.emplace_back(std::move(held)).get();
    return absl::OkStatus();
  }

  template <typename Hooks>
  absl::Status Execute(const Arguments& arguments, LaunchState& state, Hooks hooks) const {
    HostArena& memory = device_.launch_memory(state);
    JITC_RETURN_IF_ERROR(memory.Reserve(layout_.size));
    const Execution execution(image_, threads_, layout_, memory.data(), arguments,
                              state.cancel_flag(), hooks);
    if (execution.Run(image_.artifact.steps) || !hooks.status.ok()) return hooks.status;
    const CheckStep* check = execution.failed_check;
    return check != nullptr ? absl::InvalidArgumentError(check->message) : LaunchCancelled();
  }

  HostDevice& device_;
  ThreadPool& threads_;
  std::unique_ptr<LinkedCode> code_;
  Image image_;
  LaunchLayout layout_;
  BoundCalls calls_;
  HostArena own_constants_;
  std::vector<SharedConstants::Held> held_;
};

}  // namespace

absl::StatusOr<std::unique_ptr<LoadedProgram>> LoadProgram(HostDevice& device,
                                                           const DeviceEnvironment& environment,
                                                           const Artifact& artifact,
                                                           std::unique_ptr<LinkedCode> code) {
  auto program = std::make_unique<CpuProgram>(device, environment, artifact, std::move(code));
  JITC_RETURN_IF_ERROR(program->Load());
  return program;
}

}  // namespace jitc::cpu
