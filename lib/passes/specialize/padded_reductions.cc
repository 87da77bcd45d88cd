// PaddedForm: ops that combine or order elements. Those past an array's end are made to count for
// nothing, in ways that kernels recognise, and then skip.
#include <algorithm>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/dims.h"
#include "graph/extents.h"
#include "passes/analysis/integer_range.h"
#include "passes/arg_extremes.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/initial_values.h"
#include "passes/rewriter.h"
#include "passes/specialize/padded_forms.h"

namespace jitc {
namespace {

// `less`, after a last pair of arguments that says which elements are absent, and so go last.
absl::StatusOr<GraphPtr> WithAbsentLast(const Graph& less) {
  Builder b;
  const Values arguments = CopyParameters(b, less);
  const Value left = b.Parameter({DType::kBool});
  const Value right = b.Parameter({DType::kBool});
  const Value precedes = b.Apply(Op::kOr, {right, b.Inline(less, arguments)[0]});
  return b.Finish({b.Apply(Op::kAnd, {b.Apply(Op::kNot, {left}), precedes})});
}

// In top_k's order, where it is a NaN with every bit set.
Literal Least(DType dtype) {
  if (!IsFloat(dtype)) return Literal::SplatInt({dtype}, static_cast<int64_t>(RangeOf(dtype).min));
  return Literal::SplatInt({IntegerType(SizeOf(dtype), true)}, -1).WithType({dtype});
}

}  // namespace

Values PaddedForm::Reduce() {
  const int count = node_.result_count();
  const Shape from = p_.Unify(absl::MakeSpan(x_).first(count));
  Shape shape;
  for (const int64_t axis : OtherDims(static_cast<int>(from.size()), Ints(Attr::kDimensions))) {
    shape.push_back(from[axis]);
  }
  const auto masked = [&](Value x, Value neutral) {
    for (const int64_t axis : Ints(Attr::kDimensions)) x = p_.Masked(x, axis, neutral);
    return x;
  };
  // The op as it would be if nothing varied, for the passes to judge.
  const Value plain = b_.Clone(node_, x_, regions_)[0];
  if (!b_.ok()) return {};
  const auto is_fixed = [&](int64_t axis) { return from[axis].is_constant(); };
  if (absl::c_all_of(Ints(Attr::kDimensions), is_fixed)) return Emit(shape);

  const GraphPtr commuted = CommutedArgExtreme(*plain.node);
  if (commuted != nullptr) regions_ = {commuted};
  const std::optional<Op> op = decompose::SoleOp(*regions_[0]);
  if (commuted != nullptr || MayRepeatInits(*plain.node)) {
    for (int i = 0; i < count; ++i) x_[i] = masked(x_[i], x_[count + i]);
    return Emit(shape);
  }
  if (op == Op::kAdd || op == Op::kXor || op == Op::kMultiply) {
    x_[0] = masked(x_[0], b_.Splat(x_[1].type(), op == Op::kMultiply ? 1 : -0.0));
    return Emit(shape);
  }
  absl::StatusOr<GraphPtr> flagged = WithPresenceFlags(*regions_[0]);
  if (!flagged.ok()) return {b_.Fail(flagged.status())};
  regions_ = {*std::move(flagged)};
  const Value yes = b_.SplatInt({DType::kBool}, 1);
  x_.insert(x_.begin() + count, masked(p_.Filled(from, yes), Zero(yes)));
  x_.push_back(yes);
  Values results = Emit(shape);
  results.pop_back();
  return results;
}

Values PaddedForm::Scan(int64_t axis, bool is_reversed) {
  const absl::Span<Value> inputs = absl::MakeSpan(x_).first(node_.result_count());
  const Shape shape = p_.Unify(inputs);
  const bool turns = is_reversed && !shape[axis].is_constant();
  for (Value& input : inputs) input = turns ? Reverse(input, {axis}) : input;
  Values results =
      Emit(Op::kScan, {{Attr::kDimension, axis}, {Attr::kReverse, is_reversed && !turns}}, shape);
  for (Value& result : results) result = turns ? Reverse(p_.Trimmed(result), {axis}) : result;
  return results;
}

Values PaddedForm::Sort() {
  const Shape shape = p_.Unify(absl::MakeSpan(x_));
  const int64_t axis = node_.attrs.Int(Attr::kDimension);
  if (shape[axis].is_constant()) return Emit(shape);
  absl::StatusOr<GraphPtr> less = WithAbsentLast(*regions_[0]);
  if (!less.ok()) return {b_.Fail(less.status())};
  regions_ = {*std::move(less)};
  for (Value& input : x_) input = p_.Trimmed(input);
  const Value yes = b_.SplatInt({DType::kBool}, 1);
  x_.push_back(p_.Masked(p_.Filled(shape, Zero(yes)), axis, yes));
  Values results = Emit(shape);
  results.pop_back();
  return results;
}

Values PaddedForm::TopK(int64_t k) {
  Shape shape = p_.ShapeOf(x_[0]);
  p_.RequireAtMost(k, std::exchange(shape.back(), k), "k must be at most the last dimension");
  x_ = {p_.Masked(x_[0], x_[0].rank() - 1, b_.Constant(Least(x_[0].dtype())))};
  return Emit(Op::kTopK, {{Attr::kK, k}}, shape);
}

Values PaddedForm::Dot() {
  using enum Attr;
  Shape shape;
  for (size_t i = 0; i < Ints(kLhsBatching).size(); ++i) {
    shape.push_back(p_.Unify(x_[0], Ints(kLhsBatching)[i], x_[1], Ints(kRhsBatching)[i]));
  }
  for (size_t i = 0; i < Ints(kLhsContracting).size(); ++i) {
    p_.Unify(x_[0], Ints(kLhsContracting)[i], x_[1], Ints(kRhsContracting)[i]);
  }
  for (const int side : {0, 1}) {
    const Dims& contracting = Ints(side == 0 ? kLhsContracting : kRhsContracting);
    const Dims& batching = Ints(side == 0 ? kLhsBatching : kRhsBatching);
    for (const int64_t axis : OtherDims(node_.operand(side).rank(), batching, contracting)) {
      shape.push_back(p_.SizeOf(x_[side], axis));
    }
    for (const int64_t axis : contracting) x_[side] = p_.Masked(x_[side], axis, Zero(x_[side]));
  }
  return Emit(shape);
}

// `padding` has pairs of low and high, or is null if the node's attributes have them.
std::vector<PaddedForm::Window> PaddedForm::Windows(const Shape& sizes, Value padding) {
  const bool has_operands = node_.op == Op::kDynamicReduceWindow;
  const auto factors = [&](Attr key, int from_end) {
    Dims numbers = has_operands ? FixedIn(x_[x_.size() - from_end]) : Ints(key);
    numbers.resize(sizes.size(), 1);
    for (int64_t& number : numbers) {
      p_.RequireAtMost(1, number, "strides and dilations must be positive");
      number = std::max<int64_t>(number, 1);
    }
    return numbers;
  };
  const Dims strides = factors(Attr::kStrides, 4);
  const Dims base_dilations = factors(Attr::kBaseDilations, 3);
  const Dims dilations = factors(Attr::kWindowDilations, 2);
  Shape pairs = padding ? sizes_.Of(padding) : Shape();
  pairs.resize(2 * sizes.size());
  std::vector<Window> windows;
  windows.reserve(sizes.size());
  for (size_t i = 0; i < sizes.size(); ++i) {
    windows.push_back({sizes[i], strides[i], base_dilations[i], dilations[i],
                       padding ? pairs[2 * i] : Ints(Attr::kPaddingLow)[i],
                       padding ? pairs[2 * i + 1] : Ints(Attr::kPaddingHigh)[i]});
  }
  return windows;
}

// Readies the inputs for `window` to slide along `axis`, and leaves only constants in it. Returns
// its number of places.
Size PaddedForm::Slide(absl::Span<Value> inputs, ValueSpan paddings, int64_t axis, Window& window) {
  const int64_t span = (p_.RequireFixed(window.size) - 1) * window.dilation + 1;
  const Size size = p_.SizeOf(inputs[0], axis);
  if (span < 1) p_.RequireFixed(size + window.low + window.high);
  const Size room = SpreadSize(size, window.base_dilation) + window.low + window.high;
  for (size_t i = 0; i < inputs.size() && b_.ok(); ++i) {
    if (window.low.is_constant()) {
      if (window.high.max() > 0) inputs[i] = p_.Masked(inputs[i], axis, paddings[i]);
      continue;
    }
    Shape low(inputs[i].rank()), high(inputs[i].rank());
    Dims interior(inputs[i].rank());
    std::tie(low[axis], high[axis], interior[axis]) =
        std::tuple(window.low, window.high, window.base_dilation - 1);
    inputs[i] = Pad(inputs[i], paddings[i], low, high, interior);
  }
  if (!window.low.is_constant()) window = {window.size, window.stride, 1, window.dilation};
  p_.RequireDimension(p_.Maximum(room, 0));
  window.high = window.high.max();
  if (span < 1 && room.max() <= 0) return 0;
  return p_.Quotient(p_.Maximum(room - std::max<int64_t>(span, 0) + window.stride, 0),
                     window.stride);
}

Attributes PaddedForm::AttributesOf(const std::vector<Window>& windows) {
  Dims strides, base_dilations, dilations, low, high;
  for (const Window& window : windows) {
    strides.push_back(window.stride);
    base_dilations.push_back(window.base_dilation);
    dilations.push_back(window.dilation);
    low.push_back(window.low.constant());
    high.push_back(window.high.constant());
  }
  return {{Attr::kStrides, strides},
          {Attr::kBaseDilations, base_dilations},
          {Attr::kWindowDilations, dilations},
          {Attr::kPaddingLow, low},
          {Attr::kPaddingHigh, high}};
}

// Windows that run from one end of a varying axis to their own positions are a scan.
std::optional<Values> PaddedForm::Cumulative(const Shape& shape,
                                             const std::vector<Window>& windows) {
  std::optional<int64_t> along;
  for (int axis = 0; axis < shape.size(); ++axis) {
    const auto& [size, stride, base_dilation, dilation, low, high] = windows[axis];
    if (stride != 1 || base_dilation != 1 || dilation != 1) return std::nullopt;
    if (low + high != size - 1 || (low != 0 && high != 0)) return std::nullopt;
    if (size == 1) continue;
    if (along || size.is_constant() || !IsAtMost(shape[axis], size)) return std::nullopt;
    along = axis;
  }
  if (!along) return std::nullopt;
  const Value plain = b_.Add(Op::kScan, x_, {{Attr::kDimension, *along}}, regions_)[0];
  if (!b_.ok() || !MayRepeatInits(*plain.node)) return std::nullopt;
  return Scan(*along, /*is_reversed=*/windows[*along].high != 0);
}

Values PaddedForm::ReduceWindow() {
  const int count = node_.result_count();
  const bool has_operands = node_.op == Op::kDynamicReduceWindow;
  Shape sizes = has_operands ? sizes_.Of(x_[2 * count]) : SizesIn(Attr::kSizes);
  sizes.resize(node_.rank(), 1);
  std::vector<Window> windows = Windows(sizes, has_operands ? x_.back() : Value());
  x_.resize(2 * count);
  const absl::Span<Value> inputs = absl::MakeSpan(x_).first(count);
  Shape shape = p_.Unify(inputs);
  if (!b_.ok()) return {};
  if (std::optional<Values> scanned = Cumulative(shape, windows)) return *std::move(scanned);
  for (int axis = 0; axis < shape.size(); ++axis) {
    shape[axis] = Slide(inputs, ValueSpan(x_).last(count), axis, windows[axis]);
  }
  Attributes attrs = AttributesOf(windows);
  attrs.Set({Attr::kSizes, CapacityOf(sizes)});
  return Emit(Op::kReduceWindow, std::move(attrs), shape);
}

Values PaddedForm::Convolution() {
  const Dims& input = Ints(Attr::kInputLayout);
  const Dims& kernel = Ints(Attr::kKernelLayout);
  const Dims& output = Ints(Attr::kOutputLayout);
  Shape sizes;
  for (const int64_t axis : DimSpan(kernel).subspan(2)) sizes.push_back(p_.SizeOf(x_[1], axis));
  std::vector<Window> windows = Windows(sizes, x_.size() > 2 ? x_[2] : Value());
  x_.resize(2);
  Shape shape(output.size());
  shape[output[0]] = p_.SizeOf(x_[0], input[0]);
  shape[output[1]] = p_.SizeOf(x_[1], kernel[0]);
  const int64_t batch_groups = node_.attrs.Int(Attr::kBatchGroups);
  const int64_t feature_groups = node_.attrs.Int(Attr::kFeatureGroups);
  if (batch_groups * feature_groups > 1) p_.RequireFixed(shape[output[1]]);
  if (batch_groups > 1) shape[output[0]] = p_.RequireFixed(shape[output[0]]) / batch_groups;
  if (feature_groups > 1) {
    p_.RequireFixed(p_.SizeOf(x_[0], input[1]));
    p_.RequireFixed(p_.SizeOf(x_[1], kernel[1]));
  } else {
    p_.Unify(x_[0], input[1], x_[1], kernel[1]);
    x_ = {p_.Masked(x_[0], input[1], Zero(x_[0])), p_.Masked(x_[1], kernel[1], Zero(x_[1]))};
  }
  for (size_t i = 0; i < windows.size(); ++i) {
    shape[output[i + 2]] =
        Slide(absl::MakeSpan(x_).first(1), {Zero(x_[0])}, input[i + 2], windows[i]);
  }
  return Emit(Op::kConvolution, AttributesOf(windows), shape);
}

Values PaddedForm::SelectAndScatter() {
  using enum Attr;
  for (int axis = 0; axis < node_.rank(); ++axis) {
    if (Ints(kSizes)[axis] == 1 && Ints(kStrides)[axis] == 1 && Ints(kPaddingLow)[axis] == 0 &&
        Ints(kPaddingHigh)[axis] == 0) {
      p_.Unify(x_[0], axis, x_[1], axis);
      continue;
    }
    p_.RequireFixed(p_.SizeOf(x_[0], axis));
    p_.RequireFixed(p_.SizeOf(x_[1], axis));
  }
  x_ = {p_.Trimmed(x_[0]), p_.Trimmed(x_[1]), x_[2]};
  return Emit(p_.ShapeOf(x_[0]));
}

}  // namespace jitc
