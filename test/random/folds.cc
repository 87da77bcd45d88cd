#include "test/random/folds.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "graph/array_ops.h"
#include "reference/element.h"
#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using Combine = absl::FunctionRef<Values(Builder&, ValueSpan left, ValueSpan right)>;

Values Joined(ValueSpan first, ValueSpan second) {
  Values both(first.begin(), first.end());
  both.insert(both.end(), second.begin(), second.end());
  return both;
}

Fold MakeFold(const Values& inputs, const Values& inits, Combine combine) {
  std::vector<TensorType> scalars;
  for (const Value init : Joined(inits, inits)) scalars.push_back(init.type());
  return {inputs, inits, MakeGraph(scalars, [&](Builder& b, const Values& v) {
            return combine(b, ValueSpan(v).first(inits.size()), ValueSpan(v).last(inits.size()));
          })};
}

double IdentityOf(Op op) {
  if (op == Op::kMaximum || op == Op::kMinimum) return op == Op::kMaximum ? -INFINITY : INFINITY;
  return op == Op::kMultiply ? 1 : op == Op::kAnd ? -1 : 0;
}

// Any other initial value shows whether it is used once, and on the left.
Value AnyInit(Scope& s, DType dtype, double usual) {
  return s.dice.OneIn(3) ? s.Sharp(s.Operand({dtype})) : s.Splat({dtype}, usual);
}

// True at anything from every element to about one, so that what decides a result may lie anywhere.
Value SparseMask(Scope& s, const Dims& dims) {
  std::vector<uint64_t> flags(Product(dims));
  const int rarity = 1 << s.dice.Below(std::bit_width(flags.size() | 2));
  for (uint64_t& flag : flags) flag = s.dice.OneIn(rarity) ? 1 : 0;
  return s.Leaf(FromBits(Bool(dims), flags));
}

// Signs and payloads tell the NaNs apart.
Value WithNans(Scope& s, Value x) {
  if (!IsFloat(x.dtype())) return x;
  const uint64_t quiet = reference::FromDouble(x.dtype(), NAN).bits;
  std::vector<uint64_t> nans(x.type().element_count());
  for (uint64_t& bits : nans) bits = quiet | s.dice.Bits() >> (64 - 8 * SizeOf(x.dtype()));
  const Value mask = SparseMask(s, x.dims());
  return s.Select(mask, s.Leaf(FromBits(x.type(), nans)), x);
}

Fold SimpleFold(Scope& s, Value x) {
  Op op = AnyCombiningOp(s, x.dtype());
  if (IsFloat(x.dtype()) && s.dice.OneIn(12)) {  // Only such factors multiply alike in any order.
    op = Op::kMultiply;
    x = s.Apply(Op::kSign, {s.Sharp(x)});
  }
  const bool is_identity = (op == Op::kMultiply && IsFloat(x.dtype())) || !s.dice.OneIn(4);
  const Value init = is_identity ? s.Splat({x.dtype()}, IdentityOf(op)) : s.Operand({x.dtype()});
  DType accumulator = x.dtype();
  if (s.dice.OneIn(8) && SizeOf(x.dtype()) <= 2 && x.dtype() != DType::kBool) {
    accumulator = IsFloat(x.dtype()) ? DType::kF32 : DType::kI32;
  }
  return {{x}, {init}, Combiner(op, accumulator)};
}

// The folds from here on never round, so that they are checked bit for bit.

Fold Commuting(Scope& s, Value x, DimSpan /*axes*/) {
  x = Ordered(s, x);
  if (s.dice.OneIn(4)) x = WithNans(s, x);
  const Op op = IsFloat(x.dtype()) ? s.dice.OneOf({Op::kMaximum, Op::kMinimum})
                                   : AnyCombiningOp(s, x.dtype());
  return {{x}, {AnyInit(s, x.dtype(), IdentityOf(op))}, Combiner(op, x.dtype())};
}

Fold Last(Scope& s, Value x, DimSpan /*axes*/) {
  x = s.Sharp(x);
  return MakeFold({x}, {AnyInit(s, x.dtype(), 0)},
                  [](Builder&, ValueSpan, ValueSpan right) { return Values{right[0]}; });
}

Fold LastNonZero(Scope& s, Value x, DimSpan /*axes*/) {
  x = s.Sharp(x);
  if (s.dice.OneIn(3)) x = WithNans(s, x);
  const Value mask = SparseMask(s, x.dims());
  x = s.Select(mask, x, s.Splat(x.type(), 0));
  return MakeFold({x}, {AnyInit(s, x.dtype(), 0)}, [](Builder& b, ValueSpan left, ValueSpan right) {
    const Value counts = b.Compare(Direction::kNe, right[0], ScalarLike(b, right[0], 0));
    return Values{b.Select(counts, right[0], left[0])};
  });
}

// Composes the maps x -> a * x + b. Odd factors keep early terms from vanishing.
Fold AffineMaps(Scope& s, Value x, DimSpan /*axes*/) {
  x = AsIntegers(s, x);
  const Values inputs = {s.Apply(Op::kOr, {x, s.SplatInt(x.type(), 1)}), s.Operand(x.type())};
  const Values inits = {AnyInit(s, x.dtype(), 1), AnyInit(s, x.dtype(), 0)};
  return MakeFold(inputs, inits, [](Builder& b, ValueSpan left, ValueSpan right) {
    const Value carried = b.Apply(Op::kMultiply, {left[1], right[0]});
    return Values{b.Apply(Op::kMultiply, {left[0], right[0]}),
                  b.Apply(Op::kAdd, {carried, right[1]})};
  });
}

// A sum that starts again at each flag.
Fold SegmentedSum(Scope& s, Value x, DimSpan /*axes*/) {
  const Values inputs = {SparseMask(s, x.dims()), AsIntegers(s, x)};
  const Values inits = {AnyInit(s, DType::kBool, 0), AnyInit(s, inputs[1].dtype(), 0)};
  return MakeFold(inputs, inits, [](Builder& b, ValueSpan left, ValueSpan right) {
    const Value sum = b.Apply(Op::kAdd, {left[1], right[1]});
    return Values{b.Apply(Op::kOr, {left[0], right[0]}), b.Select(right[0], right[1], sum)};
  });
}

// The best key with its payload. Only their order settles a tie.
Fold BestByKey(Scope& s, Value x, DimSpan /*axes*/) {
  const Values inputs = {Ordered(s, x), s.Sharp(s.Operand({s.AnyDType(), x.dims()}))};
  const Values inits = {AnyInit(s, inputs[0].dtype(), 0), AnyInit(s, inputs[1].dtype(), 0)};
  const auto direction =
      s.dice.OneOf({Direction::kGt, Direction::kGe, Direction::kLt, Direction::kLe});
  return MakeFold(inputs, inits, [&](Builder& b, ValueSpan left, ValueSpan right) {
    const Value keeps = b.Compare(direction, left[0], right[0], IsFloat(left[0].dtype()));
    return Values{b.Select(keeps, left[0], right[0]), b.Select(keeps, left[1], right[1])};
  });
}

// Often they rise along the fold, so that the least is the first. Narrow ones wrap.
Value AnyPositions(Scope& s, const Dims& dims, DimSpan axes) {
  const TensorType type = {s.dice.OneIn(4) ? s.AnyDType(Info(Op::kPopcnt).dtypes)
                                           : s.dice.OneOf({DType::kI32, DType::kI64}),
                           dims};
  if (axes.empty() || s.dice.OneIn(4)) return s.Operand(type);
  const int64_t axis = s.dice.From(axes);
  switch (s.dice.Below(6)) {
    case 0:
      return s.Reverse(s.Iota(type, axis), {axis});
    case 1:
      return s.Reshape(s.Iota({type.dtype, {type.element_count()}}, 0), dims);
    default:
      return s.Iota(type, axis);
  }
}

// argmax or argmin as JAX writes them: the first NaN wins, whatever its position says.
Fold ArgExtremum(Scope& s, Value x, DimSpan axes) {
  x = Ordered(s, x);
  if (!s.dice.OneIn(3)) x = WithNans(s, x);
  const bool is_max = s.dice.OneIn(2);
  const Direction on_tie = s.dice.OneIn(6) ? Direction::kGt : Direction::kLt;
  const Values inputs = {x, AnyPositions(s, x.dims(), axes)};
  const Values inits = {AnyInit(s, x.dtype(), is_max ? -INFINITY : INFINITY),
                        AnyInit(s, inputs[1].dtype(), 0)};
  return MakeFold(inputs, inits, [&](Builder& b, ValueSpan left, ValueSpan right) {
    const Value is_better = b.Compare(is_max ? Direction::kGt : Direction::kLt, left[0], right[0]);
    const Value wins = b.Apply(Op::kOr, {is_better, b.Compare(Direction::kNe, left[0], left[0])});
    const Value ties = b.Compare(Direction::kEq, left[0], right[0]);
    const Value wins_tie = b.Apply(Op::kAnd, {ties, b.Compare(on_tie, left[1], right[1])});
    const Value keeps_position = b.Apply(Op::kOr, {wins, wins_tie});
    return Values{b.Select(wins, left[0], right[0]), b.Select(keeps_position, left[1], right[1])};
  });
}

// With its sides swapped, a combiner is still associative: "last" becomes "first".
Fold Mirrored(const Fold& fold) {
  return MakeFold(fold.inputs, fold.inits, [&](Builder& b, ValueSpan left, ValueSpan right) {
    return b.Inline(*fold.combiner, Joined(right, left));
  });
}

Fold Shuffled(const Fold& fold, const Dims& order) {
  return MakeFold(Permuted(fold.inputs, order), Permuted(fold.inits, order),
                  [&](Builder& b, ValueSpan left, ValueSpan right) {
                    const Values arguments = Joined(Restored(left, order), Restored(right, order));
                    return Permuted(b.Inline(*fold.combiner, arguments), order);
                  });
}

Fold SideBySide(const Fold& first, const Fold& second) {
  const size_t count = first.inputs.size();
  return MakeFold(Joined(first.inputs, second.inputs), Joined(first.inits, second.inits),
                  [&](Builder& b, ValueSpan left, ValueSpan right) {
                    const Values some =
                        b.Inline(*first.combiner, Joined(left.first(count), right.first(count)));
                    return Joined(some, b.Inline(*second.combiner, Joined(left.subspan(count),
                                                                          right.subspan(count))));
                  });
}

Fold ExactFold(Scope& s, Value x, DimSpan axes) {
  constexpr Fold (*kFolds[])(Scope&, Value, DimSpan) = {
      Commuting,    Commuting, Last,        LastNonZero, LastNonZero, AffineMaps,
      SegmentedSum, BestByKey, ArgExtremum, ArgExtremum, ArgExtremum};
  const Fold fold = s.dice.From(kFolds)(s, x, axes);
  return s.dice.OneIn(3) ? Mirrored(fold) : fold;
}

}  // namespace

Op AnyCombiningOp(Scope& s, DType dtype) {
  if (IsComplex(dtype) || s.dice.OneIn(2)) return Op::kAdd;
  if (IsFloat(dtype) || s.dice.OneIn(2)) return s.dice.OneOf({Op::kMaximum, Op::kMinimum});
  return s.dice.OneOf({Op::kMultiply, Op::kAnd, Op::kOr, Op::kXor});
}

Fold AnyFold(Scope& s, Value x, DimSpan axes) {
  if (s.dice.OneIn(2)) return SimpleFold(s, x);
  Fold fold = ExactFold(s, x, axes);
  if (s.dice.OneIn(4)) {
    fold = SideBySide(fold, ExactFold(s, s.Operand({s.AnyDType(), x.dims()}), axes));
  }
  return s.dice.OneIn(4) ? Shuffled(fold, s.dice.Permutation(std::ssize(fold.inputs))) : fold;
}

}  // namespace jitc::random
