// PaddedForm: ops that rearrange elements.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"

#include "passes/specialize/padded_forms.h"

namespace jitc {
namespace {

using Sizes = absl::Span<const Size>;

Shape WithoutOnes(Shape shape) {
  shape.erase(std::remove(shape.begin(), shape.end(), 1), shape.end());
  return shape;
}

// Whether an array's own elements are the first of its capacity's, in row-major order.
bool IsLeading(Sizes sizes) {
  return sizes.empty() || std::ranges::all_of(sizes.subspan(1), &Size::is_constant);
}

int64_t CapacityCount(Sizes sizes) { return Product(CapacityOf({sizes.begin(), sizes.end()})); }

}  // namespace

// A varying dimension is taken to be the result's. A launch in which it is 1 instead breaks that
// requirement, and so gets code of its own. One that data decide has to be ready for both.
Value PaddedForm::Broadcast(Shape shape) {
  constexpr std::string_view kRule =
      "the sizes do not broadcast: each must be 1, or that of the result";
  for (int axis = 0; axis < x_[0].rank() && b_.ok(); ++axis) {
    const Size own = p_.SizeOf(x_[0], axis);
    if (own == 1) continue;
    Size& size = shape[Ints(Attr::kDimensions)[axis]];
    if (own != size && own.depends_on_data() && own.min() <= 1) {
      const Size is_one = sizes_.Compare(Direction::kEq, own, 1);
      p_.RequireEqual(p_.Selected(is_one, size, own), size, kRule);
      const Value repeated = p_.Shifted(x_[0], axis, 0, 0, size);
      const Value repeats = p_.Filled(p_.ShapeOf(repeated),
                                      b_.Compare(Direction::kEq, p_.ValueOf(own), p_.ValueOf(1)));
      x_[0] = p_.Label(b_.Select(repeats, repeated, p_.Resized(x_[0], axis, size)),
                       p_.ShapeOf(repeated));
    } else {
      size = p_.RequireEqual(size, own, kRule);
      x_[0] = p_.Resized(x_[0], axis, size);
    }
  }
  return p_.Label(b_.BroadcastInDim(x_[0], CapacityOf(shape), Ints(Attr::kDimensions)), shape);
}

Value PaddedForm::Concatenate() {
  const int64_t along = node_.attrs.Int(Attr::kDimension);
  Shape shape = p_.ShapeOf(x_[0]);
  for (const Value part : ValueSpan(x_).subspan(1)) {
    const Shape own = p_.ShapeOf(part);
    for (int axis = 0; axis < shape.size(); ++axis) {
      shape[axis] = axis == along ? shape[axis] + own[axis]
                                  : p_.RequireEqual(shape[axis], own[axis], "the parts must agree");
    }
  }
  // Parts lie where they belong up to the first whose length varies. Each such run is one array.
  std::vector<std::pair<Size, Value>> runs;
  Values run;
  Size start, length;
  for (const Value& part : x_) {
    Shape own = shape;
    own[along] = p_.SizeOf(part, along);
    run.push_back(p_.Resized(part, own));
    length = length + own[along];
    if (own[along].is_constant() && &part != &x_.back()) continue;
    own[along] = length;
    runs.emplace_back(start, p_.Label(b_.Concatenate(std::exchange(run, {}), along), own));
    start = start + std::exchange(length, 0);
  }
  Value result;
  for (size_t i = runs.size(); i-- > 0;) {
    const Value placed = p_.Shifted(runs[i].second, along, runs[i].first * -1, 1, shape[along]);
    result = i + 1 < runs.size() ? p_.Spliced(placed, along, runs[i + 1].first, result) : placed;
  }
  return result;
}

Size PaddedForm::SpreadSize(const Size& size, int64_t dilation) {
  return dilation == 1 ? size : p_.Maximum((size - 1) * dilation + 1, 0);
}

Value PaddedForm::Pad(Value x, Value padding, const Shape& low, const Shape& high,
                      const Dims& interior) {
  Shape shape = p_.ShapeOf(x);
  if (low.size() != shape.size() || high.size() != shape.size() ||
      interior.size() != shape.size()) {
    p_.RequireEqual(0, 1, "the paddings have the wrong length");
  }
  if (!b_.ok()) return {};
  Shape placed = shape;  // Before the axes whose low padding varies are shifted.
  Dims before(shape.size()), after(shape.size());
  for (int axis = 0; axis < shape.size() && b_.ok(); ++axis) {
    const Size spread = SpreadSize(shape[axis], interior[axis] + 1);
    shape[axis] = p_.RequireDimension(spread + low[axis] + high[axis]);
    placed[axis] = low[axis].is_constant() ? shape[axis] : spread;
    if (!low[axis].is_constant()) continue;
    if (high[axis].max() > 0) x = p_.Masked(x, axis, padding);
    before[axis] = low[axis].constant();
    after[axis] = std::max<int64_t>(shape[axis].max(), 0) - before[axis] -
                  SpreadSize(x ? x.dims()[axis] : 0, interior[axis] + 1).constant();
  }
  x = p_.Label(b_.Pad(x, padding, before, after, interior), placed);
  for (int axis = 0; axis < shape.size() && b_.ok(); ++axis) {
    if (low[axis].is_constant()) continue;
    x = p_.Shifted(x, axis, low[axis] * -1, 1, shape[axis]);
    const Value outside = p_.Filled(p_.ShapeOf(x), padding);
    x = p_.Spliced(outside, axis, low[axis],
                   p_.Spliced(x, axis, low[axis] + placed[axis], outside));
  }
  return x;
}

Shape PaddedForm::ShapeOfReshape() {
  Shape shape = SizesIn(Attr::kShape);
  const auto unknown = absl::c_find(shape, kUnknownDim);
  if (unknown == shape.end()) return shape;
  *unknown = 1;
  const Size others = p_.Product(shape);
  p_.RequireAtMost(1, others, "the other dimensions leave no size for the unknown one");
  *unknown = p_.Quotient(p_.Product(p_.ShapeOf(x_[0])), others);
  return shape;
}

// The dimensions fall into groups that have as many elements before as after, and each group is
// laid out on its own.
Value PaddedForm::Reshape(Value x, const Shape& shape) {
  const Shape from = WithoutOnes(p_.ShapeOf(x));
  const Shape to = WithoutOnes(shape);
  p_.RequireEqual(p_.Product(from), p_.Product(to), "the shapes must have as many elements");
  if (!b_.ok() || CapacityCount(from) == 0 || CapacityCount(to) == 0)
    return p_.Filled(shape, Zero(x));
  std::vector<std::pair<Sizes, Sizes>> groups;
  for (Sizes left = from, right = to; !left.empty() || !right.empty();) {
    size_t i = left.size(), j = right.size();
    for (size_t a = left.size(); a > 0; --a) {
      for (size_t c = right.size(); c > 0; --c) {
        const bool leaves_one_side = (a == left.size()) != (c == right.size());
        if (leaves_one_side || p_.Product(left.first(a)) != p_.Product(right.first(c))) continue;
        i = a;
        j = c;
      }
    }
    groups.emplace_back(left.first(i), right.first(j));
    left.remove_prefix(i);
    right.remove_prefix(j);
  }
  Dims flat;
  for (const auto& [before, after] : groups) flat.push_back(CapacityCount(before));
  const bool is_in_place = absl::c_all_of(groups, [](const auto& group) {
    return IsLeading(group.first) && IsLeading(group.second) &&
           CapacityCount(group.first) == CapacityCount(group.second);
  });
  if (!is_in_place) {
    x = b_.Reshape(p_.Trimmed(x), flat);
    for (int g = 0; g < groups.size(); ++g) x = Regroup(x, g, groups[g].first, groups[g].second);
  }
  return p_.Label(b_.Reshape(x, CapacityOf(shape)), shape);
}

// Along `axis`, `flat` is an array of shape `from` at its capacity. Makes it one of shape `to`.
Value PaddedForm::Regroup(Value flat, int64_t axis, Sizes from, Sizes to) {
  if (!b_.ok()) return {};
  if (IsLeading(from) && IsLeading(to)) return p_.Resized(flat, axis, CapacityCount(to));
  const bool is_small = std::max(CapacityCount(from), CapacityCount(to)) <= INT32_MAX / 4;
  const TensorType type = {is_small ? DType::kI32 : DType::kI64,
                           CapacityOf({to.begin(), to.end()})};
  const auto everywhere = [&](const Size& size) {
    return b_.BroadcastInDim(p_.ValueOf(size, type.dtype), type.dims, {});
  };
  const auto multiply_add = [&](Value x, const Size& factor, Value y) {
    return b_.Apply(Op::kAdd, {b_.Apply(Op::kMultiply, {x, everywhere(factor)}), y});
  };
  Value position = everywhere(0);
  for (int d = 0; d < to.size(); ++d) position = multiply_add(position, to[d], b_.Iota(type, d));
  // Each dimension that varies, but the first, leaves a gap after its own elements.
  Value source = position;
  for (size_t d = 1; d < from.size(); ++d) {
    const Size own = p_.Product(from.subspan(d));
    const Size gap = CapacityCount(from.subspan(d)) - from[d] * CapacityCount(from.subspan(d + 1));
    if (gap == 0) continue;
    source = multiply_add(b_.Apply(Op::kDivide, {position, everywhere(own)}), gap, source);
  }
  Dims lengths = flat.dims();
  lengths[axis] = 1;
  Dims others;
  for (int64_t d = 0; d < flat.rank(); ++d) {
    if (d != axis) others.push_back(d);
  }
  return b_.Apply(Op::kGather, {flat, b_.Reshape(source, {type.element_count()})},
                  {{Attr::kWindowDims, others},
                   {Attr::kCollapsedDims, Dims{axis}},
                   {Attr::kIndexMap, Dims{axis}},
                   {Attr::kIndexVectorDim, 1},
                   {Attr::kSizes, lengths}});
}

Value PaddedForm::Reverse(Value x, DimSpan axes) {
  Dims fixed;
  for (const int64_t axis : axes) {
    const Size size = p_.SizeOf(x, axis);
    if (size.is_constant()) {
      fixed.push_back(axis);
    } else {
      x = p_.Shifted(x, axis, size - 1, -1, size);
    }
  }
  return p_.Label(b_.Reverse(x, fixed), p_.ShapeOf(x));
}

Value PaddedForm::Slice(Value x, const Shape& starts, const Shape& limits, const Dims& strides) {
  constexpr std::string_view kRule = "a range must satisfy 0 <= start <= limit <= size";
  const int rank = x.rank();
  for (int axis = 0; axis < rank && b_.ok(); ++axis) {
    Shape shape = p_.ShapeOf(x);
    const int64_t stride = strides[axis];
    p_.RequireAtMost(1, stride, "strides must be positive");
    const Size start = p_.RequireWithin(starts[axis], shape[axis], kRule);
    const Size room = starts[axis].depends_on_data() ? shape[axis] : shape[axis] - start;
    const Size span = p_.RequireWithin(limits[axis] - starts[axis], room, kRule);
    if (starts[axis].depends_on_data()) p_.RequireAtMost(limits[axis], shape[axis], kRule);
    shape[axis] = p_.Quotient(span + (stride - 1), stride);
    if (!b_.ok()) break;
    if (!start.is_constant()) {
      x = p_.Shifted(x, axis, start, stride, shape[axis]);
      continue;
    }
    Dims first(rank), steps(rank, 1);
    first[axis] = start.constant();
    steps[axis] = stride;
    x = p_.Label(b_.Slice(x, first, x.dims(), steps), shape);
  }
  return x;
}

// Where only its start depends on data, a slice is moved to fit, as a dynamic_slice is.
Value PaddedForm::SliceByOperands() {
  Shape starts = sizes_.Of(x_[1]);
  Shape limits = sizes_.Of(x_[2]);
  const Dims strides = FixedIn(x_[3]);
  const Shape shape = p_.ShapeOf(x_[0]);
  if (starts.size() != shape.size() || limits.size() != shape.size() ||
      strides.size() != shape.size()) {
    p_.RequireEqual(0, 1, "the starts, limits and strides have the wrong length");
  }
  if (!b_.ok()) return {};
  Shape lengths = shape;
  Values moved(shape.size(), p_.ValueOf(0));
  for (int axis = 0; axis < shape.size(); ++axis) {
    const Size length = limits[axis] - starts[axis];
    if (!starts[axis].depends_on_data() || length.depends_on_data()) continue;
    p_.RequireWithin(length, shape[axis], "the slice must fit in the operand");
    if (length.is_constant()) {
      moved[axis] = p_.ValueOf(std::exchange(starts[axis], 0));
      lengths[axis] = length;
    } else {
      starts[axis] = ClampedStart(starts[axis], shape[axis], length);
    }
    limits[axis] = starts[axis] + length;
  }
  Value x = x_[0];
  if (lengths != shape) {
    const Values clamped = ClampedStarts(moved, shape, lengths);
    x = p_.Label(b_.DynamicSlice(p_.Trimmed(x), clamped, CapacityOf(lengths)), lengths);
  }
  return Slice(x, starts, limits, strides);
}

Value PaddedForm::Compress() {
  const int64_t axis = node_.attrs.Int(Attr::kDimension);
  p_.Unify(x_[0], axis, x_[1], 0);
  if (!b_.ok()) return {};
  Shape shape = p_.ShapeOf(x_[0]);
  if (shape[axis] == 0) return x_[0];
  shape[axis] = p_.CountOf(x_[1]);
  x_ = {p_.Trimmed(x_[0]), p_.Masked(x_[1], 0, Zero(x_[1]))};
  return Emit(Op::kPack, {}, shape)[0];
}

}  // namespace jitc
