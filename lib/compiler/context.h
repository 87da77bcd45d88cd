// The compiler's front door.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "artifact/artifact.h"
#include "codegen/backend.h"
#include "compiler/cache/caches.h"
#include "compiler/large_stack.h"
#include "compiler/options.h"
#include "graph/graph.h"
#include "runtime/device.h"
#include "runtime/executable.h"
#include "runtime/thread_pool.h"
#include "support/status.h"

namespace jitc {

struct ContextOptions {
  int thread_count = 0;  // 0: one for each processor that the caller may use.
  Logger log;            // May be null.
  // With either of these two, jitc starts no thread, and compiles on the caller's alone.
  bool calling_thread_only = false;
  ThreadPool::Scheduler scheduler;
  Allocator allocator;
  CodeVisibility visibility;
  CacheOptions caches;
};

// What compiles and launches share. Every method may be called from many threads at once, and
// nothing that one returns refers to the context.
class Context {
 public:
  explicit Context(ContextOptions options = {});

  int thread_count() const { return environment_.threads->thread_count(); }
  CustomCallRegistry& custom_calls() const { return *environment_.custom_calls; }
  const Logger& log() const { return log_; }
  Caches& caches() const { return *caches_; }

  // `kind` is "cpu", "cuda" or "reference".
  absl::StatusOr<int> CountDevices(std::string_view kind) const;
  // `name` is a target's, or "cuda:N" for the GPU of that ordinal.
  absl::StatusOr<std::shared_ptr<Device>> OpenDevice(std::string_view name) const;

  // `target` is "cpu", "cpu:ARCH", "cuda", "cuda:sm_NN" or "reference". No device is needed.
  absl::StatusOr<std::shared_ptr<const Artifact>> Compile(const GraphPtr& graph,
                                                          std::string_view target,
                                                          const CompileOptions& options = {}) const;
  absl::StatusOr<std::unique_ptr<Executable>> CompileAndLoad(
      const GraphPtr& graph, std::shared_ptr<Device> device,
      const CompileOptions& options = {}) const;
  absl::StatusOr<std::unique_ptr<Executable>> Load(std::shared_ptr<const Artifact> artifact,
                                                   std::shared_ptr<Device> device) const;

  // The program as it is at one stage of compiling.
  absl::StatusOr<std::string> Export(const GraphPtr& graph, std::string_view target, Stage stage,
                                     Format format = Format::kText,
                                     const CompileOptions& options = {}) const;

 private:
  absl::Status DumpIfAsked(const GraphPtr& graph, const BackendChoice& choice,
                           const CompileOptions& options) const;

  // These run on a large stack.
  absl::StatusOr<Artifact> MakeArtifact(const GraphPtr& graph, const BackendChoice& choice,
                                        const CompileOptions& options,
                                        const KernelCache& kernel_cache) const;
  absl::StatusOr<std::string> PrintStage(const GraphPtr& graph, std::string_view target,
                                         Stage stage, Format format,
                                         const CompileOptions& options) const;
  absl::StatusOr<BackendRequest> MakeRequest(const Specialized& specialized,
                                             const BackendChoice& choice,
                                             const CompileOptions& options) const;

  DeviceEnvironment environment_;
  StackOf compile_stack_;
  std::shared_ptr<ThreadPool> threads_;  // For compiling.
  Logger log_;
  std::shared_ptr<Caches> caches_;
};

}  // namespace jitc
