// What a target gives the compiler. lib/compiler holds the table of back ends.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "absl/functional/function_ref.h"

#include "artifact/artifact.h"
#include "artifact/signature.h"
#include "graph/graph.h"
#include "runtime/device.h"
#include "runtime/environment.h"
#include "runtime/thread_pool.h"
#include "support/status.h"

namespace jitc {

struct Program;

struct BackendOptions {
  bool fast_compile = false;
  bool deterministic_scatter = false;
  bool tf32 = false;
  bool embed_ir = false;
  std::string cuda_data_dir;  // Empty: search the usual places.
  std::string ptxas_path;     // If set, each kernel's use of resources is logged.
};

enum class LogLevel : uint8_t { kInfo, kWarning };
using Logger = std::function<void(LogLevel, const std::string&)>;

// The forms that can be exported, in pipeline order. Back ends print those from kLlvm on.
enum class Stage : uint8_t {
  kInput,
  kGraph,
  kOptimized,
  kKernels,
  kLlvm,
  kLlvmOptimized,
  kAsm,
  kPtx
};
enum class Format : uint8_t { kText, kBytecode, kJson, kDot };

// One kernel, compiled on its own.
struct KernelCode {
  std::string code;
  int64_t task_count = 1;
  int64_t scratch_bytes = 0;
  int64_t min_shared_tasks = 0;
};

// Finds the code for `listing`, or else calls `compile`. With the target and the options, the
// listing must decide the code.
using KernelCache = std::function<absl::StatusOr<std::shared_ptr<const KernelCode>>(
    std::string_view listing, absl::FunctionRef<absl::StatusOr<KernelCode>()> compile)>;

struct BackendRequest {
  GraphPtr graph;  // Optimised: core ops only.
  // Has the caller's types, so a complex array here is a real one of the same bytes in `graph`.
  Signature signature;
  std::string architecture;  // What follows the colon in the target's name. Empty: the default.
  BackendOptions options;
  Logger log;           // Never null.
  ThreadPool* threads;  // Never null. For compiling in parallel; code must not depend on its size.
  KernelCache kernel_cache;  // May be null.
  // For exports; may be null. The program's temporaries start with those of Backend::lower.
  std::function<void(const Program&)> on_memory_planned;
};

// These functions may be called from many threads at once.
struct Backend {
  std::string_view name;  // "cpu"
  // The compiler fills in the artifact's signature and source.
  absl::StatusOr<Artifact> (*compile)(const BackendRequest& request);
  // The first step of `compile`.
  absl::StatusOr<Program> (*lower)(const BackendRequest& request);
  absl::StatusOr<std::string> (*print)(const BackendRequest& request, Stage stage);
  // `suffix` is what follows the colon in the device's name, or empty.
  absl::StatusOr<std::shared_ptr<Device>> (*open_device)(std::string_view suffix,
                                                         const DeviceEnvironment& environment);
  // Null if there is always exactly one.
  absl::StatusOr<int> (*count_devices)() = nullptr;
  // Stands for all that the code takes from the target and from files, such as libdevice.
  absl::StatusOr<std::string> (*identify)(std::string_view architecture,
                                          const BackendOptions& options) = nullptr;
  // Whether a device of one architecture runs code that was compiled for another.
  bool (*can_run)(std::string_view device, std::string_view code) = nullptr;
  // Hides the ops that the back end runs whole from the passes, which would decompose them.
  absl::StatusOr<GraphPtr> (*claim_ops)(const GraphPtr& specialized) =
      [](const GraphPtr& specialized) -> absl::StatusOr<GraphPtr> { return specialized; };
};

}  // namespace jitc
