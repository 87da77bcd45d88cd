#include "compiler/export/dump.h"

#include <chrono>
#include <system_error>
#include <utility>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/raw_ostream.h"

#include "compiler/export/export.h"
#include "compiler/files.h"
#include "lower/program.h"
#include "passes/pipeline.h"

namespace jitc {
namespace {

using Clock = std::chrono::steady_clock;

absl::Status CannotWrite(const std::string& path, const std::string& cause) {
  return Unavailable("cannot write the dump to '{}': {}", path, cause);
}

// Takes the first free number, so that compiles in many threads or processes stay apart.
absl::StatusOr<std::string> NewFolder(const std::string& parent) {
  std::error_code error = llvm::sys::fs::create_directories(parent);
  for (int number = 0; !error || error == std::errc::file_exists; ++number) {
    std::string path = fmt::format("{}/compile-{}", parent, number);
    error = llvm::sys::fs::create_directory(path, /*IgnoreExisting=*/false);
    if (!error) return path;
  }
  return CannotWrite(parent, error.message());
}

// The first error sticks.
class Dump {
 public:
  Dump(std::string folder, const PrintOptions& options)
      : folder_(std::move(folder)), options_(options) {}

  const absl::Status& status() const { return status_; }

  void AddGraph(std::string_view pass, const Graph& graph) {
    AddFile(pass, "mlir", PrintStableHlo(graph, options_));
  }

  void AddFile(std::string_view pass, std::string_view extension,
               const absl::StatusOr<std::string>& text) {
    status_.Update(text.status());
    if (text.ok()) Write(fmt::format("{:02}-{}.{}", file_count_++, pass, extension), *text);
  }

  void AddTime(std::string_view pass, Clock::duration time) {
    times_ += fmt::format("{:<20}{:>12.3f} ms\n", pass,
                          std::chrono::duration<double, std::milli>(time).count());
    Write("times.txt", times_);
  }

  template <typename Run>
  auto Timed(std::string_view pass, Run run) {
    const Clock::time_point start = Clock::now();
    auto result = run();
    AddTime(pass, Clock::now() - start);
    return result;
  }

 private:
  // llvm::writeToOutput would install signal handlers.
  void Write(const std::string& name, const std::string& text) {
    const std::string path = folder_ + "/" + name;
    const std::error_code error = WriteAtomically(path, text);
    if (error) status_.Update(CannotWrite(path, error.message()));
  }

  std::string folder_;
  PrintOptions options_;
  int file_count_ = 0;
  std::string times_;
  absl::Status status_;
};

absl::Status DumpBackend(const Backend& backend, const BackendRequest& request,
                         const PrintOptions& options, Dump& dump) {
  const auto text = [&](Stage stage) {
    return ExportProgram(backend, request, stage, Format::kText, options);
  };
  JITC_RETURN_IF_ERROR(dump.Timed("fuse", [&] { return backend.lower(request); }).status());
  dump.AddFile("fuse", "mlir", text(Stage::kOptimized));
  dump.AddFile("kernels", "txt", text(Stage::kKernels));
  dump.AddFile("llvm", "ll", text(Stage::kLlvm));
  JITC_RETURN_IF_ERROR(
      dump.Timed("fuse-and-generate", [&] { return backend.compile(request); }).status());
  dump.AddFile("llvm-optimized", "ll", text(Stage::kLlvmOptimized));
  const bool is_ptx = backend.name == "cuda";
  dump.AddFile("code", is_ptx ? "ptx" : "s", text(is_ptx ? Stage::kPtx : Stage::kAsm));
  return dump.status();
}

}  // namespace

absl::Status DumpPasses(
    const std::string& parent, const GraphPtr& graph,
    absl::FunctionRef<absl::StatusOr<Specialized>()> specialize, const Backend& backend,
    absl::FunctionRef<absl::StatusOr<BackendRequest>(const Specialized&)> make_request,
    const PrintOptions& options) {
  JITC_ASSIGN_OR_RETURN(std::string folder, NewFolder(parent));
  Dump dump(std::move(folder), options);
  dump.AddGraph("input", *graph);
  JITC_ASSIGN_OR_RETURN(const Specialized specialized, dump.Timed("specialize", specialize));
  dump.AddGraph("specialize", *specialized.graph);
  if (backend.compile == nullptr) return dump.status();

  const auto observe = [&](std::string_view pass, const GraphPtr& result, Clock::duration time) {
    dump.AddTime(pass, time);
    dump.AddGraph(pass, *result);
  };
  JITC_ASSIGN_OR_RETURN(const GraphPtr claimed, backend.claim_ops(specialized.graph));
  JITC_RETURN_IF_ERROR(Optimize(claimed, observe).status());
  JITC_ASSIGN_OR_RETURN(const BackendRequest request, make_request(specialized));
  return DumpBackend(backend, request, options, dump);
}

}  // namespace jitc
