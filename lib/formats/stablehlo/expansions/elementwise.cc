#include <limits>
#include <utility>

#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/op_attributes.h"
#include "graph/array_ops.h"

namespace jitc::stablehlo {
namespace {

// Each run of bools along the last dimension becomes a number, least significant bit first.
Value PackBools(Builder& b, Value bools, DType dtype) {
  const int width = BitWidth(dtype);
  if (bools.rank() == 0 || bools.dims().back() != width) {
    return b.Fail(InvalidArgument("bitcast_convert of {} to {} needs a last dimension of {}",
                                  ToString(bools.type()), Name(dtype), width));
  }
  const Value bits = b.Convert(bools, IntegerLike(dtype, /*is_signed=*/false));
  const Value positions = b.Iota({bits.dtype(), {width}}, 0);
  return b.Bitcast(ReduceSum(b, Elementwise(b, Op::kShiftLeft, {bits, positions}), {-1}), dtype);
}

Value UnpackBools(Builder& b, Value x) {
  Dims shape = x.dims();
  shape.push_back(BitWidth(x.dtype()));
  const Value word = b.Bitcast(x, IntegerLike(x.dtype(), /*is_signed=*/false));
  const Value words = b.BroadcastInDim(word, shape, Sequence(0, x.rank()));
  const Value shifted = b.Apply(Op::kShiftRightLogical, {words, b.Iota(words.type(), x.rank())});
  return b.Convert(b.Apply(Op::kAnd, {shifted, FullLike(b, shifted, 1)}), DType::kBool);
}

// Packs or unpacks bools; any other cast is the graph's own op.
Values ExpandBitcast(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0];
  const DType from = x.dtype();
  const DType to = source.result.dtype;
  if (from == to || IsComplex(from) || IsComplex(to)) return {b.Bitcast(x, to)};
  if (from == DType::kBool) return {PackBools(b, x, to)};
  return {to == DType::kBool ? UnpackBools(b, x) : b.Bitcast(x, to)};
}

Values ExpandBroadcast(Builder& b, const ExpansionSource& source) {
  const std::optional<Dims> sizes = source.Integers("broadcast_sizes");
  if (!sizes) return source.Needs(b, "the attribute broadcast_sizes");
  const Value x = source.operands[0];
  Extents shape;
  for (const int64_t size : *sizes) shape.push_back({size});
  for (const Extent& extent : ExtentsOf(b, x)) shape.push_back(extent);
  return {BroadcastTo(b, x, shape, Sequence(sizes->size(), x.rank()))};
}

// In total order these keys compare as NumPy sorts: the zeros are equal, and so are all NaNs, last.
Value WeakOrderKey(Builder& b, Value x) {
  const Value zero = FullLike(b, x, 0);
  const Value nan = FullLike(b, x, std::numeric_limits<double>::quiet_NaN());
  const Value unsigned_zero = b.Select(b.Compare(Direction::kEq, x, zero), zero, x);
  return b.Select(b.Compare(Direction::kNe, x, x), nan, unsigned_zero);
}

// Adds the op of `source` over `operands`, which have one shape.
Value AddElementwise(Builder& b, const ExpansionSource& source, Values operands) {
  std::vector<NamedAttr> in_total_order;
  AttrDictionary attrs = source.attrs;
  if (source.Text("compare_type") == "WEAKORDER") {
    if (!IsFloat(operands[0].dtype())) return source.Needs(b, "floats for a weak order")[0];
    for (Value& operand : operands) operand = WeakOrderKey(b, operand);
    in_total_order = {{"compare_type", {std::string_view("TOTALORDER")}}};
    in_total_order.insert(in_total_order.end(), attrs.begin(), attrs.end());
    attrs = in_total_order;
  }
  absl::StatusOr<Attributes> translated = TranslateAttributes(source.op, attrs, source.result);
  if (!translated.ok()) return b.Fail(translated.status());
  return b.Apply(source.op, operands, *std::move(translated));
}

Values ExpandCompare(Builder& b, const ExpansionSource& source) {
  return {AddElementwise(b, source, {source.operands[0], source.operands[1]})};
}

// CHLO's is NaN at zero, where JAX's own has the limit from that zero's side.
Values ExpandJaxDigamma(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0];
  const Value digamma = b.Apply(Op::kDigamma, {x});
  const Value pole = b.Apply(Op::kDivide, {FullLike(b, x, -1), x});
  return {b.Select(b.Compare(Direction::kEq, x, FullLike(b, x, 0)), pole, digamma)};
}

// The high half of a product of u64, from the products of its operands' halves.
Value HighWord(Builder& b, Value x, Value y) {
  const auto low = [&](Value v) { return b.Apply(Op::kAnd, {v, FullLike(b, v, 0xFFFFFFFF)}); };
  const auto high = [&](Value v) {
    return b.Apply(Op::kShiftRightLogical, {v, FullLike(b, v, 32)});
  };
  const auto times = [&](Value u, Value v) { return b.Apply(Op::kMultiply, {u, v}); };
  const auto plus = [&](Value u, Value v) { return b.Apply(Op::kAdd, {u, v}); };
  const Value first = plus(times(high(x), low(y)), high(times(low(x), low(y))));
  const Value second = plus(times(low(x), high(y)), low(first));
  return plus(plus(times(high(x), high(y)), high(first)), high(second));
}

Values ExpandMulhi(Builder& b, const ExpansionSource& source) {
  const Value x = source.operands[0], y = source.operands[1];
  const DType dtype = x.dtype();
  if (!IsInteger(dtype) || y.dtype() != dtype) return source.Needs(b, "integers of one type");
  if (SizeOf(dtype) < 8) {
    const DType wide = IntegerType(2 * SizeOf(dtype), IsSigned(dtype));
    const Value product = b.Apply(Op::kMultiply, {b.Convert(x, wide), b.Convert(y, wide)});
    const Value bits = FullLike(b, product, BitWidth(dtype));
    return {b.Convert(b.Apply(Op::kShiftRightLogical, {product, bits}), dtype)};
  }
  if (IsUnsigned(dtype)) return {HighWord(b, x, y)};
  Value word = b.Bitcast(HighWord(b, b.Bitcast(x, DType::kU64), b.Bitcast(y, DType::kU64)), dtype);
  // Read as unsigned, a negative factor is too large by 2^64.
  for (const auto& [factor, other] : {std::pair(x, y), std::pair(y, x)}) {
    const Value sign = b.Apply(Op::kShiftRightArithmetic, {factor, FullLike(b, factor, 63)});
    word = b.Apply(Op::kSubtract, {word, b.Apply(Op::kAnd, {sign, other})});
  }
  return {word};
}

constexpr Expansion kExpansions[] = {
    {"@cpu_digamma_ffi", ExpandJaxDigamma, 1},
    {"@cu_digamma_ffi", ExpandJaxDigamma, 1},
    {"chlo.mulhi", ExpandMulhi, 2},
    {"stablehlo.bitcast_convert", ExpandBitcast, 1},
    {"stablehlo.broadcast", ExpandBroadcast, 1},
    {"stablehlo.compare", ExpandCompare, 2, Op::kCompare},
};

}  // namespace

absl::Span<const Expansion> ElementwiseExpansions() { return kExpansions; }

Values ExpandBroadcastingOp(Builder& b, const ExpansionSource& source) {
  Values operands(source.operands.begin(), source.operands.end());
  // Explicit dimensions say where the lower-ranked operand's go; by default they go last.
  const std::optional<Dims> axes = source.Integers("broadcast_dimensions");
  const int lower = operands[1].rank() < operands[0].rank();
  const Value higher = operands[1 - lower];
  const int rank = operands[lower].rank();
  if (axes && rank < higher.rank() && *axes != Sequence(higher.rank() - rank, rank)) {
    operands[lower] = source.result.is_static()
                          ? b.BroadcastInDim(operands[lower], source.result.dims, *axes)
                          : BroadcastTo(b, operands[lower], ExtentsOf(b, higher), *axes);
  }
  return {AddElementwise(b, source, BroadcastTogether(b, operands))};
}

}  // namespace jitc::stablehlo
