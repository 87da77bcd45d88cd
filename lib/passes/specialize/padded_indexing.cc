// PaddedForm: ops that take indices as data. At its capacity an op would clamp them too little.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "passes/analysis/integer_range.h"
#include "passes/specialize/padded_forms.h"

namespace jitc {
namespace {

constexpr std::string_view kFits = "a window must fit in the operand";

// The operand's axes that the windows of a gather or scatter run along.
Dims WindowAxes(const Node& node) {
  return OtherDims(node.operand(0).rank(), node.attrs.Ints(Attr::kCollapsedDims),
                   node.attrs.Ints(Attr::kOperandBatchingDims));
}

}  // namespace

Size PaddedForm::ClampedStart(const Size& start, const Size& size, const Size& length) {
  return p_.Maximum(p_.Minimum(start, size - length), 0);
}

// `most` has an entry for each element of an index vector.
Value PaddedForm::AtMost(Value indices, int64_t vector_axis, const Shape& most) {
  const Shape shape = p_.ShapeOf(indices);
  const WideInt largest = RangeOf(indices.dtype()).max;
  if (absl::c_any_of(most, [&](const Size& size) { return size.max() > largest; })) {
    indices = b_.Convert(indices, DType::kI64);
  }
  Values parts;
  for (const Size& size : most) parts.push_back(b_.Reshape(p_.ValueOf(size, indices.dtype()), {1}));
  const Value limits =
      parts.size() == 1
          ? b_.BroadcastInDim(b_.Reshape(parts[0], {}), indices.dims(), {})
          : b_.BroadcastInDim(b_.Concatenate(parts, 0), indices.dims(), {vector_axis});
  return p_.Label(b_.Apply(Op::kMinimum, {indices, limits}), shape);
}

Values PaddedForm::ClampedStarts(ValueSpan starts, const Shape& shape, const Shape& lengths) {
  Values clamped;
  for (int axis = 0; axis < shape.size(); ++axis) {
    p_.RequireAtMost(lengths[axis], shape[axis], kFits);
    const Value start = AtMost(starts[axis], 0, {p_.Maximum(shape[axis] - lengths[axis], 0)});
    clamped.push_back(b_.Convert(start, DType::kI64));
  }
  return clamped;
}

Value PaddedForm::DynamicSlice() {
  const Shape shape = p_.ShapeOf(x_[0]);
  const Shape lengths = SizesIn(Attr::kSizes);
  const Values starts = ClampedStarts(ValueSpan(x_).subspan(1), shape, lengths);
  return b_.DynamicSlice(p_.Trimmed(x_[0]), starts, Ints(Attr::kSizes));
}

// `x` with `update` from `starts` on, or with the two combined. What falls outside is dropped.
Value PaddedForm::Overlaid(Value x, Value update, const Shape& starts, const GraphPtr& combiner) {
  const Shape shape = p_.ShapeOf(x);
  const Shape lengths = p_.ShapeOf(update);
  for (int axis = 0; axis < shape.size() && b_.ok(); ++axis) {
    update = p_.Shifted(update, axis, starts[axis] * -1, 1, shape[axis]);
  }
  if (combiner != nullptr)
    update = p_.Label(b_.Apply(Op::kMap, {x, update}, {}, {combiner}), shape);
  for (int axis = 0; axis < shape.size() && b_.ok(); ++axis) {
    const Size limit = starts[axis] + lengths[axis];
    if (!IsAtMost(shape[axis], limit)) update = p_.Spliced(update, axis, limit, x);
    update = p_.Spliced(x, axis, starts[axis], update);
  }
  return update;
}

// The same, but only a window as large as the update can be is rewritten, and that in place.
Value PaddedForm::OverlaidInPlace(Value x, Value update, Shape starts, const GraphPtr& combiner) {
  const Shape shape = p_.ShapeOf(x);
  Shape window = shape;
  Values corner;
  for (int axis = 0; axis < shape.size() && b_.ok(); ++axis) {
    Size first = 0;
    if (shape[axis].is_constant() && update.dims()[axis] < shape[axis].constant()) {
      window[axis] = update.dims()[axis];
      first = ClampedStart(starts[axis], shape[axis], window[axis]);
    }
    starts[axis] = starts[axis] - first;
    corner.push_back(p_.ValueOf(first, DType::kI64));
  }
  if (!b_.ok() || window == shape) return Overlaid(x, update, starts, combiner);
  Dims sizes = x.dims();
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (window[axis] != shape[axis]) sizes[axis] = window[axis].constant();
  }
  const Value before = p_.Label(b_.DynamicSlice(p_.Trimmed(x), corner, sizes), window);
  const Value after = p_.Label(Overlaid(before, update, starts, combiner), window);
  return p_.Label(b_.DynamicUpdateSlice(x, p_.Trimmed(after), corner), shape);
}

Value PaddedForm::DynamicUpdateSlice() {
  const Shape shape = p_.ShapeOf(x_[0]);
  const Shape lengths = p_.ShapeOf(x_[1]);
  const ValueSpan starts = ValueSpan(x_).subspan(2);
  const bool is_in_place = absl::c_equal(lengths, shape, [](const Size& length, const Size& size) {
    return length.is_constant() || length == size;
  });
  if (is_in_place) {
    const Values clamped = ClampedStarts(starts, shape, lengths);
    return p_.Label(b_.DynamicUpdateSlice(x_[0], p_.Trimmed(x_[1]), clamped), shape);
  }
  Shape clamped;
  for (int axis = 0; axis < shape.size(); ++axis) {
    p_.RequireAtMost(lengths[axis], shape[axis], kFits);
    clamped.push_back(ClampedStart(sizes_.Of(starts[axis])[0], shape[axis], lengths[axis]));
  }
  return OverlaidInPlace(x_[0], x_[1], clamped, nullptr);
}

void PaddedForm::UnifyBatching(Value& indices) {
  const int64_t vector_axis = node_.attrs.Int(Attr::kIndexVectorDim);
  if (vector_axis < indices.rank()) p_.RequireFixed(p_.SizeOf(indices, vector_axis));
  const Dims& axes = Ints(Attr::kOperandBatchingDims);
  for (size_t i = 0; i < axes.size(); ++i) {
    p_.Unify(x_[0], axes[i], indices, Ints(Attr::kIndicesBatchingDims)[i]);
  }
}

// For each axis of the operand, if there is just one window.
std::optional<Shape> PaddedForm::SoleStart(Value indices) {
  const Dims& index_map = Ints(Attr::kIndexMap);
  if (p_.Varies(indices) || index_map.empty() ||
      indices.type().element_count() != index_map.size()) {
    return std::nullopt;
  }
  const Shape vector = sizes_.Of(indices);
  Shape starts(x_[0].rank());
  for (size_t i = 0; i < index_map.size(); ++i) starts[index_map[i]] = vector[i];
  return starts;
}

Value PaddedForm::Gather(Shape lengths) {
  x_.resize(2);
  UnifyBatching(x_[1]);
  const Shape from = p_.ShapeOf(x_[0]);
  if (lengths.size() != from.size()) p_.RequireEqual(0, 1, "the sizes have the wrong length");
  if (!b_.ok()) return {};
  const int64_t vector_axis = node_.attrs.Int(Attr::kIndexVectorDim);
  Shape shape = p_.ShapeOf(x_[1]);
  if (vector_axis < shape.size()) shape.erase(shape.begin() + vector_axis);
  const Dims window_axes = WindowAxes(node_);
  for (size_t i = 0; i < window_axes.size(); ++i) {
    Size& length = lengths[window_axes[i]];
    length = p_.RequireWithin(length, from[window_axes[i]], kFits);
    shape.insert(shape.begin() + Ints(Attr::kWindowDims)[i], length);
  }
  bool may_be_empty = false;
  for (const int64_t axis : OtherDims(x_[0].rank(), window_axes)) {
    // An empty result reads nothing.
    for (size_t i = 0; i < shape.size() && from[axis].min() <= 0; ++i) {
      lengths[axis] = p_.Minimum(lengths[axis], shape[i]);
    }
    p_.RequireAtMost(lengths[axis], p_.Minimum(from[axis], 1), kFits);
    lengths[axis] = std::min<int64_t>(from[axis].max(), 1);
    if (from[axis].min() > 0) continue;
    may_be_empty = true;
    x_[0] = p_.Masked(x_[0], axis, Zero(x_[0]));  // What a gather from no elements gives.
  }

  if (!may_be_empty && (p_.literals().Evaluate(x_[1]) || sizes_.IsArithmeticOnScalars(x_[1]))) {
    if (std::optional<Shape> starts = SoleStart(x_[1])) {
      Shape limits;
      for (int axis = 0; axis < from.size(); ++axis) {
        (*starts)[axis] = ClampedStart((*starts)[axis], from[axis], lengths[axis]);
        limits.push_back((*starts)[axis] + lengths[axis]);
      }
      return Reshape(Slice(x_[0], *starts, limits, Dims(from.size(), 1)), shape);
    }
  }

  x_[0] = p_.Trimmed(x_[0]);
  Shape most;
  for (const int64_t axis : Ints(Attr::kIndexMap)) {
    most.push_back(p_.Maximum(from[axis] - lengths[axis], 0));
    // A window at its capacity must still fit from the last start.
    if (lengths[axis].is_constant()) continue;
    x_[0] = p_.Resized(x_[0], axis, most.back().max() + lengths[axis].max());
  }
  if (!IsFixed(most)) x_[1] = AtMost(x_[1], vector_axis, most);
  for (int axis = 0; axis < from.size() && b_.ok(); ++axis) {
    if (lengths[axis].max() > x_[0].dims()[axis])
      x_[0] = p_.Resized(x_[0], axis, lengths[axis].max());
  }
  return Emit(Op::kGather, {{Attr::kSizes, CapacityOf(lengths)}}, shape)[0];
}

// An update past the operand's end lands where nothing matters. One past the end of the updates is
// sent outside.
Values PaddedForm::Scatter() {
  const int count = node_.result_count();
  const absl::Span<Value> inputs = absl::MakeSpan(x_).first(count);
  const absl::Span<Value> updates = absl::MakeSpan(x_).last(count);
  Value& indices = x_[count];
  UnifyBatching(indices);
  const int64_t vector_axis = node_.attrs.Int(Attr::kIndexVectorDim);
  const Dims index_axes = OtherDims(node_.operand(count).rank(), {vector_axis});
  const Dims update_axes = OtherDims(node_.operands.back().rank(), Ints(Attr::kWindowDims));
  for (size_t i = 0; i < index_axes.size(); ++i) {
    p_.Unify(indices, index_axes[i], updates[0], update_axes[i]);
  }
  const Shape shape = p_.Unify(inputs);
  const Shape update_shape = p_.Unify(updates);
  if (!b_.ok()) return {};

  Shape lengths(shape.size(), 1);
  Shape partial;  // The windows' lengths that vary, and whose excess would land in the operand.
  const Dims window_axes = WindowAxes(node_);
  for (size_t i = 0; i < window_axes.size(); ++i) {
    const int64_t axis = window_axes[i];
    const Size& length = lengths[axis] = update_shape[Ints(Attr::kWindowDims)[i]];
    p_.RequireAtMost(length, shape[axis], kFits);
    const bool is_whole =
        length == shape[axis] && !absl::c_linear_search(Ints(Attr::kIndexMap), axis);
    if (!length.is_constant() && !is_whole) partial.push_back(length);
  }
  if (!partial.empty() && count == 1 && node_.type().dtype == inputs[0].dtype()) {
    if (std::optional<Shape> starts = SoleStart(indices)) {
      for (int axis = 0; axis < shape.size(); ++axis) {
        const int64_t reach = shape[axis].max();
        (*starts)[axis] = p_.Maximum(p_.Minimum((*starts)[axis], reach), -reach);
      }
      return {OverlaidInPlace(inputs[0], Reshape(updates[0], lengths), *starts, regions_[0])};
    }
  }
  for (const Size& length : partial) p_.RequireFixed(length);

  for (const int64_t axis : index_axes) {
    const Size size = p_.SizeOf(indices, axis);
    if (size.is_constant() || absl::c_linear_search(Ints(Attr::kIndicesBatchingDims), axis))
      continue;
    if (Ints(Attr::kIndexMap).empty()) p_.RequireFixed(size);
    const bool is_narrow = RangeOf(indices.dtype()).max < inputs[0].type().element_count();
    if (is_narrow) indices = p_.Label(b_.Convert(indices, DType::kI64), p_.ShapeOf(indices));
    const auto outside =
        static_cast<int64_t>(std::min<WideInt>(RangeOf(indices.dtype()).max, kSizeLimit));
    indices = p_.Masked(indices, axis, b_.SplatInt({indices.dtype()}, outside));
  }
  for (Value& update : updates) update = p_.Trimmed(update);
  return Emit(shape);
}

}  // namespace jitc
