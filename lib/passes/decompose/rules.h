// Expansions of single ops. Each takes the old node, for its attributes and types, and its new
// operands. They may make complex values, which are split afterwards.
#pragma once

#include "graph/term.h"

namespace jitc::decompose {

using namespace terms;

// bits.cc
Term NextAfter(Term x, Term toward);
// The bytes of real `x` as an array of `type`, whose elements may have another size.
Term Reinterpret(Term x, const TensorType& type);

// special_functions.cc. For f32 and f64.
Term BesselI1e(Term x);
Term Digamma(Term x);
Term Lgamma(Term x);
Term Polygamma(Term n, Term x);
Term Zeta(Term s, Term q);

// random.cc. Returns the new state and the bits.
Values RngBitGenerator(const Node& node, Term state);

// select_and_scatter.cc. `regions` replace the node's, and must be elementwise.
Term SelectAndScatter(const Node& node, const Terms& operands,
                      const std::vector<GraphPtr>& regions);

// linear_algebra.cc
bool IsLinearAlgebra(Op op);
Values LinearAlgebra(Builder& b, const Node& node, ValueSpan operands);

}  // namespace jitc::decompose
