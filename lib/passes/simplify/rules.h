// The rewrites that Simplify applies. Each is given a node of the graph that `b` is building, whose
// operands are simplified already and whose results have elements. It returns what replaces the
// results, or nothing: a null value or an empty list. What a rule adds is simplified in turn.
// No rule changes a floating-point result unless its comment says so.
#pragma once

#include "graph/builder.h"

namespace jitc {

// simplify_constants.cc
Values FoldConstants(Builder& b, const Node& node);
Value MoveSplat(Builder& b, const Node& node);

// simplify_empty.cc
Values RemoveEmptyOperands(Builder& b, const Node& node);

// simplify_elementwise.cc
Value SimplifyElementwise(Builder& b, const Node& node);

// simplify_movement.cc
Value SimplifyBroadcast(Builder& b, const Node& node);
Value SimplifyConcatenate(Builder& b, const Node& node);
Value SimplifyIota(Builder& b, const Node& node);
Value SimplifyPad(Builder& b, const Node& node);
Value SimplifyReshape(Builder& b, const Node& node);
Value SimplifyReverse(Builder& b, const Node& node);
Value SimplifySlice(Builder& b, const Node& node);
Value SimplifyTranspose(Builder& b, const Node& node);

// simplify_indexing.cc
Value SimplifyDynamicSlice(Builder& b, const Node& node);
Value SimplifyDynamicUpdateSlice(Builder& b, const Node& node);
Value SimplifyGather(Builder& b, const Node& node);
Values SimplifyScatter(Builder& b, const Node& node);

// simplify_regions.cc
Values SimplifyCase(Builder& b, const Node& node);
Values SimplifyReduce(Builder& b, const Node& node);
Values SimplifyReduceWindow(Builder& b, const Node& node);
Values SimplifySort(Builder& b, const Node& node);
Values SimplifyWhile(Builder& b, const Node& node);
// True if the node's combiner is a simple scalar region over the operands' own element types.
bool HasPlainCombiner(const Node& node);
// Applies a simple scalar region to each element of `arrays`, which have one shape.
Values ApplyToElements(Builder& b, const Graph& region, ValueSpan arrays);

}  // namespace jitc
