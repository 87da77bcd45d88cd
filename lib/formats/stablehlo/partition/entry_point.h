// The shardings in the signature of a module's entry point.
#pragma once

#include "formats/module.h"
#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/partition/devices.h"

namespace jitc::stablehlo {

// Replaces the graph of `module`, which is that of `entry`, by one rank's, and sets the tilings.
absl::Status PartitionEntryPoint(Devices& devices, const MlirFunction& entry, Module& module);

}  // namespace jitc::stablehlo
