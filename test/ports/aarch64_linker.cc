#include "test/ports/aarch64_linker.h"

#include <memory>
#include <utility>
#include <vector>

#include "llvm/ExecutionEngine/JITLink/JITLink.h"

#include "test/ports/aarch64_process.h"

namespace jitc::aarch64 {
namespace {

namespace jitlink = llvm::jitlink;
using llvm::orc::ExecutorAddr;

absl::Status LinkError(llvm::Error error) {
  return Internal("cannot link AArch64 code: {}", llvm::toString(std::move(error)));
}

// Code is written where the runner will execute it, and stays, so there is nothing to finish or
// free.
class SharedMemory final : public jitlink::JITLinkMemoryManager {
 public:
  void allocate(const jitlink::JITLinkDylib*, jitlink::LinkGraph& graph,
                OnAllocatedFunction done) override {
    jitlink::BasicLayout layout(graph);
    for (auto& [group, segment] : layout.segments()) {
      segment.WorkingMem = Process::Get().AllocateCode(segment.ContentSize + segment.ZeroFillSize,
                                                       segment.Alignment.value());
      segment.Addr = ExecutorAddr::fromPtr(segment.WorkingMem);
    }
    if (llvm::Error error = layout.apply()) return done(std::move(error));
    done(std::make_unique<Allocation>());
  }

  void deallocate(std::vector<FinalizedAlloc>, OnDeallocatedFunction done) override {
    done(llvm::Error::success());
  }

 private:
  struct Allocation final : InFlightAlloc {
    void abandon(OnAbandonedFunction done) override { done(llvm::Error::success()); }
    void finalize(OnFinalizedFunction done) override { done(FinalizedAlloc()); }
  };
};

class Context final : public jitlink::JITLinkContext {
 public:
  Context(SharedMemory& memory, const std::string& symbol, absl::StatusOr<uint64_t>& address)
      : JITLinkContext(nullptr), memory_(memory), symbol_(symbol), address_(address) {}

  jitlink::JITLinkMemoryManager& getMemoryManager() override { return memory_; }

  void lookup(const LookupMap& symbols,
              std::unique_ptr<jitlink::JITLinkAsyncLookupContinuation> rest) override {
    jitlink::AsyncLookupResult found;
    for (const auto& [name, flags] : symbols) {
      const uint64_t address = Process::Get().AddressOf(*name);
      if (address == 0) return rest->run(llvm::createStringError("it calls " + *name));
      found[name] = {ExecutorAddr(address), llvm::JITSymbolFlags::Exported};
    }
    rest->run(std::move(found));
  }

  llvm::Error notifyResolved(jitlink::LinkGraph& graph) override {
    const jitlink::Symbol* symbol = graph.findDefinedSymbolByName(graph.intern(symbol_));
    if (symbol == nullptr) return llvm::createStringError("it does not define " + symbol_);
    address_ = symbol->getAddress().getValue();
    return llvm::Error::success();
  }

  void notifyFailed(llvm::Error error) override { address_ = LinkError(std::move(error)); }
  void notifyFinalized(jitlink::JITLinkMemoryManager::FinalizedAlloc) override {}

 private:
  SharedMemory& memory_;
  const std::string& symbol_;
  absl::StatusOr<uint64_t>& address_;
};

}  // namespace

absl::StatusOr<uint64_t> Link(const std::string& object, const std::string& symbol) {
  const auto names = std::make_shared<llvm::orc::SymbolStringPool>();
  auto graph = jitlink::createLinkGraphFromObject({object, symbol}, names);
  if (!graph) return LinkError(graph.takeError());
  SharedMemory memory;
  absl::StatusOr<uint64_t> address;
  jitlink::link(std::move(*graph), std::make_unique<Context>(memory, symbol, address));
  return address;
}

}  // namespace jitc::aarch64
