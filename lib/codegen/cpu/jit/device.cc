#include "codegen/cpu/jit/device.h"

#include <algorithm>
#include <chrono>
#include <cstring>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/strings/strip.h"
#include "llvm/Support/MathExtras.h"
#include "llvm/TargetParser/Host.h"

#include "codegen/cpu/jit/code_visibility.h"
#include "codegen/cpu/jit/linker.h"
#include "codegen/cpu/target.h"
#include "runtime/cpu/abi.h"
#include "runtime/host_device.h"

namespace jitc::cpu {
namespace {

constexpr int64_t kCopyTaskBytes = 1 << 17;

int64_t ScratchStride(const CompiledKernel& kernel) {
  return llvm::alignTo(kernel.scratch_bytes, kBufferAlignment);
}

// A program's code and constants, in memory.
struct Image {
  const Artifact& artifact;
  std::unique_ptr<Linker::Library> library;
  std::vector<void*> functions;                        // For each kernel.
  mutable std::vector<ThreadPool::History> histories;  // Likewise.
  HostArena constant_memory;
  std::vector<void*> constants;
  BoundCalls calls;
  VisibleCode visible_code;
};

// A timer runs each kernel or copy that it is handed. An ordinary launch's compiles to nothing.
struct NoTimer {
  void operator()(const auto& /*step*/, const auto& run) const { run(); }
};

struct ProfileTimer {
  void operator()(const LaunchStep& launch, absl::FunctionRef<void()> run) const {
    Time(profile[launch.kernel], artifact.kernels[launch.kernel].work, run);
  }
  void operator()(const CopyStep& copy, absl::FunctionRef<void()> run) const {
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

// One launch's walk through the steps.
template <typename Timer>
struct Execution {
  const Image& image;
  ThreadPool& threads;
  std::array<void* const*, 4> bases;  // By Space.
  void** arguments;
  std::byte* scratch;
  const std::atomic<bool>& is_cancelled;
  absl::Status& call_status;
  Timer timer;

  std::byte* Resolve(const Address& address) const {
    return static_cast<std::byte*>(bases[static_cast<int>(address.space)][address.index]) +
           address.offset;
  }

  // These return false if the launch was cancelled, or a custom call failed.
  bool Run(const Steps& steps) const {
    for (const Step& step : steps) {
      if (const auto* launch = std::get_if<LaunchStep>(&step)) [[likely]] {
        timer(*launch, [&] { Launch(*launch); });
        if (is_cancelled.load(std::memory_order_relaxed)) return false;
      } else if (const auto* copy = std::get_if<CopyStep>(&step)) {
        timer(*copy, [&] { Copy(*copy); });
      } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
        if (!Repeat(*loop)) return false;
      } else if (const auto* call = std::get_if<CallStep>(&step)) {
        if (!Call(*call)) return false;
      } else if (!Run(Chosen(std::get<CaseStep>(step)))) {
        return false;
      }
    }
    return true;
  }

  bool Repeat(const WhileStep& loop) const {
    for (int64_t trip = 0; !loop.trip_count || trip < *loop.trip_count; ++trip) {
      if (is_cancelled.load(std::memory_order_relaxed) || !Run(loop.condition)) return false;
      if (!loop.trip_count && *Resolve(loop.predicate) == std::byte{0}) break;
      if (!Run(loop.body)) return false;
    }
    return true;
  }

  bool Call(const CallStep& call) const {
    SetArguments(call.arguments);
    call_status = image.calls.Call({call.site, arguments});
    return call_status.ok() && !is_cancelled.load(std::memory_order_relaxed);
  }

  void SetArguments(const std::vector<Address>& addresses) const {
    for (size_t i = 0; i < addresses.size(); ++i) arguments[i] = Resolve(addresses[i]);
  }

  const Steps& Chosen(const CaseStep& choice) const {
    uint32_t selector = 0;
    std::memcpy(&selector, Resolve(choice.selector), sizeof(selector));
    return choice.branches[std::min<size_t>(selector, choice.branches.size() - 1)];
  }

  template <typename Body>
  void ParallelFor(int64_t count, ThreadPool::History* history, Body body) const {
    threads.ParallelFor(
        count,
        [](void* context, int64_t start, int64_t limit, int worker) {
          (*static_cast<Body*>(context))(start, limit, worker);
        },
        &body, history);
  }

  void Launch(const LaunchStep& launch) const {
    SetArguments(launch.arguments);
    const auto function = reinterpret_cast<KernelFunction>(image.functions[launch.kernel]);
    const CompiledKernel& kernel = image.artifact.kernels[launch.kernel];
    if (kernel.task_count == 1) return function(arguments, 0, 1, scratch);
    // There is scratch memory for each thread or for each task, whichever are fewer.
    const bool is_by_task = kernel.task_count < threads.thread_count();
    ParallelFor(kernel.task_count, &image.histories[launch.kernel],
                [&](int64_t start, int64_t limit, int worker) {
                  function(arguments, start, limit,
                           scratch + (is_by_task ? start : worker) * ScratchStride(kernel));
                });
  }

  void Copy(const CopyStep& copy) const {
    std::byte* to = Resolve(copy.to);
    const std::byte* from = Resolve(copy.from);
    if (copy.size < 2 * kCopyTaskBytes) {
      std::memcpy(to, from, copy.size);
      return;
    }
    const int64_t tasks = llvm::divideCeilSigned(copy.size, kCopyTaskBytes);
    ParallelFor(tasks, nullptr, [&](int64_t start, int64_t limit, int) {
      const int64_t first = start * kCopyTaskBytes;
      std::memcpy(to + first, from + first, std::min(limit * kCopyTaskBytes, copy.size) - first);
    });
  }
};

size_t MostArguments(const Steps& steps) {
  size_t most = 0;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      most = std::max(most, launch->arguments.size());
    } else if (const auto* call = std::get_if<CallStep>(&step)) {
      most = std::max(most, call->arguments.size());
    } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
      most = std::max({most, MostArguments(loop->condition), MostArguments(loop->body)});
    } else if (const auto* choice = std::get_if<CaseStep>(&step)) {
      for (const Steps& branch : choice->branches) most = std::max(most, MostArguments(branch));
    }
  }
  return most;
}

int64_t MostScratch(const Artifact& artifact, int64_t thread_count) {
  int64_t most = 0;
  for (const CompiledKernel& kernel : artifact.kernels) {
    most = std::max(most, std::min(kernel.task_count, thread_count) * ScratchStride(kernel));
  }
  return most;
}

// A launch's memory holds the table of a kernel's arguments, the values that pass between kernels,
// and the running kernel's scratch memory.
class CpuProgram final : public LoadedProgram {
 public:
  CpuProgram(HostDevice& device, const DeviceEnvironment& environment, const Artifact& artifact)
      : device_(device),
        threads_(*environment.threads),
        image_{.artifact = artifact,
               .histories = std::vector<ThreadPool::History>(artifact.kernels.size()),
               .constant_memory = HostArena(device.host_memory()),
               .calls = BoundCalls(*environment.custom_calls, CallPlatform::kCpu)},
        table_bytes_(
            llvm::alignTo((1 + MostArguments(artifact.steps)) * sizeof(void*), kBufferAlignment)),
        scratch_start_(table_bytes_ + llvm::alignTo(artifact.workspace_size, kBufferAlignment)),
        scratch_bytes_(MostScratch(artifact, threads_.thread_count())) {}

  ~CpuProgram() override { device_.ReleaseIdleMemory(scratch_start_ + scratch_bytes_); }

  int64_t scratch_size() const override { return scratch_bytes_; }

  absl::Status Load(Linker& linker, CodeVisibility visibility) {
    const Artifact& artifact = image_.artifact;
    JITC_RETURN_IF_ERROR(image_.calls.Bind(artifact.steps));
    std::vector<std::string> symbols;
    symbols.reserve(artifact.kernels.size());
    for (const CompiledKernel& kernel : artifact.kernels) symbols.push_back(kernel.symbol);
    JITC_ASSIGN_OR_RETURN(image_.library, linker.Link(artifact.code));
    JITC_ASSIGN_OR_RETURN(image_.functions, image_.library->Find(symbols));
    JITC_RETURN_IF_ERROR(image_.visible_code.Show(artifact, image_.functions, visibility));

    std::vector<int64_t> offsets = {0};
    for (const Literal& constant : artifact.constants) {
      offsets.push_back(
          llvm::alignTo(offsets.back() + constant.type().byte_size(), kBufferAlignment));
    }
    JITC_RETURN_IF_ERROR(image_.constant_memory.Reserve(offsets.back()));
    for (size_t i = 0; i < artifact.constants.size(); ++i) {
      artifact.constants[i].CopyTo(
          image_.constants.emplace_back(image_.constant_memory.data() + offsets[i]));
    }
    return absl::OkStatus();
  }

  absl::Status Run(const void* const* parameters, void* const* results,
                   LaunchState& state) const override {
    return Execute(parameters, results, state, NoTimer());
  }

  absl::StatusOr<Profile> RunTimed(const void* const* parameters, void* const* results,
                                   LaunchState& state) const override {
    Profile profile;
    for (const CompiledKernel& kernel : image_.artifact.kernels) {
      profile.push_back({{kernel.work.name, kernel.work.description}});
    }
    profile.push_back({{"copies", "copies between kernels"}});
    JITC_RETURN_IF_ERROR(
        Execute(parameters, results, state, ProfileTimer{image_.artifact, profile}));
    return profile;
  }

 private:
  template <typename Timer>
  absl::Status Execute(const void* const* parameters, void* const* results, LaunchState& state,
                       Timer timer) const {
    HostArena& memory = device_.launch_memory(state);
    JITC_RETURN_IF_ERROR(memory.Reserve(scratch_start_ + scratch_bytes_));
    void* const workspace = memory.data() + table_bytes_;
    auto** table = reinterpret_cast<void**>(memory.data());
    table[0] = const_cast<std::atomic<bool>*>(&state.cancel_flag());
    absl::Status call_status;
    const Execution<Timer> execution{.image = image_,
                                     .threads = threads_,
                                     .bases = {const_cast<void* const*>(parameters), results,
                                               image_.constants.data(), &workspace},
                                     .arguments = table + 1,
                                     .scratch = memory.data() + scratch_start_,
                                     .is_cancelled = state.cancel_flag(),
                                     .call_status = call_status,
                                     .timer = timer};
    if (execution.Run(image_.artifact.steps) || !call_status.ok()) return call_status;
    return LaunchCancelled();
  }

  HostDevice& device_;
  ThreadPool& threads_;
  Image image_;
  int64_t table_bytes_;
  int64_t scratch_start_;
  int64_t scratch_bytes_;
};

class CpuDevice final : public HostDevice {
 public:
  CpuDevice(const Target& target, DeviceEnvironment environment, std::unique_ptr<Linker> linker)
      : HostDevice(fmt::format("cpu:{}", target.name), llvm::sys::getHostCPUName().str(),
                   environment.allocator),
        environment_(std::move(environment)),
        linker_(std::move(linker)) {}

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) override {
    std::string_view architecture = artifact.target;
    if (!absl::ConsumePrefix(&architecture, "cpu:")) {
      return InvalidArgument("a CPU cannot run code for {}", artifact.target);
    }
    JITC_RETURN_IF_ERROR(RunnableTarget(architecture).status());
    auto program = std::make_unique<CpuProgram>(*this, environment_, artifact);
    JITC_RETURN_IF_ERROR(program->Load(*linker_, environment_.visibility));
    return program;
  }

  static absl::StatusOr<Target> RunnableTarget(std::string_view architecture) {
    JITC_ASSIGN_OR_RETURN(const Target target, FindTarget(architecture));
    if (!HostCanRun(target)) return Unavailable("this processor cannot run {} code", target.name);
    return target;
  }

 private:
  const DeviceEnvironment environment_;
  std::unique_ptr<Linker> linker_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view architecture,
                                                   const DeviceEnvironment& environment) {
  JITC_ASSIGN_OR_RETURN(const Target target, CpuDevice::RunnableTarget(architecture));
  JITC_ASSIGN_OR_RETURN(std::unique_ptr<Linker> linker, Linker::Create());
  return std::make_shared<CpuDevice>(target, environment, std::move(linker));
}

}  // namespace jitc::cpu
