#include <bit>
#include <cmath>
#include <limits>

#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"
#include "passes/simplify/rules.h"

namespace jitc {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

// Whether every element is `number` in the value's type. Floats tell the zeros apart, and for
// integers the infinities stand for the type's bounds.
bool IsSplatOf(Value value, double number) {
  const Literal* splat = SplatOf(value);
  if (splat == nullptr) return false;
  if (IsFloat(value.dtype())) {
    return std::bit_cast<uint64_t>(splat->FloatAt(0)) == std::bit_cast<uint64_t>(number);
  }
  const IntegerRange bounds = RangeOf(value.dtype());
  const WideInt expected = number == kInfinity    ? bounds.max
                           : number == -kInfinity ? bounds.min
                                                  : static_cast<int64_t>(number);
  return WideIntAt(*splat, 0) == expected;
}

bool HasAllBitsSet(Value value) {
  return IsSplatOf(value, IsSigned(value.dtype()) ? -1 : kInfinity);
}

// Whether op(x, y) is x for every x.
bool IsRightIdentity(Op op, Value y) {
  switch (op) {
    case Op::kAdd:
      return IsSplatOf(y, -0.0);  // -0 + 0 is 0.
    case Op::kOr:
    case Op::kShiftLeft:
    case Op::kShiftRightArithmetic:
    case Op::kShiftRightLogical:
    case Op::kSubtract:
    case Op::kXor:
      return IsSplatOf(y, 0);
    case Op::kDivide:
    case Op::kMultiply:
    case Op::kPower:
      return IsSplatOf(y, 1);
    case Op::kAnd:
      return HasAllBitsSet(y);
    case Op::kMaximum:
      return IsSplatOf(y, -kInfinity);
    case Op::kMinimum:
      return IsSplatOf(y, kInfinity);
    default:
      return false;
  }
}

// Whether op(x, y) is y for every x. No float absorbs a NaN.
bool IsAbsorbing(Op op, Value y) {
  if (IsFloat(y.dtype())) return false;
  return op == Op::kOr ? HasAllBitsSet(y)
                       : (op == Op::kAnd || op == Op::kMultiply) && IsSplatOf(y, 0);
}

// x op x => x or 0.
Value CombineWithItself(Builder& b, Op op, Value x) {
  if (op == Op::kAnd || op == Op::kOr || op == Op::kMaximum || op == Op::kMinimum) return x;
  if ((op == Op::kXor || op == Op::kSubtract) && !IsFloat(x.dtype())) return b.Splat(x.type(), 0);
  return {};
}

// x / 2^k => x * 2^-k, where the type holds 2^-k exactly.
Value MultiplyByInverse(Builder& b, Value x, Value divisor) {
  const Literal* splat = SplatOf(divisor);
  if (splat == nullptr || !IsFloat(x.dtype())) return {};
  int exponent = 0;
  const double fraction = std::frexp(splat->FloatAt(0), &exponent);
  if (std::abs(fraction) != 0.5) return {};
  const double inverse = std::ldexp(2 * fraction, 1 - exponent);
  const Literal factor = Literal::SplatFloat(x.type(), inverse);
  if (!std::isnormal(inverse) || factor.FloatAt(0) != inverse) return {};
  return b.Apply(Op::kMultiply, {x, b.Constant(factor)});
}

// x^0 => 1, x^2 => x * x, x^-1 => 1 / x. These are correctly rounded, which pow need not be.
Value ExpandPower(Builder& b, Value x, Value exponent) {
  if (IsSplatOf(exponent, 0)) return b.Splat(x.type(), 1);
  if (IsSplatOf(exponent, 2)) return b.Apply(Op::kMultiply, {x, x});
  if (IsFloat(x.dtype()) && IsSplatOf(exponent, -1)) {
    return b.Apply(Op::kDivide, {b.Splat(x.type(), 1), x});
  }
  return {};
}

Value SimplifyBinary(Builder& b, const Node& node) {
  for (int side = 0; side < (node.info().Has(kCommutative) ? 2 : 1); ++side) {
    const Value other = node.operand(1 - side);
    if (IsRightIdentity(node.op, other)) return node.operand(side);
    if (IsAbsorbing(node.op, other)) return other;
  }
  if (node.op == Op::kDivide) return MultiplyByInverse(b, node.operand(0), node.operand(1));
  if (node.op == Op::kPower) return ExpandPower(b, node.operand(0), node.operand(1));
  return node.operand(0) == node.operand(1) ? CombineWithItself(b, node.op, node.operand(0))
                                            : Value();
}

// compare(x, y) => true or false, for integers whose ranges leave one answer.
Value DecideComparison(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  const Value y = node.operand(1);
  if (!IsInteger(x.dtype())) return {};
  const IntegerRange p = x == y ? IntegerRange{} : RangeOf(x);
  const IntegerRange q = x == y ? IntegerRange{} : RangeOf(y);
  using enum Direction;
  const auto direction = node.attrs.Enum<Direction>(Attr::kDirection);
  const struct {
    bool is_possible;
    bool answer;
  } orders[] = {
      {p.min < q.max, direction == kLt || direction == kLe || direction == kNe},
      {p.max > q.min, direction == kGt || direction == kGe || direction == kNe},
      {p.min <= q.max && p.max >= q.min, direction == kEq || direction == kLe || direction == kGe},
  };
  bool can_answer[2] = {};
  for (const auto& order : orders) can_answer[order.answer] |= order.is_possible;
  return can_answer[0] && can_answer[1] ? Value() : b.SplatInt(node.type(), can_answer[1]);
}

// select(true, x, y) => x, select(p, x, x) => x, select(not p, x, y) => select(p, y, x).
Value SimplifySelect(Builder& b, const Node& node) {
  const Value predicate = node.operand(0);
  if (const Literal* fixed = SplatOf(predicate)) return node.operand(fixed->BitsAt(0) != 0 ? 1 : 2);
  if (node.operand(1) == node.operand(2)) return node.operand(1);
  const Node* negation = predicate.DefinedBy(Op::kNot);
  if (negation == nullptr) return {};
  return b.Select(negation->operand(0), node.operand(2), node.operand(1));
}

// Whether every value of `from` is one of `to`, and converts onward alike.
bool IsWidening(DType from, DType to) {
  if (from == DType::kBool) return true;
  if (IsInteger(from) && IsInteger(to)) return RangeOf(to).Contains(RangeOf(from));
  return IsFloat(from) && IsFloat(to) && SizeOf(from) < SizeOf(to);
}

// convert(x) => x for its own type, and convert(widen(x)) => convert(x). Bitcasts merge too.
Value SimplifyCast(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  if (x.type() == node.type()) return x;
  const Node* inner = x.DefinedBy(node.op);
  if (inner == nullptr) return {};
  const Value source = inner->operand(0);
  const bool loses_nothing =
      node.op == Op::kConvert ? IsWidening(source.dtype(), x.dtype()) : source.dims() == x.dims();
  return loses_nothing ? b.Apply(node.op, {source}, node.attrs) : Value();
}

Value ApplyIdentities(Builder& b, const Node& node) {
  const Value x = node.operand(0);
  if (IsComplex(x.dtype())) return {};
  switch (node.op) {
    case Op::kAbs:  // abs(abs x) and abs(-x) => abs x.
      if (x.DefinedBy(Op::kAbs) != nullptr && IsFloat(x.dtype())) return x;
      return x.DefinedBy(Op::kNegate) ? b.Apply(Op::kAbs, {x.node->operand(0)}) : Value();
    case Op::kNegate:
    case Op::kNot:  // Each undoes itself.
      return x.DefinedBy(node.op) ? x.node->operand(0) : Value();
    case Op::kBitcastConvert:
    case Op::kConvert:
      return SimplifyCast(b, node);
    case Op::kCompare:
      return DecideComparison(b, node);
    case Op::kSelect:
      return SimplifySelect(b, node);
    default:
      return node.operands.size() == 2 ? SimplifyBinary(b, node) : Value();
  }
}

// The result axes along which a broadcast's elements may differ, in its operand's order.
Dims VaryingAxes(const Node& broadcast) {
  Dims axes;
  const Dims& dimensions = broadcast.attrs.Ints(Attr::kDimensions);
  for (size_t i = 0; i < dimensions.size(); ++i) {
    if (broadcast.operand(0).dims()[i] != 1) axes.push_back(dimensions[i]);
  }
  return axes;
}

// The different elements of a splat or a broadcast, in the shape `dims`.
Value Shrink(Builder& b, Value value, const Dims& dims) {
  if (const Literal* splat = SplatOf(value))
    return b.Constant(splat->WithType({value.dtype(), dims}));
  const Value source = value.node->operand(0);
  if (source.dims() == dims) return source;
  if (source.type().element_count() > 1) return b.Reshape(source, dims);
  return b.BroadcastInDim(source.rank() == 0 ? source : b.Reshape(source, {}), dims, {});
}

// op(broadcast x, broadcast y, splat) => broadcast(op(x, y, splat)), so that each different
// element is computed once. The broadcasts must vary along the same axes, or along none.
Value SinkBroadcasts(Builder& b, const Node& node) {
  const Dims& dims = node.dims();
  if (node.operand(0).dims() != dims) return {};
  Dims axes;
  for (Value operand : node.operands) {
    if (SplatOf(operand) != nullptr) continue;
    if (operand.node->op != Op::kBroadcastInDim) return {};
    const Dims varying = VaryingAxes(*operand.node);
    if (axes.empty()) axes = varying;
    if (!varying.empty() && varying != axes) return {};
  }
  if (axes.size() == dims.size()) return {};
  Dims small_dims;
  for (int64_t axis : axes) small_dims.push_back(dims[axis]);
  Values operands;
  for (Value operand : node.operands) operands.push_back(Shrink(b, operand, small_dims));
  return b.BroadcastInDim(b.Clone(node, operands)[0], dims, axes);
}

}  // namespace

Value SimplifyElementwise(Builder& b, const Node& node) {
  if (const Value simpler = ApplyIdentities(b, node)) return simpler;
  return SinkBroadcasts(b, node);
}

}  // namespace jitc
