// What a file holds, in any of the formats.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

struct Tiling;
// Null for an array that every partition holds whole.
using Tilings = std::vector<std::shared_ptr<const Tiling>>;

inline constexpr int64_t kMaxRanks = 1 << 16;

// The launches of one program. A rank is `replica * partitions + partition`.
struct DeviceGrid {
  int64_t replicas = 1;
  int64_t partitions = 1;
};

struct Module {
  GraphPtr graph;
  // Pairs of a parameter and the result that may take its memory.
  std::vector<std::pair<int, int>> aliases;
  // By parameter and axis: the most that an unknown dimension may be. The graph asserts it.
  std::map<std::pair<size_t, size_t>, int64_t> bounds;
  std::vector<std::string> result_names;  // Empty if the format has none.
  // With several partitions, the graph's arrays are tiles of the module's. Otherwise empty.
  Tilings parameter_tilings;
  Tilings result_tilings;
};

// Tells the format by the bytes. Other files that they refer to are looked for beside `path`.
// With a `grid`, the graph is the one that each of its ranks runs.
absl::StatusOr<Module> ReadModule(std::string_view bytes, std::string_view file_name,
                                  const std::optional<std::string>& path = std::nullopt,
                                  std::optional<DeviceGrid> grid = std::nullopt);

absl::StatusOr<Module> LoadModule(const std::string& path);

}  // namespace jitc
