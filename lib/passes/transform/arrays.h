// What the rules build with: data movement over shapes that may be known only in part.
#pragma once

#include <cstdint>
#include <vector>

#include "passes/rewriter.h"
#include "passes/transform/quantity.h"

namespace jitc::transform {

template <typename List>
List Joined(List first, const List& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

template <typename List>
List Part(const List& list, size_t first, size_t count) {
  return List(list.begin() + first, list.begin() + first + count);
}

std::vector<TensorType> TypesOf(const Terms& values);
// The results of an op. After an error there are still `count` of them.
Terms AddOp(Builder& b, Op op, const Terms& operands, Attributes attrs,
            std::vector<GraphPtr> regions, size_t count);

Term Number(Builder& b, DType dtype, double value);
Term Zeros(Builder& b, DType dtype, const Quantities& shape);
// `x`, or zeros of the type of `like` if it is null.
Term OrZeros(Value x, Term like);
// Each element's i64 position along `axis`.
Term Positions(Builder& b, const Quantities& shape, int64_t axis);

// Dimension i of `x` becomes dimension axes[i] of the result.
Term Expand(Term x, const Quantities& shape, DimSpan axes = {});
Term Arrange(Term x, const Quantities& shape);
// `x`, whose type then says of its shape what that of `like` says.
Term ShapedLike(Term x, Term like);
Term MoveAxis(Term x, int64_t from, int64_t to);
Term InsertAxis(Term x, int64_t axis);
// Makes two of `axis`, of which the first has the size `outer`.
Term SplitAxis(Term x, int64_t axis, Quantity outer);
// Makes `from` the outer part of what is axis `into` of the result.
Term MergeAxis(Term x, int64_t from, int64_t into);

Term Cut(Term x, const Quantities& starts, const Quantities& limits, const Quantities& strides);
Term CutAlong(Term x, int64_t axis, Quantity start, Quantity size);
Term PadBy(Term x, Term padding, const Quantities& low, const Quantities& high,
           const Quantities& interior);
// With zeros, unless `padding` is a value.
Term PadAlong(Term x, int64_t axis, Quantity low, Quantity high, Term padding = 0);

// x[index] and x[index] = row, for an i64 scalar.
Term RowAt(Term x, Term index);
Term WithRowAt(Term x, Term index, Term row);

// `attrs` are the indexing attributes; others are ignored.
Term GatherSlices(Term x, Term indices, const Attributes& attrs, const Quantities& sizes);
Term ScatterSlices(Term x, Term indices, Term updates, const Attributes& attrs, GraphPtr combiner);
// NumPy's take_along_axis.
Term TakeAlong(Term x, Term indices, int64_t axis);

Term Sum(Term x, DimSpan axes);
// The values of `graph` that `arguments`, some of which may be null, are enough for.
ValueMap CopyWhatFollows(Builder& b, const Graph& graph, ValueSpan arguments, bool with_assertions);
// The graph that applies a region of scalars to each element of arrays of the given shape.
GraphPtr OnArrays(Builder& outer, const GraphPtr& region, DimSpan shape);

}  // namespace jitc::transform
