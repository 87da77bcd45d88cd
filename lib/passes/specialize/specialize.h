#pragma once

#include <cstdint>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/types/span.h"

#include "artifact/shapes.h"
#include "graph/graph.h"
#include "passes/specialize/variation.h"

namespace jitc {

// The most nodes that a graph may have once its calls are inlined.
inline constexpr int64_t kMaxInlinedSize = 2'000'000;

struct Specialized {
  // It has no calls and no unknown dimensions. Its only kDynamicShape ops are assertions about
  // data.
  GraphPtr graph;
  // As the caller has them. A complex array may be a real one of the same bytes in the graph.
  std::vector<TensorType> parameters;
  std::vector<TensorType> results;
  ShapeProgram shapes;
};

// The graph for arguments of the given types, whose unknown dimensions are those of `variation`.
// Fails if they break a shape assertion or a shape rule, or if a size cannot vary. Then `to_fix`,
// unless it is null, gets those entries of `variation.dims` that are known to be the cause.
absl::StatusOr<Specialized> Specialize(const GraphPtr& source,
                                       absl::Span<const TensorType> parameters,
                                       const Variation& variation = {},
                                       std::vector<int32_t>* to_fix = nullptr);

}  // namespace jitc
