#include "codegen/cpu/code_generator.h"

#include <map>
#include <memory>
#include <mutex>
#include <tuple>
#include <vector>

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/raw_ostream.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/lean_pass_manager.h"
#include "codegen/llvm_memory.h"
#include "codegen/llvm_targets.h"
#include "support/memory_reserve.h"

namespace jitc::cpu {
namespace {

constexpr std::string_view kSkippedPasses[] = {
    // The emitter hoists and shares addresses itself. This pass alone can triple compile time.
    "loop-reduce",
    // It would hoist a polynomial's constants, only for the register allocator to spill them.
    "early-machinelicm",
    // These look for patterns that kernels do not have.
    "canon-freeze", "consthoist", "early-ifcvt", "early-tailduplication", "expand-memcmp",
    "livedebugvalues", "lrshrink", "machine-combiner", "machine-latecleanup", "machine-sink",
    "machinelicm", "mergeicmps", "partially-inline-libcalls", "post-RA-sched",
    "postra-machine-sink", "replace-with-veclib", "shrink-wrap", "stack-coloring",
    "tailduplication", "x86-avoid-sfb", "x86-cf-opt", "x86-cmov-conversion",
    "x86-domain-reassignment", "x86-fixup-vector-constants", "x86-optimize-leas",
    "x86-partial-reduction"};

// LLVM's passes for one target. Setting them up takes as long as running them on a small kernel.
class Pipeline {
 public:
  Pipeline(const Target& target, CodeFormat format) {
    const llvm::Triple triple{llvm::StringRef(target.triple)};
    llvm::TargetOptions options;
    options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
    machine_.reset(LlvmTargetFor(triple).createTargetMachine(
        triple, target.llvm_cpu, "", options, llvm::Reloc::PIC_, llvm::CodeModel::Small,
        target.fast_compile ? llvm::CodeGenOptLevel::None : llvm::CodeGenOptLevel::Default));
    passes_.add(llvm::createTargetTransformInfoWrapperPass(machine_->getTargetIRAnalysis()));
    const auto file_type = format == CodeFormat::kObject ? llvm::CodeGenFileType::ObjectFile
                                                         : llvm::CodeGenFileType::AssemblyFile;
    is_complete_ = !machine_->addPassesToEmitFile(passes_, stream_, nullptr, file_type);
  }

  absl::StatusOr<std::string> Run(llvm::Module& module) {
    if (!is_complete_) return Internal("LLVM cannot generate code for this target");
    passes_.run(module);
    std::string code(output_);
    output_.clear();
    return code;
  }

 private:
  std::unique_ptr<llvm::TargetMachine> machine_;
  llvm::SmallString<0> output_;
  llvm::raw_svector_ostream stream_{output_};
  LeanPassManager passes_{kSkippedPasses};
  bool is_complete_;
};

// A pipeline serves one thread at a time.
class IdlePipelines {
 public:
  LlvmPtr<Pipeline> Take(const Target& target) {
    const std::lock_guard lock(mutex_);
    auto& idle = idle_[{target.name, target.fast_compile}];
    if (idle.empty()) return nullptr;
    LlvmPtr<Pipeline> pipeline = std::move(idle.back());
    idle.pop_back();
    return pipeline;
  }

  void Add(const Target& target, LlvmPtr<Pipeline> pipeline) {
    const std::lock_guard lock(mutex_);
    idle_[{target.name, target.fast_compile}].push_back(std::move(pipeline));
  }

 private:
  std::mutex mutex_;
  std::map<std::tuple<std::string_view, bool>, std::vector<LlvmPtr<Pipeline>>> idle_;
};

}  // namespace

void Configure(llvm::Module& module, const Target& target) {
  module.setTargetTriple(llvm::Triple(llvm::StringRef(target.triple)));
  module.setDataLayout(module.getTargetTriple().computeDataLayout());
}

absl::StatusOr<std::string> GenerateCode(llvm::Module& module, const Target& target,
                                         CodeFormat format) {
  static IdlePipelines idle;
  const bool is_reused = format == CodeFormat::kObject;
  LlvmPtr<Pipeline> pipeline;
  std::string code;
  JITC_RETURN_IF_ERROR(RunWithReserve(ReserveForPasses(module), [&]() -> absl::Status {
    std::string faults;
    llvm::raw_string_ostream stream(faults);
    // LLVM would abort on invalid IR.
    if (llvm::verifyModule(module, &stream)) return Internal("invalid LLVM IR: {}", faults);
    if (is_reused) pipeline = idle.Take(target);
    if (pipeline == nullptr) pipeline.reset(new Pipeline(target, format));
    JITC_ASSIGN_OR_RETURN(code, pipeline->Run(module));
    return absl::OkStatus();
  }));
  if (is_reused) idle.Add(target, std::move(pipeline));
  return code;
}

}  // namespace jitc::cpu
