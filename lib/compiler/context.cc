#include "compiler/context.h"

#include <utility>

#include "compiler/backends.h"
#include "compiler/export/dump.h"
#include "compiler/export/export.h"
#include "compiler/source.h"
#include "compiler/static_values.h"
#include "passes/decompose/decompose.h"
#include "passes/pipeline.h"
#include "runtime/ieee_mode.h"
#include "support/memory_reserve.h"

namespace jitc {
namespace {

bool MayStartThreads(const ContextOptions& options) {
  return !options.calling_thread_only && !options.scheduler;
}

DeviceEnvironment MakeEnvironment(const ContextOptions& options) {
  int count = options.calling_thread_only ? 1 : options.thread_count;
  if (count == 0) count = ThreadPool::DefaultThreadCount();
  return {.threads = std::make_shared<ThreadPool>(count, options.scheduler),
          .allocator = options.allocator,
          .visibility = options.visibility};
}

}  // namespace

Context::Context(ContextOptions options)
    : environment_(MakeEnvironment(options)),
      compile_stack_(MayStartThreads(options) ? StackOf::kNewThread : StackOf::kThisThread),
      // The host's threads may have stacks too small for LLVM.
      threads_(MayStartThreads(options) ? environment_.threads : std::make_shared<ThreadPool>(1)),
      log_(options.log ? std::move(options.log) : [](LogLevel, const std::string&) {}),
      caches_(std::make_shared<Caches>(std::move(options.caches), log_)) {}

absl::StatusOr<int> Context::CountDevices(std::string_view kind) const {
  JITC_ASSIGN_OR_RETURN(const BackendChoice choice, ChooseBackend(kind));
  return choice.backend->count_devices != nullptr ? choice.backend->count_devices() : 1;
}

absl::StatusOr<std::shared_ptr<Device>> Context::OpenDevice(std::string_view name) const {
  JITC_ASSIGN_OR_RETURN(const BackendChoice choice, ChooseBackend(name));
  return choice.backend->open_device(choice.suffix, environment_);
}

// A cache's hit recurses little, so it stays on the caller's stack and starts no thread.
absl::StatusOr<std::shared_ptr<const Artifact>> Context::Compile(
    const GraphPtr& graph, std::string_view target, const CompileOptions& options) const {
  const ScopedIeeeMode ieee_mode;
  JITC_ASSIGN_OR_RETURN(const BackendChoice choice, ChooseBackend(target));
  JITC_RETURN_IF_ERROR(DumpIfAsked(graph, choice, options));
  const auto compile = [&](const KernelCache& kernel_cache) {
    return MakeArtifact(graph, choice, options, kernel_cache);
  };
  if (choice.interprets()) {
    JITC_ASSIGN_OR_RETURN(Artifact artifact,
                          ComputeOnLargeStack([&] { return compile(nullptr); }, compile_stack_));
    return std::make_shared<const Artifact>(std::move(artifact));
  }
  JITC_ASSIGN_OR_RETURN(const GraphPtr folded, FoldStaticValues(graph, options));
  return caches_->FindOrCompile(folded, choice, options, compile_stack_, compile);
}

absl::StatusOr<std::unique_ptr<Executable>> Context::CompileAndLoad(
    const GraphPtr& graph, std::shared_ptr<Device> device, const CompileOptions& options) const {
  // Loading would refuse an unknown call too, but could not say where it is.
  BoundCalls calls(custom_calls(), device->kind());
  JITC_RETURN_IF_ERROR(BindCallsOf(*graph, calls));
  JITC_ASSIGN_OR_RETURN(auto artifact, Compile(graph, device->target(), options));
  return Load(std::move(artifact), std::move(device));
}

// A GPU's driver compiles what it loads.
absl::StatusOr<std::unique_ptr<Executable>> Context::Load(std::shared_ptr<const Artifact> artifact,
                                                          std::shared_ptr<Device> device) const {
  const ScopedIeeeMode ieee_mode;
  const auto load = [&] { return Executable::Load(std::move(artifact), std::move(device)); };
  return device->kind() == DeviceKind::kCpu ? load() : ComputeOnLargeStack(load, compile_stack_);
}

absl::StatusOr<std::string> Context::Export(const GraphPtr& graph, std::string_view target,
                                            Stage stage, Format format,
                                            const CompileOptions& options) const {
  return ComputeOnLargeStack([&] { return PrintStage(graph, target, stage, format, options); },
                             compile_stack_);
}

absl::StatusOr<Artifact> Context::MakeArtifact(const GraphPtr& graph, const BackendChoice& choice,
                                               const CompileOptions& options,
                                               const KernelCache& kernel_cache) const {
  JITC_ASSIGN_OR_RETURN(const Specialized specialized, SpecializeFor(graph, options));
  if (choice.interprets()) {
    JITC_ASSIGN_OR_RETURN(Signature signature, MakeSignature(specialized, options));
    JITC_ASSIGN_OR_RETURN(const GraphPtr folded, FoldStaticValues(graph, options));
    return Artifact{
        .target = std::string(choice.backend->name),
        .signature = std::move(signature),
        .source = std::make_shared<Source>(Source{folded, options.backend, specialized.graph})};
  }
  JITC_ASSIGN_OR_RETURN(BackendRequest request, MakeRequest(specialized, choice, options));
  request.kernel_cache = kernel_cache;
  JITC_ASSIGN_OR_RETURN(Artifact artifact, choice.backend->compile(request));
  artifact.signature = std::move(request.signature);
  return artifact;
}

absl::StatusOr<std::string> Context::PrintStage(const GraphPtr& graph, std::string_view target,
                                                Stage stage, Format format,
                                                const CompileOptions& options) const {
  JITC_RETURN_IF_ERROR(CheckStageHasFormat(stage, format));
  JITC_ASSIGN_OR_RETURN(const BackendChoice choice, ChooseBackend(target));
  JITC_RETURN_IF_ERROR(DumpIfAsked(graph, choice, options));
  if (stage == Stage::kInput) {
    return ExportGraph(*graph, format, PrintingOf(options.donations, options.export_locations));
  }
  const bool is_stablehlo = stage <= Stage::kOptimized && format <= Format::kBytecode;
  if (choice.interprets() && !is_stablehlo) {
    return InvalidArgument("the target '{}' generates no code, so it has no kernels", target);
  }
  JITC_ASSIGN_OR_RETURN(const Specialized specialized, SpecializeFor(graph, options));
  JITC_ASSIGN_OR_RETURN(const Signature signature, MakeSignature(specialized, options));
  const PrintOptions printing = PrintingOf(signature.donations, options.export_locations);
  if (stage == Stage::kGraph || choice.interprets()) {
    JITC_ASSIGN_OR_RETURN(const GraphPtr form, stage == Stage::kGraph
                                                   ? Decompose(specialized.graph)
                                                   : Optimize(specialized.graph));
    return ExportGraph(*form, format, printing);
  }
  JITC_ASSIGN_OR_RETURN(const BackendRequest request, MakeRequest(specialized, choice, options));
  return ExportProgram(*choice.backend, request, stage, format, printing);
}

absl::Status Context::DumpIfAsked(const GraphPtr& graph, const BackendChoice& choice,
                                  const CompileOptions& options) const {
  if (options.dump_dir.empty()) return absl::OkStatus();
  const auto dump = [&] {
    return DumpPasses(
        options.dump_dir, graph, [&] { return SpecializeFor(graph, options); }, *choice.backend,
        [&](const Specialized& specialized) { return MakeRequest(specialized, choice, options); },
        {.locations = options.export_locations});
  };
  return RunOnLargeStack(dump, compile_stack_);
}

absl::StatusOr<BackendRequest> Context::MakeRequest(const Specialized& specialized,
                                                    const BackendChoice& choice,
                                                    const CompileOptions& options) const {
  BackendRequest request = {.architecture = std::string(choice.suffix),
                            .options = options.backend,
                            .log = log_,
                            .threads = threads_.get()};
  JITC_ASSIGN_OR_RETURN(request.signature, MakeSignature(specialized, options));
  JITC_RETURN_IF_ERROR(CheckMemory());
  JITC_ASSIGN_OR_RETURN(const GraphPtr claimed, choice.backend->claim_ops(specialized.graph));
  JITC_ASSIGN_OR_RETURN(request.graph, Optimize(claimed));
  JITC_RETURN_IF_ERROR(CheckMemory());
  return request;
}

}  // namespace jitc
