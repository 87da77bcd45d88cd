// Steps through the functions that the builder makes of other ops.
#include <algorithm>
#include <string>

#include "graph/array_ops.h"
#include "graph/einsum.h"
#include "graph/index_ops.h"
#include "graph/random.h"
#include "test/random/steps.h"
#include "test/support/literals.h"

namespace jitc::random {
namespace {

DType AnyFloat(Scope& s) {
  return s.dice.OneOf({DType::kF16, DType::kBF16, DType::kF32, DType::kF64});
}

Value AnyIndices(Scope& s, const Dims& dims, int64_t last) {
  const DType dtype = s.AnyDType(Info(Op::kPopcnt).dtypes);
  return s.Indices({dtype, dims}, last);
}

Value PadOneAxis(Scope& s, Value x, int64_t axis) {
  Dims low(x.rank(), 0), high(x.rank(), 0);
  low[axis] = s.dice.Below(5);
  high[axis] = s.dice.Below(5);
  return PadBorder(s, x, static_cast<Border>(s.dice.Below(3)), low, high);
}

// With a second operand that has some of the axes of x, in any order, and one of them twice.
Value AnyEinsum(Scope& s, Value x) {
  std::string first, second, result;
  Dims dims;
  for (int axis = 0; axis < x.rank(); ++axis) first += static_cast<char>('a' + axis);
  for (const int64_t axis : s.dice.Permutation(x.rank())) {
    if (s.dice.OneIn(2)) result += first[axis];
    for (int64_t n = s.dice.Below(dims.empty() && x.dims()[axis] < 9 ? 3 : 2); n > 0; --n) {
      second += first[axis];
      dims.push_back(x.dims()[axis]);
    }
  }
  return Einsum(s, first + "," + second + "->" + result, {x, s.Operand({x.dtype(), dims})});
}

}  // namespace

Value Sample(Scope& s, Value x) {
  // The reference takes a hundred ops or more for each element.
  while (x.type().element_count() > 1024) x = Slice(s, x);
  const Value key = RandomKey(s, s.Operand(I32()));
  Values sizes;
  for (const int64_t size : x.dims()) sizes.push_back(s.SplatInt(I64(), size));
  if (s.dice.OneIn(8)) return RandomPermutation(s, key, s.SplatInt(I64(), s.AnySize(300)));
  if (s.dice.OneIn(2))
    return (s.dice.OneIn(3) ? RandomUniform : RandomNormal)(s, key, AnyFloat(s), sizes);
  if (IsInteger(x.dtype()) && x.rank() > 0)
    return RandomInteger(s, key, s.Operand({x.dtype()}), x, sizes);
  if (!IsFloat(x.dtype())) return RandomSplit(s, key, s.AnySize(40));
  if (x.rank() == 0 || x.dims().back() == 0 || s.dice.OneIn(2))
    return RandomBernoulli(s, key, s.Sharp(x), sizes);
  return RandomCategorical(s, key, s.Sharp(x), -1);
}

Value Everyday(Scope& s, Value x) {
  x = WithAxes(s, x);
  if (x.type().element_count() == 0) return x;
  const int64_t axis = s.dice.Below(x.rank());
  switch (s.dice.Below(5)) {
    case 0: {
      const Dims dims = s.AnyShape(s.dice.Below(3), 2 * x.dims()[axis]);
      return TakeSlices(s, x, AnyIndices(s, dims, x.dims()[axis] - 1), axis);
    }
    case 1: {
      const int64_t count = s.AnySize(x.dims()[0]);
      const Value segments = AnyIndices(s, {x.dims()[0]}, count);
      return SegmentSum(s, x, segments, s.SplatInt(I64(), count));
    }
    case 2:
      return PadOneAxis(s, x, axis);
    case 3:
      return AnyEinsum(s, x);
    default:
      if (IsFloat(x.dtype()) && s.dice.OneIn(2))
        return ReduceVariance(s, x, {axis}, false, s.dice.Below(2));
      x = Ordered(s, x);
      return CumMax(s, x, axis, s.dice.OneIn(2));
  }
}

}  // namespace jitc::random
