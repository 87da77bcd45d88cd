#include <algorithm>

#include "graph/array_ops.h"
#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using enum Attr;

bool Accepts(Op op, DType dtype) {
  // The specification leaves the remainder of complex numbers undefined.
  return Contains(Info(op).dtypes, dtype) && !(op == Op::kRemainder && IsComplex(dtype));
}

// Of a cast that keeps the element's size, splits it, or joins those of the last dimension.
DType BitcastType(Scope& s, const TensorType& from) {
  while (true) {
    const DType to = s.AnyDType();
    if (IsComplex(to) != IsComplex(from.dtype)) continue;
    if ((to == DType::kBool) != (from.dtype == DType::kBool)) continue;
    const int parts = SizeOf(to) / SizeOf(from.dtype);
    if (parts <= 1 || (from.rank() > 0 && from.dims.back() == parts)) return to;
  }
}

Attributes AnyAttributes(Scope& s, Op op, const TensorType& type) {
  switch (op) {
    case Op::kConvert:
      return {{kDType, s.AnyDType()}};
    case Op::kBitcastConvert:
      return {{kDType, BitcastType(s, type)}};
    case Op::kCompare:
      return {{kDirection, s.dice.Below(6)}, {kTotalOrder, s.dice.OneIn(4)}};
    case Op::kReducePrecision:
      return {{kExponentBits, s.dice.Between(1, 12)}, {kMantissaBits, s.dice.Below(25)}};
    default:
      return {};
  }
}

Value Predicate(Scope& s, Value x) {
  if (s.dice.OneIn(3)) return s.Operand(Bool(x.dims()));
  if (x.rank() > 0 && s.dice.OneIn(3)) {  // A mask, such as a triangle.
    const TensorType type = {s.AnyDType(Info(Op::kPopcnt).dtypes), x.dims()};
    const Value rows = s.dice.OneIn(2) ? s.Pattern(type) : s.Iota(type, s.dice.Below(x.rank()));
    const Value limit = s.dice.OneIn(2) ? s.Iota(rows.type(), s.dice.Below(x.rank()))
                                        : s.SplatInt(rows.type(), s.dice.From(x.dims()) / 2);
    return s.Compare(static_cast<Direction>(s.dice.Below(6)), rows, limit);
  }
  const Value other = s.Operand(x.type());
  return s.Compare(s.dice.OneOf({Direction::kLt, Direction::kGe}), s.Sharp(x), other);
}

// The first operand is one of a few orders, and the second is positive.
Value SpecialFunction(Scope& s, Op op, Value x) {
  const Value order =
      s.Leaf(RandomLiteral(x.type(), s.dice.Bits(), {.low = 2, .high = 6, .whole = true}));
  const Value size = s.Apply(Op::kAbs, {s.Sharp(x)});
  return s.Apply(op, {order, s.Apply(Op::kAdd, {size, FullLike(s, x, 0.5)})});
}

bool ToleratesErrors(Op op, DType dtype) {
  constexpr Op kOps[] = {Op::kAdd,     Op::kSubtract, Op::kMultiply, Op::kFma,
                         Op::kMaximum, Op::kMinimum,  Op::kNegate,   Op::kExponential,
                         Op::kExp2,    Op::kTanh,     Op::kLogistic};
  return !IsComplex(dtype) && std::ranges::count(kOps, op) > 0;
}

Value ApplyTo(Scope& s, Op op, Value x) {
  while (!Accepts(op, x.dtype())) x = s.Fit(x, {s.AnyDType(Info(op).dtypes), x.dims()});
  if (op == Op::kZeta || op == Op::kPolygamma) return SpecialFunction(s, op, x);
  if (op == Op::kSelect) return s.Apply(op, {Predicate(s, x), x, s.Operand(x.type())});
  Values operands = {x};
  while (operands.size() < Info(op).arity) {
    const Value other = s.Operand(x.type());
    operands.insert(operands.begin() + s.dice.Below(operands.size() + 1), other);
  }
  if (!ToleratesErrors(op, x.dtype())) {
    for (Value& operand : operands) operand = s.Sharp(operand);
  }
  return s.Apply(op, operands, AnyAttributes(s, op, x.type()));
}

}  // namespace

Value Arithmetic(Scope& s, Value x) {
  while (true) {
    const Op op = s.dice.OneOf({Op::kAdd, Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kMultiply,
                                Op::kDivide, Op::kRemainder, Op::kMaximum, Op::kMinimum, Op::kXor,
                                Op::kAnd, Op::kSelect, Op::kSelect, Op::kConvert, Op::kConvert,
                                Op::kBitcastConvert, Op::kCompare, Op::kClamp});
    if (Accepts(op, x.dtype())) return ApplyTo(s, op, x);
  }
}

Value AnyElementwise(Scope& s, Value x) {
  while (true) {
    const auto op = static_cast<Op>(s.dice.Below(kOpCount));
    if (Info(op).Has(kElementwise) && (Accepts(op, x.dtype()) || s.dice.OneIn(6))) {
      return ApplyTo(s, op, x);
    }
  }
}

Value Map(Scope& s, Value x) {
  const Value y = s.Sharp(s.Operand(x.type()));
  const GraphPtr body = MakeGraph({{x.dtype()}, {x.dtype()}}, [&](Builder& b, const Values& v) {
    return Values{b.Select(b.Compare(Direction::kLt, v[0], v[1]), b.Apply(Op::kAdd, v), v[1])};
  });
  return s.Apply(Op::kMap, {s.Sharp(x), y}, {}, {body});
}

Value RandomBits(Scope& s, Value x) {
  const auto algorithm = static_cast<RngAlgorithm>(s.dice.Below(3));
  const Value state =
      s.Operand(U64({algorithm == RngAlgorithm::kThreeFry ? 2 : s.dice.Between(2, 3)}));
  const DType dtype = s.AnyDType(Info(Op::kPopcnt).dtypes);
  const Values results = s.Add(Op::kRngBitGenerator, {state},
                               {{kAlgorithm, algorithm}, {kShape, x.dims()}, {kDType, dtype}});
  s.Keep(results[0]);
  return results[1];
}

Value ThroughNarrowType(Scope& s, Value x) {
  const auto dtype = static_cast<DType>(s.dice.Between(kWideTypeCount, kDTypeCount - 1));
  Value narrow = s.Convert(s.Sharp(x), dtype);
  if (s.dice.OneIn(2)) {
    const Op op = s.dice.OneOf({Op::kAdd, Op::kSubtract, Op::kMultiply, Op::kMaximum});
    narrow = s.Apply(op, {narrow, s.Leaf(narrow.type())});
  }
  if (x.rank() > 0 && s.dice.OneIn(2)) narrow = s.Reverse(narrow, {s.dice.Below(x.rank())});
  return s.Convert(narrow, s.AnyDType());
}

}  // namespace jitc::random
