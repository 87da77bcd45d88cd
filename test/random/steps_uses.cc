// Uses that go wrong if the compiler believes too much about the range or the type of a value.
#include <algorithm>

#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using enum Attr;

// A constant that is small, or at the edge of some integer type.
Value Threshold(Scope& s, const TensorType& type) {
  if (!s.dice.OneIn(3)) return s.SplatInt(type, s.dice.Between(-2, 6));
  const int64_t edge = int64_t{1} << s.dice.OneOf({7, 8, 15, 16, 31, 32});
  return s.SplatInt(type, s.dice.OneOf({edge - 1, edge, -edge}));
}

// An op that a range is traced through.
Value PassOn(Scope& s, Value x) {
  if (s.dice.OneIn(3)) return s.dice.OneOf({Slice, Reshape})(s, x);
  if (s.dice.OneIn(2) || !IsInteger(x.dtype())) return AsIntegers(s, x);
  const Op op = s.dice.OneOf({Op::kAdd, Op::kSubtract, Op::kMaximum, Op::kMinimum, Op::kAnd});
  return s.Apply(op, {x, Threshold(s, x.type())});
}

Value Test(Scope& s, Value x) {
  const auto direction = static_cast<Direction>(s.dice.Below(6));
  const Value limit = Threshold(s, x.type());
  return s.dice.OneIn(4) ? s.Compare(direction, limit, x) : s.Compare(direction, x, limit);
}

Value Choose(Scope& s, Value x) {
  const Value predicate = Test(s, x);
  const Value other = s.Operand(x.type());
  return s.Select(predicate, s.dice.OneIn(2) ? x : s.Operand(x.type()), other);
}

Value Cast(Scope& s, Value x) {
  do {
    x = s.Convert(x, s.AnyDType());
  } while (s.dice.OneIn(2));
  return x;
}

Value Divide(Scope& s, Value x) {
  x = AsIntegers(s, x);
  const Op op = s.dice.OneOf({Op::kDivide, Op::kRemainder});
  const Value other = Threshold(s, x.type());
  return s.dice.OneIn(4) ? s.Apply(op, {other, x}) : s.Apply(op, {x, other});
}

Value Clamp(Scope& s, Value x) {
  return s.Apply(Op::kClamp, {Threshold(s, x.type()), x, Threshold(s, x.type())});
}

Value AnyElement(Scope& s, Value x) {
  Dims starts, limits;
  for (const int64_t size : x.dims()) {
    starts.push_back(s.dice.Below(size));
    limits.push_back(starts.back() + 1);
  }
  return s.Reshape(s.Slice(x, starts, limits), {});
}

// Reads or updates a table, which may be just long enough for the indices of a narrower type.
Value Index(Scope& s, Value x) {
  x = AsIntegers(s, x);
  if (x.type().element_count() > 0 && s.dice.OneIn(2)) x = AnyElement(s, x);
  const DType dtype = s.AnyDType(Info(Op::kPopcnt).dtypes);
  const Value table = s.Leaf({dtype, {s.dice.OneOf({2, 3, 9, 128, 256, 300})}});
  Attributes attrs = {{kWindowDims, Dims()},
                      {kCollapsedDims, Dims{0}},
                      {kIndexMap, Dims{0}},
                      {kIndexVectorDim, x.rank()}};
  if (s.dice.OneIn(2)) {
    attrs.Set({kSizes, Dims{1}});
    return s.Apply(Op::kGather, {table, x}, attrs);
  }
  if (x.rank() == 0 && s.dice.OneIn(3)) {
    return s.DynamicUpdateSlice(table, s.Operand({dtype, {1}}), {x});
  }
  return s.Apply(Op::kScatter, {table, x, s.Operand({dtype, x.dims()})}, attrs,
                 {Combiner(Op::kAdd, dtype)});
}

}  // namespace

Value AsIntegers(Scope& s, Value x) {
  if (IsInteger(x.dtype()) && !s.dice.OneIn(4)) return x;
  return s.Fit(x, {s.AnyDType(Info(Op::kPopcnt).dtypes), x.dims()});
}

Value RelyOnRange(Scope& s, Value x) {
  constexpr Value (*kUses[])(Scope&, Value) = {Test,   Test,  Test,  Choose, Choose,
                                               Divide, Clamp, Index, Index,  Cast};
  x = Ordered(s, x);
  while (s.dice.OneIn(3)) x = PassOn(s, x);
  return s.dice.From(kUses)(s, x);
}

}  // namespace jitc::random
