#include <algorithm>
#include <cmath>

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "reference/array.h"
#include "test/random/folds.h"
#include "test/random/steps.h"
#include "test/support/literals.h"
#include "test/support/regions.h"

namespace jitc::random {
namespace {

using enum Attr;

// One result of the fold. Some of the others are offered to later steps, and the rest are dead.
Value ApplyFold(Scope& s, Op op, Value x, DimSpan axes, const Attributes& attrs) {
  const Fold fold = AnyFold(s, x, axes);
  Values operands = fold.inputs;
  operands.insert(operands.end(), fold.inits.begin(), fold.inits.end());
  const Values results = s.Add(op, operands, attrs, {fold.combiner});
  const Value chosen = s.dice.OneIn(3) ? s.dice.From(results) : results.back();
  for (const Value result : results) {
    if (result != chosen && s.dice.OneIn(2)) s.Keep(result);
  }
  return chosen;
}

Value ReduceAlong(Scope& s, Value x, const Dims& axes) {
  return ApplyFold(s, Op::kReduce, x, axes, {{kDimensions, axes}});
}

Value ScanAlong(Scope& s, Value x, int64_t axis) {
  return ApplyFold(s, Op::kScan, x, {axis}, {{kDimension, axis}, {kReverse, s.dice.OneIn(2)}});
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

Value Ordered(Scope& s, Value x) {
  x = s.Sharp(x);
  return IsComplex(x.dtype()) ? s.Apply(Op::kReal, {x}) : x;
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
  if (x.type().element_count() > 0 && x.rank() > 0 && s.dice.OneIn(10)) {
    const auto find = s.dice.OneOf({ArgMax, ArgMin});
    const int64_t axis = s.dice.Below(x.rank());
    return find(s, Ordered(s, x), axis, /*keep_dims=*/false, DType::kI32);
  }
  return ReduceAlong(s, x, AnyAxes(s, x.rank()));
}

// Reductions whose results return to their rows, which makes kernels of several sweeps.
Value Normalize(Scope& s, Value x) {
  x = WithAxes(s, x);
  if (IsFloat(x.dtype()) && s.dice.OneIn(4)) return Softmax(s, x, s.dice.Below(x.rank()));
  const Dims axes = AnyAxes(s, x.rank());
  do {
    const Value total = ReduceAlong(s, x, axes);
    if (s.dice.OneIn(5)) s.Keep(total);
    const Value spread = s.BroadcastInDim(total, x.dims(), OtherDims(x.rank(), axes));
    const Op op = x.dtype() == DType::kBool ? Op::kXor : Op::kSubtract;
    x = s.Apply(op, {x, s.Fit(spread, x.type())});
  } while (s.dice.OneIn(3));
  return x;
}

Value Scan(Scope& s, Value x) {
  x = WithAxes(s, x);
  return ScanAlong(s, x, s.dice.Below(x.rank()));
}

// Long enough to be cut into pieces, however little room the graph has.
Value FoldLongRows(Scope& s, Value x) {
  if (s.depth > 0) return Reduce(s, x);
  const int64_t least = int64_t{1} << s.dice.OneOf({9, 11, 12, 14, 14, 16});
  Dims dims = {least + s.dice.Between(1, least / 4)};
  const bool scans = s.dice.OneIn(3);
  if (!scans && s.dice.OneIn(3)) {
    const int64_t parts = s.dice.Between(2, 70);
    dims = {parts, dims[0] / parts + 1};
  }
  const int64_t row_axis = s.dice.Below(dims.size() + 1);
  dims.insert(dims.begin() + row_axis, s.AnySize(std::min<int64_t>((1 << 16) / least, 40)));
  const TensorType type = {x.dtype(), dims};
  x = s.dice.OneIn(4) ? s.Fit(x, type) : s.Leaf(type);
  const Dims axes = OtherDims(x.rank(), {row_axis});
  return scans ? ScanAlong(s, x, axes[0]) : ReduceAlong(s, x, axes);
}

Value Pool(Scope& s, Value x) {
  x = WithAxes(s, x);
  // The reference's time grows with the size of a window.
  const int64_t most = std::clamp<int64_t>((1 << 17) / (x.type().element_count() + 1), 4, 300);
  const Dims axes = OtherDims(x.rank(), {});
  if (std::ranges::max(x.dims()) <= most && s.dice.OneIn(4)) {
    return ApplyFold(s, Op::kReduceWindow, x, axes, CumulativeWindow(s, x.dims()));
  }
  const Dims sizes = AnyWindow(s, x.dims(), s.dice.OneIn(4) ? most : std::min<int64_t>(most, 40));
  Attributes attrs = WindowAttributes(s, x.dims(), sizes, /*dilates=*/true);
  attrs.Set({kSizes, sizes});
  return ApplyFold(s, Op::kReduceWindow, x, axes, attrs);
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
  while (s.dice.OneIn(3)) operands.push_back(s.Operand({s.AnyDType(), dims}));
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
