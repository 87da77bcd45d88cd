#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/module.h"
#include "formats/safetensors.h"

namespace jitc {

// The module with a constant for each parameter that has a weight. With `inputs`, just those
// parameters stay, and those with no name; any other must have a weight.
absl::StatusOr<Module> BindWeights(const Module& module, const Weights& weights,
                                   const std::optional<std::vector<std::string>>& inputs);

}  // namespace jitc
