#include "codegen/cuda/target.h"

#include <optional>

#include "llvm/ADT/SmallString.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Target/TargetMachine.h"

#include "codegen/lean_pass_manager.h"
#include "codegen/llvm_memory.h"
#include "codegen/llvm_targets.h"

namespace jitc::cuda {
namespace {

struct Capability {
  int number;
  int first_ptx_version;
};

constexpr Capability kCapabilities[] = {
    {75, 65}, {80, 70},  {86, 71},  {87, 74},  {88, 90},  {89, 78},
    {90, 78}, {100, 86}, {103, 88}, {110, 90}, {120, 87}, {121, 88},
};
// Every GPU before this one is in the table. From here on, new ones may still appear.
constexpr int kFirstOpenCapability = 100;
constexpr int kLastCapability = 999;

constexpr std::string_view kSkippedPasses[] = {
    // The emitter shares addresses and combines accesses itself, and these take more than linear
    // time on long chains of arithmetic.
    "canon-freeze", "load-store-vectorizer", "loop-reduce", "nary-reassociate",
    "separate-const-offset-from-gep", "slsr",
    // It would move loads down to their uses, where they no longer overlap.
    "machine-sink",
    // ptxas does these things again, or kernels lack what they look for.
    "consthoist", "early-machinelicm", "early-tailduplication", "expand-memcmp", "livedebugvalues",
    "machine-scheduler", "mergeicmps", "partially-inline-libcalls", "replace-with-veclib",
    "speculative-execution", "verify"};

}  // namespace

absl::StatusOr<Target> ParseTarget(std::string_view architecture) {
  const int oldest = kCapabilities[0].number;
  int number = oldest;
  llvm::StringRef digits(architecture);
  const bool is_well_formed =
      architecture.empty() || (digits.consume_front("sm_") && !digits.getAsInteger(10, number) &&
                               number > 0 && number <= kLastCapability);
  if (is_well_formed && number < oldest) {
    return Unimplemented("{} is too old: jitc needs a GPU of sm_{} or later", architecture, oldest);
  }
  Capability best = kCapabilities[0];
  for (const Capability& known : kCapabilities) {
    if (known.number <= number) best = known;
  }
  if (!is_well_formed || (best.number != number && number < kFirstOpenCapability)) {
    return InvalidArgument("unknown GPU architecture '{}'; write one such as sm_75 or sm_120",
                           architecture);
  }
  return Target{number, best.number, best.first_ptx_version};
}

std::unique_ptr<llvm::TargetMachine> CreateMachine(const Target& target) {
  const llvm::Triple triple("nvptx64-nvidia-cuda");
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;  // The graph has decided what is an FMA.
  return std::unique_ptr<llvm::TargetMachine>(LlvmTargetFor(triple).createTargetMachine(
      triple, fmt::format("sm_{}", target.capability), fmt::format("+ptx{}", target.ptx_version),
      options, std::nullopt, std::nullopt, llvm::CodeGenOptLevel::Less));
}

absl::StatusOr<std::string> GeneratePtx(llvm::Module& module, llvm::TargetMachine& machine) {
  std::string problems;
  llvm::raw_string_ostream problem_stream(problems);
  if (llvm::verifyModule(module, &problem_stream)) return Internal("invalid LLVM IR: {}", problems);

  llvm::SmallString<0> ptx;
  llvm::raw_svector_ostream stream(ptx);
  const LlvmPtr<LeanPassManager> passes(new LeanPassManager(kSkippedPasses));
  passes->add(llvm::createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  if (machine.addPassesToEmitFile(*passes, stream, nullptr, llvm::CodeGenFileType::AssemblyFile)) {
    return Internal("LLVM cannot generate PTX");
  }
  passes->run(module);
  return std::string(ptx);
}

}  // namespace jitc::cuda
