#pragma once

#include <cstdint>
#include <string_view>

namespace jitc::aot {

struct CompressedRuntime {
  std::string_view zstd;
  uint64_t size = 0;  // Once it is decompressed.
};

// An archive that cmake/aot_runtime.cmake has built and embedded. `name` is a kind of device and
// the architecture that calls it, as in "cpu_aarch64". Empty if this build has none.
CompressedRuntime EmbeddedRuntime(std::string_view name);

}  // namespace jitc::aot
