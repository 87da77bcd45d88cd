// Custom calls that jitc does not know, which the host may register.
#pragma once

#include "formats/stablehlo/mlir.h"
#include "graph/builder.h"
#include "support/status.h"

namespace jitc::stablehlo {

// Refuses a call that asks for more than a pure function of row-major arrays can give.
absl::StatusOr<Values> AddHostCall(Builder& b, const MlirOp& source, ValueSpan operands,
                                   absl::Span<const TensorType* const> results);

}  // namespace jitc::stablehlo
