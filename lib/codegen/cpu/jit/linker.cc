#include "codegen/cpu/jit/linker.h"

#include <atomic>
#include <cerrno>
#include <utility>

#include "llvm/ExecutionEngine/JITLink/JITLinkMemoryManager.h"
#include "llvm/ExecutionEngine/Orc/AbsoluteSymbols.h"
#include "llvm/ExecutionEngine/Orc/Core.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/SelfExecutorProcessControl.h"
#include "llvm/Support/MemoryBuffer.h"

#include "runtime/cpu/abi.h"
#include "support/memory_reserve.h"

namespace jitc::cpu {
namespace {

namespace orc = llvm::orc;

// ORC links on the thread that looks a symbol up. The lookup's error says only that it failed, and
// the cause goes to the session's reporter, which by default prints it.
thread_local int system_error = 0;

void NoteCause(llvm::Error error) {
  llvm::consumeError(llvm::handleErrors(std::move(error), [](const llvm::ECError& cause) {
    system_error = cause.convertToErrorCode().value();
  }));
}

absl::Status LinkError(llvm::Error error) {
  if (!error) return absl::OkStatus();
  const std::string message = llvm::toString(std::move(error));
  switch (std::exchange(system_error, 0)) {
    case ENOMEM:
      return ResourceExhausted("out of memory: cannot map compiled code");
    case EACCES:
    case EPERM:
      return Unavailable(
          "cannot load compiled code: the system denies this process executable memory; allow it, "
          "or compile ahead of time with `jitc aot`");
    default:
      return Unavailable("cannot load compiled code: {}", message);
  }
}

// Keeps a kernel's constants in the pages of its code. That halves the pages and the system calls,
// and lets the system join neighbouring mappings, which it rations.
class ConstantsBesideCode final : public orc::ObjectLinkingLayer::Plugin {
 public:
  void modifyPassConfig(orc::MaterializationResponsibility&, llvm::jitlink::LinkGraph&,
                        llvm::jitlink::PassConfiguration& passes) override {
    passes.PostPrunePasses.emplace_back([](llvm::jitlink::LinkGraph& graph) {
      using llvm::operator|;
      for (llvm::jitlink::Section& section : graph.sections()) {
        if (section.getMemProt() != orc::MemProt::Read) continue;
        section.setMemProt(orc::MemProt::Read | orc::MemProt::Exec);
      }
      return llvm::Error::success();
    });
  }
  llvm::Error notifyFailed(orc::MaterializationResponsibility&) override {
    return llvm::Error::success();
  }
  llvm::Error notifyRemovingResources(orc::JITDylib&, orc::ResourceKey) override {
    return llvm::Error::success();
  }
  void notifyTransferringResources(orc::JITDylib&, orc::ResourceKey, orc::ResourceKey) override {}
};

}  // namespace

struct Linker::Session {
  Session(std::unique_ptr<orc::ExecutorProcessControl> process,
          std::unique_ptr<llvm::jitlink::JITLinkMemoryManager> memory)
      : orc(std::move(process)),
        layer(orc, std::move(memory)),
        runtime(orc.createBareJITDylib("runtime")) {
    orc.setErrorReporter(NoteCause);
    layer.addPlugin(std::make_shared<ConstantsBesideCode>());
  }
  ~Session() { llvm::consumeError(orc.endSession()); }

  orc::ExecutionSession orc;
  orc::ObjectLinkingLayer layer;
  orc::JITDylib& runtime;
  std::atomic<uint64_t> library_count = 0;
};

Linker::Linker(std::unique_ptr<Session> session) : session_(std::move(session)) {}
Linker::~Linker() = default;

absl::StatusOr<std::unique_ptr<Linker>> Linker::Create() {
  auto process = orc::SelfExecutorProcessControl::Create();
  if (!process) return LinkError(process.takeError());
  auto memory = llvm::jitlink::InProcessMemoryManager::Create();
  if (!memory) return LinkError(memory.takeError());
  auto session = std::make_unique<Session>(std::move(*process), std::move(*memory));

  orc::SymbolMap symbols;
  for (const auto& [name, address] : RuntimeSymbols()) {
    symbols[session->orc.intern(name)] = {orc::ExecutorAddr::fromPtr(address),
                                          llvm::JITSymbolFlags::Exported};
  }
  JITC_RETURN_IF_ERROR(
      LinkError(session->runtime.define(orc::absoluteSymbols(std::move(symbols)))));
  return std::unique_ptr<Linker>(new Linker(std::move(session)));
}

absl::StatusOr<std::unique_ptr<Linker::Library>> Linker::Link(
    absl::Span<const std::string> objects) {
  orc::JITDylib& dylib =
      session_->orc.createBareJITDylib(std::to_string(session_->library_count++));
  dylib.addToLinkOrder(session_->runtime);
  auto library = std::make_unique<Library>(*session_, dylib);
  for (const std::string& object : objects) {
    JITC_RETURN_IF_ERROR(CheckMemory());
    JITC_RETURN_IF_ERROR(
        LinkError(session_->layer.add(dylib, llvm::MemoryBuffer::getMemBuffer(object))));
  }
  return library;
}

Linker::Library::~Library() {
  llvm::consumeError(session_.orc.removeJITDylib(dylib_));
  session_.orc.getSymbolStringPool()->clearDeadEntries();
}

absl::StatusOr<std::vector<void*>> Linker::Library::Find(
    absl::Span<const std::string> symbols) const {
  std::vector<void*> addresses;
  for (const std::string& symbol : symbols) {
    JITC_RETURN_IF_ERROR(CheckMemory());
    auto found = session_.orc.lookup({&dylib_}, symbol);
    if (!found) return LinkError(found.takeError());
    addresses.push_back(found->getAddress().toPtr<void*>());
  }
  return addresses;
}

}  // namespace jitc::cpu
