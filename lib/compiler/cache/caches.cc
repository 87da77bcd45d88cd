#include "compiler/cache/caches.h"

#include <cstdlib>
#include <utility>

#include "absl/container/flat_hash_set.h"

#include "compiler/cache/envelope.h"
#include "compiler/cache/key.h"
#include "compiler/source.h"

namespace jitc {
namespace {

constexpr uint64_t kResultDimsLimit = 4 << 20;

// Of the graphs and blobs that have been counted.
using Seen = absl::flat_hash_set<const void*>;

uint64_t BytesHeldBy(const SharedBlob& blob, Seen& seen) {
  if (blob == nullptr) return 0;
  return !blob->is_large() || seen.insert(blob.get()).second ? blob->size() : 0;
}

uint64_t BytesHeldBy(const Graph& graph, Seen& seen) {
  if (!seen.insert(&graph).second) return 0;
  uint64_t bytes = sizeof graph;
  for (const Node& node : graph.nodes()) {
    bytes += sizeof node + node.attrs.entries().size() * sizeof(Attribute);
    if (node.op == Op::kConstant) bytes += BytesHeldBy(node.attrs.literal().blob(), seen);
    for (const GraphPtr& region : node.regions) bytes += BytesHeldBy(*region, seen);
  }
  return bytes;
}

std::string FolderFor(const CacheOptions& options) {
  const char* variable = secure_getenv("JITC_CACHE_DIR");
  return options.folder.value_or(variable != nullptr ? variable : "");
}

// These ask to see what only a compile shows.
bool WatchesCompile(const CompileOptions& options) {
  return !options.dump_dir.empty() || !options.backend.ptxas_path.empty();
}

}  // namespace

uint64_t BytesHeldBy(const Artifact& artifact, absl::Span<const SharedBlob> kept_anyway) {
  Seen seen;
  for (const SharedBlob& blob : kept_anyway) seen.insert(blob.get());
  uint64_t bytes = sizeof artifact + BytesHeldBy(*artifact.source->graph, seen) +
                   artifact.llvm_ir.size() + artifact.steps.size() * sizeof(Step) +
                   artifact.kernels.size() * sizeof(CompiledKernel);
  for (const std::string& code : artifact.code) bytes += code.size();
  for (const Constant& constant : artifact.constants) bytes += BytesHeldBy(constant.blob, seen);
  return bytes;
}

// A function that could not keep its one large executable would compile on every call.
Caches::Caches(CacheOptions options, const Logger& log)
    : executables_(options.limit(CacheKind::kFunctions), MemoryCache::Oversized::kKeepAlone),
      result_dims_(executables_.enabled() ? kResultDimsLimit : 0),
      programs_(options.limit(CacheKind::kPrograms)),
      kernels_(options.limit(CacheKind::kKernels)) {
  const std::string folder = FolderFor(options);
  if (folder.empty() || options.limit(CacheKind::kDisk) == 0) return;
  if (BuildId().empty()) {
    log(LogLevel::kWarning, "the disk cache is off, because jitc was linked without --build-id");
  } else {
    disk_.emplace(folder, options.limit(CacheKind::kDisk), log);
  }
}

absl::StatusOr<std::shared_ptr<const Artifact>> Caches::FindOrCompile(
    const GraphPtr& graph, const BackendChoice& choice, const CompileOptions& options,
    StackOf stack, absl::FunctionRef<absl::StatusOr<Artifact>(const KernelCache&)> compile) {
  const auto share = [&](Artifact artifact) {
    artifact.source = std::make_shared<Source>(Source{graph, options.backend});
    return std::make_shared<const Artifact>(std::move(artifact));
  };
  if (WatchesCompile(options) || !(programs_.enabled() || kernels_.enabled() || disk_)) {
    JITC_ASSIGN_OR_RETURN(Artifact artifact,
                          ComputeOnLargeStack([&] { return compile(nullptr); }, stack));
    return share(std::move(artifact));
  }
  JITC_ASSIGN_OR_RETURN(const std::string target,
                        choice.backend->identify(choice.suffix, options.backend));
  const std::string environment_key = EnvironmentKey(BuildId(), target, options.backend);
  const std::string key = ProgramKey(environment_key, *graph, options);
  const auto compile_and_store = [&] {
    absl::StatusOr<Artifact> artifact = compile(KernelsFor(environment_key));
    if (artifact.ok() && disk_) disk_->Store(key, *artifact, LargeBlobsOf(*graph));
    return artifact;
  };
  return programs_.GetOrMake<Artifact>(key, [&]() -> absl::StatusOr<MemoryCache::Item> {
    std::optional<Artifact> artifact =
        disk_ ? disk_->Load(key, LargeBlobsOf(*graph)) : std::nullopt;
    if (!artifact) {
      JITC_ASSIGN_OR_RETURN(artifact, ComputeOnLargeStack(compile_and_store, stack));
    }
    const std::shared_ptr<const Artifact> shared = share(*std::move(artifact));
    return MemoryCache::Item{shared, BytesHeldBy(*shared)};
  });
}

KernelCache Caches::KernelsFor(const std::string& environment_key) {
  if (!kernels_.enabled()) return nullptr;
  return [this, environment_key](std::string_view listing,
                                 absl::FunctionRef<absl::StatusOr<KernelCode>()> compile) {
    const auto make = [&]() -> absl::StatusOr<MemoryCache::Item> {
      JITC_ASSIGN_OR_RETURN(KernelCode kernel, compile());
      const uint64_t bytes = sizeof kernel + kernel.code.size();
      return MemoryCache::Item{std::make_shared<KernelCode>(std::move(kernel)), bytes};
    };
    return kernels_.GetOrMake<KernelCode>(Digest({environment_key, listing}), make);
  };
}

CacheStatistics Caches::statistics(CacheKind kind) {
  if (kind == CacheKind::kDisk) return disk_ ? disk_->statistics() : CacheStatistics();
  if (kind == CacheKind::kFunctions) return executables_.statistics();
  return (kind == CacheKind::kPrograms ? programs_ : kernels_).statistics();
}

void Caches::ClearMemory() {
  for (MemoryCache* cache : {&executables_, &result_dims_, &programs_, &kernels_}) {
    cache->EraseKeysWithPrefix("");
  }
}

}  // namespace jitc
