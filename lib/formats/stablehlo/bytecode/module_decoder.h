// A StableHLO portable artifact: MLIR bytecode with ops of the VHLO dialect.
#pragma once

#include <string_view>

#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo::bytecode {

// Fills `module`, which then refers to `bytes`. They start with kMagic.
absl::Status DecodeModule(std::string_view bytes, MlirModule& module);

}  // namespace jitc::stablehlo::bytecode
