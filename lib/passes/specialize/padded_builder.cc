#include "passes/specialize/padded_builder.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "fmt/format.h"

#include "support/status.h"

namespace jitc {
namespace {

using Kind = Derivation::Kind;

constexpr std::string_view kSameShape = "the operands' sizes must agree";

}  // namespace

Dims CapacityOf(const Shape& shape) {
  Dims dims;
  for (const Size& size : shape) dims.push_back(std::max<int64_t>(size.max(), 0));
  return dims;
}

bool IsFixed(const Shape& shape) { return std::ranges::all_of(shape, &Size::is_constant); }

Shape PaddedBuilder::ShapeOf(Value x) const {
  const auto found = shapes_.find(x);
  return found != shapes_.end() ? found->second : Shape(x.dims().begin(), x.dims().end());
}

Value PaddedBuilder::Label(Value fresh, const Shape& shape) {
  if (!b_.ok()) return {};
  const Dims capacity = CapacityOf(shape);
  Dims dims = fresh.dims();
  for (size_t axis = 0; axis < dims.size(); ++axis)
    dims[axis] = std::min(dims[axis], capacity[axis]);
  if (dims != fresh.dims()) fresh = b_.Slice(fresh, {}, dims);
  if (jitc::Product(dims) == 0 && dims != capacity)
    fresh = b_.Splat({fresh.dtype(), dims = capacity}, 0);
  for (size_t axis = 0; axis < dims.size(); ++axis) {
    if (std::exchange(dims[axis], capacity[axis]) == capacity[axis]) continue;
    fresh = AddWithSizes(b_, Op::kShift, {fresh}, {0},
                         {{Attr::kDimension, axis}, {Attr::kStep, 1}, {Attr::kShape, dims}});
  }
  Shape sizes = shape;
  for (Size& size : sizes) {
    if (size.max() <= 0) size = 0;
  }
  if (b_.ok() && !IsFixed(sizes)) shapes_[fresh] = std::move(sizes);
  return fresh;
}

// One value has one shape, so this makes a new one even if the capacity stays.
Value PaddedBuilder::Resized(Value x, const Shape& shape) {
  if (!b_.ok() || ShapeOf(x) == shape) return x;
  return Label(b_.Reshape(x, x.dims()), shape);
}

Value PaddedBuilder::Resized(Value x, int64_t axis, const Size& size) {
  if (!b_.ok()) return {};
  Shape shape = ShapeOf(x);
  shape[axis] = size;
  return Resized(x, shape);
}

Value PaddedBuilder::Trimmed(Value x) {
  if (!Varies(x)) return x;
  const Shape shape = ShapeOf(x);
  for (int axis = 0; axis < shape.size(); ++axis) {
    if (!shape[axis].is_constant()) x = Prefix(b_, x, axis, shape[axis]);
  }
  return Label(x, shape);
}

Value PaddedBuilder::Filled(const Shape& shape, Value scalar) {
  return Label(b_.BroadcastInDim(scalar, CapacityOf(shape), {}), shape);
}

Value PaddedBuilder::Spliced(Value x, int64_t axis, const Size& size, Value others) {
  if (!b_.ok() || size.min() >= x.dims()[axis]) return x;
  return size.max() <= 0 ? others : Label(Splice(b_, x, axis, size, others), ShapeOf(x));
}

Value PaddedBuilder::Masked(Value x, int64_t axis, Value scalar) {
  if (SizeOf(x, axis).is_constant()) return x;
  return Spliced(x, axis, SizeOf(x, axis), Filled(ShapeOf(x), scalar));
}

Value PaddedBuilder::Shifted(Value x, int64_t axis, const Size& start, int64_t step,
                             const Size& length) {
  if (!b_.ok()) return {};
  Shape shape = ShapeOf(x);
  shape[axis] = length;
  if ((start == 0 && step == 1) || x.type().element_count() == 0) return Resized(x, shape);
  const Attributes attrs = {
      {Attr::kDimension, axis}, {Attr::kStep, step}, {Attr::kShape, CapacityOf(shape)}};
  return Label(AddWithSizes(b_, Op::kShift, {x}, {start}, attrs), shape);
}

Shape PaddedBuilder::Unify(absl::Span<Value> values) {
  Shape shape = ShapeOf(values[0]);
  for (const Value value : values.subspan(1)) {
    const Shape other = ShapeOf(value);
    for (size_t axis = 0; axis < shape.size() && b_.ok(); ++axis) {
      shape[axis] = RequireEqual(shape[axis], other[axis], kSameShape);
    }
  }
  for (Value& value : values) value = Resized(value, shape);
  return shape;
}

Size PaddedBuilder::Unify(Value& a, int64_t a_axis, Value& b, int64_t b_axis) {
  const Size size = RequireEqual(SizeOf(a, a_axis), SizeOf(b, b_axis), kSameShape);
  a = Resized(a, a_axis, size);
  b = Resized(b, b_axis, size);
  return size;
}

Size PaddedBuilder::Product(absl::Span<const Size> sizes) {
  Size product = 1;
  for (const Size& size : sizes) product = Product(product, size);
  return product;
}

Size PaddedBuilder::Derive(Kind kind, const Size& left, const Size& right) {
  if (!left.depends_on_data() && !right.depends_on_data())
    return algebra_.Derive(kind, left, right);
  if (kind == Kind::kProduct && left.is_constant()) return right * left.constant();
  if (kind == Kind::kProduct && right.is_constant()) return left * right.constant();
  if (kind == Kind::kMaximum && BoundOf(left - right).max() <= 0) return right;
  if (kind == Kind::kMaximum && BoundOf(right - left).max() <= 0) return left;
  if (kind == Kind::kQuotient && right.is_constant()) {
    if (const std::optional<Size> exact = ExactQuotient(left, right.constant())) return *exact;
  }
  for (const Derived& known : derived_) {
    if (known.kind == kind && known.left == left && known.right == right) return known.result;
  }
  std::optional<Size> bound;
  const bool grows = kind == Kind::kMaximum || (left.min() >= 0 && right.min() >= 0);
  if (grows && HasBound(left) && HasBound(right)) {
    const bool divides = kind == Kind::kQuotient;
    bound = algebra_.Derive(kind, BoundOf(left),
                            divides ? std::max<int64_t>(right.min(), 1) : BoundOf(right));
  }
  constexpr Op kOps[] = {Op::kMultiply, Op::kDivide, Op::kMaximum};
  const Value data = b_.Apply(kOps[static_cast<int>(kind)], {ValueOf(left), ValueOf(right)});
  const Size result = FromData(data, RangeOf(kind, left.range(), right.range()), bound);
  derived_.push_back({kind, left, right, result});
  return result;
}

Size PaddedBuilder::Selected(const Size& condition, const Size& on_true, const Size& on_false) {
  Size size = on_false + Product(condition, on_true - on_false);
  if (!size.depends_on_data() || size == on_true || size == on_false) return size;
  std::optional<Size> bound;
  if (HasBound(on_true) && HasBound(on_false)) bound = Maximum(BoundOf(on_true), BoundOf(on_false));
  for (const auto& [known, symbol] : selected_) {
    if (known == size) return symbol;
  }
  const Value is_true = b_.Compare(Direction::kNe, ValueOf(condition), ValueOf(0));
  const Size symbol = FromData(
      b_.Select(is_true, ValueOf(on_true), ValueOf(on_false)),
      {std::min(on_true.min(), on_false.min()), std::max(on_true.max(), on_false.max())}, bound);
  return selected_.emplace_back(size, symbol).second;
}

Value PaddedBuilder::ValueOf(const Size& size, DType dtype) {
  if (size.is_constant()) return b_.SplatInt({dtype}, size.constant());
  const Value value = AddWithSizes(b_, Op::kSize, {}, {size});
  return dtype == DType::kI64 ? value : b_.Convert(value, dtype);
}

Size PaddedBuilder::FromData(Value data, Range range, const std::optional<Size>& bound) {
  if (!b_.ok()) return 0;
  if (bound) bounds_[data] = *bound;
  const auto within = [](int64_t end) { return std::clamp(end, kAnyNumber.min, kAnyNumber.max); };
  return Size({.data = data, .range = {within(range.min), within(range.max)}});
}

const Size* PaddedBuilder::FindBound(const Size::Symbol& symbol) const {
  const auto found = bounds_.find(symbol.data);
  return found != bounds_.end() ? &found->second : nullptr;
}

bool PaddedBuilder::HasBound(const Size& size) const {
  return absl::c_all_of(size.terms(), [&](const Size::Term& term) {
    return !term.symbol.data || FindBound(term.symbol) != nullptr;
  });
}

Size PaddedBuilder::BoundOf(const Size& size) const {
  Size bound = size.constant();
  for (const auto& [symbol, factor] : size.terms()) {
    Size extreme(symbol);
    if (const Size* known = FindBound(symbol); known != nullptr && factor > 0) {
      extreme = *known;
    } else if (symbol.data) {
      extreme = factor > 0 ? symbol.range.max : symbol.range.min;
    }
    bound = bound + extreme * factor;
  }
  return bound;
}

Size PaddedBuilder::CountOf(Value mask) {
  if (const auto known = counts_.find(mask); known != counts_.end()) return known->second;
  const Size length = SizeOf(mask, 0);
  const Value zero = b_.SplatInt({DType::kI64}, 0);
  const Value ones = Masked(Label(b_.Convert(mask, DType::kI64), {length}), 0, zero);
  const Value sum = b_.Reduce({ones}, {zero}, {0}, *BinaryCombiner(Op::kAdd, DType::kI64))[0];
  return counts_[mask] = FromData(sum, {0, length.max()}, BoundOf(length));
}

void PaddedBuilder::RequireWhenRun(Value condition, std::string_view rule) {
  b_.Add(Op::kShapeAssertion, {condition},
         {{Attr::kMessage, fmt::format("{}: {}", subject_, rule)}});
}

void PaddedBuilder::Require(const Size& size, Direction direction, std::string_view rule) {
  if (size.depends_on_data())
    return RequireWhenRun(b_.Compare(direction, ValueOf(size), ValueOf(0)), rule);
  const std::string message = fmt::format("{}: {}", subject_, rule);
  const bool is_possible = direction == Direction::kEq ? algebra_.RequireZero(size, message)
                                                       : algebra_.RequireNotNegative(size, message);
  if (!is_possible) b_.Fail(absl::InvalidArgumentError(message));
}

void PaddedBuilder::RequireAtMost(const Size& a, const Size& b, std::string_view rule) {
  if (BoundOf(a - b).max() > 0) Require(b - a, Direction::kGe, rule);
}

Size PaddedBuilder::RequireEqual(const Size& a, const Size& b, std::string_view rule) {
  if (a == b) return a;
  Require(b - a, Direction::kEq, rule);
  const auto complexity = [](const Size& size) {
    return std::pair(size.depends_on_data(), size.terms().size());
  };
  return complexity(b) < complexity(a) ? b : a;
}

int64_t PaddedBuilder::RequireFixed(const Size& size) {
  if (size.is_constant()) return size.constant();
  if (!size.depends_on_data()) algebra_.RequireFixed(size);
  b_.Fail(Unimplemented("{} needs a size to be known when compiling, but it {}", subject_,
                        size.depends_on_data() ? "depends on data" : "varies between launches"));
  return 1;
}

Size PaddedBuilder::RequireWithin(const Size& size, const Size& bound, std::string_view rule) {
  RequireAtMost(0, size, rule);
  RequireAtMost(size, bound, rule);
  if (!size.depends_on_data()) return size;
  if (size.min() >= 0 && HasBound(size) && IsAtMost(BoundOf(size), BoundOf(bound))) return size;
  // Slices of one length have one size, since the first has checked it against its own bound.
  for (const auto& [known, symbol] : checked_) {
    if (known == size) return symbol;
  }
  const Size symbol =
      FromData(ValueOf(size), {0, std::max<int64_t>(bound.max(), 0)}, BoundOf(bound));
  checked_.emplace_back(size, symbol);
  return symbol;
}

Size PaddedBuilder::RequireDimension(const Size& size) {
  for (const auto& [known, symbol] : checked_) {
    if (known == size) return symbol;
  }
  if (HasBound(size)) {
    RequireAtMost(0, size, "a dimension cannot be negative");
    return size;
  }
  b_.Fail(Unimplemented(
      "{}: a dimension depends on data and has no bound, which only a function can run, and only "
      "outside loops and branches",
      subject_));
  return 1;
}

}  // namespace jitc
