// Ops that rearrange, cut, join and pad.
#include "absl/algorithm/container.h"

#include "formats/onnx/ops/prelude.h"

namespace jitc::onnx {
namespace {

// What is left of the product of `all` without that of `others`. Equal sizes cancel.
Tensor Remaining(Shape all, const Shape& others) {
  Tensor divisor = 1;
  for (const Tensor& size : others) {
    const auto same =
        absl::c_find_if(all, [&](const Tensor& own) { return !own.known() && own.IsSame(size); });
    if (same != all.end()) {
      all.erase(same);
    } else {
      divisor = divisor * size;
    }
  }
  return ProductOf(all) / Max(divisor, 1);
}

Tensor ReshapeOp(Call& c) {
  const Tensor x = c[0];
  Shape shape = ElementsOf(c[1]);
  const bool copies_zeros = !c.Flag("allowzero");
  Shape stated;
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (copies_zeros && axis < x.rank())
      shape[axis] = Select(shape[axis] == 0, x.size(axis), shape[axis]);
    stated.push_back(Select(shape[axis] == -1, 1, shape[axis]));
  }
  for (Tensor& size : shape) {
    if (!(size == -1).Is(0)) size = Select(size == -1, Remaining(x.shape(), stated), size);
  }
  return Reshape(x, shape);
}

Tensor FlattenOp(Call& c) {
  const int rank = c[0].rank();
  const int axis = rank - static_cast<int>(AxesFrom(c[0], c.Int("axis", 1)).size());
  return Merge(Merge(c[0], axis, rank - axis), 0, axis);
}

Tensor Squeeze(Call& c) {
  const Shape sizes = c[0].shape();
  std::optional<Tensors> given = c.List(1, "axes");
  if (!given || given->empty()) {
    given.emplace();
    for (int axis = 0; axis < sizes.size(); ++axis) {
      if (Known(sizes[axis], "without axes, every size") == 1) given->emplace_back(axis);
    }
  }
  return Reshape(c[0], Without(sizes, NormalizedAxes(*given, c[0].rank())));
}

Tensor UnsqueezeOp(Call& c) {
  const Shape sizes = c[0].shape();
  const Tensors given = c.List(1, "axes").value_or(Tensors());
  const int rank = static_cast<int>(sizes.size() + given.size());
  Require(rank <= kMaxRank, "the result's rank is past the limit of {}", kMaxRank);
  const Tensors axes = NormalizedAxes(given, rank);
  Shape shape;
  Tensor next = 0;
  for (int axis = 0; axis < rank; ++axis) {
    Tensor size = 1;
    for (int own = 0; own < sizes.size(); ++own) size = Select(next == own, sizes[own], size);
    shape.push_back(Select(IsAmong(axis, axes), 1, size));
    next = Select(IsAmong(axis, axes), next, next + 1);
  }
  return Reshape(c[0], shape);
}

Tensor TransposeOp(Call& c) {
  Dims reversed = Sequence(0, c[0].rank());
  absl::c_reverse(reversed);
  return Transpose(c[0], c.Ints("perm", reversed));
}

Tensor Tile(Call& c) {
  const Shape times = ElementsOf(c[1]);
  Tensor x = OfRank(c[0], static_cast<int>(times.size()), "the input");
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (!times[axis].Is(1)) x = Merge(Repeat(Unsqueeze(x, axis), axis, times[axis]), axis, 2);
  }
  return x;
}

// For a step that is data.
Tensor SliceByPositions(Tensor x, int axis, Tensor start, Tensor stop, Tensor step) {
  Assert(step != 0, "a step is 0");
  const Tensor size = x.size(axis);
  const auto position = [&](Tensor given, int least) {
    given = Select(given < 0, given + size, given);
    return Select(step < 0, Clamp(given, least, size - 1), Clamp(given, 0, size));
  };
  const Tensor first = position(start, 0);
  const Tensor span = Select(step < 0, first - position(stop, -1), position(stop, -1) - first);
  const Tensor count =
      DivideUp(Max(span, 0), Clamp(Max(step, -Max(step, -kMaxElements)), 1, kMaxElements));
  return Index(x, axis, {first + step * SliceRange(Iota(x.editor(), {size}), 0, 0, count, 1)});
}

Tensor SliceOp(Call& c) {
  Tensor x = c[0];
  const Tensors starts = c.List(1, "starts").value_or(Tensors());
  const Tensors stops = c.List(2, "ends").value_or(Tensors());
  const Tensors axes = NormalizedAxes(
      c.List(3, "axes").value_or(NumbersIn(Sequence(0, std::ssize(starts)))), x.rank());
  const Tensors steps = c.Optional(4) ? ElementsOf(c[4]) : Tensors(axes.size(), 1);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (IsAmong(axis, axes).Is(0)) continue;
    const Tensor start = ValueFor(axis, axes, starts, 0);
    const Tensor stop = ValueFor(axis, axes, stops, kMaxElements);
    const Tensor step = ValueFor(axis, axes, steps, 1);
    if (const std::optional<int64_t> known = step.known()) {
      // Going backwards from before the start, ONNX still takes the first element.
      x = SliceRange(x, axis, *known < 0 && !start.Is(-1) ? Max(start, -x.size(axis)) : start, stop,
                     *known);
    } else {
      x = SliceByPositions(x, axis, start, stop, step);
    }
  }
  return x;
}

Tensors Split(Call& c) {
  const int axis = c[0].Axis(c.Int("axis", 0));
  const Tensor whole = c[0].size(axis);
  const auto count = static_cast<int64_t>(c.output_count());
  const Tensors sizes = c.List(1, "split").value_or(Tensors());
  Require(count > 0 && c.Int("num_outputs", count) == count &&
              (sizes.empty() || std::ssize(sizes) == count),
          "each part needs one output");
  Tensors parts;
  Tensor start = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Tensor size = !sizes.empty() ? sizes[i] : Min(DivideUp(whole, count), whole - start);
    parts.push_back(Slice(c[0], axis, start, size));
    start = start + size;
  }
  Assert(start == whole, "the parts must add up to the whole");
  return parts;
}

// The position within `size` that an element outside it repeats.
Tensor Folded(std::string_view mode, Tensor position, Tensor size) {
  if (mode == "edge") return Clamp(position, 0, size - 1);
  if (mode == "wrap") return Modulo(position, Max(size, 1));
  const Tensor period = Max(2 * size - 2, 1);
  const Tensor phase = Modulo(position, period);
  return Min(phase, period - phase);
}

Tensor PadOp(Call& c) {
  Tensor x = c[0];
  const Tensors amounts = c.List(1, "pads").value_or(Tensors());
  const Tensors axes =
      NormalizedAxes(c.Optional(3) ? ElementsOf(c[3]) : NumbersIn(Sequence(0, x.rank())), x.rank());
  Require(amounts.size() == 2 * axes.size(), "each axis needs two amounts");
  Shape low, high;
  for (int axis = 0; axis < x.rank(); ++axis) {
    low.push_back(ValueFor(axis, axes, absl::MakeSpan(amounts).first(axes.size()), 0));
    high.push_back(ValueFor(axis, axes, absl::MakeSpan(amounts).last(axes.size()), 0));
  }
  const Tensor value = c.Optional(2) && !absl::c_linear_search(c[2].dims(), 0)
                           ? Reshape(c[2], {})
                           : c.Float("value", 0);
  const std::string_view mode = c.Choice("mode", {"constant", "reflect", "edge", "wrap"});
  if (mode == "constant") return Pad(x, low, high, value);
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (low[axis].Is(0) && high[axis].Is(0)) continue;
    const Tensor length = x.size(axis) + low[axis] + high[axis];
    const Tensor kept = x.size(axis) + Min(low[axis], 0) + Min(high[axis], 0);
    const Tensor positions = Iota(c.editor(), {length}) - Max(low[axis], 0);
    x = Index(x, axis, {Folded(mode, positions, kept) - Min(low[axis], 0)});
  }
  return x;
}

Tensor CenterCropPad(Call& c) {
  Tensor x = c[0];
  const Dims axes = c.Ints("axes", Sequence(0, x.rank()));
  const Shape sizes = ElementsOf(c[1]);
  Require(sizes.size() == axes.size(), "each axis needs one size");
  for (size_t i = 0; i < axes.size(); ++i) {
    const Tensor more = sizes[i] - x.size(axes[i]);
    x = PadAlong(x, axes[i], more / 2, more - more / 2);
  }
  return x;
}

int64_t BlockSize(Call& c) { return c.IntsFrom("blocksize", 1, 1)[0]; }
bool HasChannelsLast(Call& c) { return c.Choice("mode", {"DCR", "CRD"}) == "DCR"; }

Tensor DepthToSpace(Call& c) {
  const Tensor x = OfRank(c[0], 4, "the input");
  const int64_t block = BlockSize(c);
  const Tensor depth = x.size(1) / (block * block);
  const Tensor spread =
      HasChannelsLast(c) ? Transpose(Regroup(x, 1, 1, {block, block, depth}), {0, 3, 4, 1, 5, 2})
                         : Transpose(Regroup(x, 1, 1, {depth, block, block}), {0, 1, 4, 2, 5, 3});
  return Merge(Merge(spread, 4, 2), 2, 2);
}

Tensor SpaceToDepth(Call& c) {
  const Tensor x = OfRank(c[0], 4, "the input");
  const int64_t block = BlockSize(c);
  const Tensor blocks = Regroup(x, 2, 2, {x.size(2) / block, block, x.size(3) / block, block});
  return Merge(
      Transpose(blocks, HasChannelsLast(c) ? Dims{0, 3, 5, 1, 2, 4} : Dims{0, 1, 3, 5, 2, 4}), 1,
      3);
}

Tensor Trilu(Call& c) {
  const Shape shape = {c[0].size(-2), c[0].size(-1)};
  const Tensor diagonal = Iota(c.editor(), shape, 1) - Iota(c.editor(), shape, 0);
  const Tensor k = c.Optional(1) ? NumberIn(c[1]) : 0;
  return Select(c.Flag("upper", true) ? diagonal >= k : diagonal <= k, c[0], 0);
}

constexpr OpRow kOps[] = {
    {"CenterCropPad", CenterCropPad},
    {"Concat", +[](Call& c) { return Concatenate(c.Rest(), c.Int("axis")); }},
    {"DepthToSpace", DepthToSpace},
    {"Expand", +[](Call& c) { return Expand(c[0], CommonShape(c[0].shape(), ElementsOf(c[1]))); }},
    {"Flatten", FlattenOp},
    {"Pad", PadOp},
    {"Reshape", ReshapeOp},
    {"Slice", SliceOp},
    {"SpaceToDepth", SpaceToDepth},
    {"Split", Split},
    {"Squeeze", Squeeze},
    {"Tile", Tile},
    {"Transpose", TransposeOp},
    {"Trilu", Trilu},
    {"Unsqueeze", UnsqueezeOp},
};

}  // namespace

OpRows LayoutOps() { return kOps; }

}  // namespace jitc::onnx
