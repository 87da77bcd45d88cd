#include "graph/extents.h"

#include <algorithm>
#include <numeric>

namespace jitc {
namespace {

bool AreKnown(const Extents& extents) {
  return std::ranges::count(extents, kUnknownDim, &Extent::known) == 0;
}

}  // namespace

Dims Sequence(int64_t first, int64_t count) {
  Dims sequence(count);
  std::iota(sequence.begin(), sequence.end(), first);
  return sequence;
}

Extent ExtentOf(Builder& b, Value x, int64_t axis) {
  if (axis >= 0 && axis < x.rank() && x.dims()[axis] != kUnknownDim) return {x.dims()[axis]};
  return {.computed = b.DimensionSize(x, axis)};
}

Extents ExtentsOf(Builder& b, Value x) {
  Extents extents;
  for (int axis = 0; axis < x.rank(); ++axis) extents.push_back(ExtentOf(b, x, axis));
  return extents;
}

Extents ExtentsFrom(Builder& b, DimSpan dims, Value shape) {
  Extents extents;
  for (int64_t i = 0; i < dims.size(); ++i) {
    extents.push_back({dims[i]});
    if (dims[i] != kUnknownDim) continue;
    extents.back().computed = b.Convert(b.Slice(shape, {i}, {i + 1}), DType::kI64);
  }
  return extents;
}

Dims KnownDims(const Extents& extents) {
  Dims dims;
  for (const Extent& extent : extents) dims.push_back(extent.known);
  return dims;
}

Value AsOperand(Builder& b, const Extents& extents) {
  if (extents.empty()) return b.SplatInt({DType::kI64, {0}}, 0);
  Values parts;
  for (const auto& [known, computed] : extents) {
    parts.push_back(computed ? computed : b.SplatInt({DType::kI64, {1}}, known));
  }
  return parts.size() == 1 ? parts[0] : b.Concatenate(parts, 0);
}

bool MergeDimension(Builder& b, Extent& merged, Value x, int axis) {
  const int64_t size = x.dims()[axis];
  if (size == 1) return true;
  if (merged.known != 1 && merged.known != kUnknownDim) return Compatible(merged.known, size);
  Extent wider = ExtentOf(b, x, axis);
  if (wider.computed && merged.known == kUnknownDim) {
    // Either may turn out to be 1.
    const Value one = b.SplatInt(wider.computed.type(), 1);
    wider.computed =
        b.Select(b.Compare(Direction::kEq, wider.computed, one), merged.computed, wider.computed);
  }
  merged = wider;
  return true;
}

Value BroadcastTo(Builder& b, Value x, const Extents& shape, DimSpan dimensions) {
  const Dims dims = KnownDims(shape);
  if (!AreKnown(shape)) {
    return b.Apply(Op::kDynamicBroadcastInDim, {x, AsOperand(b, shape)},
                   {{Attr::kDimensions, dimensions}, {Attr::kShape, dims}});
  }
  if (x.dims() == dims && dimensions == Sequence(0, x.rank())) return x;
  return b.BroadcastInDim(x, dims, dimensions);
}

Value ReshapeTo(Builder& b, Value x, const Extents& shape) {
  if (AreKnown(shape) && x.type().is_static()) return b.Reshape(x, KnownDims(shape));
  return b.Apply(Op::kDynamicReshape, {x, AsOperand(b, shape)}, {{Attr::kShape, KnownDims(shape)}});
}

Value IotaOf(Builder& b, DType dtype, const Extents& shape, int64_t axis) {
  if (AreKnown(shape)) return b.Iota({dtype, KnownDims(shape)}, axis);
  return b.Apply(
      Op::kDynamicIota, {AsOperand(b, shape)},
      {{Attr::kDimension, axis}, {Attr::kDType, dtype}, {Attr::kShape, KnownDims(shape)}});
}

Value SliceAlong(Builder& b, Value x, int64_t axis, Extent start, Extent size) {
  if (axis < 0 || axis >= x.rank()) {
    return b.Fail(InvalidArgument("{} has no dimension {}", ToString(x.type()), axis));
  }
  Extents starts(x.rank(), {0});
  Extents sizes = ExtentsOf(b, x);
  starts[axis] = start;
  sizes[axis] = size;
  if (x.type().is_static() && AreKnown(starts) && AreKnown(sizes)) {
    Dims limits = KnownDims(sizes);
    limits[axis] += start.known;
    return b.Slice(x, KnownDims(starts), limits);
  }
  const Value first = AsOperand(b, starts);
  const Value limits = b.Apply(Op::kAdd, {first, AsOperand(b, sizes)});
  return b.Apply(Op::kRealDynamicSlice, {x, first, limits, b.SplatInt(first.type(), 1)},
                 {{Attr::kShape, KnownDims(sizes)}});
}

}  // namespace jitc
