#include "codegen/cuda/toolkit.h"

#include <cstdlib>
#include <optional>
#include <vector>

#include "absl/strings/str_split.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FileUtilities.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Regex.h"
#include "llvm/Support/raw_ostream.h"

namespace jitc::cuda {
namespace {

constexpr const char* kUsualFolders[] = {"/usr/local/cuda", "/opt/cuda", "/usr/lib/cuda"};
constexpr std::string_view kLibdevice = "nvvm/libdevice/libdevice.10.bc";

std::vector<std::string> FoldersToSearch(const std::string& named) {
  if (named == kNoToolkit) return {};
  if (!named.empty()) return {named};
  std::vector<std::string> folders;
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"}) {
    const char* folder = std::getenv(variable);
    if (folder != nullptr && *folder != '\0') folders.emplace_back(folder);
  }
  folders.insert(folders.end(), std::begin(kUsualFolders), std::end(kUsualFolders));
  return folders;
}

std::string FindFile(const std::vector<std::string>& folders, std::string_view name) {
  for (const std::string& folder : folders) {
    std::string path = fmt::format("{}/{}", folder, name);
    if (llvm::sys::fs::is_regular_file(path)) return path;
  }
  return "";
}

// A bare name is looked for in the toolkit and then, unless that was named, on PATH.
absl::StatusOr<std::string> FindPtxas(const std::vector<std::string>& folders, bool is_named,
                                      const std::string& name) {
  const bool is_bare = name.find('/') == std::string::npos;
  std::string path = is_bare ? FindFile(folders, "bin/" + name) : name;
  if (path.empty()) {
    if (is_named)
      return Unavailable("cuda_data_dir names '{}', which lacks bin/{}", folders[0], name);
    if (const auto found = llvm::sys::findProgramByName(name)) path = *found;
  }
  if (!llvm::sys::fs::can_execute(path)) {
    return Unavailable("ptxas_path names '{}', which is not a program that can be run", name);
  }
  return path;
}

absl::StatusOr<std::string> WriteTemporaryFile(std::string_view suffix, std::string_view text) {
  int descriptor = 0;
  llvm::SmallString<128> path;
  std::error_code error = llvm::sys::fs::createTemporaryFile("jitc", suffix, descriptor, path);
  if (error) return Unavailable("cannot make a temporary file for ptxas: {}", error.message());
  llvm::raw_fd_ostream file(descriptor, /*shouldClose=*/true);
  file << text;
  file.close();
  file.clear_error();  // It would abort otherwise. ptxas reports a file that was cut short.
  return std::string(path);
}

// Returns all that ptxas prints.
absl::StatusOr<std::string> RunPtxas(const std::string& ptxas, int capability,
                                     std::string_view ptx) {
  JITC_ASSIGN_OR_RETURN(const std::string input, WriteTemporaryFile("ptx", ptx));
  const llvm::FileRemover remove_input(input);
  JITC_ASSIGN_OR_RETURN(const std::string cubin, WriteTemporaryFile("cubin", ""));
  const llvm::FileRemover remove_cubin(cubin);
  JITC_ASSIGN_OR_RETURN(const std::string log, WriteTemporaryFile("log", ""));
  const llvm::FileRemover remove_log(log);

  const std::string architecture = fmt::format("--gpu-name=sm_{}", capability);
  const std::optional<llvm::StringRef> redirects[] = {"", log, log};
  std::string failure;
  const int status =
      llvm::sys::ExecuteAndWait(ptxas, {ptxas, "--verbose", architecture, "-o", cubin, input},
                                std::nullopt, redirects, 0, 0, &failure);
  const auto printed = llvm::MemoryBuffer::getFile(log);
  std::string output = printed ? (*printed)->getBuffer().str() : "";
  if (status != 0) return Unavailable("{} failed: {}{}", ptxas, failure, output);
  return output;
}

// The number that comes before `what` in `text`. ptxas leaves out some that are 0.
std::string NumberOf(std::string_view what, std::string_view text) {
  llvm::SmallVector<llvm::StringRef, 2> groups;
  return llvm::Regex(fmt::format("([0-9]+) {}", what)).match(text, &groups) ? groups[1].str() : "0";
}

}  // namespace

absl::StatusOr<Toolkit> FindToolkit(const BackendOptions& options) {
  const std::string& named = options.cuda_data_dir;
  const std::vector<std::string> folders = FoldersToSearch(named);
  Toolkit toolkit{.libdevice = FindFile(folders, kLibdevice)};
  const bool is_named = !named.empty() && named != kNoToolkit;
  if (toolkit.libdevice.empty() && is_named) {
    return Unavailable("cuda_data_dir names '{}', which lacks {}", named, kLibdevice);
  }
  if (!options.ptxas_path.empty()) {
    JITC_ASSIGN_OR_RETURN(toolkit.ptxas, FindPtxas(folders, is_named, options.ptxas_path));
  }
  return toolkit;
}

absl::Status LogResources(const Toolkit& toolkit, const Target& target, std::string_view ptx,
                          const Logger& log) {
  JITC_ASSIGN_OR_RETURN(const std::string output, RunPtxas(toolkit.ptxas, target.capability, ptx));
  const std::vector<std::string> reports = absl::StrSplit(output, "entry function '");
  for (const std::string_view report : absl::MakeSpan(reports).subspan(1)) {
    const std::string spilled = NumberOf("bytes spill stores", report);
    log(spilled == "0" ? LogLevel::kInfo : LogLevel::kWarning,
        fmt::format("{}: {} registers, {} bytes spilled, {} bytes of shared memory",
                    report.substr(0, report.find('\'')), NumberOf("registers", report), spilled,
                    NumberOf("bytes smem", report)));
  }
  return absl::OkStatus();
}

}  // namespace jitc::cuda
