// What the translations of ops are written with.
#pragma once

// IWYU pragma: begin_exports
#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "formats/onnx/combining.h"
#include "formats/onnx/editor.h"
#include "formats/onnx/movement.h"
#include "formats/onnx/op_table.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/regions.h"
#include "formats/onnx/sizes.h"
#include "graph/dims.h"
#include "graph/extents.h"
// IWYU pragma: end_exports

namespace jitc::onnx {

// `x`, after checking that it has that rank. `what` names it.
inline Tensor OfRank(Tensor x, int rank, std::string_view what) {
  Require(x.rank() == rank, "{} must have rank {}, but has rank {}", what, rank, x.rank());
  return x;
}

// The number of axes after the batch and the channels.
inline int SpatialRank(Tensor x) {
  Require(x.rank() > 2, "the input needs a batch, channels and at least one more axis");
  return x.rank() - 2;
}

// An input with one element, as a size or a position.
inline Tensor NumberIn(Tensor x) { return OnlyElementOf(Convert(x, DType::kI64)); }

// These take a list of axes, which may be data, and may count from the end.

// Checks them, and counts them from the start.
inline Tensors NormalizedAxes(Tensors axes, int rank) {
  for (Tensor& axis : axes) {
    if (const std::optional<int64_t> known = axis.known()) {
      axis = NormalizedAxis(*known, rank);
    } else {
      axis = Select(axis < 0, axis + rank, axis);
      Assert((axis >= 0) & (axis < rank), "an axis is out of range");
    }
  }
  return axes;
}

inline Tensor IsAmong(int axis, const Tensors& axes) {
  Tensor is_among(nullptr, DType::kBool, 0);
  for (const Tensor& listed : axes) is_among = is_among | (listed == axis);
  return is_among;
}

// Of `values`, which go with `axes`, the one for `axis`.
inline Tensor ValueFor(int axis, const Tensors& axes, absl::Span<const Tensor> values,
                       Tensor otherwise) {
  Require(values.size() == axes.size(), "{} values were given for {} axes", values.size(),
          axes.size());
  for (size_t i = 0; i < axes.size(); ++i)
    otherwise = Select(axes[i] == axis, values[i], otherwise);
  return otherwise;
}

inline Shape Without(const Shape& sizes, const Tensors& axes) {
  Require(axes.size() <= sizes.size(), "there are more axes than the input has");
  Shape shape(sizes.size() - axes.size(), 1);
  Tensor next = 0;
  for (int axis = 0; axis < sizes.size(); ++axis) {
    const Tensor stays = !IsAmong(axis, axes);
    for (int place = 0; place < shape.size(); ++place)
      shape[place] = Select(stays & (next == place), sizes[axis], shape[place]);
    next = Select(stays, next + 1, next);
  }
  return shape;
}

// What `along` gives for the one of the first `count` axes that `axis` names.
inline Tensor ForAxis(Tensor axis, int count, absl::FunctionRef<Tensor(int)> along) {
  if (count <= 1) return along(0);
  return Branch(
      axis == count - 1, [&] { return Tensors{along(count - 1)}; },
      [&] { return Tensors{ForAxis(axis, count - 1, along)}; })[0];
}

}  // namespace jitc::onnx
