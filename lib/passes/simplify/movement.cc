// Merges of data movement. A reshape that only adds dimensions of size 1 is written as a broadcast,
// so that it merges with the broadcasts around it and moves past elementwise ops as they do.
#include "absl/algorithm/container.h"

#include "passes/analysis/folding.h"
#include "passes/simplify/rules.h"

namespace jitc {
namespace {

const Dims& DimensionsOf(const Node& node) { return node.attrs.Ints(Attr::kDimensions); }

// The axes whose size is not 1.
Dims LongAxes(DimSpan dims) {
  Dims axes;
  for (size_t i = 0; i < dims.size(); ++i) {
    if (dims[i] != 1) axes.push_back(i);
  }
  return axes;
}

Dims Gathered(DimSpan list, DimSpan positions) {
  Dims gathered;
  for (int64_t position : positions) gathered.push_back(list[position]);
  return gathered;
}

Dims Inverse(DimSpan permutation) {
  Dims inverse(permutation.size());
  for (size_t i = 0; i < permutation.size(); ++i) inverse[permutation[i]] = i;
  return inverse;
}

// Whether a broadcast leaves its operand's elements as they lie in memory.
bool IsReshape(const Node& broadcast) {
  const Value x = broadcast.operand(0);
  return x.type().element_count() == broadcast.type().element_count() &&
         absl::c_is_sorted(Gathered(DimensionsOf(broadcast), LongAxes(x.dims())));
}

// broadcast(x, dims, axes), where x is an iota, a broadcast or a transpose, as one op. `axes` need
// be right only for those dimensions of x whose size is not 1.
Value MergeIntoBroadcast(Builder& b, Value x, DimSpan dims, DimSpan axes) {
  const Node& inner = *x.node;
  if (inner.op == Op::kIota) {
    return b.Iota({x.dtype(), Dims(dims.begin(), dims.end())},
                  axes[inner.attrs.Int(Attr::kDimension)]);
  }
  if (inner.op != Op::kBroadcastInDim && inner.op != Op::kTranspose) return {};
  Value source = inner.operand(0);
  const Dims inner_axes =
      inner.op == Op::kTranspose ? Inverse(DimensionsOf(inner)) : DimensionsOf(inner);
  const Dims kept = LongAxes(source.dims());
  if (kept.size() < source.dims().size()) source = b.Reshape(source, Gathered(source.dims(), kept));
  return b.BroadcastInDim(source, dims, Gathered(axes, Gathered(inner_axes, kept)));
}

// slice(slice(x)) => slice(x).
Value MergeSlices(Builder& b, const Node& outer, const Node& inner) {
  Dims starts = inner.attrs.Ints(Attr::kStarts);
  Dims strides = inner.attrs.Ints(Attr::kStrides);
  Dims limits(starts.size());
  for (size_t i = 0; i < starts.size(); ++i) {
    const int64_t size = outer.dims()[i];
    starts[i] += outer.attrs.Ints(Attr::kStarts)[i] * strides[i];
    strides[i] = size == 1 ? 1 : strides[i] * outer.attrs.Ints(Attr::kStrides)[i];
    limits[i] = starts[i] + (size - 1) * strides[i] + 1;
  }
  return b.Slice(inner.operand(0), starts, limits, strides);
}

// slice(broadcast(x)) => broadcast(slice(x)).
Value SliceBeforeBroadcast(Builder& b, const Node& slice, const Node& broadcast) {
  const Value x = broadcast.operand(0);
  const Dims& axes = DimensionsOf(broadcast);
  Dims starts = Gathered(slice.attrs.Ints(Attr::kStarts), axes);
  Dims limits = Gathered(slice.attrs.Ints(Attr::kLimits), axes);
  for (int i = 0; i < x.rank(); ++i) {
    if (x.dims()[i] != 1) continue;
    starts[i] = 0;
    limits[i] = 1;
  }
  const Value part = b.Slice(x, starts, limits, Gathered(slice.attrs.Ints(Attr::kStrides), axes));
  return b.BroadcastInDim(part, slice.type().dims, axes);
}

// slice(concatenate(..., x, ...)) => slice(x), if it lies within x.
Value SliceOnePart(Builder& b, const Node& slice, const Node& concatenate) {
  // Searching a long list for each of its slices would take quadratic time.
  constexpr size_t kMaxParts = 64;
  if (concatenate.operands.size() > kMaxParts) return {};
  const int64_t axis = concatenate.attrs.Int(Attr::kDimension);
  Dims starts = slice.attrs.Ints(Attr::kStarts);
  Dims limits = slice.attrs.Ints(Attr::kLimits);
  for (Value part : concatenate.operands) {
    const int64_t size = part.dims()[axis];
    if (starts[axis] >= 0 && limits[axis] <= size) {
      return b.Slice(part, starts, limits, slice.attrs.Ints(Attr::kStrides));
    }
    starts[axis] -= size;
    limits[axis] -= size;
  }
  return {};
}

// slice(iota) => iota, if it keeps a prefix of the counted dimension.
Value ShortenIota(Builder& b, const Node& slice, const Node& iota) {
  const int64_t axis = iota.attrs.Int(Attr::kDimension);
  const bool is_prefix =
      slice.attrs.Ints(Attr::kStarts)[axis] == 0 && slice.attrs.Ints(Attr::kStrides)[axis] == 1;
  return is_prefix ? b.Iota(slice.type(), axis) : Value();
}

}  // namespace

// An iota along a dimension of size 1 => 0.
Value SimplifyIota(Builder& b, const Node& node) {
  return node.dims()[node.attrs.Int(Attr::kDimension)] == 1 ? b.Splat(node.type(), 0) : Value();
}

Value SimplifyBroadcast(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  if (IsReshape(node) && (x.rank() == node.rank() || ConstantOf(x) != nullptr)) {
    return b.Reshape(x, node.dims());
  }
  return MergeIntoBroadcast(b, x, node.dims(), DimensionsOf(node));
}

Value SimplifyReshape(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  const Dims& dims = node.dims();
  if (x.dims() == dims) return x;
  if (const Literal* literal = ConstantOf(x)) return b.Constant(literal->WithType(node.type()));
  // reshape(reshape(x)) => reshape(x).
  if (x.node->op == Op::kReshape || (x.node->op == Op::kBroadcastInDim && IsReshape(*x.node))) {
    return b.Reshape(x.node->operand(0), dims);
  }
  const Dims from = LongAxes(x.dims());
  const Dims to = LongAxes(dims);
  if (Gathered(x.dims(), from) != Gathered(dims, to)) return {};
  if (from.size() == x.dims().size()) return b.BroadcastInDim(x, dims, to);
  if (x.node->op == Op::kTranspose) return {};
  Dims axes(x.rank());
  for (size_t i = 0; i < from.size(); ++i) axes[from[i]] = to[i];
  return MergeIntoBroadcast(b, x, dims, axes);
}

Value SimplifyTranspose(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  const Dims& permutation = DimensionsOf(node);
  // Moving only dimensions of size 1 moves no element.
  if (absl::c_is_sorted(Gathered(permutation, LongAxes(node.dims())))) {
    return b.Reshape(x, node.dims());
  }
  // transpose(transpose(x, p), q) => transpose(x, r), where r[i] = p[q[i]].
  if (const Node* inner = x.DefinedBy(Op::kTranspose)) {
    return b.Transpose(inner->operand(0), Gathered(DimensionsOf(*inner), permutation));
  }
  return MergeIntoBroadcast(b, x, node.dims(), Inverse(permutation));
}

Value SimplifySlice(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  if (x.dims() == node.dims()) return x;
  switch (x.node->op) {
    case Op::kBroadcastInDim:
      return SliceBeforeBroadcast(b, node, *x.node);
    case Op::kConcatenate:
      return SliceOnePart(b, node, *x.node);
    case Op::kIota:
      return ShortenIota(b, node, *x.node);
    case Op::kSlice:
      return MergeSlices(b, node, *x.node);
    default:
      return {};
  }
}

Value SimplifyConcatenate(Builder& /*b*/, const Node& node) {
  return node.operands.size() == 1 ? node.operand(0) : Value();
}

// A pad that adds nothing => a slice.
Value SimplifyPad(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  Dims starts(x.rank());
  Dims limits(x.rank());
  for (int i = 0; i < x.rank(); ++i) {
    starts[i] = -node.attrs.Ints(Attr::kPaddingLow)[i];
    limits[i] = x.dims()[i] + node.attrs.Ints(Attr::kPaddingHigh)[i];
    const bool spreads = node.attrs.Ints(Attr::kPaddingInterior)[i] > 0 && x.dims()[i] > 1;
    if (starts[i] < 0 || limits[i] > x.dims()[i] || spreads) return {};
  }
  return b.Slice(x, starts, limits);
}

// reverse(reverse(x)) => reverse(x), along the axes that only one of them turns. Axes of size 1
// drop.
Value SimplifyReverse(Builder& b, const Node& node) {
  const Node* inner = node.operand(0).DefinedBy(Op::kReverse);
  const Value x = inner != nullptr ? inner->operand(0) : node.operand(0);
  Dims axes;
  for (int64_t axis : LongAxes(x.dims())) {
    const bool turned_before =
        inner != nullptr && absl::c_linear_search(DimensionsOf(*inner), axis);
    if (absl::c_linear_search(DimensionsOf(node), axis) != turned_before) axes.push_back(axis);
  }
  if (axes.empty()) return x;
  return inner == nullptr && axes == DimensionsOf(node) ? Value() : b.Reverse(x, axes);
}

}  // namespace jitc
