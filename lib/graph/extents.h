// Data movement over shapes that may be known only in part. Each function adds the static op where
// it can, and the dynamic one otherwise.
#pragma once

#include <cstdint>

#include "absl/container/inlined_vector.h"

#include "graph/builder.h"

namespace jitc {

// A size or a position: a number, or else a tensor<1xi64> that will hold it.
struct Extent {
  int64_t known = kUnknownDim;
  Value computed;
};
using Extents = absl::InlinedVector<Extent, 6>;

// `count` numbers from `first` on.
Dims Sequence(int64_t first, int64_t count);

Extent ExtentOf(Builder& b, Value x, int64_t axis);
Extents ExtentsOf(Builder& b, Value x);
// `dims`, with those that are unknown taken from `shape`, a vector of integers.
Extents ExtentsFrom(Builder& b, DimSpan dims, Value shape);
Dims KnownDims(const Extents& extents);
// All of them in one vector of i64.
Value AsOperand(Builder& b, const Extents& extents);
// Widens `merged` to what it and an axis of `x` broadcast to. False if their sizes clash.
bool MergeDimension(Builder& b, Extent& merged, Value x, int axis);

// Dimension i of `x` becomes dimension `dimensions[i]` of the result.
Value BroadcastTo(Builder& b, Value x, const Extents& shape, DimSpan dimensions = {});
Value ReshapeTo(Builder& b, Value x, const Extents& shape);
Value IotaOf(Builder& b, DType dtype, const Extents& shape, int64_t axis);
// `size` elements along `axis`. Unlike a size, `start` may depend on data.
Value SliceAlong(Builder& b, Value x, int64_t axis, Extent start, Extent size);

}  // namespace jitc
