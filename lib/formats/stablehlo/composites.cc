#include "formats/stablehlo/composites.h"

#include <algorithm>
#include <limits>
#include <numbers>

#include "graph/array_ops.h"
#include "graph/builder.h"
#include "graph/extents.h"

namespace jitc::stablehlo {
namespace {

// Scaled by the larger magnitude, so that no square overflows.
Value Hypot(Builder& b, Value x, Value y) {
  const Value abs_x = b.Apply(Op::kAbs, {x});
  const Value abs_y = b.Apply(Op::kAbs, {y});
  const Value larger = b.Apply(Op::kMaximum, {abs_x, abs_y});
  const Value ratio = b.Apply(Op::kDivide, {b.Apply(Op::kMinimum, {abs_x, abs_y}), larger});
  const Value sum = b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {ratio, ratio}), FullLike(b, x, 1)});
  Value result = b.Apply(Op::kMultiply, {larger, b.Apply(Op::kSqrt, {sum})});
  result = b.Select(b.Compare(Direction::kEq, larger, FullLike(b, x, 0)), larger, result);
  const Value infinity = FullLike(b, x, std::numeric_limits<double>::infinity());
  for (Value magnitude : {abs_x, abs_y}) {
    result = b.Select(b.Compare(Direction::kEq, magnitude, infinity), infinity, result);
  }
  return result;
}

// Solves log(erfc(y)) = log(x) by Newton's method, from erfc(y) ~ exp(-y^2) / (y sqrt(pi)).
Value ErfcInvOfSmall(Builder& b, Value x) {
  constexpr int kSteps = 4;
  const Value log_x = b.Apply(Op::kLog, {x});
  const Value minus_log_x = b.Apply(Op::kNegate, {log_x});
  const Value pi_log = b.Apply(Op::kMultiply, {minus_log_x, FullLike(b, x, std::numbers::pi)});
  const Value correction = b.Apply(Op::kLog, {b.Apply(Op::kSqrt, {pi_log})});
  Value y = b.Apply(Op::kSqrt, {b.Apply(Op::kSubtract, {minus_log_x, correction})});
  const Value half_root_pi = FullLike(b, x, 0.5 / std::numbers::inv_sqrtpi);
  for (int i = 0; i < kSteps; ++i) {
    const Value log_erfc = b.Apply(Op::kLog, {b.Apply(Op::kErfc, {y})});
    const Value exponent = b.Apply(Op::kAdd, {log_erfc, b.Apply(Op::kMultiply, {y, y})});
    const Value rate =
        b.Apply(Op::kMultiply, {b.Apply(Op::kExponential, {exponent}), half_root_pi});
    const Value step = b.Apply(Op::kMultiply, {b.Apply(Op::kSubtract, {log_erfc, log_x}), rate});
    y = b.Apply(Op::kAdd, {y, step});
  }
  return y;
}

// erf_inv(1 - x), except where the subtraction would lose the digits of x.
Value ErfcInv(Builder& b, Value x) {
  if (IsHalf(x.dtype())) return b.Convert(ErfcInv(b, b.Convert(x, DType::kF32)), x.dtype());
  const Value central = b.Apply(Op::kErfInv, {b.Apply(Op::kSubtract, {FullLike(b, x, 1), x})});
  const Value positive = b.Compare(Direction::kGt, x, FullLike(b, x, 0));
  const Value small = b.Compare(Direction::kLt, x, FullLike(b, x, 0.1));
  return b.Select(b.Apply(Op::kAnd, {positive, small}), ErfcInvOfSmall(b, x), central);
}

// Each result element reduces a window that reaches back to the start of `axis`.
Values PrefixWindows(Builder& b, Values operands, int64_t axis, const GraphPtr& combiner) {
  const Value input = operands[0];
  const int64_t rank = input.rank();
  if (input.dims()[axis] != kUnknownDim) {
    Dims sizes(rank, 1), padding(rank, 0);
    sizes[axis] = std::max<int64_t>(input.dims()[axis], 1);
    padding[axis] = sizes[axis] - 1;
    return b.Add(Op::kReduceWindow, operands, {{Attr::kSizes, sizes}, {Attr::kPaddingLow, padding}},
                 {combiner});
  }
  const Value one = b.SplatInt({DType::kI64}, 1);
  const Value ones = b.SplatInt({DType::kI64, {rank}}, 1);
  const Value length = b.DimensionSize(input, axis);
  const Value sizes = b.Apply(Op::kMaximum, {b.Pad(length, one, {axis}, {rank - axis - 1}), ones});
  const Value low = b.Reshape(b.Apply(Op::kSubtract, {sizes, ones}), {rank, 1});
  const Value padding = b.Concatenate({low, b.SplatInt(low.type(), 0)}, 1);
  operands.insert(operands.end(), {sizes, ones, ones, ones, padding});
  return b.Add(Op::kDynamicReduceWindow, operands, {{Attr::kShape, input.dims()}}, {combiner});
}

Values Scan(Builder& b, const Node& node, Values operands) {
  const int64_t axis = node.attrs.Int(Attr::kDimension);
  const auto flip_if_reversed = [&](Values& values) {
    for (int i = 0; node.attrs.Flag(Attr::kReverse) && i < node.result_count(); ++i) {
      values[i] = b.Reverse(values[i], {axis});
    }
  };
  flip_if_reversed(operands);
  Values results = PrefixWindows(b, operands, axis, node.regions[0]);
  flip_if_reversed(results);
  return results;
}

// A stable sort brings the slices that are kept to the front.
Value SortedAndCut(Builder& b, Value x, Value mask, int64_t axis) {
  Builder order;
  const Value left = order.Parameter({DType::kBool});
  const Value right = order.Parameter({DType::kBool});
  order.Parameter({x.dtype()});
  order.Parameter({x.dtype()});
  const absl::StatusOr<GraphPtr> kept_first =
      order.Finish({order.Compare(Direction::kGt, left, right)});
  if (!kept_first.ok()) return b.Fail(kept_first.status());
  const Value keys = BroadcastTo(b, mask, ExtentsOf(b, x), {axis});
  const Value sorted =
      b.Add(Op::kSort, {keys, x}, {{Attr::kDimension, axis}}, {*kept_first}).back();
  const Value count = b.Reshape(ReduceSum(b, b.Convert(mask, DType::kI64), {0}), {1});
  return b.ok() ? SliceAlong(b, sorted, axis, {0}, {.computed = count}) : Value();
}

}  // namespace

absl::StatusOr<GraphPtr> DecompositionOf(const Node& node) {
  Builder b(std::string(Name(node.op)));
  Values x;
  for (Value operand : node.operands) x.push_back(b.Parameter(operand.type()));
  switch (node.op) {
    case Op::kAttention:
      return b.Finish({b.Apply(Op::kDotGeneral,
                               {Softmax(b, x[0], node.attrs.Ints(Attr::kLhsContracting)[0]), x[1]},
                               node.attrs)});
    case Op::kCompress:
      return b.Finish({SortedAndCut(b, x[0], x[1], node.attrs.Int(Attr::kDimension))});
    case Op::kErfcInv:
      return b.Finish({ErfcInv(b, x[0])});
    case Op::kExp2:
      return b.Finish({b.Apply(Op::kPower, {FullLike(b, x[0], 2), x[0]})});
    case Op::kLog2: {
      const Value log = b.Apply(Op::kLog, {x[0]});
      return b.Finish({b.Apply(Op::kDivide, {log, FullLike(b, x[0], std::numbers::ln2)})});
    }
    case Op::kFma:
    case Op::kMulAdd:
      return b.Finish({b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {x[0], x[1]}), x[2]})});
    case Op::kHypot:
      return b.Finish({Hypot(b, x[0], x[1])});
    case Op::kScan:
      return b.Finish(Scan(b, node, x));
    default:
      return Unimplemented(
          "StableHLO has no form for jitc.{}, which stands for a size that depends on data",
          Name(node.op));
  }
}

}  // namespace jitc::stablehlo
