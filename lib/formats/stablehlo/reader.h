// StableHLO to a graph: as text, as a portable artifact, or within JAX's Exported.serialize().
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "formats/module.h"
#include "support/status.h"

namespace jitc {

// The data of a dense_resource that the module itself lacks.
struct Resource {
  std::string name;
  std::string_view bytes;
};

inline constexpr size_t kMaxModuleTextBytes = 2'000'000'000;
// Of brackets, regions and tuples within one function. Calls do not count.
inline constexpr int kMaxTextNesting = 200;

// Reads the function `@main`, or the only public one, and those that it calls. Tuples are
// flattened, in the signature too. Errors and nodes carry their position in `text`. In
// bytecode that is the source location stored with the op, or else line 1 and its offset plus one.
// With a `grid`, the graph is one rank's. Without, shardings are ignored where the whole program
// can run on one device.
absl::StatusOr<Module> ReadStableHlo(std::string_view text, std::string_view file_name,
                                     absl::Span<const Resource> resources = {},
                                     std::optional<DeviceGrid> grid = std::nullopt);

}  // namespace jitc
