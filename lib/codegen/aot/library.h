#pragma once

#include <memory>
#include <string_view>

#include "absl/types/span.h"
#include "llvm/Support/MemoryBuffer.h"

#include "artifact/artifact.h"
#include "support/status.h"

namespace jitc::aot {

// A static library of a model and the runtime. The variants are one program, the best first: for
// levels of one architecture, or for one GPU. The runtime's symbols end with its hash, so libraries
// that are linked together share it if it is the same, and otherwise keep apart.
absl::StatusOr<std::unique_ptr<llvm::MemoryBuffer>> MakeLibrary(
    std::string_view name, absl::Span<const Artifact* const> variants);

}  // namespace jitc::aot
