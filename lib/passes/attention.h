#pragma once

#include <cstdint>

#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// The most elements that a query, a key or a value may have.
inline constexpr int64_t kMaxHeadSize = 512;

// Makes one kAttention of each product with a softmax in f32 of another product's results, whatever
// scales or masks those. The softmax may be divided by its sum before or after the product. Takes a
// graph of core ops.
absl::StatusOr<GraphPtr> FindAttention(const GraphPtr& graph);

}  // namespace jitc
