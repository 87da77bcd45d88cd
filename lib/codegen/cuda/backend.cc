// From an optimised graph to one PTX module and the steps that launch its kernels.

#include "codegen/cuda/backend.h"

#include <memory>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/ScopedPrinter.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/libdevice.h"
#include "codegen/cuda/policy.h"
#include "codegen/cuda/target.h"
#include "codegen/cuda/toolkit.h"
#include "codegen/llvm_memory.h"
#include "codegen/slow_math.h"
#include "lower/memory/memory_plan.h"
#include "runtime/cuda/device.h"
#include "runtime/cuda/gpu.h"
#include "support/memory_reserve.h"

namespace jitc::cuda {
namespace {

llvm::Value* CallSlowMath(IrBuilder& b, const Expr& rare, IrValueSpan operands) {
  llvm::Function* function =
      SlowMathFunction(*b.GetInsertBlock()->getModule(), rare.op, rare.dtype);
  return b.CreateCall(function, llvm::ArrayRef(operands.data(), operands.size()).drop_front(2));
}

// Without a handler, LLVM would print, and exit on an error.
void KeepErrors(const llvm::DiagnosticInfo* diagnostic, void* errors) {
  if (diagnostic->getSeverity() != llvm::DS_Error) return;
  llvm::raw_string_ostream stream(*static_cast<std::string*>(errors));
  llvm::DiagnosticPrinterRawOStream printer(stream);
  diagnostic->print(printer);
}

// For each argument of each kernel: whether it is aligned for the widest access in every launch,
// provided that the caller's arrays are.
std::vector<std::vector<bool>> AlignedArguments(Program& program) {
  std::vector<std::vector<bool>> aligned;
  aligned.reserve(program.kernels.size());
  for (const Kernel& kernel : program.kernels) aligned.emplace_back(kernel.argument_count(), true);
  ForEachStep(program.steps, [&](Step& step) {
    const auto* launch = std::get_if<LaunchStep>(&step);
    for (size_t i = 0; launch != nullptr && i < launch->arguments.size(); ++i) {
      if (launch->arguments[i].offset % kWidestAccess != 0) aligned[launch->kernel][i] = false;
    }
  });
  return aligned;
}

class Compilation {
 public:
  Compilation(const BackendRequest& request, const Target& target, Toolkit toolkit)
      : request_(request),
        target_(target),
        toolkit_(std::move(toolkit)),
        machine_(CreateMachine(target).release()),
        emitter_target_{.features = kNvidiaGpu, .emit_rare = CallSlowMath},
        context_(new llvm::LLVMContext),
        module_(*new llvm::Module("jitc", *context_)) {
    if (!toolkit_.libdevice.empty()) emitter_target_.call_library = CallLibdevice;
    context_->setDiagnosticHandlerCallBack(KeepErrors, &llvm_errors_);
    module_.setTargetTriple(machine_->getTargetTriple());
    module_.setDataLayout(machine_->createDataLayout());
  }

  // Stops at LLVM IR if that is the `last` stage.
  absl::StatusOr<Artifact> Run(Program program, Stage last) {
    const std::vector<std::vector<bool>> aligned = AlignedArguments(program);
    for (size_t k = 0; k < program.kernels.size(); ++k) {
      JITC_RETURN_IF_ERROR(RunWithReserve(kReserveForEmitting, [&] {
        return AddKernel(std::move(program.kernels[k]), aligned[k]);
      }));
    }
    program.steps = Expanded(std::move(program.steps), program);
    PlanMemory(program);
    if (request_.on_memory_planned) request_.on_memory_planned(program);
    artifact_.target = fmt::format("cuda:sm_{}", target_.requested);
    artifact_.constants = std::move(program.constants);
    artifact_.steps = std::move(program.steps);
    artifact_.workspace_size = program.workspace_size;

    if (last == Stage::kLlvm || request_.options.embed_ir)
      artifact_.llvm_ir = llvm::to_string(module_);
    if (last == Stage::kLlvm) return std::move(artifact_);
    JITC_RETURN_IF_ERROR(RunWithReserve(ReserveForPasses(module_), [&] {
      return LinkLibdevice(module_, toolkit_.libdevice, target_);
    }));
    JITC_RETURN_IF_ERROR(GenerateCode());
    // The code generator's own passes have changed the module in place.
    if (last == Stage::kLlvmOptimized) artifact_.llvm_ir = llvm::to_string(module_);
    return std::move(artifact_);
  }

 private:
  // What takes the place of one kernel of the program.
  struct Expansion {
    std::vector<int32_t> kernels;          // The artifact's.
    std::vector<int64_t> temporary_sizes;  // Of further arguments to all of them.
  };

  absl::Status AddKernel(Kernel kernel, const std::vector<bool>& aligned) {
    const auto* product = std::get_if<Contraction>(&kernel.form);
    const TensorCores cores{target_.capability,
                            request_.options.tf32 && product && !product->is_full_precision};
    ChooseFactorTypes(kernel, cores);
    ExpandToPrimitives(kernel, emitter_target_.features.math, [&](Op op, DType dtype) {
      return !toolkit_.libdevice.empty() && LibdeviceHas(op, dtype);
    });
    const Schedule schedule =
        ScheduleKernel(std::move(kernel), request_.options.deterministic_scatter, cores);
    std::vector<KernelBuffer> if_aligned = schedule.buffers();
    Expansion& expansion = expansions_.emplace_back();
    for (size_t i = 0; i < if_aligned.size(); ++i) {
      KernelBuffer& buffer = if_aligned[i];
      if (i < aligned.size()) {
        if (aligned[i]) buffer.alignment = kWidestAccess;
      } else if (!buffer.local) {
        expansion.temporary_sizes.push_back(buffer.size * SizeOf(buffer.dtype));
      }
    }
    for (const GridLaunch& launch : schedule.launches) {
      expansion.kernels.push_back(static_cast<int32_t>(artifact_.kernels.size()));
      JITC_RETURN_IF_ERROR(AddLaunch(schedule, launch, if_aligned));
    }
    return absl::OkStatus();
  }

  absl::Status AddLaunch(const Schedule& schedule, const GridLaunch& launch,
                         const std::vector<KernelBuffer>& if_aligned) {
    const auto emit = [&](const std::string& symbol, const std::vector<KernelBuffer>& buffers) {
      return KernelEmitter::Emit(module_, symbol, emitter_target_, schedule.pool(), buffers,
                                 launch);
    };
    CompiledKernel compiled{
        .symbol = fmt::format("kernel_{}_{}", expansions_.size() - 1, launch.name),
        .grid = GridOf(launch),
        .block = {static_cast<uint32_t>(launch.threads), 1, 1},
        .takes_argument_table = NeedsArgumentTable(if_aligned)};
    if (schedule.launches.size() > 1) {
      compiled.symbol += fmt::format("_{}", &launch - schedule.launches.data());
    }
    JITC_ASSIGN_OR_RETURN(const std::vector<int64_t> needed, emit(compiled.symbol, if_aligned));
    const auto is_promised = [](int64_t alignment, const KernelBuffer& buffer) {
      return alignment <= buffer.alignment;
    };
    if (!absl::c_equal(needed, schedule.buffers(), is_promised)) {
      compiled.unaligned_symbol = compiled.symbol + "_unaligned";
      JITC_RETURN_IF_ERROR(emit(compiled.unaligned_symbol, schedule.buffers()).status());
    }
    artifact_.kernels.push_back(std::move(compiled));
    return absl::OkStatus();
  }

  Steps Expanded(Steps steps, Program& program) const {
    Steps expanded;
    for (Step& step : steps) {
      if (auto* launch = std::get_if<LaunchStep>(&step)) {
        const Expansion& expansion = expansions_[launch->kernel];
        for (const int64_t size : expansion.temporary_sizes) {
          launch->arguments.push_back(program.AddTemporary(size));
        }
        for (const int32_t kernel : expansion.kernels) {
          expanded.emplace_back(LaunchStep{kernel, launch->arguments});
        }
        continue;
      }
      if (auto* loop = std::get_if<WhileStep>(&step)) {
        for (Steps* part : {&loop->condition, &loop->body})
          *part = Expanded(std::move(*part), program);
      } else if (auto* choice = std::get_if<CaseStep>(&step)) {
        for (Steps& branch : choice->branches) branch = Expanded(std::move(branch), program);
      }
      expanded.push_back(std::move(step));
    }
    return expanded;
  }

  absl::Status GenerateCode() {
    std::string ptx;
    JITC_RETURN_IF_ERROR(RunWithReserve(ReserveForPasses(module_), [&]() -> absl::Status {
      JITC_ASSIGN_OR_RETURN(ptx, GeneratePtx(module_, *machine_));
      return absl::OkStatus();
    }));
    if (!llvm_errors_.empty()) return Internal("LLVM cannot generate PTX: {}", llvm_errors_);
    if (!toolkit_.ptxas.empty())
      JITC_RETURN_IF_ERROR(LogResources(toolkit_, target_, ptx, request_.log));
    artifact_.code = {std::move(ptx)};
    return absl::OkStatus();
  }

  const BackendRequest& request_;
  const Target target_;
  const Toolkit toolkit_;
  const LlvmPtr<llvm::TargetMachine> machine_;
  EmitterTarget emitter_target_;
  std::string llvm_errors_;
  const LlvmPtr<llvm::LLVMContext> context_;
  llvm::Module& module_;  // Its context deletes it.
  std::vector<Expansion> expansions_;
  Artifact artifact_;
};

absl::StatusOr<Program> LowerRequest(const BackendRequest& request) {
  JITC_RETURN_IF_ERROR(ParseTarget(request.architecture).status());
  return Lower(request.graph, request.signature, Policy());
}

absl::StatusOr<Artifact> CompileUpTo(const BackendRequest& request, Stage last) {
  JITC_ASSIGN_OR_RETURN(const Target target, ParseTarget(request.architecture));
  JITC_ASSIGN_OR_RETURN(Toolkit toolkit, FindToolkit(request.options));
  JITC_ASSIGN_OR_RETURN(Program program, LowerRequest(request));
  JITC_RETURN_IF_ERROR(CheckMemory());
  return Compilation(request, target, std::move(toolkit)).Run(std::move(program), last);
}

absl::StatusOr<Artifact> Compile(const BackendRequest& request) {
  return CompileUpTo(request, Stage::kPtx);
}

absl::StatusOr<std::string> Print(const BackendRequest& request, Stage stage) {
  if (stage == Stage::kAsm) {
    return InvalidArgument("a cuda target has no stage 'asm': its last one is 'ptx'");
  }
  JITC_ASSIGN_OR_RETURN(Artifact artifact, CompileUpTo(request, stage));
  return std::move(stage == Stage::kPtx ? artifact.code[0] : artifact.llvm_ir);
}

absl::StatusOr<std::string> Identify(std::string_view architecture, const BackendOptions& options) {
  JITC_ASSIGN_OR_RETURN(const Target target, ParseTarget(architecture));
  JITC_ASSIGN_OR_RETURN(const Toolkit toolkit, FindToolkit(options));
  std::string identity = fmt::format("cuda:sm_{}", target.requested);
  if (toolkit.libdevice.empty()) return identity;
  const auto libdevice = llvm::MemoryBuffer::getFile(toolkit.libdevice);
  if (!libdevice) {
    return Unavailable("cannot read '{}': {}", toolkit.libdevice, libdevice.getError().message());
  }
  return identity.append(" with ").append((*libdevice)->getBuffer());
}

bool CanRun(std::string_view device, std::string_view code) {
  const absl::StatusOr<Target> has = ParseTarget(device);
  const absl::StatusOr<Target> needs = ParseTarget(code);
  return has.ok() && needs.ok() && needs->capability <= has->capability;
}

}  // namespace

const Backend kBackend = {.name = "cuda",
                          .compile = Compile,
                          .lower = LowerRequest,
                          .print = Print,
                          .open_device = OpenDevice,
                          .count_devices = CountGpus,
                          .identify = Identify,
                          .can_run = CanRun};

}  // namespace jitc::cuda
