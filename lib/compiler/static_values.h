// Parameters whose values are compiled in.
#pragma once

#include <cstddef>

#include "compiler/options.h"
#include "graph/graph.h"
#include "support/status.h"

namespace jitc {

// Makes each static parameter a constant. An empty array takes its place, so that the other
// parameters keep their numbers.
absl::StatusOr<GraphPtr> FoldStaticValues(const GraphPtr& graph, const CompileOptions& options);

// Specialize, for the options' types, static values and variation.
absl::StatusOr<Specialized> SpecializeFor(const GraphPtr& graph, const CompileOptions& options,
                                          std::vector<int32_t>* to_fix = nullptr);

// A copy of the caller's array. `type` has passed CheckType.
absl::StatusOr<Literal> StaticValue(size_t parameter, const TensorType& type, const void* data,
                                    size_t size);

absl::Status MissingStaticValue(const Graph& graph, size_t parameter);

}  // namespace jitc
