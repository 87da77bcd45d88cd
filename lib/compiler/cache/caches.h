// A context's caches, and the order in which a compile asks them.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>

#include "absl/functional/function_ref.h"

#include "artifact/artifact.h"
#include "codegen/backend.h"
#include "compiler/backends.h"
#include "compiler/cache/disk_cache.h"
#include "compiler/cache/memory_cache.h"
#include "compiler/large_stack.h"
#include "compiler/options.h"

namespace jitc {

enum class CacheKind : uint8_t { kFunctions, kPrograms, kKernels, kDisk };

struct CacheOptions {
  // In bytes, for each CacheKind. 0 turns a cache off.
  std::array<uint64_t, 4> limits = {512 << 20, 256 << 20, 64 << 20, 1 << 30};
  std::optional<std::string> folder;  // Empty: no disk cache. Absent: as JITC_CACHE_DIR says.

  uint64_t& limit(CacheKind kind) { return limits[static_cast<size_t>(kind)]; }
};

// An estimate of the memory that it keeps alive, beyond the blobs that something else keeps.
uint64_t BytesHeldBy(const Artifact& artifact, absl::Span<const SharedBlob> kept_anyway = {});

class Caches {
 public:
  Caches(CacheOptions options, const Logger& log);

  // Looks in memory, then on disk, and then calls `compile` on a large stack. The artifact's graph
  // is `graph`, or one that differs only in names and locations.
  absl::StatusOr<std::shared_ptr<const Artifact>> FindOrCompile(
      const GraphPtr& graph, const BackendChoice& choice, const CompileOptions& options,
      StackOf stack, absl::FunctionRef<absl::StatusOr<Artifact>(const KernelCache&)> compile);

  MemoryCache& executables() { return executables_; }
  MemoryCache& result_dims() { return result_dims_; }

  CacheStatistics statistics(CacheKind kind);
  void ClearMemory();

 private:
  KernelCache KernelsFor(const std::string& environment_key);

  MemoryCache executables_;
  MemoryCache result_dims_;
  MemoryCache programs_;
  MemoryCache kernels_;
  std::optional<DiskCache> disk_;
};

}  // namespace jitc
