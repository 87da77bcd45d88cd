#include "formats/onnx/movement.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

#include "formats/onnx/editor.h"
#include "formats/onnx/refusal.h"
#include "formats/onnx/sizes.h"
#include "graph/dims.h"
#include "graph/extents.h"
#include "graph/size_ops.h"
#include "passes/analysis/folding.h"

namespace jitc::onnx {
namespace {

using enum Attr;

bool AreKnown(const Shape& sizes) {
  return absl::c_all_of(sizes, [](const Tensor& size) { return size.known().has_value(); });
}
bool IsStatic(Tensor x) { return !absl::c_linear_search(x.dims(), kUnknownDim); }
bool AreSame(const Shape& a, const Shape& b) { return std::ranges::equal(a, b, &Tensor::IsSame); }

Dims NumbersOf(const Shape& known) {
  Dims numbers;
  for (const Tensor& number : known) numbers.push_back(number.known().value_or(0));
  return numbers;
}

Tensor Add(Op op, const Tensors& operands, Attributes attrs = {}) {
  Editor& editor = operands[0].editor();
  Values values;
  for (const Tensor& x : operands) values.push_back(x.ValueIn(editor, x.dtype()));
  return {editor, editor.Add(op, values, std::move(attrs))[0]};
}

// One array whose last axis lists the indices, unless there is only one.
Tensor IndexVectors(Editor& e, const Tensors& indices, const Shape& shape) {
  Require(!indices.empty(), "there must be an index");
  Tensors parts;
  for (const Tensor& index : indices)
    parts.push_back(Full(e, DType::kI64, shape, Convert(index, DType::kI64)));
  return parts.size() == 1 ? parts[0] : Stack(parts, -1);
}

}  // namespace

Tensor Full(Editor& editor, DType dtype, const Shape& shape, Tensor scalar) {
  return Expand({editor, scalar.ValueIn(editor, dtype)}, shape);
}

Tensor Iota(Editor& editor, const Shape& shape, int64_t axis) {
  const Attributes attrs = {{kShape, DimsOf(shape)}, {kDType, DType::kI64}, {kDimension, axis}};
  if (AreKnown(shape)) return {editor, editor.Add(Op::kIota, {}, attrs)[0]};
  return Add(Op::kDynamicIota, {VectorOf(editor, shape)}, attrs);
}

Tensor VectorOf(Editor& editor, const Shape& sizes) {
  if (AreKnown(sizes)) {
    return {editor, editor.Constant(Literal::Copy({DType::kI64, {std::ssize(sizes)}},
                                                  NumbersOf(sizes).data()))};
  }
  Tensors parts;
  for (const Tensor& size : sizes)
    parts.push_back(Reshape({editor, size.ValueIn(editor, DType::kI64)}, {1}));
  return Concatenate(parts, 0);
}

Tensor Broadcast(Tensor x, const Shape& shape, DimSpan axes) {
  if (AreSame(x.shape(), shape) && absl::c_is_sorted(axes)) return x;
  const Attributes attrs = {{kShape, DimsOf(shape)}, {kDimensions, axes}};
  if (AreKnown(shape) && IsStatic(x)) return Add(Op::kBroadcastInDim, {x}, attrs);
  return Add(Op::kDynamicBroadcastInDim, {x, VectorOf(x.editor(), shape)}, attrs);
}

Tensor Expand(Tensor x, const Shape& shape) {
  Require(x.rank() <= shape.size(), "an array of rank {} does not broadcast to rank {}", x.rank(),
          shape.size());
  return Broadcast(x, shape, Sequence(std::ssize(shape) - x.rank(), x.rank()));
}

Tensor Reshape(Tensor x, const Shape& shape) {
  const Dims dims = DimsOf(shape);
  if (x.dims() == dims && AreSame(x.shape(), shape)) return x;
  if (AreKnown(shape) && IsStatic(x)) return Add(Op::kReshape, {x}, {{kShape, dims}});
  return Add(Op::kDynamicReshape, {x, VectorOf(x.editor(), shape)}, {{kShape, dims}});
}

Tensor Regroup(Tensor x, int axis, int count, const Shape& sizes) {
  Require(axis >= 0 && count >= 0 && axis + count <= x.rank(),
          "an array of rank {} has too few axes", x.rank());
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin() + axis, shape.begin() + axis + count), sizes.begin(),
               sizes.end());
  return Reshape(x, shape);
}

Tensor Merge(Tensor x, int axis, int count) {
  const Shape shape = x.shape();
  return Regroup(
      x, axis, count,
      {ProductOf(absl::MakeSpan(shape).subspan(std::min<size_t>(axis, x.rank()), count))});
}

Tensor Unsqueeze(Tensor x, int64_t axis) {
  return Regroup(x, NormalizedAxis(axis, x.rank() + 1), 0, {1});
}

Tensor Along(Tensor vector, int64_t axis, int rank) {
  Shape shape(rank - NormalizedAxis(axis, rank), 1);
  shape[0] = ProductOf(vector.shape());
  return Reshape(vector, shape);
}

Tensor Repeat(Tensor x, int64_t axis, Tensor times) {
  if (times.Is(1)) return x;
  const int along = x.Axis(axis);
  Shape shape = x.shape();
  shape.insert(shape.begin() + along + 1, times);
  return Merge(Broadcast(x, shape, OtherDims(x.rank() + 1, {along + 1})), along, 2);
}

Tensor Transpose(Tensor x, DimSpan permutation) {
  if (permutation == Sequence(0, x.rank())) return x;
  return Add(Op::kTranspose, {x}, {{kDimensions, permutation}});
}

Tensor MoveAxis(Tensor x, int64_t from, int64_t to) {
  Dims permutation = OtherDims(x.rank(), {x.Axis(from)});
  permutation.insert(permutation.begin() + x.Axis(to), x.Axis(from));
  return Transpose(x, permutation);
}

Tensor Reverse(Tensor x, DimSpan axes) { return Add(Op::kReverse, {x}, {{kDimensions, axes}}); }

Tensor Slice(Tensor x, int64_t axis, Tensor start, Tensor size) {
  const int along = x.Axis(axis);
  Shape starts(x.rank(), 0);
  Shape sizes = x.shape();
  if (start.Is(0) && size.IsSame(sizes[along])) return x;
  starts[along] = start;
  sizes[along] = size;
  Shape limits = sizes;
  limits[along] = start + size;
  const Dims dims = DimsOf(sizes);
  if (IsStatic(x) && AreKnown(limits) && AreKnown(starts)) {
    return Add(Op::kSlice, {x}, {{kStarts, NumbersOf(starts)}, {kLimits, NumbersOf(limits)}});
  }
  if (IsStatic(x) && AreKnown(sizes) && dims[along] <= x.dims()[along]) {
    starts.insert(starts.begin(), x);
    return Add(Op::kDynamicSlice, starts, {{kSizes, dims}});
  }
  Editor& e = x.editor();
  const Tensor part =
      Add(Op::kRealDynamicSlice,
          {x, VectorOf(e, starts), VectorOf(e, limits), VectorOf(e, Shape(x.rank(), 1))},
          {{kShape, dims}});
  // A size from data is read back from the slice, where it has a bound.
  if (!IsSize(size)) sizes[along] = part.size(along);
  e.Note(Editor::Fact::kShape, part.value(), sizes);
  return part;
}

Tensor SliceRange(Tensor x, int64_t axis, Tensor start, Tensor stop, int64_t step) {
  Editor& e = x.editor();
  Shape shape = x.shape();
  const int along = x.Axis(axis);
  const Values operands = {x.value(), start.ValueIn(e, DType::kI64), stop.ValueIn(e, DType::kI64)};
  const bool is_from_start = step > 0 && start.Is(0);
  const bool is_to_end = step > 0 && stop.known() >= kMaxElements;
  const Tensor part(e, e.Build(operands, [&](Builder& b, ValueSpan v) {
    return Values{jitc::SliceRange(b, v[0], along, is_from_start ? Value() : v[1],
                                   is_to_end ? Value() : v[2], step)};
  })[0]);
  shape[along] = part.size(along);
  e.Note(Editor::Fact::kShape, part.value(), shape);
  return part;
}

Tensor Pick(Tensor x, int64_t axis, Tensor position) {
  return Regroup(Slice(x, axis, position, 1), x.Axis(axis), 1, {});
}

Tensor Replace(Tensor x, int64_t axis, Tensor position, Tensor slice) {
  Tensors operands = {x, Unsqueeze(slice, x.Axis(axis))};
  operands.resize(2 + x.rank(), 0);
  operands[2 + x.Axis(axis)] = position;
  return Add(Op::kDynamicUpdateSlice, operands);
}

Tensor Concatenate(const Tensors& parts, int64_t axis) {
  Require(!parts.empty(), "there is nothing to concatenate");
  return parts.size() == 1 ? parts[0]
                           : Add(Op::kConcatenate, parts, {{kDimension, parts[0].Axis(axis)}});
}

Tensor Stack(Tensors parts, int64_t axis) {
  for (Tensor& part : parts) part = Unsqueeze(part, axis);
  return Concatenate(parts, axis);
}

Tensor Pad(Tensor x, const Shape& low, const Shape& high, Tensor scalar) {
  Editor& e = x.editor();
  const Tensor padding(e, scalar.ValueIn(e, x.dtype()));
  if (AreSame(low, high) && AreSame(low, Shape(x.rank(), 0))) return x;
  if (AreKnown(low) && AreKnown(high)) {
    return Add(Op::kPad, {x, padding},
               {{kPaddingLow, NumbersOf(low)}, {kPaddingHigh, NumbersOf(high)}});
  }
  Shape shape = x.shape();
  for (int axis = 0; axis < x.rank(); ++axis) shape[axis] = shape[axis] + low[axis] + high[axis];
  return Add(Op::kDynamicPad,
             {x, padding, VectorOf(e, low), VectorOf(e, high), VectorOf(e, Shape(x.rank(), 0))},
             {{kShape, DimsOf(shape)}});
}

Tensor PadAlong(Tensor x, int64_t axis, Tensor low, Tensor high, Tensor scalar) {
  Shape before(x.rank(), 0), after(x.rank(), 0);
  before[x.Axis(axis)] = low;
  after[x.Axis(axis)] = high;
  return Pad(x, before, after, scalar);
}

Tensor Index(Tensor x, int64_t axis, const Tensors& indices) {
  const int first = x.Axis(axis);
  const int count = static_cast<int>(indices.size());
  x.Axis(first + count - 1);
  const Shape batch = CommonShape(indices);
  const Tensor vectors = IndexVectors(x.editor(), indices, batch);
  Shape sizes = x.shape();
  Shape shape = sizes;
  std::fill_n(sizes.begin() + first, count, 1);
  shape.insert(shape.erase(shape.begin() + first, shape.begin() + first + count), batch.begin(),
               batch.end());
  if (absl::c_linear_search(x.dims(), 0)) return Full(x.editor(), x.dtype(), shape, 0);
  Attributes attrs = {
      {kWindowDims, OtherDims(static_cast<int>(shape.size()), Sequence(first, std::ssize(batch)))},
      {kCollapsedDims, Sequence(first, count)},
      {kIndexMap, Sequence(first, count)},
      {kIndexVectorDim, batch.size()}};
  attrs.Set(AreKnown(sizes) ? Attribute(kSizes, DimsOf(sizes)) : Attribute(kShape, DimsOf(shape)));
  const Tensor result =
      AreKnown(sizes) ? Add(Op::kGather, {x, vectors}, attrs)
                      : Add(Op::kDynamicGather, {x, vectors, VectorOf(x.editor(), sizes)}, attrs);
  x.editor().Note(Editor::Fact::kShape, result.value(), shape);
  return result;
}

Tensors PositionsAlong(Tensor indices, int axis) {
  Tensors positions;
  for (int d = 0; d < indices.rank(); ++d)
    positions.push_back(d == axis ? indices : Iota(indices.editor(), indices.shape(), d));
  return positions;
}

Tensor Scatter(Tensor x, const Tensors& indices, Tensor updates, std::optional<Op> op) {
  Editor& e = x.editor();
  const int count = static_cast<int>(indices.size());
  x.Axis(count - 1);
  const Shape batch = CommonShape(indices);
  Shape shape = x.shape();
  shape.insert(shape.erase(shape.begin(), shape.begin() + count), batch.begin(), batch.end());
  Builder combiner;
  const Values pair = {combiner.Parameter({x.dtype()}), combiner.Parameter({x.dtype()})};
  const Values operands = {x.value(), IndexVectors(e, indices, batch).value(),
                           Full(e, x.dtype(), shape, updates).value()};
  return {e, e.Add(Op::kScatter, operands,
                   {{kWindowDims, Sequence(std::ssize(batch), x.rank() - count)},
                    {kCollapsedDims, Sequence(0, count)},
                    {kIndexMap, Sequence(0, count)},
                    {kIndexVectorDim, batch.size()}},
                   {OrRefuse(combiner.Finish({op ? combiner.Apply(*op, pair) : pair[1]}))})[0]};
}

Tensor Compress(Tensor x, int64_t axis, Tensor mask) {
  return Add(Op::kCompress, {x, mask}, {{kDimension, x.Axis(axis)}});
}

}  // namespace jitc::onnx
