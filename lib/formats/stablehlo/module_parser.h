// The top level of MLIR text: the module, its functions, aliases and resources.
#pragma once

#include <string_view>

#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo {

// Fills `module`, which then refers to `text`.
absl::Status ParseModule(std::string_view text, MlirModule& module);

}  // namespace jitc::stablehlo
