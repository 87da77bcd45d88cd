#pragma once

#include <cstdint>
#include <string>

#include "support/status.h"

namespace jitc::aarch64 {

// Links `object` into the runner's memory with JITLink, as ORC would on an AArch64 host, and
// returns the address of `symbol`. It may call only cpu::RuntimeSymbols().
absl::StatusOr<uint64_t> Link(const std::string& object, const std::string& symbol);

}  // namespace jitc::aarch64
