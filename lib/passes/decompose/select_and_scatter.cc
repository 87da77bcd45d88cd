// select_and_scatter: finds each window's choice with reduce_window, then routes the source to it.
#include "passes/decompose/rules.h"
#include "passes/decompose/scalar_regions.h"

namespace jitc::decompose {
namespace {

// The position of padding, and the choice of a window that holds nothing else.
constexpr int kNowhere = -1;

// Combines (value, position) pairs. `selector` always sees the earlier one first, so that ties
// fall the same way in whatever order a back end visits the window.
GraphPtr ChoiceCombiner(Builder& outer, const Graph& selector, DType dtype, DType position_type) {
  return Region(outer, {{dtype}, {position_type}, {dtype}, {position_type}}, [&](const Terms& p) {
    const Term in_order = p[1] < p[3];
    const Term earlier = Select(in_order, p[0], p[2]);
    const Term later = Select(in_order, p[2], p[0]);
    const Term keep_earlier = p[0].With(p[0].builder().Inline(selector, {earlier, later})[0]);
    const Term keep_first = (p[3] == kNowhere) | ((p[1] != kNowhere) & (keep_earlier == in_order));
    return Terms{Select(keep_first, p[0], p[2]), Select(keep_first, p[1], p[3])};
  });
}

// For each window, the position of the element that it selects.
Term Choices(const Node& node, const Graph& selector, Term x, Term positions) {
  Builder& b = x.builder();
  const Values operands = {x, positions, b.Splat({x.dtype()}, 0),
                           b.Splat({positions.dtype()}, kNowhere)};
  GraphPtr combiner = ChoiceCombiner(b, selector, x.dtype(), positions.dtype());
  return {b, b.Add(Op::kReduceWindow, operands, node.attrs, {std::move(combiner)}).back()};
}

// If no windows overlap, they lie in tiles of the returned size.
std::optional<Dims> DisjointTile(const Node& node) {
  const Dims& windows = node.operand(1).dims();
  const Dims& sizes = node.attrs.Ints(Attr::kSizes);
  Dims tile = node.attrs.Ints(Attr::kStrides);
  for (int i = 0; i < tile.size(); ++i) {
    if (windows[i] == 1) tile[i] = sizes[i];
    if (tile[i] < sizes[i]) return std::nullopt;
  }
  return tile;
}

// Gives each element of the operand the entry of `per_window` for its tile, or `outside`.
Term Spread(const Node& node, DimSpan tile, Term per_window, double outside) {
  Dims tiled, axes, flat, low, high;
  for (int i = 0; i < tile.size(); ++i) {
    const int64_t windows = node.operand(1).dims()[i];
    axes.push_back(tiled.size());
    tiled.push_back(windows);
    if (tile[i] > 1) tiled.push_back(tile[i]);
    flat.push_back(windows * tile[i]);
    low.push_back(-node.attrs.Ints(Attr::kPaddingLow)[i]);
    high.push_back(node.dims()[i] - flat[i] - low[i]);
  }
  Builder& b = per_window.builder();
  const Term repeated = Reshape(Broadcast(per_window, tiled, axes), flat);
  return {b, b.Pad(repeated, b.Splat({per_window.dtype()}, outside), low, high)};
}

}  // namespace

Term SelectAndScatter(const Node& node, const Terms& operands,
                      const std::vector<GraphPtr>& regions) {
  Builder& b = operands[0].builder();
  const TensorType& type = node.type();
  const Term source = Convert(operands[1], type.dtype);
  const Term init = Convert(operands[2], type.dtype);
  const Term untouched = Broadcast(init, type.dims);
  if (source.type().element_count() == 0) return untouched;

  const DType position_type = type.element_count() <= INT32_MAX ? DType::kI32 : DType::kI64;
  const Term positions = LinearIndex(b, {position_type, type.dims});
  const Term choices = Choices(node, *regions[0], operands[0], positions);

  if (const std::optional<Dims> tile = DisjointTile(node)) {
    const absl::StatusOr<GraphPtr> combine = ToElementwise(regions[1], source.dims());
    if (!combine.ok()) return {b, b.Fail(combine.status())};
    const Value combined = b.Inline(**combine, {Broadcast(init, source.dims()), source})[0];
    return Select(Spread(node, *tile, choices, kNowhere) == positions,
                  Spread(node, *tile, {b, combined}, 0), untouched);
  }
  // Scatter drops what goes nowhere.
  const Value flat =
      b.Apply(Op::kScatter, {Reshape(untouched, {type.element_count()}), choices, source},
              {{Attr::kCollapsedDims, Dims{0}},
               {Attr::kIndexMap, Dims{0}},
               {Attr::kIndexVectorDim, type.rank()}},
              {regions[1]});
  return Reshape({b, flat}, type.dims);
}

}  // namespace jitc::decompose
