// Ops that copy strided blocks of their operands.
#include <algorithm>

#include "llvm/Support/MathExtras.h"

#include "reference/ops.h"

namespace jitc::reference {
namespace {

// The view of a block of shape `sizes`, moved as little as needed to lie within `dims`.
View ClampedBlock(DimSpan dims, DimSpan sizes, LiteralSpan starts) {
  Dims origin;
  for (int d = 0; d < dims.size(); ++d) {
    origin.push_back(std::clamp<int64_t>(IndexAt(starts[d], 0), 0, dims[d] - sizes[d]));
  }
  return DenseView(dims, origin);
}

// The view of every steps[d]'th element from `origin` on, for a block of shape `sizes`.
View SteppedBlock(DimSpan dims, DimSpan sizes, DimSpan origin, DimSpan steps) {
  View view = DenseView(dims, origin);
  for (int d = 0; d < dims.size(); ++d) {
    if (sizes[d] > 1) view.strides[d] *= steps[d];  // A step never taken may be huge.
  }
  return view;
}

// How many elements, `step` apart, a negative amount of padding removes.
int64_t CroppedCount(int64_t padding, int64_t step) {
  return padding < 0 ? llvm::divideCeilSigned(-padding, step) : 0;
}

}  // namespace

Literal BroadcastInDim(const Node& node, const Literal& x) {
  const Dims& dims = x.type().dims;
  const Dims strides = RowMajorStrides(dims);
  const Dims& targets = node.attrs.Ints(Attr::kDimensions);
  View view = {0, Dims(node.rank(), 0)};
  for (int d = 0; d < dims.size(); ++d) {
    if (dims[d] != 1) view.strides[targets[d]] = strides[d];
  }
  return Read(x, node.dims(), view);
}

Literal Concatenate(const Node& node, LiteralSpan parts) {
  const int64_t dimension = node.attrs.Int(Attr::kDimension);
  Array result(node.type());
  View to = DenseView(node.dims());
  for (const Literal& part : parts) {
    const Dims& dims = part.type().dims;
    result.Copy(dims, part, DenseView(dims), to);
    to.offset += dims[dimension] * to.strides[dimension];
  }
  return std::move(result).Finish();
}

Literal DynamicSlice(const Node& node, LiteralSpan operands) {
  const Literal& x = operands[0];
  const Dims& sizes = node.dims();
  return Read(x, sizes, ClampedBlock(x.type().dims, sizes, operands.subspan(1)));
}

Literal DynamicUpdateSlice(LiteralSpan operands) {
  Array result(operands[0]);
  const Literal& update = operands[1];
  const Dims& sizes = update.type().dims;
  result.Copy(sizes, update, DenseView(sizes),
              ClampedBlock(result.type().dims, sizes, operands.subspan(2)));
  return std::move(result).Finish();
}

Literal Pad(const Node& node, const Literal& x, const Literal& padding) {
  const Dims& dims = x.type().dims;
  Literal background = padding.WithType(node.type());
  Dims kept, from, to, steps;
  for (int d = 0; d < dims.size(); ++d) {
    const int64_t low = node.attrs.Ints(Attr::kPaddingLow)[d];
    const int64_t high = node.attrs.Ints(Attr::kPaddingHigh)[d];
    steps.push_back(node.attrs.Ints(Attr::kPaddingInterior)[d] + 1);
    from.push_back(CroppedCount(low, steps[d]));
    kept.push_back(dims[d] - from[d] - CroppedCount(high, steps[d]));
    if (kept[d] <= 0) return background;
    to.push_back(low + from[d] * steps[d]);
  }
  Array result(background);
  result.Copy(kept, x, DenseView(dims, from), SteppedBlock(node.dims(), kept, to, steps));
  return std::move(result).Finish();
}

Literal Slice(const Node& node, const Literal& x) {
  const Dims& sizes = node.dims();
  return Read(x, sizes,
              SteppedBlock(x.type().dims, sizes, node.attrs.Ints(Attr::kStarts),
                           node.attrs.Ints(Attr::kStrides)));
}

}  // namespace jitc::reference
