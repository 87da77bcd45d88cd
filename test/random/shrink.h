// Making a failing case small.
#pragma once

#include <string>

#include "absl/functional/function_ref.h"

#include "test/random/generator.h"

namespace jitc::random {

// A case with fewer ops for which `fails` still holds, and from which no single op can be taken.
Case Shrink(Case subject, absl::FunctionRef<bool(const Case&)> fails);

// The nodes that have operands, in regions too.
int OpCount(const Graph& graph);

// A module that needs no inputs: they are constants, which a barrier keeps from being folded.
// Comments give the options.
std::string PrintCase(const Case& subject);

}  // namespace jitc::random
