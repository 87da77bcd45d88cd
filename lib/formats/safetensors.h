#pragma once

#include <map>
#include <string>

#include "graph/literal.h"
#include "support/status.h"

namespace jitc {

// Arrays by name. One that jitc cannot hold is an error only if it is asked for.
using Weights = std::map<std::string, absl::StatusOr<Literal>, std::less<>>;

// The arrays refer to a mapping of the file, which lasts as long as any of them.
absl::StatusOr<Weights> MapSafetensors(const std::string& path);

}  // namespace jitc
