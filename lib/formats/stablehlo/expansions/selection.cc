// Ops that pick elements: by their order, or by their indices.
#include <utility>

#include "formats/stablehlo/expansions/expansion.h"

namespace jitc::stablehlo {
namespace {

Values ExpandTopK(Builder& b, const ExpansionSource& source) {
  const auto* k = FindAs<int64_t>(source.attrs, "k");
  if (k == nullptr) return source.Needs(b, "the attribute k to be an integer");
  const Value x = source.operands[0];
  if (source.Int("largest", 1) != 0) return b.Add(Op::kTopK, {x}, {{Attr::kK, *k}});
  const Op reverse_order = IsFloat(x.dtype()) ? Op::kNegate : Op::kNot;
  const Values top = b.Add(Op::kTopK, {b.Apply(reverse_order, {x})}, {{Attr::kK, *k}});
  return {b.Apply(reverse_order, {top[0]}), top[1]};
}

// The exact answer, which meets any recall. The operands are the inputs, as many initial values,
// and k in the dynamic form. Without aggregate_to_topk the results hold more than k elements.
Values ExpandApproxTopK(Builder& b, const ExpansionSource& source) {
  const int64_t axis = source.Int("reduction_dim", -1);
  const size_t count = source.operands.size() / 2;
  if (axis < 0 || axis >= source.result.rank() || count == 0) {
    return source.Needs(b, "inputs, and a reduction_dim below their rank");
  }
  Extent size = {source.result.dims[axis]};
  if (source.result_shape) {
    size = ExtentsFrom(b, source.result.dims, source.result_shape)[axis];
  } else if (size.known == kUnknownDim && source.operands.size() % 2 == 1) {
    size.computed = b.Convert(b.Reshape(source.operands.back(), {1}), DType::kI64);
  } else if (size.known == kUnknownDim) {
    size.known = source.Int("top_k", kUnknownDim);
  }
  Values results =
      b.Add(Op::kSort, source.operands.first(count), {{Attr::kDimension, axis}}, {source.region});
  for (Value& result : results) result = SliceAlong(b, result, axis, {0}, size);
  return results;
}

// NumPy's take along `dim`, for each position in the first `batch_dims` of both operands.
Values ExpandIndexSelect(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0], indices = source.operands[1];
  int64_t axis = source.Int("dim"), batch_rank = source.Int("batch_dims");
  if (axis < 0) axis += x.rank();
  if (batch_rank < 0) batch_rank += indices.rank();
  if (batch_rank < 0 || batch_rank > indices.rank() || axis < batch_rank || axis >= x.rank()) {
    return source.Needs(b, "a dim that follows the batch_dims of its operands");
  }
  Extents sizes = ExtentsOf(b, x);
  Dims window_dims;
  for (int64_t i = 0; i < x.rank(); ++i) {
    if (i < batch_rank || i == axis) {
      sizes[i] = {sizes[i].known == 0 ? 0 : 1};
    } else {
      window_dims.push_back(i < axis ? i : i - 1 + indices.rank() - batch_rank);
    }
  }
  Attributes attrs = {{Attr::kWindowDims, window_dims},
                      {Attr::kCollapsedDims, Dims{axis}},
                      {Attr::kOperandBatchingDims, Sequence(0, batch_rank)},
                      {Attr::kIndicesBatchingDims, Sequence(0, batch_rank)},
                      {Attr::kIndexMap, Dims{axis}},
                      {Attr::kIndexVectorDim, indices.rank()}};
  if (x.type().is_static()) {
    attrs.Set({Attr::kSizes, KnownDims(sizes)});
    return {b.Apply(Op::kGather, {x, indices}, std::move(attrs))};
  }
  attrs.Set({Attr::kShape, source.result.dims});
  return {b.Apply(Op::kDynamicGather, {x, indices, AsOperand(b, sizes)}, std::move(attrs))};
}

constexpr Expansion kExpansions[] = {
    {.name = "@ApproxTopK", .expand = ExpandApproxTopK, .has_region = true},
    {"@mhlo.topk", ExpandTopK, 1},
    {.name = "@stablehlo.dynamic_approx_top_k", .expand = ExpandApproxTopK, .has_region = true},
    {"mhlo.topk", ExpandTopK, 1},
    {"stablehlo.torch_index_select", ExpandIndexSelect, 2},
};

}  // namespace

absl::Span<const Expansion> SelectionExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
