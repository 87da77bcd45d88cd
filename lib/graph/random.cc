#include "graph/random.h"

#include <string_view>
#include <vector>

#include "graph/array_ops.h"
#include "graph/dims.h"
#include "graph/extents.h"
#include "graph/float_format.h"
#include "graph/narrow_ops.h"
#include "graph/random_variates.h"
#include "graph/shape_rules/shape_rules.h"
#include "graph/size_ops.h"
#include "graph/three_fry.h"

namespace jitc {
namespace {

using namespace terms;

// A key gives unrelated bits for each of these, so that a sample tells nothing of the keys that are
// made from its own. The constants are the fractions of the square roots of 2, 3 and 5.
enum class Purpose : uint64_t {
  kSample = 0,
  kMoreBits = 0x6A09E667F3BCC908,
  kNewKey = 0xBB67AE8584CAA73B,
  kSeed = 0x3C6EF372FE94F82B,
};

// The random bits of one element.
struct Source {
  Term key;
  Term position;

  Terms Halves(Purpose purpose = Purpose::kSample) const {
    const Value tweak = key.builder().SplatInt(key.type(), static_cast<int64_t>(purpose));
    return ThreeFry(key ^ key.With(tweak), position);
  }
  Term Whole(Purpose purpose = Purpose::kSample) const {
    const Terms halves = Halves(purpose);
    return Join(halves[0], halves[1]);
  }
  // As wide as the type that `dtype` is computed in.
  Term WordFor(DType dtype) const { return dtype == DType::kF64 ? Whole() : Halves()[1]; }
};

// In row-major order.
Value Positions(Builder& b, const Extents& shape) {
  const TensorType type = {DType::kU64, KnownDims(shape)};
  if (type.is_static()) {
    const absl::Status status = CheckType(type);
    return status.ok() ? LinearIndex(b, type) : b.Fail(status);
  }
  Term positions(b, IotaOf(b, DType::kU64, shape, 0));
  for (int axis = 1; axis < shape.size(); ++axis) {
    const Value size = b.Convert(b.Reshape(AsOperand(b, {shape[axis]}), {}), DType::kU64);
    positions = positions * Term(b, BroadcastTo(b, size, shape)) +
                Term(b, IotaOf(b, DType::kU64, shape, axis));
  }
  return positions;
}

// Applies `formula` at each position, to its bits and to the elements of `arrays` there. As a map,
// it is small in the graph whatever is known of the shape.
Value Sample(Builder& b, Value key, const Extents& shape, ValueSpan arrays,
             absl::FunctionRef<Term(const Source&, const Terms& elements)> formula) {
  if (!b.ok()) return {};
  Values inputs = {BroadcastTo(b, key, shape), Positions(b, shape)};
  for (const Value x : arrays) {
    inputs.push_back(BroadcastTo(b, x, shape, Sequence(std::ssize(shape) - x.rank(), x.rank())));
  }
  std::vector<TensorType> scalars;
  for (const Value input : inputs) scalars.push_back({input.dtype()});
  const GraphPtr region = Region(b, scalars, [&](const Terms& x) {
    return Terms{formula({x[0], x[1]}, Terms(x.begin() + 2, x.end()))};
  });
  return b.Apply(Op::kMap, inputs, {}, {region});
}

Value Sample(Builder& b, Value key, const Extents& shape,
             absl::FunctionRef<Term(const Source&)> formula) {
  return Sample(b, key, shape, {}, [&](const Source& bits, const Terms&) { return formula(bits); });
}

void CheckKey(Builder& b, std::string_view op, Value key) {
  if (key.type() == TensorType{DType::kU64}) return;
  b.Fail(InvalidArgument("{}: a key is a {}, such as random_key gives, not a {}", op,
                         ToString({DType::kU64}), ToString(key.type())));
}

void CheckInteger(Builder& b, std::string_view op, std::string_view what, Value x) {
  if (x.rank() == 0 && IsInteger(x.dtype())) return;
  b.Fail(InvalidArgument("{}: the {} must be an integer scalar, not a {}", op, what,
                         ToString(x.type())));
}

void CheckFloat(Builder& b, std::string_view op, DType dtype) {
  if (IsFloat(dtype) && !IsNarrow(dtype)) return;
  b.Fail(InvalidArgument("{}: the element type must be f16, bf16, f32 or f64, not {}", op,
                         Name(dtype)));
}

// Also checks the key, and that `arrays` broadcast to the shape.
Extents ShapeOfSample(Builder& b, std::string_view op, Value key, ValueSpan sizes,
                      ValueSpan arrays = {}) {
  CheckKey(b, op, key);
  const Extents shape = ExtentsFromSizes(b, op, sizes);
  for (const Value x : arrays) {
    bool fits = x.rank() <= shape.size();
    for (int i = 1; fits && i <= x.rank(); ++i) {
      const int64_t size = x.dims()[x.rank() - i];
      fits = size == 1 || Compatible(size, shape[shape.size() - i].known);
    }
    if (fits) continue;
    b.Fail(InvalidArgument("{}: a {} does not broadcast to a {}", op, ToString(x.type()),
                           ToString({x.dtype(), KnownDims(shape)})));
  }
  return shape;
}

// Signed numbers are extended first, so that equal numbers of any type give equal bits.
Term AsU64(Term x) {
  return Convert(IsSigned(x.dtype()) ? Convert(x, DType::kI64) : x, DType::kU64);
}

// Of two scalar constants.
bool IsKnownEmpty(Value low, Value high) {
  if (!low.DefinedBy(Op::kConstant) || !high.DefinedBy(Op::kConstant)) return false;
  if (low.rank() > 0 || high.rank() > 0) return false;
  const int64_t first = low.node->attrs.literal().IntAt(0);
  const int64_t limit = high.node->attrs.literal().IntAt(0);
  return IsSigned(low.dtype()) ? limit <= first
                               : static_cast<uint64_t>(limit) <= static_cast<uint64_t>(first);
}

}  // namespace

Value RandomKey(Builder& b, Value seed) {
  CheckInteger(b, "random_key", "seed", seed);
  if (!b.ok()) return {};
  return Source{{b, b.SplatInt({DType::kU64}, 0)}, AsU64({b, seed})}.Whole(Purpose::kSeed);
}

Value RandomSplit(Builder& b, Value key, int64_t count) {
  const Extents shape = ShapeOfSample(b, "random_split", key, {b.SplatInt({DType::kI64}, count)});
  return Sample(b, key, shape, [](const Source& bits) { return bits.Whole(Purpose::kNewKey); });
}

Value RandomFoldIn(Builder& b, Value key, Value number) {
  CheckKey(b, "random_fold_in", key);
  CheckInteger(b, "random_fold_in", "number", number);
  if (!b.ok()) return {};
  return Source{{b, key}, AsU64({b, number})}.Whole(Purpose::kNewKey);
}

Value RandomUniform(Builder& b, Value key, DType dtype, ValueSpan sizes) {
  const Extents shape = ShapeOfSample(b, "random_uniform", key, sizes);
  CheckFloat(b, "random_uniform", dtype);
  return Sample(b, key, shape, [&](const Source& bits) {
    // With more digits than the type has, a sample could round to 1.
    return Convert(UniformFrom(bits.WordFor(dtype), MantissaBits(dtype) + 1), dtype);
  });
}

Value RandomNormal(Builder& b, Value key, DType dtype, ValueSpan sizes) {
  const Extents shape = ShapeOfSample(b, "random_normal", key, sizes);
  CheckFloat(b, "random_normal", dtype);
  return Sample(b, key, shape, [&](const Source& bits) {
    if (dtype == DType::kF64) return NormalFrom(bits.Whole(), bits.Whole(Purpose::kMoreBits));
    const Terms halves = bits.Halves();
    return Convert(NormalFrom(halves[0], halves[1]), dtype);
  });
}

// With twice as many random bits as a span can have, or more, the odds of any two results differ by
// less than one part in 2^32.
Value RandomInteger(Builder& b, Value key, Value low, Value high, ValueSpan sizes) {
  const Extents shape = ShapeOfSample(b, "random_integer", key, sizes, {low, high});
  const DType dtype = low.dtype();
  if (!IsInteger(dtype) || high.dtype() != dtype) {
    return b.Fail(InvalidArgument("random_integer({}, {}): the ends must be integers of one type",
                                  ToString(low.type()), ToString(high.type())));
  }
  if (IsKnownEmpty(low, high))
    return b.Fail(InvalidArgument("random_integer: `high` must be above `low`"));
  const bool is_wide = SizeOf(dtype) == 8;
  const auto formula = [&](const Source& bits, const Terms& ends) {
    Terms digits = is_wide ? bits.Halves(Purpose::kMoreBits) : Terms();
    for (const Term half : bits.Halves()) digits.push_back(half);
    const Term first = AsU64(ends[0]);
    const Term span = AsU64(Max(ends[0], ends[1])) - first;
    return Convert(first + ScaleFraction(digits, span, is_wide), ends[0].dtype());
  };
  const Value sample = Sample(b, key, shape, {WidenNarrow(b, low), WidenNarrow(b, high)}, formula);
  return Convert(Term(b, sample), dtype);
}

Value RandomBernoulli(Builder& b, Value key, Value probability, ValueSpan sizes) {
  const Extents shape = ShapeOfSample(b, "random_bernoulli", key, sizes, {probability});
  CheckFloat(b, "random_bernoulli", probability.dtype());
  return Sample(b, key, shape, {probability}, [](const Source& bits, const Terms& elements) {
    // Comparing integers keeps a tiny probability right. The conversion saturates.
    const Term p = WidenHalf(elements[0]);
    return (bits.Whole() < Convert(p * 0x1p64, DType::kU64)) | (p >= 1);
  });
}

Value RandomCategorical(Builder& b, Value key, Value logits, int64_t axis) {
  CheckKey(b, "random_categorical", key);
  CheckFloat(b, "random_categorical", logits.dtype());
  axis = NormalizeAxis(b, "random_categorical", logits, axis);
  if (!b.ok()) return {};
  if (logits.dims()[axis] == 0) {
    return b.Fail(InvalidArgument("random_categorical({}): axis {} has no elements",
                                  ToString(logits.type()), axis));
  }
  const Term wide = WidenHalf({b, logits});
  const Extents shape = ExtentsOf(b, logits);
  const Term noise(b, Sample(b, key, shape, [&](const Source& bits) {
                     return GumbelFrom(bits.WordFor(wide.dtype()));
                   }));
  // Large logits would round the noise away.
  const Term peak(
      b, BroadcastTo(b, ReduceMax(b, wide, {axis}), shape, OtherDims(wide.rank(), {axis})));
  return ArgMax(b, (wide - peak) + noise, axis);
}

// Two of n words are equal with odds of n^2 / 2^65, and even then the order is nearly fair.
Value RandomPermutation(Builder& b, Value key, Value length) {
  const Extents shape = ShapeOfSample(b, "random_permutation", key, {length});
  if (!b.ok()) return {};
  if (shape[0].known > INT32_MAX) {
    return b.Fail(
        InvalidArgument("random_permutation: {} indices do not fit in i32", shape[0].known));
  }
  const Value words = Sample(b, key, shape, [](const Source& bits) { return bits.Whole(); });
  const GraphPtr less = Region(b, {{DType::kU64}, {DType::kU64}, {DType::kI32}, {DType::kI32}},
                               [](const Terms& x) { return Terms{x[0] < x[1]}; });
  return b.Add(Op::kSort, {words, IotaOf(b, DType::kI32, shape, 0)}, {{Attr::kDimension, 0}},
               {less})[1];
}

}  // namespace jitc
