// Where a scatter's window is partly out of range, StableHLO drops the elements that are outside,
// but XLA drops the window. JAX documents XLA's rule, and its gradients are wrong without it.
#pragma once

#include "formats/stablehlo/mlir.h"
#include "graph/builder.h"

namespace jitc::stablehlo {

// Whether the module has the attribute that XLA's clients write.
bool IsWrittenForXla(const MlirModule& module);

// The results of `scatter`, a node that `b` has added, under XLA's rule.
Values DropWholeWindows(Builder& b, const Node& scatter);

}  // namespace jitc::stablehlo
