// Gather and scatter transpose each other, but one clamps its indices and the other drops them.
#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

Term Widened(Term indices) {
  if (indices.dtype() == DType::kU64) indices = Min(indices, kMaxElements);
  return Convert(indices, DType::kI64);
}

// Like the indices, with the quantity of the operand's axis that each one moves along.
Term ForEachIndex(const Site& s, const Quantities& by_axis) {
  Quantities components;
  for (const int64_t axis : s.Ints(Attr::kIndexMap)) components.push_back(by_axis[axis]);
  const Quantities shape = ShapeOf(s.x[1]);
  if (components.size() == 1) return Expand(components[0].Scalar(s.b), shape);
  return Expand(ToVector(s.b, components), shape, {s.Int(Attr::kIndexVectorDim)});
}

// Along each axis of the operand.
Quantities WindowSizes(const Site& s, Term windows) {
  const int rank = s.node.operand(0).rank();
  Quantities sizes(rank, 1);
  const Dims axes =
      OtherDims(rank, s.Ints(Attr::kCollapsedDims), s.Ints(Attr::kOperandBatchingDims));
  for (size_t i = 0; i < axes.size(); ++i) {
    sizes[axes[i]] = LengthOf(windows, s.Ints(Attr::kWindowDims)[i]);
  }
  return sizes;
}

// The element of `array` that each update of a scatter meets, or zero if it is dropped.
Term AtUpdates(const Site& s, Term array) {
  const Quantities sizes = WindowSizes(s, s.x[2]);
  Quantities margins(sizes.size());
  for (const int64_t axis : s.Ints(Attr::kIndexMap)) margins[axis] = sizes[axis];
  const Term padded = PadBy(array, 0, margins, margins, Quantities(sizes.size()));
  const Term indices = Min(Widened(s.x[1]), kMaxElements) + ForEachIndex(s, margins);
  return ShapedLike(GatherSlices(padded, indices, s.node.attrs, sizes), s.x[2]);
}

Term ScatterWith(const Site& s, Op op, Term x, Term updates) {
  return ScatterSlices(x, s.x[1], updates, s.node.attrs, Combiner(s.b, op, x.dtype()));
}

GraphPtr Overwriting(Builder& b, DType dtype) {
  return Region(b, {{dtype}, {dtype}}, [](const Terms& x) { return Terms{x[1]}; });
}

// The last update of an element decides it.
Term LinearizeOverwrite(const Site& s, Term operand, Term updates) {
  const Quantities shape = ShapeOf(s.x[2]);
  Quantity count = 1;
  for (const Quantity& size : shape) count = count * size;
  const Term numbers = Arrange(Positions(s.b, {count}, 0), shape) + 1;
  const Term winners =
      ScatterWith(s, Op::kMaximum, Zeros(s.b, DType::kI64, ShapeOf(s.x[0])), numbers);
  return ScatterWith(s, Op::kAdd, Select(winners == 0, operand, 0),
                     Select(AtUpdates(s, winners) == numbers, updates, 0));
}

// Equal extremes share the derivative.
Term LinearizeExtreme(const Site& s, Term operand, Term updates) {
  const Term stays = s.x[0] == s.y[0];
  const Term wins = s.x[2] == AtUpdates(s, s.y[0]);
  const DType dtype = operand.dtype();
  const Term count = ScatterWith(s, Op::kAdd, Convert(stays, dtype), Convert(wins, dtype));
  return ScatterWith(s, Op::kAdd, Select(stays, operand, 0), Select(wins, updates, 0)) /
         Select(count == 0, 1, count);
}

// Each element meets one update at most, so any combiner is an elementwise function.
Term LinearizeUnique(const Site& s, Term operand, Term updates) {
  const GraphPtr combine = OnArrays(s.b, s.node.regions[0], s.x[2].dims());
  if (!s.b.ok()) return operand;
  const Values tangents = {AtUpdates(s, operand), updates};
  const Value combined =
      Pushforward(s.b, *combine, {AtUpdates(s, s.x[0]), s.x[2]}, tangents, Present(tangents))
          .tangents[0];
  return ScatterSlices(operand, s.x[1], OrZeros(combined, s.x[2]), s.node.attrs,
                       Overwriting(s.b, operand.dtype()));
}

}  // namespace

bool Overwrites(const Node& scatter) {
  const Graph& combiner = *scatter.regions[0];
  return scatter.result_count() == 1 && combiner.results()[0] == combiner.parameters()[1];
}

Term AddTransposedGather(const Site& s, Term cotangent, Term sum) {
  Quantities last = ShapeOf(s.x[0]);
  const Quantities sizes = WindowSizes(s, s.y[0]);
  for (size_t axis = 0; axis < last.size(); ++axis) last[axis] = last[axis] - sizes[axis];
  const Term indices = Clamp(Widened(s.x[1]), 0, ForEachIndex(s, last));
  return ScatterSlices(sum, indices, cotangent, s.node.attrs, Combiner(s.b, Op::kAdd, sum.dtype()));
}

Term TransposeScatter(const Site& s, int i, Term cotangent) {
  if (i == 2) return AtUpdates(s, cotangent);
  return Overwrites(s.node) ? s.On({cotangent, s.x[1], s.x[2].Filled(0)})[0] : cotangent;
}

std::optional<Values> LinearizeScatter(const Site& s, ValueSpan tangents) {
  if (s.node.result_count() > 1) return std::nullopt;
  if (absl::c_linear_search(s.x[2].dims(), 0)) return Values{tangents[0]};
  const Term operand = OrZeros(tangents[0], s.x[0]);
  const Term updates = OrZeros(tangents[2], s.x[2]);
  const Graph& combiner = *s.node.regions[0];
  if (Overwrites(s.node)) return Values{LinearizeOverwrite(s, operand, updates)};
  if (s.combiner() == Op::kMaximum || s.combiner() == Op::kMinimum) {
    return Values{LinearizeExtreme(s, operand, updates)};
  }
  if (s.combiner() == Op::kSubtract &&
      combiner.results()[0].node->operands == combiner.parameters()) {
    return Values{ScatterWith(s, Op::kAdd, operand, -updates)};
  }
  if (s.Int(Attr::kUniqueIndices) != 0) return Values{LinearizeUnique(s, operand, updates)};
  return std::nullopt;
}

}  // namespace jitc::transform
