#include "passes/transform/quantity.h"

#include <algorithm>
#include <optional>

#include "passes/specialize/shape_values.h"

namespace jitc::transform {
namespace {

// Shape operands are put together from constants and sizes, so a part may be known.
std::optional<int64_t> KnownElement(Value array, int64_t index) {
  if (const std::optional<Dims> all = ShapeValues().EvaluateInts(array)) return (*all)[index];
  const Node& node = *array.node;
  if (node.op == Op::kReshape || node.op == Op::kDynamicReshape ||
      (node.op == Op::kConvert && IsSigned(node.operand(0).dtype()) &&
       SizeOf(array.dtype()) >= 4)) {
    return KnownElement(node.operand(0), index);
  }
  if (node.op != Op::kConcatenate || node.attrs.Int(Attr::kDimension) != 0) return std::nullopt;
  for (const Value part : node.operands) {
    if (!part.type().is_static()) break;
    if (index < part.type().element_count()) return KnownElement(part, index);
    index -= part.type().element_count();
  }
  return std::nullopt;
}

}  // namespace

Quantity Quantity::In(Term number) { return QuantitiesIn(number, 1)[0]; }

Term Quantity::Scalar(Builder& b) const {
  return {b, is_known() ? b.SplatInt({DType::kI64}, known_) : b.Reshape(computed_, {})};
}

Quantity Quantity::Combine(Op op, Quantity x, Quantity y) {
  const bool is_sum = op == Op::kAdd || op == Op::kSubtract;
  const bool is_product = op == Op::kMultiply || op == Op::kDivide;
  if ((is_sum && y.Is(0)) || (is_product && y.Is(1))) return x;
  if (!x.is_known() || !y.is_known()) {
    Builder& b = x.is_known() ? *y.b_ : *x.b_;
    return {b, {.computed = b.Apply(op, {ToVector(b, {x}), ToVector(b, {y})})}};
  }
  if (is_sum) return op == Op::kAdd ? x.known_ + y.known_ : x.known_ - y.known_;
  if (is_product) return op == Op::kMultiply ? x.known_ * y.known_ : x.known_ / y.known_;
  return op == Op::kMaximum ? std::max(x.known_, y.known_) : std::min(x.known_, y.known_);
}

Quantities QuantitiesIn(Term array, int64_t count) {
  Builder& b = array.builder();
  Quantities quantities(count);
  for (int64_t i = 0; i < count && b.ok(); ++i) {
    if (const std::optional<int64_t> known = KnownElement(array, i)) {
      quantities[i] = *known;
    } else {
      const Term element = Slice(Reshape(array, {count}), 0, i, i + 1);
      quantities[i] = {b, {.computed = Convert(element, DType::kI64)}};
    }
  }
  return quantities;
}

Quantity LengthOf(Term x, int64_t axis) { return {x.builder(), ExtentOf(x.builder(), x, axis)}; }

Quantities ShapeOf(Term x) {
  Quantities shape;
  for (int axis = 0; axis < x.rank(); ++axis) shape.push_back(LengthOf(x, axis));
  return shape;
}

bool AreKnown(const Quantities& quantities) {
  return std::ranges::all_of(quantities, &Quantity::is_known);
}

Extents ToExtents(const Quantities& quantities) {
  Extents extents;
  for (const Quantity& quantity : quantities) extents.push_back(quantity.extent());
  return extents;
}

Dims ToDims(const Quantities& quantities) { return KnownDims(ToExtents(quantities)); }

Term ToVector(Builder& b, const Quantities& quantities) {
  return {b, AsOperand(b, ToExtents(quantities))};
}

Quantity Spread(Quantity count, Quantity step) {
  return step.Is(1) ? count : Larger((count - 1) * step + 1, 0);
}

}  // namespace jitc::transform
