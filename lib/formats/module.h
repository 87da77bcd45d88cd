// What a file holds, in any of the formats.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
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
  std::vector<std::string> result_names;  // Empty if the format has none.
};

// Tells the format by the bytes. Other files that they refer to are looked for beside `path`.
absl::StatusOr<Module> ReadModule(std::string_view bytes, std::string_view file_name,
                                  const std::optional<std::string>& path = std::nullopt);

absl::StatusOr<Module> LoadModule(const std::string& path);

}  // namespace jitc
