// StableHLO to a graph: as text, as a portable artifact, or within JAX's Exported.serialize().
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

struct Module {
  GraphPtr graph;
  // Pairs of a parameter and the result that may take its memory (`tf.aliasing_output`).
  std::vector<std::pair<int, int>> aliases;
  // By parameter and axis: the most that an unknown dimension may be. The graph asserts it.
  std::map<std::pair<size_t, size_t>, int64_t> bounds;
};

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
// Sharding is ignored: the whole program runs on one device.
absl::StatusOr<Module> ReadStableHlo(std::string_view text, std::string_view file_name,
                                     absl::Span<const Resource> resources = {});

}  // namespace jitc
