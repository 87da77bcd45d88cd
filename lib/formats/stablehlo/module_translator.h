// A parsed module to a graph: finds the entry point and orders the functions that it reaches.
#pragma once

#include <optional>

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/reader.h"
#include "support/status.h"

namespace jitc::stablehlo {

absl::StatusOr<Module> TranslateModule(MlirModule& module, std::optional<DeviceGrid> grid);

}  // namespace jitc::stablehlo
