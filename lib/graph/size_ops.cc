#include "graph/size_ops.h"

#include <algorithm>
#include <cstdlib>
#include <limits>
#include <optional>
#include <string_view>

#include "llvm/Support/MathExtras.h"

#include "graph/array_ops.h"
#include "graph/extents.h"
#include "support/status.h"

namespace jitc {
namespace {

std::optional<int64_t> ConstantOf(Value number) {
  const Node* constant = number.DefinedBy(Op::kConstant);
  if (constant == nullptr) return std::nullopt;
  const int64_t value = constant->attrs.literal().IntAt(0);
  return value < 0 && IsUnsigned(number.dtype()) ? std::numeric_limits<int64_t>::max() : value;
}

// As a tensor<1xi64>.
Value AsVector(Builder& b, Value number) {
  if (number.dtype() == DType::kU64) {
    number = b.Apply(Op::kMinimum,
                     {number, b.SplatInt({DType::kU64}, std::numeric_limits<int64_t>::max())});
  }
  return b.Reshape(b.Convert(number, DType::kI64), {1});
}

// Arithmetic on positions, which is done at once where they are known.
class Positions {
 public:
  explicit Positions(Builder& b) : b_(b) {}

  struct Number {
    int64_t known = 0;
    Value computed;
  };

  Value ValueOf(const Number& x) {
    return x.computed ? x.computed : b_.SplatInt({DType::kI64, {1}}, x.known);
  }
  Extent ExtentOf(const Number& x) {
    return x.computed ? Extent{.computed = x.computed} : Extent{x.known};
  }

  Number Apply(Op op, const Number& x, const Number& y) {
    if (x.computed || y.computed) return {.computed = b_.Apply(op, {ValueOf(x), ValueOf(y)})};
    if (op == Op::kAdd) return {x.known + y.known};
    if (op == Op::kSubtract) return {x.known - y.known};
    return {op == Op::kMinimum ? std::min(x.known, y.known) : std::max(x.known, y.known)};
  }

  // Counts a negative index from the end, adds `offset`, and clamps that to [0, size].
  Number Boundary(Value index, const Number& size, int64_t offset) {
    Number position;
    if (const std::optional<int64_t> known = ConstantOf(index)) {
      position = {std::clamp(*known, -2 * kMaxElements, 2 * kMaxElements)};
      if (*known < 0) position = Apply(Op::kAdd, position, size);
    } else {
      const Number given = Apply(Op::kMinimum, {.computed = AsVector(b_, index)}, size);
      const Value is_negative = b_.Compare(Direction::kLt, given.computed, ValueOf({0}));
      position.computed =
          b_.Select(is_negative, Apply(Op::kAdd, given, size).computed, given.computed);
    }
    if (offset != 0) position = Apply(Op::kAdd, position, {offset});
    return Apply(Op::kMinimum, Apply(Op::kMaximum, position, {0}), size);
  }

 private:
  Builder& b_;
};

Value Flattened(Builder& b, Value x) { return x.rank() == 1 ? x : b.Reshape(x, {kUnknownDim}); }

}  // namespace

bool CheckNumber(Builder& b, std::string_view op, Value number) {
  if (b.ok() && (number.rank() > 0 || !IsInteger(number.dtype()))) {
    b.Fail(InvalidArgument("{}: a size or a position must be an integer scalar, not a {}", op,
                           ToString(number.type())));
  }
  return b.ok();
}

Extents ExtentsFromSizes(Builder& b, std::string_view op, ValueSpan sizes) {
  Extents extents;
  for (const Value size : sizes) {
    if (!CheckNumber(b, op, size)) break;
    const std::optional<int64_t> known = ConstantOf(size);
    if (known && *known < 0) b.Fail(InvalidArgument("{}: the size {} is negative", op, *known));
    extents.push_back(known ? Extent{*known} : Extent{.computed = AsVector(b, size)});
  }
  return extents;
}

int64_t NormalizeAxis(Builder& b, std::string_view op, Value x, int64_t axis) {
  if (axis >= -x.rank() && axis < x.rank()) return axis < 0 ? axis + x.rank() : axis;
  b.Fail(InvalidArgument("{}({}): axis {} is out of range", op, ToString(x.type()), axis));
  return 0;
}

Value Arange(Builder& b, DType dtype, Value length) {
  const Extents shape = ExtentsFromSizes(b, "arange", {length});
  return b.ok() ? IotaOf(b, dtype, shape, 0) : Value();
}

Value BroadcastToSizes(Builder& b, Value x, ValueSpan sizes) {
  const Extents shape = ExtentsFromSizes(b, "broadcast_to", sizes);
  if (!b.ok()) return {};
  if (x.rank() > shape.size()) {
    return b.Fail(InvalidArgument("broadcast_to({}): the result cannot have rank {}",
                                  ToString(x.type()), shape.size()));
  }
  return BroadcastTo(b, x, shape, Sequence(std::ssize(shape) - x.rank(), x.rank()));
}

Value ReshapeToSizes(Builder& b, Value x, ValueSpan sizes) {
  const Extents shape = ExtentsFromSizes(b, "reshape_to", sizes);
  return b.ok() ? ReshapeTo(b, x, shape) : Value();
}

Value SliceRange(Builder& b, Value x, int64_t axis, Value start, Value stop, int64_t step) {
  axis = NormalizeAxis(b, "slice_range", x, axis);
  if (step == 0) b.Fail(InvalidArgument("slice_range: the step cannot be 0"));
  for (const Value end : {start, stop}) {
    if (end) CheckNumber(b, "slice_range", end);
  }
  if (!b.ok()) return {};
  step = std::clamp(step, -kMaxElements, kMaxElements);
  Positions p(b);
  const Extent extent = ExtentOf(b, x, axis);
  const Positions::Number size = {extent.known, extent.computed};
  // Going backwards, the range is that of the positions after those given.
  if (step < 0) std::swap(start, stop);
  const Positions::Number low = start ? p.Boundary(start, size, step < 0) : Positions::Number();
  const Positions::Number high = stop ? p.Boundary(stop, size, step < 0) : size;
  const Positions::Number span =
      start ? p.Apply(Op::kMaximum, p.Apply(Op::kSubtract, high, low), {0}) : high;
  if (start || stop) x = SliceAlong(b, x, axis, p.ExtentOf(low), p.ExtentOf(span));
  if (step < 0) x = b.Reverse(x, {axis});
  if (std::abs(step) == 1 || !b.ok()) return x;
  Dims strides(x.rank(), 1);
  strides[axis] = std::abs(step);
  if (x.type().is_static()) return b.Slice(x, {}, x.dims(), strides);
  Dims shape = x.dims();
  if (shape[axis] != kUnknownDim) shape[axis] = llvm::divideCeilSigned(shape[axis], strides[axis]);
  const Value steps = b.Constant(Literal::Copy({DType::kI64, {x.rank()}}, strides.data()));
  return b.Apply(Op::kRealDynamicSlice,
                 {x, b.SplatInt(steps.type(), 0), AsOperand(b, ExtentsOf(b, x)), steps},
                 {{Attr::kShape, shape}});
}

Value Compress(Builder& b, Value x, Value mask, int64_t axis) {
  return b.Apply(Op::kCompress, {x, mask},
                 {{Attr::kDimension, NormalizeAxis(b, "compress", x, axis)}});
}

Value Nonzero(Builder& b, Value x, DType index_type) {
  if (index_type != DType::kI32 && index_type != DType::kI64) {
    return b.Fail(
        InvalidArgument("nonzero({}): the index type must be i32 or i64", ToString(x.type())));
  }
  x = Flattened(b, x);
  const Extents shape = ExtentsOf(b, x);
  if (index_type == DType::kI32 && shape[0].known > INT32_MAX) {
    return b.Fail(
        InvalidArgument("nonzero({}): the indices do not fit in i32", ToString(x.type())));
  }
  const Value mask =
      x.dtype() == DType::kBool ? x : b.Compare(Direction::kNe, x, FullLike(b, x, 0));
  return Compress(b, IotaOf(b, index_type, shape, 0), mask, 0);
}

Value Unique(Builder& b, Value x) {
  if (IsComplex(x.dtype()))
    return b.Fail(InvalidArgument("unique({}): the operand must be real", ToString(x.type())));
  x = Flattened(b, x);
  // Then equal numbers have equal bits, so that the total order serves.
  if (IsFloat(x.dtype())) {
    const Value zeros = FullLike(b, x, 0);
    x = b.Select(b.Compare(Direction::kEq, x, zeros), zeros, x);
    x = b.Select(b.Compare(Direction::kEq, x, x), x,
                 FullLike(b, x, std::numeric_limits<double>::quiet_NaN()));
  }
  Builder order;
  const Value left = order.Parameter({x.dtype()});
  const Value right = order.Parameter({x.dtype()});
  const absl::StatusOr<GraphPtr> less =
      order.Finish({order.Compare(Direction::kLt, left, right, /*total_order=*/true)});
  if (!less.ok()) return b.Fail(less.status());
  const Value sorted = b.Apply(Op::kSort, {x}, {{Attr::kDimension, 0}}, {*less});
  const Value before = b.Pad(sorted, b.SplatInt({x.dtype()}, 0), {1}, {-1});
  const Value positions = IotaOf(b, DType::kI64, ExtentsOf(b, sorted), 0);
  const Value is_first =
      b.Apply(Op::kOr, {b.Compare(Direction::kEq, positions, FullLike(b, positions, 0)),
                        b.Compare(Direction::kNe, sorted, before, /*total_order=*/true)});
  return Compress(b, sorted, is_first, 0);
}

}  // namespace jitc
