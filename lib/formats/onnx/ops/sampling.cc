// Ops that read an image at positions that are data, and lie between its elements.
#include "formats/onnx/ops/interpolation.h"
#include "formats/onnx/ops/prelude.h"
#include "formats/onnx/ops/windows.h"

namespace jitc::onnx {
namespace {

constexpr int kMaxSampledAxes = 4;

// One element near each position, along one axis.
struct Tap {
  Tensor index, weight;
};
using Taps = std::vector<Tap>;

// The `count` elements around each position.
Taps TapsAround(Tensor positions, int count) {
  if (count == 1)
    return {{Convert(Round(positions), DType::kI64),
             Full(positions.editor(), positions.dtype(), {}, 1)}};
  Taps taps;
  for (int offset = 1 - count / 2; offset <= count / 2; ++offset) {
    const Tensor place = Floor(positions) + offset;
    taps.push_back({Convert(place, DType::kI64), count == 2
                                                     ? LinearWeight(place - positions)
                                                     : CubicWeight(place - positions, -0.75)});
  }
  return taps;
}

Taps ZeroOutside(Taps taps, Tensor size) {
  for (auto& [index, weight] : taps) weight = Select((index >= 0) & (index < size), weight, 0);
  return taps;
}

// Combines by `op` a weighted element for each choice of a tap on every axis. `x` has its channels
// last, and `indices` are for the axes before those with taps.
Tensor Sample(Op op, Tensor x, Tensors indices, absl::Span<const Taps> axes, Tensor weight = 1) {
  Require(axes.size() <= kMaxSampledAxes, "at most {} axes can be sampled", kMaxSampledAxes);
  if (axes.empty()) {
    weight = Unsqueeze(Convert(weight, x.dtype()), -1);
    return Select(weight == 0, 0, Index(x, 0, indices) * weight);
  }
  Tensors terms;
  indices.emplace_back();
  for (const Tap& tap : axes[0]) {
    indices.back() = tap.index;
    const Tensor term = Sample(op, x, indices, axes.subspan(1), weight * tap.weight);
    terms.push_back(terms.empty() ? term : Apply(op, {terms.back(), term}));
  }
  return terms.back();
}

// Folds `x` into [low, high].
Tensor Reflected(Tensor x, Tensor low, Tensor high) {
  const Tensor period = 2 * (high - low);
  const Tensor phase = Abs(x - low) % period;
  return Select(period == 0, low, low + Min(phase, period - phase));
}

Tensor GridSample(Call& c) {
  const Tensor x = IsFloat(c[0].dtype()) ? c[0] : Convert(c[0], DType::kF64);
  const int rank = SpatialRank(x);
  const Tensor grid = OfRank(c[1], x.rank(), "the grid");
  const std::string_view mode =
      c.Choice("mode", {"linear", "bilinear", "nearest", "cubic", "bicubic"});
  const std::string_view outside = c.Choice("padding_mode", {"zeros", "border", "reflection"});
  const int count = mode == "nearest" ? 1 : mode.ends_with("linear") ? 2 : 4;
  const double margin = c.Flag("align_corners") ? 0 : 0.5;
  std::vector<Taps> axes;
  for (int axis = 0; axis < rank; ++axis) {
    const Tensor size = x.size(axis + 2);
    const Tensor last = Convert(size - 1, grid.dtype());
    Tensor positions = (Pick(grid, -1, rank - 1 - axis) + 1) / 2 * (last + 2 * margin) - margin;
    const auto reflected = [&](Tensor place) {
      return Reflected(place, Full(c.editor(), grid.dtype(), {}, -margin), last + margin);
    };
    if (outside == "reflection" && count < 4) positions = reflected(positions);
    if (outside != "zeros" && count < 4) positions = Clamp(positions, 0, last);
    Taps taps = TapsAround(positions, count);
    for (Tap& tap : taps) {
      if (outside == "reflection" && count == 4)
        tap.index = Convert(reflected(Convert(tap.index, grid.dtype())), DType::kI64);
    }
    axes.push_back(outside == "zeros" ? ZeroOutside(taps, size) : taps);
  }
  const Tensor batches = Along(Iota(c.editor(), {x.size(0)}), 0, rank + 1);
  return Convert(MoveAxis(Sample(Op::kAdd, MoveAxis(x, 1, -1), {batches}, axes), -1, 1),
                 c[0].dtype());
}

Tensor AffineGrid(Call& c) {
  const Tensor theta = OfRank(c[0], 3, "theta");
  const Shape sizes = ElementsOf(c[1]);
  Require(sizes.size() > 2, "the size needs a batch, channels and at least one more axis");
  const Shape shape(sizes.begin() + 2, sizes.end());
  const bool aligns = c.Flag("align_corners");
  Tensors point = {Full(c.editor(), theta.dtype(), shape, 1)};
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Tensor twice = Convert(2 * Iota(c.editor(), shape, axis) + !aligns, theta.dtype());
    point.insert(point.begin(), twice / Convert(Max(shape[axis] - aligns, 1), theta.dtype()) - 1);
  }
  return Einsum("nij,...j->n...i", {theta, Stack(point, -1)});
}

// Works on [region, row, sample, column, sample, channel]. Samples past a region's own count for
// nothing.
Tensor RoiAlign(Call& c) {
  Editor& e = c.editor();
  const Tensor x = OfRank(c[0], 4, "X"), regions = OfRank(c[1], 2, "the regions");
  const bool is_shifted =
      c.opset() >= 16 && c.Choice("coordinate_transformation_mode",
                                  {"half_pixel", "output_half_pixel"}) == "half_pixel";
  const int64_t ratio = c.IntsFrom("sampling_ratio", 1, 0)[0];
  const auto corner = [&](int64_t i) {
    return Along(Pick(regions, 1, i), 0, 5) * c.Float("spatial_scale", 1) - (is_shifted ? 0.5 : 0);
  };
  std::vector<Taps> axes;
  Tensor total = 1, is_sample(&e, DType::kBool, 1);
  for (const int axis : {0, 1}) {
    const int64_t bins = c.IntsFrom(axis == 0 ? "output_height" : "output_width", 1, 1)[0];
    const Tensor start = corner(1 - axis), extent = corner(3 - axis) - start;
    const Tensor bin = (is_shifted ? extent : Max(extent, 1)) / bins;
    const Tensor count = ratio > 0 ? Full(e, x.dtype(), {}, ratio) : Max(Ceil(bin), 0);
    const Tensor most =
        ratio > 0 ? ratio : NumberIn(Max(Reduce(Op::kMaximum, count, AxesFrom(count, 0)), 1));
    const auto numbers = [&](Tensor size, int along) {
      return Along(Convert(Iota(e, {size}), x.dtype()), along, 5);
    };
    const Tensor samples = numbers(most, 2 + 2 * axis);
    const Tensor positions = start + bin * (numbers(bins, 1 + 2 * axis) + (samples + 0.5) / count);
    const Tensor size = Convert(x.size(axis + 2), x.dtype());
    Taps& taps = axes.emplace_back(TapsAround(Clamp(positions, 0, size - 1), 2));
    for (Tap& tap : taps)
      tap.weight = Select((positions >= -1) & (positions <= size), tap.weight, 0);
    is_sample = is_sample & (samples < count);
    total = total * Max(count, 1);
  }
  const bool averages = c.Choice("mode", {"avg", "max"}) == "avg";
  const Op op = averages ? Op::kAdd : Op::kMaximum;
  Tensor values =
      Sample(op, MoveAxis(x, 1, -1), {Along(CheckedIndices(c[2], x.size(0)), 0, 5)}, axes);
  if (averages) values = values / Unsqueeze(total, -1);
  const Tensor pooled =
      Reduce(op, Select(Unsqueeze(is_sample, -1), values, IdentityOf(e, op, x.dtype())), {2, 4});
  return MoveAxis(Select(pooled == -kInfinity, 0, pooled), 3, 1);
}

// Samples the patches, as [batch, offset group, tap, places..., channel], and multiplies them.
Tensor DeformConv(Call& c) {
  Editor& e = c.editor();
  const Tensor x = c[0], weights = OfRank(c[1], x.rank(), "W");
  const int rank = SpatialRank(x);
  c.Ignore({"kernel_shape"});
  const Shape kernel = weights.shape();
  const Window window(c, {kernel.begin() + 2, kernel.end()});
  const int64_t groups = c.IntsFrom("group", 1, 1)[0],
                offset_groups = c.IntsFrom("offset_group", 1, 1)[0];
  const Tensor tap_count = ProductOf(window.sizes);
  const Tensor offsets =
      Regroup(OfRank(c[2], x.rank(), "the offsets"), 1, 1, {offset_groups, tap_count, rank});
  const auto numbers = [&](Tensor size, int along) {
    return Along(Iota(e, {size}), along, rank + 3);
  };
  std::vector<Taps> axes(rank);
  Tensor tap = numbers(tap_count, 2);
  for (int axis = rank - 1; axis >= 0; --axis) {
    const Tensor plain = numbers(offsets.size(axis + 4), axis + 3) * window.strides[axis] +
                         tap % window.sizes[axis] * window.dilations[axis] - window.low[axis];
    axes[axis] = ZeroOutside(TapsAround(Convert(plain, x.dtype()) + Pick(offsets, 3, axis), 2),
                             x.size(axis + 2));
    tap = tap / window.sizes[axis];
  }
  const Tensor grouped =
      MoveAxis(Regroup(x, 1, 1, {offset_groups, x.size(1) / offset_groups}), 2, -1);
  const Tensor mask = c.Optional(4) ? Regroup(c[4], 1, 1, {offset_groups, tap_count}) : 1;
  const Tensor patches = MoveAxis(
      Sample(Op::kAdd, grouped, {numbers(x.size(0), 0), numbers(offset_groups, 1)}, axes, mask), -1,
      2);
  const Tensor depth = kernel[1] * tap_count;
  const Tensor y =
      Merge(Einsum("ngk...,gok->ngo...", {Regroup(patches, 1, 3, {groups, depth}),
                                          Reshape(weights, {groups, kernel[0] / groups, depth})}),
            1, 2);
  return c.Optional(3) ? y + Along(c[3], 1, y.rank()) : y;
}

constexpr OpRow kOps[] = {
    {"AffineGrid", AffineGrid, kWide},
    {"DeformConv", DeformConv, kWide},
    {"GridSample", GridSample, kWide},
    {"RoiAlign", RoiAlign, kWide},
};

}  // namespace

OpRows SamplingOps() { return kOps; }

}  // namespace jitc::onnx
