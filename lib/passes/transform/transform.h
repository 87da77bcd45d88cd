// Transformations from graph to graph. They work before specialisation, so they accept unknown
// dimensions. include/jitc/transform.h has the signatures of the graphs that they give.
#pragma once

#include <cstdint>

#include "absl/status/statusor.h"

#include "graph/graph.h"

namespace jitc {

absl::StatusOr<GraphPtr> Jvp(const GraphPtr& graph);
absl::StatusOr<GraphPtr> Vjp(const GraphPtr& graph);
absl::StatusOr<GraphPtr> ValueAndGrad(const GraphPtr& graph, DimSpan parameters);

inline constexpr int64_t kNotMapped = -1;
absl::StatusOr<GraphPtr> Vmap(const GraphPtr& graph, DimSpan axes, int64_t size);

}  // namespace jitc
