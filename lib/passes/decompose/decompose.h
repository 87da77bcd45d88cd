#pragma once

#include "graph/graph.h"

namespace jitc {

// Rewrites a specialised graph, regions included, into the few ops that back ends implement:
//   - No value is complex. A complex parameter or result of `graph` itself becomes a real one with
//     a last dimension of 2, which holds the same bytes.
//   - These ops are gone: clamp, square, is_inf, is_neg_inf, is_pos_inf, next_after, lgamma,
//     digamma, polygamma, zeta, bessel_i1e, if, map, select_and_scatter, rng_bit_generator, fft,
//     those of linear algebra, and bitcast_convert between types of different sizes.
//   - Combiners and comparators hold only elementwise ops over scalars of their operands' types.
//   - Sums and products of f16 or bf16 accumulate in f32.
// A graph that is already so is returned as it is. The result may hold dead or empty values.
absl::StatusOr<GraphPtr> Decompose(const GraphPtr& graph);

}  // namespace jitc
