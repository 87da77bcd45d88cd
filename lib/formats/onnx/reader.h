// ONNX to a graph.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "formats/module.h"

namespace jitc {

bool LooksLikeOnnx(std::string_view bytes);

// The parameters are the inputs that have no initialiser. A node's position is its number in the
// file, as a line. External data are looked for beside `path`.
absl::StatusOr<Module> ReadOnnx(std::string_view bytes, std::string_view file_name,
                                const std::optional<std::string>& path);

}  // namespace jitc
