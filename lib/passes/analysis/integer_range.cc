#include "passes/analysis/integer_range.h"

#include <algorithm>

#include "passes/analysis/folding.h"

namespace jitc {
namespace {

constexpr int kSearchDepth = 5;

IntegerRange Union(const IntegerRange& a, const IntegerRange& b) {
  return {std::min(a.min, b.min), std::max(a.max, b.max)};
}

IntegerRange RangeOfLiteral(const Literal& literal) {
  const int64_t count = literal.is_splat() ? 1 : literal.type().element_count();
  if (count > kMaxFoldedElements) return RangeOf(literal.type().dtype);
  IntegerRange range = {WideIntAt(literal, 0), WideIntAt(literal, 0)};
  for (int64_t i = 1; i < count; ++i) {
    range = Union(range, {WideIntAt(literal, i), WideIntAt(literal, i)});
  }
  return range;
}

IntegerRange Search(Value value, int depth);

// The range of `value` if nothing wrapped.
IntegerRange ExactRange(Value value, int depth) {
  const Node& node = *value.node;
  const auto operand = [&](int i) { return Search(node.operand(i), depth - 1); };
  switch (node.op) {
    case Op::kConstant:
      return RangeOfLiteral(node.attrs.literal());
    case Op::kIota:
      return {0, std::max<int64_t>(node.dims()[node.attrs.Int(Attr::kDimension)] - 1, 0)};
    case Op::kBroadcastInDim:
    case Op::kDynamicSlice:
    case Op::kReshape:
    case Op::kReverse:
    case Op::kSlice:
    case Op::kTranspose:
      return operand(0);
    case Op::kConvert:
      return IsInteger(node.operand(0).dtype()) ? operand(0) : RangeOf(value.dtype());
    case Op::kSelect:
      return Union(operand(1), operand(2));
    case Op::kAdd:
    case Op::kSubtract:
    case Op::kMaximum:
    case Op::kMinimum:
    case Op::kAnd:
      break;
    default:
      return RangeOf(value.dtype());
  }
  const IntegerRange a = operand(0);
  const IntegerRange b = operand(1);
  if (node.op == Op::kAdd) return {a.min + b.min, a.max + b.max};
  if (node.op == Op::kSubtract) return {a.min - b.max, a.max - b.min};
  if (node.op == Op::kMaximum) return {std::max(a.min, b.min), std::max(a.max, b.max)};
  if (node.op == Op::kMinimum) return {std::min(a.min, b.min), std::min(a.max, b.max)};
  if (a.min < 0 && b.min < 0) return RangeOf(value.dtype());
  return {0, a.min < 0 ? b.max : b.min < 0 ? a.max : std::min(a.max, b.max)};
}

IntegerRange Search(Value value, int depth) {
  const IntegerRange all = RangeOf(value.dtype());
  if (depth == 0) return all;
  const IntegerRange exact = ExactRange(value, depth);
  return all.Contains(exact) ? exact : all;
}

}  // namespace

WideInt WideIntAt(const Literal& literal, int64_t index) {
  if (IsSigned(literal.type().dtype)) return literal.IntAt(index);
  return literal.BitsAt(index);
}

IntegerRange RangeOf(DType dtype) {
  const WideInt count = WideInt{1} << BitWidth(dtype);
  const WideInt min = IsSigned(dtype) ? -count / 2 : 0;
  return {min, min + count - 1};
}

IntegerRange RangeOf(Value value) { return Search(value, kSearchDepth); }

}  // namespace jitc
