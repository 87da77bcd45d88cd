// Which arguments of a module give their memory to results.
#pragma once

#include "formats/module.h"
#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo {

// Sets the aliases of `result`, whose graph is that of `entry`. `tf.aliasing_output` names a
// result; `jax.buffer_donor` takes the first that is of its size and has no donor.
absl::Status ReadDonations(const MlirModule& module, const MlirFunction& entry, Module& result);

}  // namespace jitc::stablehlo
