#include "graph/index_ops.h"

#include <algorithm>
#include <string>

#include "graph/extents.h"
#include "graph/narrow_ops.h"
#include "graph/size_ops.h"
#include "graph/term.h"

namespace jitc {
namespace {

using terms::Term;

// The size of an axis of `x`, repeated to the type of `like`.
Term SizeLike(Value x, int64_t axis, Term like) {
  Builder& b = like.builder();
  const Value size = b.Convert(b.Reshape(b.DimensionSize(x, axis), {}), like.dtype());
  return {b, b.BroadcastLike(size, like)};
}

// The slices at `indices`, which it clamps.
Value GatherSlices(Builder& b, Value x, Value indices, int64_t axis) {
  Dims window_dims = Sequence(0, axis);
  for (int i = axis + 1; i < x.rank(); ++i) window_dims.push_back(i - 1 + indices.rank());
  Attributes attrs = {{Attr::kWindowDims, window_dims},
                      {Attr::kCollapsedDims, Dims{axis}},
                      {Attr::kIndexMap, Dims{axis}},
                      {Attr::kIndexVectorDim, indices.rank()}};
  // No slice fits in an empty axis, yet one may take none from it.
  Extents sizes = ExtentsOf(b, x);
  Extent& one = sizes[axis];
  one = one.computed ? Extent{.computed = Min(Term(b, one.computed), 1)}
                     : Extent{std::min<int64_t>(one.known, 1)};
  if (x.type().is_static()) {
    attrs.Set({Attr::kSizes, KnownDims(sizes)});
    return b.Apply(Op::kGather, {x, indices}, attrs);
  }
  Dims shape = x.dims();
  shape.insert(shape.erase(shape.begin() + axis), indices.dims().begin(), indices.dims().end());
  attrs.Set({Attr::kShape, shape});
  return b.Apply(Op::kDynamicGather, {x, indices, AsOperand(b, sizes)}, attrs);
}

Term Modulo(Term x, Term period) {
  const Term rest = Apply(Op::kRemainder, x, period);
  return Select(rest < 0, rest + period, rest);
}

// The positions inside an axis of `size` whose elements stand at `outside`.
Term Inside(Border border, Term outside, Term size) {
  if (border == Border::kEdge) return Clamp(outside, 0, size - 1);
  if (border == Border::kWrap) return Modulo(outside, size);
  const Term period = Max(2 * (size - 1), 1);
  const Term phase = Modulo(outside, period);
  return Min(phase, period - phase);
}

Value PadAxis(Builder& b, Value x, Border border, int64_t axis, int64_t low, int64_t high) {
  const std::string no_elements = fmt::format("pad_border: axis {} has no elements", axis);
  if (x.dims()[axis] == 0) return b.Fail(absl::InvalidArgumentError(no_elements));
  if (x.dims()[axis] == kUnknownDim) {
    const Term size(b, b.Reshape(b.DimensionSize(x, axis), {}));
    b.Add(Op::kShapeAssertion, {size >= 1}, {{Attr::kMessage, no_elements}});
  }
  // Only the margins are gathered, so that the middle is read in order.
  const auto margin = [&](int64_t width, bool is_after) {
    const Term steps(b, b.Iota({DType::kI64, {width}}, 0));
    const Term size = SizeLike(x, axis, steps);
    const Term outside = is_after ? steps + size : steps - static_cast<double>(width);
    return GatherSlices(b, x, Inside(border, outside, size), axis);
  };
  Values parts = {x};
  if (low > 0) parts.insert(parts.begin(), margin(low, false));
  if (high > 0) parts.push_back(margin(high, true));
  return b.Concatenate(parts, axis);
}

}  // namespace

Value TakeSlices(Builder& b, Value x, Value indices, int64_t axis) {
  axis = NormalizeAxis(b, "take", x, axis);
  if (!IsInteger(indices.dtype())) {
    b.Fail(
        InvalidArgument("take: the indices must be integers, not a {}", ToString(indices.type())));
  }
  if (!b.ok()) return {};
  if (x.dims()[axis] == 0 && indices.type().is_static() && indices.type().element_count() > 0) {
    return b.Fail(InvalidArgument("take({}): axis {} has no elements", ToString(x.type()), axis));
  }
  Term positions(b, WidenNarrow(b, indices));
  if (IsSigned(positions.dtype())) {
    const bool is_wide = positions.dtype() == DType::kI64 || x.dims()[axis] > INT32_MAX;
    positions = Convert(positions, is_wide ? DType::kI64 : DType::kI32);
    positions = Select(positions < 0, positions + SizeLike(x, axis, positions), positions);
  }
  return GatherSlices(b, x, positions, axis);
}

Value SegmentSum(Builder& b, Value x, Value segments, Value count) {
  const Extents rows = ExtentsFromSizes(b, "segment_sum", {count});
  if (!b.ok()) return {};
  if (x.rank() == 0 || segments.rank() != 1 || !IsInteger(segments.dtype()) ||
      !Compatible(x.dims()[0], segments.dims()[0])) {
    return b.Fail(
        InvalidArgument("segment_sum({}, {}): the segments must be an integer for each row",
                        ToString(x.type()), ToString(segments.type())));
  }
  Extents shape = ExtentsOf(b, x);
  shape[0] = rows[0];
  const Term addends = WidenHalf(Term(b, WidenNarrow(b, x)));
  const Value zeros = BroadcastTo(b, b.Splat({addends.dtype()}, 0), shape);
  const Value sums = b.Apply(Op::kScatter, {zeros, WidenNarrow(b, segments), addends},
                             {{Attr::kWindowDims, Sequence(1, x.rank() - 1)},
                              {Attr::kCollapsedDims, Dims{0}},
                              {Attr::kIndexMap, Dims{0}},
                              {Attr::kIndexVectorDim, 1}},
                             {terms::Combiner(b, Op::kAdd, addends.dtype())});
  return Convert(Term(b, sums), x.dtype());
}

Value PadBorder(Builder& b, Value x, Border border, DimSpan low, DimSpan high) {
  const auto are_amounts = [&](DimSpan amounts) {
    return amounts.size() == x.rank() &&
           std::ranges::all_of(amounts, [](int64_t n) { return n >= 0; });
  };
  if (!are_amounts(low) || !are_amounts(high)) {
    return b.Fail(InvalidArgument(
        "pad_border({}): each side of each axis needs an amount of 0 or more", ToString(x.type())));
  }
  for (int axis = 0; axis < low.size() && b.ok(); ++axis) {
    if (low[axis] > 0 || high[axis] > 0) x = PadAxis(b, x, border, axis, low[axis], high[axis]);
  }
  return x;
}

}  // namespace jitc
