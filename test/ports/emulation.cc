// Makes cpu:aarch64 and cpu:x86-64-v4 devices on any x86-64 host with AVX2. In a program that has
// this file, the CPU back end calls the last two functions instead of OpenDevice and GenerateCode.

#include <cstring>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "llvm/Transforms/Utils/Cloning.h"

#include "codegen/cpu/code_generator.h"
#include "codegen/cpu/jit/device.h"
#include "codegen/cpu/jit/linker.h"
#include "codegen/cpu/kernel_emitter.h"
#include "runtime/host_device.h"
#include "test/ports/aarch64_linker.h"
#include "test/ports/aarch64_process.h"

namespace jitc::cpu {
namespace {

constexpr std::string_view kAArch64 = "aarch64";
constexpr std::string_view kAvx512 = "x86-64-v4";
constexpr std::string_view kHost = "x86-64-v3";

// Host code that defines `symbol` as a call of the runner's kernel at `address`.
absl::StatusOr<std::string> MakeForwarder(const std::string& symbol, uint64_t address) {
  JITC_ASSIGN_OR_RETURN(const Target host, FindTarget(kHost));
  llvm::LLVMContext context;
  llvm::Module module(symbol, context);
  Configure(module, host);
  IrBuilder b(context);
  BeginFunction(module, b, host, symbol, /*argument_count=*/0);
  IrValues arguments = {b.getInt64(address)};
  for (llvm::Argument& argument : module.getFunction(symbol)->args()) {
    arguments.push_back(b.CreateBitOrPointerCast(&argument, b.getInt64Ty()));
  }
  const std::vector<llvm::Type*> words(arguments.size(), b.getInt64Ty());
  llvm::Value* callee = b.getInt64(reinterpret_cast<uint64_t>(&aarch64::Process::RunKernel));
  b.CreateCall(llvm::FunctionType::get(b.getVoidTy(), words, /*isVarArg=*/false),
               b.CreateIntToPtr(callee, b.getPtrTy()), {arguments.data(), arguments.size()});
  EndFunction(b);
  return GenerateCode(module, host, CodeFormat::kObject);
}

absl::Status MoveCodeToRunner(Artifact& artifact) {
  std::vector<bool> is_moved(artifact.code.size());
  for (const CompiledKernel& kernel : artifact.kernels) {
    if (is_moved[kernel.code]) continue;
    is_moved[kernel.code] = true;
    std::string& code = artifact.code[kernel.code];
    JITC_ASSIGN_OR_RETURN(const uint64_t address, aarch64::Link(code, kernel.symbol));
    JITC_ASSIGN_OR_RETURN(code, MakeForwarder(kernel.symbol, address));
  }
  return absl::OkStatus();
}

absl::Status CheckThatItLinks(const std::string& object, const std::string& symbol) {
  JITC_ASSIGN_OR_RETURN(const auto linker, Linker::Create());
  JITC_ASSIGN_OR_RETURN(const auto library, linker->Link(absl::MakeConstSpan(&object, 1)));
  return library->Find({symbol}).status();
}

struct EmulatedProgram final : LoadedProgram {
  absl::Status Run(const Arguments& arguments, LaunchState& state) const override {
    if (!is_remote || artifact.signature.shapes.decided_dims.empty())
      return on_host->Run(arguments, state);
    // A function takes the sizes that data decide on its stack, which the runner cannot see.
    const size_t last = arguments.output_count - 1;
    const size_t size = arguments.output_sizes[last];
    std::vector<void*> outputs(arguments.outputs, arguments.outputs + last);
    outputs.push_back(aarch64::Process::Get().AllocateData(size));
    Arguments shared = arguments;
    shared.outputs = outputs.data();
    const absl::Status status = on_host->Run(shared, state);
    std::memcpy(arguments.outputs[last], outputs[last], size);
    aarch64::Process::Get().FreeData(outputs[last]);
    return status;
  }

  bool is_remote = false;
  Artifact artifact;
  std::unique_ptr<LoadedProgram> on_host;
};

// The host's own device walks the steps and shares out the tasks.
class EmulatedDevice final : public HostDevice {
 public:
  EmulatedDevice(std::string_view architecture, std::shared_ptr<Device> host, Allocator allocator)
      : HostDevice(fmt::format("cpu:{}", architecture), "an emulation", std::move(allocator)),
        host_(std::move(host)) {}

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact& artifact) override {
    if (artifact.target != target()) {
      return InvalidArgument("{} cannot run code for {}", target(), artifact.target);
    }
    auto program = std::make_unique<EmulatedProgram>();
    program->artifact = artifact;
    program->artifact.target = host_->target();
    program->is_remote = target().ends_with(kAArch64);
    if (program->is_remote) JITC_RETURN_IF_ERROR(MoveCodeToRunner(program->artifact));
    JITC_ASSIGN_OR_RETURN(program->on_host, host_->Load(program->artifact));
    return program;
  }

 private:
  std::shared_ptr<Device> host_;
};

}  // namespace

absl::StatusOr<std::shared_ptr<Device>> OpenDeviceOrEmulation(
    std::string_view architecture, const DeviceEnvironment& environment) {
  JITC_ASSIGN_OR_RETURN(const Target target, FindTarget(architecture));
  if (target.name != kAArch64 && target.name != kAvx512) {
    return OpenDevice(architecture, environment);
  }
  DeviceEnvironment adapted = environment;
  if (target.name == kAArch64) {
    adapted.allocator = {
        [](size_t size, size_t) { return aarch64::Process::Get().AllocateData(size); },
        [](void* data, size_t) { aarch64::Process::Get().FreeData(data); }};
  }
  JITC_ASSIGN_OR_RETURN(std::shared_ptr<Device> host, OpenDevice(kHost, adapted));
  return std::make_shared<EmulatedDevice>(target.name, std::move(host), adapted.allocator);
}

// Nothing here executes AVX-512, so LLVM splits the 64-byte vectors for the host.
absl::StatusOr<std::string> GenerateCodeOrEmulation(llvm::Module& module, const Target& target,
                                                    CodeFormat format) {
  if (target.name != kAvx512 || format != CodeFormat::kObject) {
    return GenerateCode(module, target, format);
  }
  // The real code is made too: LLVM aborts on what it cannot select, and may call what we lack.
  JITC_ASSIGN_OR_RETURN(const std::string real,
                        GenerateCode(*llvm::CloneModule(module), target, format));
  JITC_RETURN_IF_ERROR(CheckThatItLinks(real, module.getName().str()));
  JITC_ASSIGN_OR_RETURN(Target host, FindTarget(kHost));
  host.fast_compile = target.fast_compile;
  return GenerateCode(module, host, format);
}

}  // namespace jitc::cpu
