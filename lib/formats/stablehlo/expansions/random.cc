#include <cmath>
#include <numbers>
#include <utility>

#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/op_attributes.h"
#include "formats/stablehlo/random_streams.h"
#include "graph/array_ops.h"

namespace jitc::stablehlo {
namespace {

// A state of narrower words is the same bytes as one of u64.
Values ExpandBitGenerator(Builder& b, const ExpansionSource& source) {
  constexpr Op kOp = Op::kRngBitGenerator;
  absl::StatusOr<Attributes> attrs = TranslateAttributes(kOp, source.attrs, source.result);
  if (!attrs.ok()) return {b.Fail(attrs.status())};
  const Value state = source.operands[0];
  if (state.dtype() == DType::kU64 || !IsInteger(state.dtype()) || !state.type().is_static()) {
    return b.Add(kOp, {state}, *std::move(attrs));
  }
  const int per_word = 8 / SizeOf(state.dtype());
  Dims words = {state.type().element_count() / per_word};
  if (per_word > 1) words.push_back(per_word);
  const Values drawn =
      b.Add(kOp, {b.Bitcast(b.Reshape(state, words), DType::kU64)}, *std::move(attrs));
  return {b.Reshape(b.Bitcast(drawn[0], state.dtype()), state.dims()), drawn[1]};
}

Value RandomWords(Builder& b, const ExpansionSource& source, DType word) {
  const Attributes attrs = {{Attr::kDType, word}, {Attr::kShape, source.result.dims}};
  const Value state = FreshRandomState(b);
  if (source.result.is_static()) return b.Add(Op::kRngBitGenerator, {state}, attrs)[1];
  return b.Add(Op::kDynamicRngBitGenerator, {state, source.operands[2]}, attrs)[1];
}

// The middles of equal parts of (0, 1), in f32 or f64.
Value RandomFractions(Builder& b, const ExpansionSource& source, DType dtype) {
  const int digits = dtype == DType::kF64 ? 52 : 23;
  const Value words = RandomWords(b, source, IntegerType(SizeOf(dtype), /*is_signed=*/false));
  const Value part =
      b.Apply(Op::kShiftRightLogical, {words, FullLike(b, words, 8 * SizeOf(dtype) - digits)});
  const Value start = b.Convert(part, dtype);
  const Value middle = b.Apply(Op::kAdd, {start, FullLike(b, start, 0.5)});
  return b.Apply(Op::kMultiply, {middle, FullLike(b, middle, std::ldexp(1.0, -digits))});
}

// The operands are a uniform distribution's bounds or a normal one's mean and deviation.
Values ExpandRng(Builder& b, const ExpansionSource& source) {
  const DType dtype = source.result.dtype;
  const bool is_normal = source.Text("rng_distribution") == "NORMAL";
  if (is_normal ? !IsFloat(dtype)
                : source.Text("rng_distribution") != "UNIFORM" || IsComplex(dtype)) {
    return source.Needs(b, "the distribution UNIFORM with real numbers, or NORMAL with floats");
  }
  if (source.operands[0].type() != TensorType{dtype} ||
      source.operands[1].type() != TensorType{dtype}) {
    return source.Needs(b, "two scalars of its result's element type");
  }
  const auto apply = [&](Op op, Value x, Value y) { return Elementwise(b, op, {x, y}); };
  const DType wide = !IsFloat(dtype) ? DType::kU64 : SizeOf(dtype) < 4 ? DType::kF32 : dtype;
  const Value first = b.Convert(source.operands[0], wide);
  const Value second = b.Convert(source.operands[1], wide);
  if (!IsFloat(dtype)) {
    const Value count = apply(Op::kSubtract, second, first);
    const Value offset = apply(Op::kRemainder, RandomWords(b, source, wide),
                               apply(Op::kMaximum, count, ScalarLike(b, count, 1)));
    return {b.Convert(apply(Op::kAdd, first, offset), dtype)};
  }
  const Value u = RandomFractions(b, source, wide);
  if (is_normal) {
    const Value centred = apply(Op::kSubtract, apply(Op::kAdd, u, u), ScalarLike(b, u, 1));
    const Value scale = apply(Op::kMultiply, second, ScalarLike(b, u, std::numbers::sqrt2));
    const Value deviation = apply(Op::kMultiply, b.Apply(Op::kErfInv, {centred}), scale);
    return {b.Convert(apply(Op::kAdd, first, deviation), dtype)};
  }
  // The bounds' difference could overflow, and rounding can reach either of them.
  const Value rest = apply(Op::kSubtract, ScalarLike(b, u, 1), u);
  const Value mixed =
      apply(Op::kAdd, apply(Op::kMultiply, first, rest), apply(Op::kMultiply, second, u));
  const Value low = source.operands[0];
  const Value high = b.Apply(Op::kNextAfter, {source.operands[1], low});
  return {b.Apply(Op::kClamp, {low, b.Convert(mixed, dtype), high})};
}

// Threefry-2x32 with 20 rounds, on two words of key and two of counter for each element.
Values ExpandThreefry(Builder& b, const ExpansionSource& source) {
  constexpr int kRotations[2][4] = {{13, 15, 26, 6}, {17, 29, 16, 24}};
  const ValueSpan in = source.operands;
  if (in[0].dtype() != DType::kU32) return source.Needs(b, "words of ui32");
  const auto add = [&](Value x, Value y) { return b.Apply(Op::kAdd, {x, y}); };
  const auto mix = [&](Value x, Value y) { return b.Apply(Op::kXor, {x, y}); };
  const auto number = [&](int n) { return FullLike(b, in[0], n); };
  const Value keys[] = {in[0], in[1], mix(mix(in[0], in[1]), number(0x1BD11BDA))};
  Value x = add(in[2], keys[0]), y = add(in[3], keys[1]);
  for (int group = 0; group < 5; ++group) {
    for (const int rotation : kRotations[group % 2]) {
      x = add(x, y);
      y = mix(x, b.Apply(Op::kOr, {b.Apply(Op::kShiftLeft, {y, number(rotation)}),
                                   b.Apply(Op::kShiftRightLogical, {y, number(32 - rotation)})}));
    }
    x = add(x, keys[(group + 1) % 3]);
    y = add(y, add(keys[(group + 2) % 3], number(group + 1)));
  }
  return {x, y};
}

constexpr Expansion kExpansions[] = {
    {"@cu_threefry2x32_ffi", ExpandThreefry, 4},
    {"stablehlo.rng", ExpandRng, 3},
    {"stablehlo.rng_bit_generator", ExpandBitGenerator, 1},
};

}  // namespace

absl::Span<const Expansion> RandomExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
