// One function per op, or family of ops. Each takes a node of static shapes and its operands'
// values, and throws std::bad_alloc if memory runs out.
#pragma once

#include "graph/graph.h"
#include "reference/array.h"
#include "support/status.h"

namespace jitc::reference {

// elementwise.cc
absl::StatusOr<Literals> Elementwise(const Node& node, LiteralSpan operands);
absl::StatusOr<Literals> Map(const Node& node, LiteralSpan operands);
Literal Iota(const Node& node);

// data_movement.cc
Literal BroadcastInDim(const Node& node, const Literal& x);
Literal Concatenate(const Node& node, LiteralSpan parts);
Literal DynamicSlice(const Node& node, LiteralSpan operands);
Literal DynamicUpdateSlice(LiteralSpan operands);
Literal Pad(const Node& node, const Literal& x, const Literal& padding);
Literal Slice(const Node& node, const Literal& x);

// gather_scatter.cc
Literal Gather(const Node& node, const Literal& x, const Literal& indices);
absl::StatusOr<Literals> Scatter(const Node& node, LiteralSpan operands);

// reductions.cc
absl::StatusOr<Literals> Reduce(const Node& node, LiteralSpan operands);
absl::StatusOr<Literals> ReduceWindow(const Node& node, LiteralSpan operands);
absl::StatusOr<Literals> Scan(const Node& node, LiteralSpan operands);
absl::StatusOr<Literals> SelectAndScatter(const Node& node, LiteralSpan operands);

// sorting.cc
absl::StatusOr<Literals> Sort(const Node& node, LiteralSpan operands);
Literals TopK(const Node& node, const Literal& x);

// contractions.cc
Literal DotGeneral(const Node& node, const Literal& lhs, const Literal& rhs);
Literal Convolution(const Node& node, const Literal& input, const Literal& kernel);

// linear_algebra.cc
Literal Cholesky(const Node& node, const Literal& a);
Literal HouseholderProduct(const Node& node, const Literal& a, const Literal& scales);
Literals Lu(const Node& node, const Literal& a);
Literals Qr(const Node& node, const Literal& a);
Literal TriangularSolve(const Node& node, const Literal& a, const Literal& b);

// spectra.cc
Literals Eigh(const Node& node, const Literal& a);
Literals Svd(const Node& node, const Literal& a);

// fft.cc
Literal Fft(const Node& node, const Literal& x);

// random.cc
Literals RngBitGenerator(const Node& node, const Literal& state);

// padded_ops.cc
absl::StatusOr<Literal> PaddedOp(const Node& node, LiteralSpan x);

}  // namespace jitc::reference
