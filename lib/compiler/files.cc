#include "compiler/files.h"

#include <unistd.h>

#include <tuple>

#include "fmt/format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"

namespace jitc {

// llvm::sys::fs::TempFile would install signal handlers.
std::error_code WriteAtomically(const std::string& path, std::string_view bytes,
                                unsigned permissions) {
  namespace fs = llvm::sys::fs;
  const std::string_view extension = llvm::sys::path::extension(path);
  const std::string temporary = fmt::format(
      "{}-{}.tmp{}", path.substr(0, path.size() - extension.size()), gettid(), extension);
  int descriptor = -1;
  std::error_code error =
      fs::openFileForWrite(temporary, descriptor, fs::CD_CreateNew, fs::OF_None, permissions);
  if (!error) {
    llvm::raw_fd_ostream stream(descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
    stream << bytes;
    stream.close();
    error = stream.error();
    stream.clear_error();  // Or its destructor aborts.
  }
  if (!error) error = fs::rename(temporary, path);
  if (error) std::ignore = fs::remove(temporary);
  return error;
}

}  // namespace jitc
