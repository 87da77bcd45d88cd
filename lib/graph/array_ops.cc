#include "graph/array_ops.h"

#include <algorithm>
#include <limits>
#include <string>
#include <string_view>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/strings/str_join.h"

#include "graph/dims.h"
#include "graph/extents.h"
#include "graph/narrow_ops.h"

namespace jitc {
namespace {

GraphPtr OrFail(Builder& b, absl::StatusOr<GraphPtr> region) {
  if (region.ok()) return *std::move(region);
  b.Fail(region.status());
  return nullptr;
}

// What the shapes of `values`, less their last `ignored` dimensions, broadcast to.
Extents BroadcastShape(Builder& b, std::string_view op, ValueSpan values, int ignored) {
  int rank = 0;
  for (Value value : values) rank = std::max(rank, value.rank() - ignored);
  Extents shape(rank, {1});
  for (Value value : values) {
    const int count = value.rank() - ignored;
    for (int axis = 0; axis < count; ++axis) {
      if (MergeDimension(b, shape[rank - count + axis], value, axis)) continue;
      const auto append_type = [](std::string* out, Value v) { *out += ToString(v.type()); };
      b.Fail(InvalidArgument("{}({}): sizes {} and {} do not broadcast: one of them must be 1", op,
                             absl::StrJoin(values, ", ", append_type),
                             shape[rank - count + axis].known, value.dims()[axis]));
      return shape;
    }
  }
  return shape;
}

// Broadcasts all but the last `ignored` dimensions of each value, which stay as they are.
Values BroadcastLeading(Builder& b, std::string_view op, ValueSpan values, int ignored) {
  if (values.size() == 1) return {values[0]};
  const Extents leading = BroadcastShape(b, op, values, ignored);
  Values results;
  for (Value x : values) {
    Extents shape = leading;
    for (int axis = x.rank() - ignored; axis < x.rank(); ++axis) {
      shape.push_back(ExtentOf(b, x, axis));
    }
    results.push_back(BroadcastTo(b, x, shape, Sequence(shape.size() - x.rank(), x.rank())));
  }
  return results;
}

// Non-negative and sorted. Empty after an error.
Dims NormalizeAxes(Builder& b, std::string_view op, Value x, DimSpan axes) {
  Dims normalized;
  for (int64_t axis : axes) {
    const bool in_range = axis >= -x.rank() && axis < x.rank();
    const int64_t position = in_range && axis < 0 ? axis + x.rank() : axis;
    if (!in_range || absl::c_linear_search(normalized, position)) {
      b.Fail(InvalidArgument("{}({}): axis {} is {}", op, ToString(x.type()), axis,
                             in_range ? "given twice" : "out of range"));
      return {};
    }
    normalized.push_back(position);
  }
  absl::c_sort(normalized);
  return normalized;
}

// Puts the sorted `axes` back, with size 1, if `keep_dims`.
Value RestoreAxes(Builder& b, Value reduced, DimSpan axes, bool keep_dims) {
  if (!keep_dims || !b.ok()) return reduced;
  Dims dims = reduced.dims();
  for (int64_t axis : axes) dims.insert(dims.begin() + axis, 1);
  return b.BroadcastInDim(reduced, dims, OtherDims(dims.size(), axes));
}

// Repeats the result of reducing `axes` of `like` along those axes.
Value Unreduce(Builder& b, Value reduced, Value like, DimSpan axes) {
  return BroadcastTo(b, reduced, ExtentsOf(b, like), OtherDims(like.rank(), axes));
}

Value Identity(Builder& b, Op op, DType dtype) {
  // Conversion saturates, so for integers the infinities become the type's bounds.
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  if (op == Op::kMinimum) return b.Splat({dtype}, kInfinity);
  if (op == Op::kMaximum && dtype != DType::kBool) return b.Splat({dtype}, -kInfinity);
  return b.Splat({dtype}, op == Op::kMultiply ? 1 : 0);
}

Value ConvertIfNeeded(Builder& b, Value x, DType dtype) {
  return x.dtype() == dtype ? x : b.Convert(x, dtype);
}

Value ReduceWith(Builder& b, std::string_view name, Op op, Value x, DimSpan axes, bool keep_dims) {
  const Dims dimensions = NormalizeAxes(b, name, x, axes);
  const Value wide = WidenNarrow(b, x);  // Its own type may lack the identity.
  const Value reduced = b.Reduce({wide}, {Identity(b, op, wide.dtype())}, dimensions,
                                 OrFail(b, BinaryCombiner(op, wide.dtype())))[0];
  return RestoreAxes(b, ConvertIfNeeded(b, reduced, x.dtype()), dimensions, keep_dims);
}

Value ScanWith(Builder& b, std::string_view name, Op op, Value x, int64_t axis, bool reverse) {
  const Dims axes = NormalizeAxes(b, name, x, {axis});
  if (!b.ok()) return {};
  const Value wide = WidenNarrow(b, x);
  const Value scanned = b.Apply(Op::kScan, {wide, Identity(b, op, wide.dtype())},
                                {{Attr::kDimension, axes[0]}, {Attr::kReverse, reverse}},
                                {OrFail(b, BinaryCombiner(op, wide.dtype()))});
  return ConvertIfNeeded(b, scanned, x.dtype());
}

// The sum along `axes`, over the number of its terms less `correction`, or over 0 if that is more.
Value Average(Builder& b, Value x, DimSpan axes, int64_t correction = 0) {
  const Value sum = ReduceSum(b, x, axes);
  Value count = b.SplatInt({DType::kI64, {1}}, 1);
  for (int64_t axis : axes) count = b.Apply(Op::kMultiply, {count, b.DimensionSize(x, axis)});
  if (correction != 0) {
    const Value less = b.SplatInt(count.type(), std::max(correction, -kMaxElements));
    count = b.Apply(Op::kSubtract, {b.Apply(Op::kMaximum, {count, less}), less});
  }
  const Value divisor = b.BroadcastLike(b.Convert(b.Reshape(count, {}), sum.dtype()), sum);
  return b.Apply(Op::kDivide, {sum, divisor});
}

Value ArgExtreme(Builder& b, Op op, Value x, int64_t axis, bool keep_dims, DType index_type) {
  const std::string_view name = op == Op::kMaximum ? "argmax" : "argmin";
  const Dims axes = NormalizeAxes(b, name, x, {axis});
  if (!b.ok()) return {};
  if (!IsInteger(index_type) || IsComplex(x.dtype())) {
    return b.Fail(InvalidArgument("{}({}): the operand must be real and the index type an integer",
                                  name, ToString(x.type())));
  }
  const Value last_index = Identity(b, Op::kMinimum, index_type);
  const int64_t size = x.dims()[axes[0]];
  if (size == 0 || (size > 0 && size - 1 > last_index.node->attrs.literal().FloatAt(0))) {
    return b.Fail(InvalidArgument("{}({}): the axis must have elements, and indices that fit in {}",
                                  name, ToString(x.type()), Name(index_type)));
  }
  x = WidenNarrow(b, x);
  const Direction better = op == Op::kMaximum ? Direction::kGt : Direction::kLt;
  const Value indices = IotaOf(b, index_type, ExtentsOf(b, x), axes[0]);
  const Values best =
      b.Reduce({x, indices}, {Identity(b, op, x.dtype()), b.SplatInt({index_type}, 0)}, axes,
               OrFail(b, ArgCombiner(better, x.dtype(), index_type)));
  return RestoreAxes(b, best[1], axes, keep_dims);
}

// `x` in the type that it is computed in.
Value Widen(Builder& b, std::string_view op, Value x, bool accepts_complex = false) {
  if (!IsFloat(accepts_complex ? RealType(x.dtype()) : x.dtype())) {
    return b.Fail(InvalidArgument("{}({}): the element type cannot be {}", op, ToString(x.type()),
                                  Name(x.dtype())));
  }
  return IsHalf(x.dtype()) ? b.Convert(x, DType::kF32) : WidenNarrow(b, x);
}

}  // namespace

Values BroadcastTogether(Builder& b, ValueSpan values) {
  return BroadcastLeading(b, "broadcast", values, 0);
}

Values BroadcastBatches(Builder& b, std::string_view op, ValueSpan matrices) {
  return BroadcastLeading(b, op, matrices, 2);
}

Value Elementwise(Builder& b, Op op, ValueSpan operands, Attributes attrs) {
  if (!Info(op).Has(kElementwise)) {
    return b.Fail(InvalidArgument("{} is not an elementwise op", Name(op)));
  }
  return b.Apply(op, BroadcastLeading(b, Name(op), operands, 0), std::move(attrs));
}

Value ScalarLike(Builder& b, Value like, double value) { return b.Splat({like.dtype()}, value); }

Value FullLike(Builder& b, Value like, double value) {
  if (like.type().is_static()) return b.Splat(like.type(), value);
  return b.BroadcastLike(ScalarLike(b, like, value), like);
}

Value Matmul(Builder& b, Value lhs, Value rhs) {
  const int rhs_axis = std::max(rhs.rank() - 2, 0);
  if (lhs.rank() == 0 || rhs.rank() == 0 || !Compatible(lhs.dims().back(), rhs.dims()[rhs_axis])) {
    return b.Fail(
        InvalidArgument("matmul({}, {}): the first operand must have as many columns as "
                        "the second has rows",
                        ToString(lhs.type()), ToString(rhs.type())));
  }
  // Against one matrix or vector, leading dimensions are only more rows; a vector has no batch.
  if (rhs.rank() <= 2 || lhs.rank() == 1) {
    return b.Apply(
        Op::kDotGeneral, {lhs, rhs},
        {{Attr::kLhsContracting, Dims{lhs.rank() - 1}}, {Attr::kRhsContracting, Dims{rhs_axis}}});
  }
  const int batch_rank = std::max(lhs.rank(), rhs.rank()) - 2;
  return b.Apply(Op::kDotGeneral, BroadcastLeading(b, "matmul", {lhs, rhs}, 2),
                 {{Attr::kLhsBatching, Sequence(0, batch_rank)},
                  {Attr::kLhsContracting, Dims{batch_rank + 1}},
                  {Attr::kRhsBatching, Sequence(0, batch_rank)},
                  {Attr::kRhsContracting, Dims{batch_rank}}});
}

Value ReduceSum(Builder& b, Value x, DimSpan axes, bool keep_dims) {
  return ReduceWith(b, "sum", Op::kAdd, x, axes, keep_dims);
}

Value ReduceProduct(Builder& b, Value x, DimSpan axes, bool keep_dims) {
  return ReduceWith(b, "product", Op::kMultiply, x, axes, keep_dims);
}

Value ReduceMax(Builder& b, Value x, DimSpan axes, bool keep_dims) {
  return ReduceWith(b, "max", Op::kMaximum, x, axes, keep_dims);
}

Value ReduceMin(Builder& b, Value x, DimSpan axes, bool keep_dims) {
  return ReduceWith(b, "min", Op::kMinimum, x, axes, keep_dims);
}

Value ReduceMean(Builder& b, Value x, DimSpan axes, bool keep_dims) {
  const Dims dimensions = NormalizeAxes(b, "mean", x, axes);
  const Value mean = Average(b, Widen(b, "mean", x, /*accepts_complex=*/true), dimensions);
  return RestoreAxes(b, ConvertIfNeeded(b, mean, x.dtype()), dimensions, keep_dims);
}

Value ReduceVariance(Builder& b, Value x, DimSpan axes, bool keep_dims, int64_t correction) {
  const Dims dimensions = NormalizeAxes(b, "variance", x, axes);
  const Value wide = Widen(b, "variance", x, /*accepts_complex=*/true);
  const Value mean = Unreduce(b, Average(b, wide, dimensions), wide, dimensions);
  const Value centered = b.Apply(Op::kSubtract, {wide, mean});
  const Value squares =
      IsComplex(x.dtype())
          ? b.Apply(Op::kReal, {b.Apply(Op::kMultiply, {centered, b.Apply(Op::kConj, {centered})})})
          : b.Apply(Op::kMultiply, {centered, centered});
  const Value variance = Average(b, squares, dimensions, correction);
  return RestoreAxes(b, ConvertIfNeeded(b, variance, RealType(x.dtype())), dimensions, keep_dims);
}

absl::StatusOr<GraphPtr> ArgCombiner(Direction better, DType dtype, DType index_type) {
  Builder b;
  const Value x = b.Parameter({dtype});
  const Value i = b.Parameter({index_type});
  const Value y = b.Parameter({dtype});
  const Value j = b.Parameter({index_type});
  Value wins = b.Compare(better, x, y);
  Value ties = b.Compare(Direction::kEq, x, y);
  if (IsFloat(dtype)) {
    const Value x_is_nan = b.Compare(Direction::kNe, x, x);
    const Value y_is_number = b.Compare(Direction::kEq, y, y);
    wins = b.Apply(Op::kOr, {wins, b.Apply(Op::kAnd, {x_is_nan, y_is_number})});
    ties = b.Apply(Op::kOr, {ties, x_is_nan});
  }
  const Value is_earlier = b.Compare(Direction::kLt, i, j);
  const Value keep = b.Apply(Op::kOr, {wins, b.Apply(Op::kAnd, {ties, is_earlier})});
  return b.Finish({b.Select(keep, x, y), b.Select(keep, i, j)});
}

Value ArgMax(Builder& b, Value x, int64_t axis, bool keep_dims, DType index_type) {
  return ArgExtreme(b, Op::kMaximum, x, axis, keep_dims, index_type);
}

Value ArgMin(Builder& b, Value x, int64_t axis, bool keep_dims, DType index_type) {
  return ArgExtreme(b, Op::kMinimum, x, axis, keep_dims, index_type);
}

Value CumSum(Builder& b, Value x, int64_t axis, bool reverse) {
  return ScanWith(b, "cumsum", Op::kAdd, x, axis, reverse);
}

Value CumProduct(Builder& b, Value x, int64_t axis, bool reverse) {
  return ScanWith(b, "cumprod", Op::kMultiply, x, axis, reverse);
}

Value CumMax(Builder& b, Value x, int64_t axis, bool reverse) {
  return ScanWith(b, "cummax", Op::kMaximum, x, axis, reverse);
}

Value CumMin(Builder& b, Value x, int64_t axis, bool reverse) {
  return ScanWith(b, "cummin", Op::kMinimum, x, axis, reverse);
}

Value Softmax(Builder& b, Value x, int64_t axis) {
  const Dims axes = NormalizeAxes(b, "softmax", x, {axis});
  const Value wide = Widen(b, "softmax", x);
  const Value peak = Unreduce(b, ReduceMax(b, wide, axes), wide, axes);
  const Value weights = b.Apply(Op::kExponential, {b.Apply(Op::kSubtract, {wide, peak})});
  const Value total = Unreduce(b, ReduceSum(b, weights, axes), wide, axes);
  return ConvertIfNeeded(b, b.Apply(Op::kDivide, {weights, total}), x.dtype());
}

Value LayerNorm(Builder& b, Value x, DimSpan axes, Value scale, Value bias, double epsilon) {
  const Dims dimensions = NormalizeAxes(b, "layer_norm", x, axes);
  const Value wide = Widen(b, "layer_norm", x);
  const Value mean = Unreduce(b, ReduceMean(b, wide, dimensions), wide, dimensions);
  const Value centered = b.Apply(Op::kSubtract, {wide, mean});
  const Value variance = ReduceMean(b, b.Apply(Op::kMultiply, {centered, centered}), dimensions);
  const Value factor =
      b.Apply(Op::kRsqrt, {b.Apply(Op::kAdd, {variance, FullLike(b, variance, epsilon)})});
  Value y = b.Apply(Op::kMultiply, {centered, Unreduce(b, factor, wide, dimensions)});
  if (scale) y = Elementwise(b, Op::kMultiply, {y, Widen(b, "layer_norm", scale)});
  if (bias) y = Elementwise(b, Op::kAdd, {y, Widen(b, "layer_norm", bias)});
  return ConvertIfNeeded(b, y, x.dtype());
}

}  // namespace jitc
