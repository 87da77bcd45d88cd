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
#include "codegen/cpu/routines.h"
#include "codegen/llvm_memory.h"
#include "lower/memory/memory_plan.h"
#include "passes/routine_calls.h"
#include "support/memory_reserve.h"

namespace jitc::cpu {
namespace {

// A kernel, a native loop or the call of a routine, compiled.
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
    routines_ = ExtractRoutines(program_, static_cast<int32_t>(first_routine()));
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
  size_t first_routine() const { return program_.kernels.size() + loops_.size(); }

  // Each is null unless the source is of its kind.
  const NativeLoop* LoopAt(size_t source) const {
    const size_t first = program_.kernels.size();
    return source >= first && source < first_routine() ? &loops_[source - first] : nullptr;
  }
  const RoutineKernel* RoutineAt(size_t source) const {
    return source >= first_routine() ? &routines_[source - first_routine()] : nullptr;
  }

  // Kernels that only native loops use need no function of their own.
  void NumberLaunchedUnits() {
    std::vector<int32_t> numbers(first_routine() + routines_.size(), -1);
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

  Unit Describe(size_t source) const {
    const std::vector<Kernel>& kernels = program_.kernels;
    if (const RoutineKernel* routine = RoutineAt(source))
      return {.symbol = fmt::format("routine_{}", source - first_routine()), .work = routine->work};
    if (const NativeLoop* loop = LoopAt(source)) {
      return {.symbol = fmt::format("loop_{}", source - kernels.size()),
              .work = WorkOf(*loop, kernels)};
    }
    return {.symbol = fmt::format("kernel_{}", source), .work = WorkOf(kernels[source])};
  }

  std::string ListingOf(size_t source) const {
    if (const RoutineKernel* routine = RoutineAt(source)) return routine->listing;
    if (const NativeLoop* loop = LoopAt(source)) return ToString(*loop, program_.kernels);
    return ToString(program_.kernels[source]);
  }

  absl::StatusOr<KernelNeeds> Emit(size_t source,
                                   absl::FunctionRef<Frame(int argument_count)> begin) const {
    if (const RoutineKernel* routine = RoutineAt(source))
      return EmitRoutine(routine->plan, begin(0));
    if (const NativeLoop* loop = LoopAt(source))
      return EmitNativeLoop(*loop, program_.kernels, begin(loop->argument_count));
    const Kernel& kernel = program_.kernels[source];
    return EmitKernel(kernel, begin(kernel.argument_count()));
  }

  absl::StatusOr<Unit> Compile(size_t source) const {
    JITC_RETURN_IF_ERROR(CheckMemory());
    Unit unit = Describe(source);
    unit.work.name = unit.symbol;
    if (last_ || request_.options.embed_ir) return Generate(std::move(unit), source);

    // The code may serve other programs, so its symbol cannot come from its place in this one.
    const std::string listing = ListingOf(source);
    unit.symbol = fmt::format("kernel_{:016x}", llvm::xxh3_64bits(listing));
    if (!request_.kernel_cache) return Generate(std::move(unit), source);
    const auto generate = [&]() -> absl::StatusOr<KernelCode> {
      JITC_ASSIGN_OR_RETURN(Unit made, Generate(unit, source));
      const auto [task_count, scratch_bytes, min_shared_tasks] = made.needs;
      return KernelCode{std::move(made.code), task_count, scratch_bytes, min_shared_tasks};
    };
    JITC_ASSIGN_OR_RETURN(const auto cached, request_.kernel_cache(listing, generate));
    unit.code = cached->code;
    unit.needs = {cached->task_count, cached->scratch_bytes, cached->min_shared_tasks};
    return unit;
  }

  absl::StatusOr<Unit> Generate(Unit unit, size_t source) const {
    JITC_RETURN_IF_ERROR(
        RunWithReserve(kReserveForEmitting, [&] { return RunLlvm(unit, source); }));
    return unit;
  }

  absl::Status RunLlvm(Unit& unit, size_t source) const {
    const bool keeps_ir = last_ == Stage::kLlvm || (!last_ && request_.options.embed_ir);
    const LlvmPtr<llvm::LLVMContext> context(new llvm::LLVMContext);
    context->setDiscardValueNames(!keeps_ir && last_ != Stage::kLlvmOptimized);
    llvm::Module& module = *new llvm::Module(unit.symbol, *context);  // Its context deletes it.
    Configure(module, target_);
    IrBuilder builder(*context);
    const auto begin = [&](int argument_count) {
      return BeginFunction(module, builder, target_, unit.symbol, argument_count);
    };
    JITC_ASSIGN_OR_RETURN(unit.needs, Emit(source, begin));
    EndFunction(builder);
    if (keeps_ir) llvm::raw_string_ostream(unit.llvm_ir) << module;
    if (last_ == Stage::kLlvm) return absl::OkStatus();

    if (LoopAt(source) != nullptr) PromoteArrays(*module.getFunction(unit.symbol));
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
  std::vector<RoutineKernel> routines_;
  // For each unit: its number among the kernels, the native loops and the routines, in that order.
  std::vector<int32_t> sources_;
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
                          .can_run = CanRun,
                          .claim_ops = CallRoutines};

}  // namespace jitc::cpu
