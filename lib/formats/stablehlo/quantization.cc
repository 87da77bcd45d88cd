#include "formats/stablehlo/quantization.h"

#include <cmath>

#include "absl/algorithm/container.h"

#include "graph/extents.h"
#include "passes/analysis/integer_range.h"
#include "reference/array.h"

namespace jitc::stablehlo {
namespace {

// Scales or zero points, in the type and the shape of `like`.
template <typename T>
Value Spread(Builder& b, const std::vector<T>& numbers, std::optional<int64_t> axis, Value like) {
  if (!b.ok()) return {};
  const TensorType type = {std::is_integral_v<T> ? DType::kI64 : DType::kF64,
                           axis ? Dims{std::ssize(numbers)} : Dims()};
  const Value list = b.Constant(reference::Converted(Literal::Of(type, numbers), like.dtype()));
  return BroadcastTo(b, list, ExtentsOf(b, like), axis ? Dims{*axis} : Dims());
}

}  // namespace

absl::Status CheckQuantization(const Quantization& q, const TensorType& stored) {
  if (!IsInteger(stored.dtype) || SizeOf(stored.dtype) > 4 || !IsFloat(q.expressed)) {
    return Unimplemented("a quantised type must store floats in integers of at most 32 bits");
  }
  if (q.min >= q.max || !RangeOf(stored.dtype).Contains({q.min, q.max}) ||
      !absl::c_all_of(q.zero_points,
                      [&](int64_t zero) { return RangeOf(stored.dtype).Contains({zero, zero}); })) {
    return InvalidArgument("a quantised type's range and zero points must fit in {}",
                           Name(stored.dtype));
  }
  if (!absl::c_all_of(q.scales, [](double scale) { return std::isfinite(scale) && scale > 0; }))
    return InvalidArgument("a quantised type's scales must be positive");
  const bool has_axis = q.axis && *q.axis >= 0 && *q.axis < stored.rank();
  const int64_t count = has_axis ? stored.dims[*q.axis] : 1;
  if (q.axis.has_value() != has_axis || std::ssize(q.scales) != count ||
      std::ssize(q.zero_points) != count) {
    return InvalidArgument(
        "a quantised {} needs one scale, or one for each position along one of its dimensions",
        ToString(stored));
  }
  return absl::OkStatus();
}

Value Dequantize(Builder& b, Value stored, const Quantization& q) {
  const Value wide = b.Convert(stored, SizeOf(stored.dtype()) < 4 ? DType::kI32 : DType::kI64);
  const Value steps = b.Convert(
      b.Apply(Op::kSubtract, {wide, Spread(b, q.zero_points, q.axis, wide)}), q.expressed);
  return b.Apply(Op::kMultiply, {steps, Spread(b, q.scales, q.axis, steps)});
}

Value Quantize(Builder& b, Value x, const Quantization& q, DType storage) {
  const Value steps = b.Apply(Op::kDivide, {x, Spread(b, q.scales, q.axis, x)});
  const Value shifted = b.Apply(Op::kAdd, {steps, Spread(b, q.zero_points, q.axis, x)});
  const Value stored = b.Convert(b.Apply(Op::kRoundNearestEven, {shifted}), storage);
  return b.Apply(Op::kClamp, {b.SplatInt({storage}, q.min), stored, b.SplatInt({storage}, q.max)});
}

}  // namespace jitc::stablehlo
