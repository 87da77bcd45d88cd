#pragma once

#include <string_view>

namespace jitc::aot {

// An archive that cmake/aot_runtime.cmake has built and embedded. `name` is a kind of device and
// the architecture that calls it, as in "cpu_aarch64". Empty if this build has none.
std::string_view EmbeddedRuntime(std::string_view name);

}  // namespace jitc::aot
