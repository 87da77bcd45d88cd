// Makes a random graph suit arrays of any size.
#pragma once

#include "graph/graph.h"
#include "support/status.h"
#include "test/random/generator.h"

namespace jitc::random {

// A graph like `graph`, in which dimensions of the given sizes, and what follows from them, are
// unknown. Operands are cut or padded to agree, so it is valid at most sizes.
absl::StatusOr<GraphPtr> WithUnknownSizes(const Graph& graph, DimSpan sizes);

// `general`, which that made of `graph`, after a step that takes the first unknown size from data.
// Those dimensions of its arguments are longer, and it has a last one: a mask or an i32.
absl::StatusOr<GraphPtr> WithSizeFromData(const Graph& graph, const GraphPtr& general,
                                          const Variety& variety);

}  // namespace jitc::random
