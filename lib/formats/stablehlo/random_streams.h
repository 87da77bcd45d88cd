// stablehlo.rng has a hidden state, and a graph has none. So each draw gets a state that is derived
// from where it happens: its place in the text, the calls that lead there, and each loop's step.
#pragma once

#include "graph/builder.h"
#include "support/status.h"

namespace jitc::stablehlo {

// A stand-in for a generator's state, which SeedRandomStates replaces.
Value FreshRandomState(Builder& b);

absl::StatusOr<GraphPtr> SeedRandomStates(const GraphPtr& entry);

}  // namespace jitc::stablehlo
