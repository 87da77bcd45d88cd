#pragma once

#include <cstdint>

#include "absl/types/span.h"

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// The most nodes that a graph may have once its calls are inlined.
inline constexpr int64_t kMaxInlinedSize = 2'000'000;

// The graph for arguments of the given static types, with no calls, no unknown dimensions and no
// kDynamicShape ops. Fails if the types break a shape assertion or a shape rule, or if a shape
// depends on the arguments' data.
absl::StatusOr<GraphPtr> Specialize(const GraphPtr& graph, absl::Span<const TensorType> parameters);

}  // namespace jitc
