// From an optimised graph to object files: one for each kernel, compiled in parallel.

#include "codegen/cpu/backend.h"

#include <algorithm>
#include <new>
#include <optional>

#include "absl/container/flat_hash_map.h"
#include "absl/strings/str_join.h"
#include "llvm/IR/LLVMContext.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Support/xxhash.h"

#include "codegen/cpu/code_generator.h"
#include "codegen/cpu/jit/device.h"
#include "codegen/cpu/kernel_emitter.h"
#include "codegen/cpu/native_loops.h"
#include "codegen/cpu/policy.h"
#include "codegen/llvm_memory.h"
#include "lower/memory/memory_plan.h"
#include "support/memory_reserve.h"

namespace jitc::cpu {
namespace {

// A kernel or a native loop, compiled.
struct Unit {
  std::string symbol;
  KernelNeeds needs;
  KernelWork work;
  std::string llvm_ir;
  std::string code;
};

class Compilation {
 public:
  // Without a `last` stage, it makes object files.
  Compilation(const BackendRequest& request, const Target& target, Program program,
              std::optional<Stage> last)
      : request_(request), target_(target), program_(std::move(program)), last_(last) {}

  absl::StatusOr<Artifact> Run() {
    JITC_RETURN_IF_ERROR(CheckMemory());
    loops_ = ExtractNativeLoops(program_, request_.signature);
    NumberLaunchedUnits();
    PlanMemory(program_, request_.signature);
    if (request_.on_memory_planned) request_.on_memory_planned(program_);
    units_.resize(sources_.size());
    request_.threads->ParallelFor(
        static_cast<int64_t>(sources_.size()),
        [](void* self, int64_t start, int64_t limit, int) {
          for (int64_t i = start; i < limit; ++i) static_cast<Compilation*>(self)->CompileUnit(i);
        },
        this);

    Artifact artifact{.target = fmt::format("cpu:{}", target_.name),
                      .constants = std::move(program_.constants),
                      .prepare_steps = std::move(program_.prepare_steps),
                      .steps = std::move(program_.steps),
                      .workspace_size = program_.workspace_size};
    absl::flat_hash_map<std::string, int32_t> code_of;  // Equal units have one symbol.
    for (absl::StatusOr<Unit>& compiled : units_) {
      JITC_ASSIGN_OR_RETURN(Unit unit, std::move(compiled));
      const auto [code, is_new] = code_of.try_emplace(unit.symbol, artifact.code.size());
      artifact.kernels.push_back({.symbol = unit.symbol,
                                  .code = code->second,
                                  .task_count = unit.needs.task_count,
                                  .min_shared_tasks = unit.needs.min_shared_tasks,
                                  .scratch_bytes = unit.needs.scratch_bytes,
                                  .work = std::move(unit.work)});
      if (is_new) artifact.code.push_back(std::move(unit.code));
      artifact.llvm_ir += unit.llvm_ir;
    }
    return artifact;
  }

 private:
  // Kernels that only native loops use need no function of their own.
  void NumberLaunchedUnits() {
    std::vector<int32_t> numbers(program_.kernels.size() + loops_.size(), -1);
    const auto renumber = [&](LaunchStep& launch) {
      if (numbers[launch.kernel] < 0) {
        numbers[launch.kernel] = static_cast<int32_t>(sources_.size());
        sources_.push_back(launch.kernel);
      }
      launch.kernel = numbers[launch.kernel];
    };
    ForEachStep(program_.steps, [&](Step& step) {
      if (auto* launch = std::get_if<LaunchStep>(&step)) renumber(*launch);
    });
    for (PrepareStep& step : program_.prepare_steps) renumber(step.launch);
  }

  void CompileUnit(int64_t i) noexcept {
    try {
      units_[i] = Compile(sources_[i]);
    } catch (const std::bad_alloc&) {
      units_[i] = OutOfMemory();
    } catch (const std::exception& error) {
      units_[i] = absl::InternalError(error.what());
    }
  }

  absl::StatusOr<Unit> Compile(size_t source) const {
    JITC_RETURN_IF_ERROR(CheckMemory());
    const std::vector<Kernel>& kernels = program_.kernels;
    const NativeLoop* loop = source < kernels.size() ? nullptr : &loops_[source - kernels.size()];
    Unit unit{.symbol = loop != nullptr ? fmt::format("loop_{}", source - kernels.size())
                                        : fmt::format("kernel_{}", source)};
    unit.work = loop != nullptr ? WorkOf(*loop, kernels) : WorkOf(kernels[source]);
    unit.work.name = unit.symbol;
    if (last_ || request_.options.embed_ir) return Generate(std::move(unit), source, loop);

    // The code may serve other programs, so its symbol cannot come from its place in this one.
    const std::string listing =
        loop != nullptr ? ToString(*loop, kernels) : ToString(kernels[source]);
    unit.symbol = fmt::format("kernel_{:016x}", llvm::xxh3_64bits(listing));
    if (!request_.kernel_cache) return Generate(std::move(unit), source, loop);
    const auto generate = [&]() -> absl::StatusOr<KernelCode> {
      JITC_ASSIGN_OR_RETURN(Unit made, Generate(unit, source, loop));
      const auto [task_count, scratch_bytes, min_shared_tasks] = made.needs;
      return KernelCode{std::move(made.code), task_count, scratch_bytes, min_shared_tasks};
    };
    JITC_ASSIGN_OR_RETURN(const auto cached, request_.kernel_cache(listing, generate));
    unit.code = cached->code;
    unit.needs = {cached->task_count, cached->scratch_bytes, cached->min_shared_tasks};
    return unit;
  }

  absl::StatusOr<Unit> Generate(Unit unit, size_t source, const NativeLoop* loop) const {
    JITC_RETURN_IF_ERROR(
        RunWithReserve(kReserveForEmitting, [&] { return RunLlvm(unit, source, loop); }));
    return unit;
  }

  absl::Status RunLlvm(Unit& unit, size_t source, const NativeLoop* loop) const {
    const std::vector<Kernel>& kernels = program_.kernels;
    const bool keeps_ir = last_ == Stage::kLlvm || (!last_ && request_.options.embed_ir);
    const LlvmPtr<llvm::LLVMContext> context(new llvm::LLVMContext);
    context->setDiscardValueNames(!keeps_ir && last_ != Stage::kLlvmOptimized);
    llvm::Module& module = *new llvm::Module(unit.symbol, *context);  // Its context deletes it.
    Configure(module, target_);
    IrBuilder builder(*context);
    const Frame frame =
        BeginFunction(module, builder, target_, unit.symbol,
                      loop != nullptr ? loop->argument_count : kernels[source].argument_count());
    JITC_ASSIGN_OR_RETURN(unit.needs, loop != nullptr ? EmitNativeLoop(*loop, kernels, frame)
                                                      : EmitKernel(kernels[source], frame));
    EndFunction(builder);
    if (keeps_ir) llvm::raw_string_ostream(unit.llvm_ir) << module;
    if (last_ == Stage::kLlvm) return absl::OkStatus();

    if (loop != nullptr) PromoteArrays(*module.getFunction(unit.symbol));
    const CodeFormat format = last_ ? CodeFormat::kAssembly : CodeFormat::kObject;
    JITC_ASSIGN_OR_RETURN(unit.code, GenerateCode(module, target_, format));
    // The code generator's own passes have changed the module in place.
    if (last_ == Stage::kLlvmOptimized) llvm::raw_string_ostream(unit.llvm_ir) << module;
    return absl::OkStatus();
  }

  const BackendRequest& request_;
  const Target& target_;
  Program program_;
  const std::optional<Stage> last_;
  std::vector<NativeLoop> loops_;
  std::vector<int32_t> sources_;  // For each unit: a kernel, or past those a native loop.
  std::vector<absl::StatusOr<Unit>> units_;
};

absl::StatusOr<Target> TargetOf(const BackendRequest& request) {
  JITC_ASSIGN_OR_RETURN(Target target, FindTarget(request.architecture));
  target.fast_compile = request.options.fast_compile;
  return target;
}

absl::StatusOr<Program> LowerRequest(const BackendRequest& request) {
  JITC_ASSIGN_OR_RETURN(const Target target, TargetOf(request));
  return LowerFor(target, request.graph, request.signature);
}

absl::StatusOr<Artifact> Compile(const BackendRequest& request) {
  JITC_ASSIGN_OR_RETURN(const Target target, TargetOf(request));
  JITC_ASSIGN_OR_RETURN(Program program, LowerFor(target, request.graph, request.signature));
  return Compilation(request, target, std::move(program), std::nullopt).Run();
}

absl::StatusOr<std::string> Print(const BackendRequest& request, Stage stage) {
  if (stage == Stage::kPtx) return InvalidArgument("only a cuda target has the stage 'ptx'");
  JITC_ASSIGN_OR_RETURN(const Target target, TargetOf(request));
  JITC_ASSIGN_OR_RETURN(Program program, LowerFor(target, request.graph, request.signature));
  JITC_ASSIGN_OR_RETURN(const Artifact artifact,
                        Compilation(request, target, std::move(program), stage).Run());
  return stage == Stage::kAsm ? absl::StrJoin(artifact.code, "\n") : artifact.llvm_ir;
}

absl::StatusOr<std::string> Identify(std::string_view architecture, const BackendOptions&) {
  JITC_ASSIGN_OR_RETURN(const Target target, FindTarget(architecture));
  return fmt::format("cpu:{}", target.name);
}

// Each level of an architecture has the features of those whose names sort before it.
bool CanRun(std::string_view device, std::string_view code) {
  const absl::StatusOr<Target> has = FindTarget(device);
  const absl::StatusOr<Target> needs = FindTarget(code);
  return has.ok() && needs.ok() && needs->triple == has->triple && needs->name <= has->name;
}

}  // namespace

const Backend kBackend = {.name = "cpu",
                          .compile = Compile,
                          .lower = LowerRequest,
                          .print = Print,
                          .open_device = OpenDevice,
                          .identify = Identify,
                          .can_run = CanRun};

}  // namespace jitc::cpu
