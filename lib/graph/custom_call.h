// A custom call runs a function of the host's, which is bound by its name when the program is
// loaded. It counts as pure: equal calls may be merged, and unused ones dropped.
#pragma once

#include <string>
#include <vector>

#include "artifact/steps.h"
#include "graph/graph.h"

namespace jitc {

// The attribute result_types, which lists each result's element type, rank and dimensions.
Attribute ResultTypesAttribute(absl::Span<const TensorType> types);

// The attribute complex_arrays numbers the operands, then the results, that were complex before
// decomposition gave them a last dimension of 2. The site has them complex again.
CallSite CallSiteOf(const Node& node);

}  // namespace jitc
