#include <algorithm>
#include <cmath>

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "reference/array.h"
#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using enum Attr;

// The inputs, initial values and combiner of a reduction.
struct Fold {
  Values operands;
  GraphPtr combiner;
};

// Complex numbers have no order that is worth testing.
Value Ordered(Scope& s, Value x) {
  x = s.Sharp(x);
  return IsComplex(x.dtype()) ? s.Apply(Op::kReal, {x}) : x;
}

double IdentityOf(Op op) {
  if (op == Op::kMaximum || op == Op::kMinimum) return op == Op::kMaximum ? -INFINITY : INFINITY;
  return op == Op::kMultiply ? 1 : op == Op::kAnd ? -1 : 0;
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
  return {{x, init}, Combiner(op, accumulator)};
}

// Two reductions in one. Unless they must commute, they compose the maps x -> a * x + b.
Fold PairFold(Scope& s, Value x, bool commutes) {
  const TensorType type = {IsInteger(x.dtype()) ? x.dtype() : DType::kI32, x.dims()};
  const TensorType scalar = {type.dtype};
  const Value first = s.Apply(Op::kOr, {s.Fit(x, type), s.SplatInt(type, 1)});
  const Values operands = {first, s.Operand(type), s.SplatInt(scalar, 1), s.Operand(scalar)};
  return {operands, MakeGraph(std::vector(4, scalar), [&](Builder& b, const Values& v) {
            const Value carried = commutes ? v[1] : b.Apply(Op::kMultiply, {v[1], v[2]});
            return Values{b.Apply(Op::kMultiply, {v[0], v[2]}), b.Apply(Op::kAdd, {carried, v[3]})};
          })};
}

Value ApplyFold(Scope& s, Op op, Value x, const Attributes& attrs) {
  const Fold fold = s.dice.OneIn(8) ? PairFold(s, x, op != Op::kScan) : SimpleFold(s, x);
  const Values results = s.Add(op, fold.operands, attrs, {fold.combiner});
  if (fold.operands.size() > 2 && s.dice.OneIn(2)) s.Keep(results[0]);
  return results[fold.operands.size() / 2 - 1];
}

Dims AnyAxes(Scope& s, int rank) {
  Dims axes = s.dice.Permutation(rank);
  axes.resize(s.dice.OneIn(3) ? s.dice.Between(0, rank) : std::min(rank, 1));
  return axes;
}

// Windows of up to about `most` elements.
Dims AnyWindow(Scope& s, const Dims& dims, int64_t most) {
  Dims sizes(dims.size(), 1);
  for (const int64_t d : s.dice.Permutation(std::ssize(dims))) {
    sizes[d] = std::max<int64_t>(s.AnySize(std::min(dims[d], most)), 1);
    most /= sizes[d];
  }
  return sizes;
}

// A running total, as JAX writes it.
Attributes CumulativeWindow(Scope& s, const Dims& dims) {
  const int64_t axis = s.dice.Below(dims.size());
  Dims sizes(dims.size(), 1), padding(dims.size(), 0);
  sizes[axis] = std::max<int64_t>(dims[axis], 1);
  padding[axis] = sizes[axis] - 1;
  return {{kSizes, sizes}, {s.dice.OneOf({kPaddingLow, kPaddingHigh}), padding}};
}

// As JAX compares floats: zeros are equal, and every NaN is last.
Value CanonicalKey(Builder& b, Value x) {
  const Value zero = ScalarLike(b, x, 0);
  const Value number = b.Select(b.Compare(Direction::kEq, x, zero), zero, x);
  return b.Select(b.Compare(Direction::kNe, x, x), ScalarLike(b, x, NAN), number);
}

// Orders by the first `key_count` operands in turn.
GraphPtr AnyComparator(Scope& s, const Values& operands, int64_t key_count) {
  std::vector<TensorType> pairs;
  for (const Value operand : operands) pairs.insert(pairs.end(), 2, {operand.dtype()});
  const bool is_total = s.style.special_values || s.dice.OneIn(2);
  return MakeGraph(pairs, [&](Builder& b, const Values& v) {
    Value precedes;
    for (int64_t k = key_count - 1; k >= 0; --k) {
      Value x = v[2 * k], y = v[2 * k + 1];
      if (IsFloat(x.dtype()) && is_total && s.dice.OneIn(2)) {
        x = CanonicalKey(b, x);
        y = CanonicalKey(b, y);
      } else if (IsInteger(x.dtype()) && s.dice.OneIn(5)) {
        x = b.Apply(Op::kPopcnt, {x});
        y = b.Apply(Op::kPopcnt, {y});
      }
      const Value first = b.Compare(s.dice.OneOf({Direction::kLt, Direction::kGt}), x, y, is_total);
      precedes =
          !precedes
              ? first
              : b.Apply(Op::kOr,
                        {first,
                         b.Apply(Op::kAnd, {b.Compare(Direction::kEq, x, y, is_total), precedes})});
    }
    return Values{precedes};
  });
}

}  // namespace

Op AnyCombiningOp(Scope& s, DType dtype) {
  if (IsComplex(dtype) || s.dice.OneIn(2)) return Op::kAdd;
  if (IsFloat(dtype) || s.dice.OneIn(2)) return s.dice.OneOf({Op::kMaximum, Op::kMinimum});
  return s.dice.OneOf({Op::kMultiply, Op::kAnd, Op::kOr, Op::kXor});
}

Value WithAxes(Scope& s, Value x) {
  return x.rank() > 0 ? x
                      : s.Apply(Op::kAdd, {s.Fit(x, {x.dtype(), {9}}), s.Leaf({x.dtype(), {9}})});
}

Attributes WindowAttributes(Scope& s, DimSpan base, DimSpan window, bool dilates) {
  Dims strides, low, high, base_dilations, window_dilations;
  for (size_t d = 0; d < base.size(); ++d) {
    const bool is_plain = window[d] == 1 && !s.dice.OneIn(4);
    const auto factor = [&](int odds) {
      return !is_plain && s.dice.OneIn(odds) ? s.dice.Between(2, 3) : 1;
    };
    const auto padding = [&] {
      return is_plain || s.dice.OneIn(3) ? 0
                                         : s.dice.Between(base[d] > 2 ? -1 : 0, window[d] / 2 + 1);
    };
    strides.push_back(s.dice.OneIn(8) ? std::max<int64_t>(window[d], 1) : factor(3));
    low.push_back(padding());
    high.push_back(padding());
    base_dilations.push_back(factor(6));
    window_dilations.push_back(3 * window[d] <= base[d] + 2 ? factor(5) : 1);
  }
  Attributes attrs = {{kStrides, strides}, {kPaddingLow, low}, {kPaddingHigh, high}};
  if (dilates) {
    attrs.Set({kBaseDilations, base_dilations});
    attrs.Set({kWindowDilations, window_dilations});
  }
  return attrs;
}

Value Reduce(Scope& s, Value x) {
  if (x.type().element_count() > 0 && x.rank() > 0 && s.dice.OneIn(6)) {
    const auto find = s.dice.OneOf({ArgMax, ArgMin});
    const int64_t axis = s.dice.Below(x.rank());
    return find(s, Ordered(s, x), axis, /*keep_dims=*/false, DType::kI32);
  }
  return ApplyFold(s, Op::kReduce, x, {{kDimensions, AnyAxes(s, x.rank())}});
}

// Reductions whose results return to their rows, which makes kernels of several sweeps.
Value Normalize(Scope& s, Value x) {
  x = WithAxes(s, x);
  if (IsFloat(x.dtype()) && s.dice.OneIn(4)) return Softmax(s, x, s.dice.Below(x.rank()));
  const Dims axes = AnyAxes(s, x.rank());
  do {
    const Value total = ApplyFold(s, Op::kReduce, x, {{kDimensions, axes}});
    if (s.dice.OneIn(5)) s.Keep(total);
    const Value spread = s.BroadcastInDim(total, x.dims(), OtherDims(x.rank(), axes));
    const Op op = x.dtype() == DType::kBool ? Op::kXor : Op::kSubtract;
    x = s.Apply(op, {x, s.Fit(spread, x.type())});
  } while (s.dice.OneIn(3));
  return x;
}

Value Scan(Scope& s, Value x) {
  x = WithAxes(s, x);
  return ApplyFold(s, Op::kScan, x,
                   {{kDimension, s.dice.Below(x.rank())}, {kReverse, s.dice.OneIn(2)}});
}

Value Pool(Scope& s, Value x) {
  x = WithAxes(s, x);
  // The reference's time grows with the size of a window.
  const int64_t most = std::clamp<int64_t>((1 << 17) / (x.type().element_count() + 1), 4, 300);
  if (std::ranges::max(x.dims()) <= most && s.dice.OneIn(4)) {
    return ApplyFold(s, Op::kReduceWindow, x, CumulativeWindow(s, x.dims()));
  }
  const Dims sizes = AnyWindow(s, x.dims(), std::min<int64_t>(most, 40));
  Attributes attrs = WindowAttributes(s, x.dims(), sizes, /*dilates=*/true);
  attrs.Set({kSizes, sizes});
  return ApplyFold(s, Op::kReduceWindow, x, attrs);
}

Value SelectAndScatter(Scope& s, Value x) {
  x = Ordered(s, WithAxes(s, x));
  const Dims sizes = AnyWindow(s, x.dims(), 9);
  Attributes attrs = WindowAttributes(s, x.dims(), sizes, /*dilates=*/false);
  attrs.Set({kSizes, sizes});
  const Value init = s.Operand({x.dtype()});
  const Value pooled =
      s.Apply(Op::kReduceWindow, {x, init}, attrs, {Combiner(Op::kMaximum, x.dtype())});
  const Value source = s.dice.OneIn(4) ? pooled : s.Operand(pooled.type());
  const auto direction = s.dice.OneOf({Direction::kGe, Direction::kLe, Direction::kGt});
  return s.Apply(Op::kSelectAndScatter, {x, source, init}, attrs,
                 {Comparator(direction, {x.dtype()}), Combiner(Op::kAdd, x.dtype())});
}

Value Sort(Scope& s, Value x) {
  Values operands = {Ordered(s, WithAxes(s, x))};
  const Dims dims = operands[0].dims();
  const int64_t axis = s.dice.Below(dims.size());
  const int64_t key_count = s.dice.OneIn(4) ? 2 : 1;
  if (key_count > 1) operands.push_back(Ordered(s, s.Operand({s.AnyDType(), dims})));
  if (s.dice.OneIn(3)) operands.push_back(s.Iota(I32(dims), axis));
  if (s.dice.OneIn(4)) operands.push_back(s.Operand({s.AnyDType(), dims}));
  const Values sorted =
      s.Add(Op::kSort, operands, {{kDimension, axis}}, {AnyComparator(s, operands, key_count)});
  for (size_t i = 0; i + 1 < operands.size(); ++i) {
    if (s.dice.OneIn(2)) s.Keep(sorted[i]);
  }
  Dims limits = dims;  // Keeping only the first few makes it a top-k.
  if (s.dice.OneIn(4)) limits[axis] = std::min(dims[axis], s.AnySize(dims[axis]));
  return s.Slice(sorted[operands.size() - 1], Dims(dims.size(), 0), limits);
}

Value TopK(Scope& s, Value x) {
  x = Ordered(s, WithAxes(s, x));
  const int64_t length = x.dims().back();
  const Values top = s.Add(Op::kTopK, {x}, {{kK, std::min(length, s.AnySize(length))}});
  const int64_t wanted = s.dice.Below(2);
  if (s.dice.OneIn(2)) s.Keep(top[1 - wanted]);
  return top[wanted];
}

}  // namespace jitc::random
