#pragma once

#include <string>
#include <string_view>
#include <system_error>

#include "llvm/Support/FileSystem.h"

namespace jitc {

// Writes a temporary file of the same folder and extension, and renames it. There is no fsync.
std::error_code WriteAtomically(const std::string& path, std::string_view bytes,
                                unsigned permissions = llvm::sys::fs::all_read |
                                                       llvm::sys::fs::all_write);

}  // namespace jitc
