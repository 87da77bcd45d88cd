#include "tools/files.h"

#include <system_error>
#include <tuple>

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Signals.h"

#include "tools/api.h"

namespace jitc::tool {
namespace {

void CheckFile(std::error_code error, std::string_view action, const std::string& path) {
  if (error) Fail("cannot {} '{}': {}", action, path, error.message());
}

}  // namespace

std::unique_ptr<llvm::MemoryBuffer> ReadFile(const std::string& path) {
  auto file = llvm::MemoryBuffer::getFileOrSTDIN(path, /*IsText=*/false,
                                                 /*RequiresNullTerminator=*/false);
  CheckFile(file.getError(), "read", path);
  return std::move(*file);
}

OutputFolder::OutputFolder(std::string path) : path_(std::move(path)) {
  CheckFile(llvm::sys::fs::create_directories(path_), "create the folder", path_);
}

OutputFolder::~OutputFolder() {
  for (const Draft& draft : drafts_) std::ignore = llvm::sys::fs::remove(draft.temporary_path);
}

void OutputFolder::Write(const std::string& name,
                         absl::FunctionRef<void(llvm::raw_ostream&)> write) {
  const Draft draft = {fmt::format("{}/.{}.{}", path_, name, llvm::sys::Process::getProcessId()),
                       fmt::format("{}/{}", path_, name)};
  if (llvm::sys::fs::is_directory(draft.final_path)) {
    CheckFile(std::make_error_code(std::errc::is_a_directory), "write", draft.final_path);
  }
  llvm::sys::RemoveFileOnSignal(draft.temporary_path);
  std::error_code error;
  llvm::raw_fd_ostream out(draft.temporary_path, error);
  CheckFile(error, "write", draft.final_path);
  drafts_.push_back(draft);
  write(out);
  out.close();
  error = out.error();
  out.clear_error();  // The stream aborts the process over an error that is left in it.
  CheckFile(error, "write", draft.final_path);
}

void OutputFolder::Commit() {
  for (const Draft& draft : drafts_) {
    CheckFile(llvm::sys::fs::rename(draft.temporary_path, draft.final_path), "write",
              draft.final_path);
  }
  drafts_.clear();
}

}  // namespace jitc::tool
