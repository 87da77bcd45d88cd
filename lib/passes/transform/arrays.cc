#include "passes/transform/arrays.h"

#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/decompose/scalar_regions.h"

namespace jitc::transform {
namespace {

Attributes IndexingOf(const Attributes& attrs) {
  using enum Attr;
  Attributes indexing = {{kIndexVectorDim, attrs.Int(kIndexVectorDim)}};
  for (const Attr key :
       {kWindowDims, kCollapsedDims, kOperandBatchingDims, kIndicesBatchingDims, kIndexMap}) {
    indexing.Set({key, attrs.Ints(key)});
  }
  return indexing;
}

}  // namespace

std::vector<TensorType> TypesOf(const Terms& values) {
  std::vector<TensorType> types;
  for (const Term value : values) types.push_back(value.type());
  return types;
}

Terms AddOp(Builder& b, Op op, const Terms& operands, Attributes attrs,
            std::vector<GraphPtr> regions, size_t count) {
  Values results;
  if (b.ok()) results = b.Add(op, ToValues(operands), std::move(attrs), std::move(regions));
  results.resize(count);
  return ToTerms(b, results);
}

Term Number(Builder& b, DType dtype, double value) { return {b, b.Splat({dtype}, value)}; }

Term Zeros(Builder& b, DType dtype, const Quantities& shape) {
  if (AreKnown(shape)) return {b, b.Splat({dtype, ToDims(shape)}, 0)};
  return Expand(Number(b, dtype, 0), shape);
}

Term OrZeros(Value x, Term like) { return x ? like.With(x) : like.Filled(0); }

Term Positions(Builder& b, const Quantities& shape, int64_t axis) {
  return {b, IotaOf(b, DType::kI64, ToExtents(shape), axis)};
}

Term Expand(Term x, const Quantities& shape, DimSpan axes) {
  return x.With(BroadcastTo(x.builder(), x, ToExtents(shape), axes));
}

Term Arrange(Term x, const Quantities& shape) {
  if (AreKnown(shape) && x.dims() == ToDims(shape)) return x;
  return x.With(ReshapeTo(x.builder(), x, ToExtents(shape)));
}

Term ShapedLike(Term x, Term like) {
  return x.dims() == like.dims() ? x : Arrange(x, ShapeOf(like));
}

Term MoveAxis(Term x, int64_t from, int64_t to) {
  if (from == to || !x.builder().ok()) return x;
  Dims permutation = OtherDims(x.rank(), {from});
  permutation.insert(permutation.begin() + to, from);
  return Transpose(x, permutation);
}

Term InsertAxis(Term x, int64_t axis) {
  if (!x.builder().ok()) return x;
  Quantities shape = ShapeOf(x);
  shape.insert(shape.begin() + axis, 1);
  return Arrange(x, shape);
}

Term SplitAxis(Term x, int64_t axis, Quantity outer) {
  if (!x.builder().ok()) return x;
  Quantities shape = ShapeOf(x);
  shape[axis] = shape[axis] / Larger(outer, 1);
  shape.insert(shape.begin() + axis, outer);
  return Arrange(x, shape);
}

Term MergeAxis(Term x, int64_t from, int64_t into) {
  x = MoveAxis(x, from, into);
  if (!x.builder().ok()) return x;
  Quantities shape = ShapeOf(x);
  shape[into + 1] = shape[into] * shape[into + 1];
  shape.erase(shape.begin() + into);
  return Arrange(x, shape);
}

Term Cut(Term x, const Quantities& starts, const Quantities& limits, const Quantities& strides) {
  Builder& b = x.builder();
  if (AreKnown(starts) && AreKnown(limits) && AreKnown(strides)) {
    return {b, b.Slice(x, ToDims(starts), ToDims(limits), ToDims(strides))};
  }
  Quantities shape;
  for (size_t i = 0; i < starts.size(); ++i) {
    shape.push_back((limits[i] - starts[i] + (strides[i] - 1)) / strides[i]);
  }
  return {b, b.Apply(Op::kRealDynamicSlice,
                     {x, ToVector(b, starts), ToVector(b, limits), ToVector(b, strides)},
                     {{Attr::kShape, ToDims(shape)}})};
}

Term CutAlong(Term x, int64_t axis, Quantity start, Quantity size) {
  return x.With(SliceAlong(x.builder(), x, axis, start.extent(), size.extent()));
}

Term PadBy(Term x, Term padding, const Quantities& low, const Quantities& high,
           const Quantities& interior) {
  Builder& b = x.builder();
  if (padding.is_number()) padding = padding.Like(Number(b, x.dtype(), 0));
  if (AreKnown(low) && AreKnown(high) && AreKnown(interior)) {
    return {b, b.Pad(x, padding, ToDims(low), ToDims(high), ToDims(interior))};
  }
  Quantities shape = ShapeOf(x);
  for (size_t i = 0; i < shape.size(); ++i) {
    shape[i] = Spread(shape[i], interior[i] + 1) + low[i] + high[i];
  }
  return {b, b.Apply(Op::kDynamicPad,
                     {x, padding, ToVector(b, low), ToVector(b, high), ToVector(b, interior)},
                     {{Attr::kShape, ToDims(shape)}})};
}

Term PadAlong(Term x, int64_t axis, Quantity low, Quantity high, Term padding) {
  if ((low.Is(0) && high.Is(0)) || !x.builder().ok()) return x;
  Quantities lows(x.rank()), highs(x.rank());
  lows[axis] = low;
  highs[axis] = high;
  return PadBy(x, padding, lows, highs, Quantities(x.rank()));
}

Term RowAt(Term x, Term index) {
  Builder& b = x.builder();
  if (!b.ok()) return x;
  const Quantities row = Part(ShapeOf(x), 1, x.rank() - 1);
  if (!AreKnown(row)) return Arrange(CutAlong(x, 0, Quantity::In(index), 1), row);
  Values starts(x.rank(), index.Filled(0));
  starts[0] = index;
  return Arrange({b, b.DynamicSlice(x, starts, ToDims(Joined({1}, row)))}, row);
}

Term WithRowAt(Term x, Term index, Term row) {
  Values starts(row.rank() + 1, index.Filled(0));
  starts[0] = index;
  return x.With(x.builder().DynamicUpdateSlice(x, InsertAxis(row, 0), starts));
}

Term GatherSlices(Term x, Term indices, const Attributes& attrs, const Quantities& sizes) {
  Builder& b = x.builder();
  Attributes own = IndexingOf(attrs);
  if (!AreKnown(sizes)) {
    return {b, b.Apply(Op::kDynamicGather, {x, indices, ToVector(b, sizes)}, own)};
  }
  own.Set({Attr::kSizes, ToDims(sizes)});
  return {b, b.Apply(Op::kGather, {x, indices}, own)};
}

Term ScatterSlices(Term x, Term indices, Term updates, const Attributes& attrs, GraphPtr combiner) {
  Attributes own = IndexingOf(attrs);
  own.Set({Attr::kUniqueIndices, attrs.Flag(Attr::kUniqueIndices)});
  return AddOp(x.builder(), Op::kScatter, {x, indices, updates}, own, {std::move(combiner)}, 1)[0];
}

Term TakeAlong(Term x, Term indices, int64_t axis) {
  const Dims others = OtherDims(x.rank(), {axis});
  const Attributes attrs = {{Attr::kIndexVectorDim, x.rank()},
                            {Attr::kCollapsedDims, DimSpan{axis}},
                            {Attr::kIndexMap, DimSpan{axis}},
                            {Attr::kOperandBatchingDims, others},
                            {Attr::kIndicesBatchingDims, others}};
  return GatherSlices(x, indices, attrs, Quantities(x.rank(), 1));
}

Term Sum(Term x, DimSpan axes) {
  return axes.empty() || !x.builder().ok() ? x : Reduce(Op::kAdd, x, axes);
}

ValueMap CopyWhatFollows(Builder& b, const Graph& graph, ValueSpan arguments,
                         bool with_assertions) {
  ValueMap copies(graph);
  for (size_t i = 0; i < arguments.size(); ++i) copies[graph.parameters()[i]] = arguments[i];
  for (const Node& node : graph.nodes()) {
    const Values operands = copies[node.operands];
    if (node.op != Op::kParameter && (with_assertions || node.op != Op::kShapeAssertion) &&
        !absl::c_linear_search(operands, Value())) {
      copies.SetResults(node, b.Clone(node, operands));
    }
  }
  return copies;
}

GraphPtr OnArrays(Builder& outer, const GraphPtr& region, DimSpan shape) {
  const absl::StatusOr<GraphPtr> scalar = decompose::ToElementwise(region);
  if (!scalar.ok()) outer.Fail(scalar.status());
  std::vector<TensorType> types = region->parameter_types();
  for (TensorType& type : types) type.dims.assign(shape.begin(), shape.end());
  return Region(outer, types, [&](const Terms& arrays) {
    Builder& b = arrays[0].builder();
    return ToTerms(b, Replay(b, **scalar, ToValues(arrays), [&](const Node& node, ValueSpan x) {
                     Values copy = b.Clone(node, x);
                     if (node.op != Op::kConstant || shape.empty()) return copy;
                     return Values{b.BroadcastLike(copy[0], arrays[0])};
                   }));
  });
}

}  // namespace jitc::transform
