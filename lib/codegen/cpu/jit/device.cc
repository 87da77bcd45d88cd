#include "codegen/cpu/jit/device.h"

#include <utility>
#include <vector>

#include "llvm/TargetParser/Host.h"

#include "codegen/cpu/jit/code_visibility.h"
#include "codegen/cpu/jit/linker.h"
#include "codegen/cpu/target.h"
#include "runtime/cpu/program.h"

namespace jitc::cpu {
namespace {

struct JitCode : LinkedCode {
  std::unique_ptr<Linker::Library> library;
  VisibleCode visible_code;
};

absl::StatusOr<std::unique_ptr<JitCode>> Link(Linker& linker, const Artifact& artifact,
                                              CodeVisibility visibility) {
  std::vector<std::string> symbols;
  symbols.reserve(artifact.kernels.size());
  for (const CompiledKernel& kernel : artifact.kernels) symbols.push_back(kernel.symbol);
  auto code = std::make_unique<JitCode>();
  JITC_ASSIGN_OR_RETURN(code->library, linker.Link(artifact.code));
  JITC_ASSIGN_OR_RETURN(const std::vector<void*> addresses, code->library->Find(symbols));
  for (void* address : addresses)
    code->functions.push_back(reinterpret_cast<KernelFunction>(address));
  JITC_RETURN_IF_ERROR(code->visible_code.Show(artifact, addresses, visibility));
  return code;
}

class CpuDevice final : public HostDevice {
 public:
  CpuDevice(const Target& target, DeviceEnvironment environment, std::unique_ptr<Linker> linker)
      : HostDevice(fmt::format("cpu:{}", target.name), llvm::sys::getHostCPUName().str(),
                   environment.allocator),
        environment_(std::move(environment)),
        linker_(std::move(linker)) {}

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) override {
    if (!artifact.target.starts_with("cpu:")) {
      return InvalidArgument("a CPU cannot run code for {}", artifact.target);
    }
    JITC_RETURN_IF_ERROR(RunnableTarget(artifact.architecture()).status());
    JITC_ASSIGN_OR_RETURN(std::unique_ptr<JitCode> code,
                          Link(*linker_, artifact, environment_.visibility));
    return LoadProgram(*this, environment_, artifact, std::move(code));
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
