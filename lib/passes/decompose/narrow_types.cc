#include "passes/decompose/narrow_types.h"

#include <cmath>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "graph/float_format.h"
#include "graph/term.h"
#include "passes/analysis/integer_range.h"
#include "passes/rewriter.h"

namespace jitc::decompose {

using namespace terms;

namespace {

using enum DType;

bool MakesNarrow(const Node& node) {
  return absl::c_any_of(node.types, [](const TensorType& type) { return IsNarrow(type.dtype); });
}

DType Carrier(DType dtype) { return IsNarrow(dtype) ? IntegerType(1, IsSigned(dtype)) : dtype; }
int UnusedBits(DType dtype) { return IsNarrow(dtype) ? 8 - BitWidth(dtype) : 0; }
double Number(uint64_t bits) { return static_cast<double>(bits); }

// In memory, an element is the low bits of its byte. The others are ignored, and written as 0.
Term FromLowBits(Term x, DType dtype) {
  const int unused = UnusedBits(dtype);
  if (unused == 0) return x;
  return IsSigned(dtype) ? (x << unused) >> unused : x & (0xff >> unused);
}

Term ToLowBits(Term x, DType dtype) {
  return UnusedBits(dtype) > 0 && IsSigned(dtype) ? x & (0xff >> UnusedBits(dtype)) : x;
}

Term Decode(Term bits, DType dtype) {
  constexpr FloatFormat kTo = FormatOf(kF32);
  const FloatFormat from = FormatOf(dtype);
  const Term word = Convert(bits, kI32);
  const int shift = kTo.mantissa_bits - from.mantissa_bits;
  if (from.specials == FloatFormat::kPowersOfTwo) {
    const Term power = Select(word == 0, std::ldexp(1.0, -from.bias), Bitcast(word << shift, kF32));
    return Select(word == Number(from.nan()), kNaN, power);
  }
  const Term magnitude = word & Number(from.sign() - 1);
  const Term normal = (magnitude << shift) + std::ldexp(kTo.bias - from.bias, kTo.mantissa_bits);
  const Term tiny = Convert(magnitude, kF32) * std::ldexp(1.0, 1 - from.bias - from.mantissa_bits);
  Term value = Select(magnitude < Number(from.smallest_normal()), tiny, Bitcast(normal, kF32));
  if (from.largest() < from.sign() - 1)
    value = Select(magnitude > Number(from.largest()), kNaN, value);
  if (from.specials == FloatFormat::kIeee)
    value = Select(magnitude == Number(from.overflow()), kInfinity, value);
  const Term sign = (word >> (BitWidth(dtype) - 1)) << 31;
  value = Bitcast(Bitcast(value, kI32) | sign, kF32);
  if (from.specials != FloatFormat::kMinus0IsNan) return value;
  return Select(word == Number(from.nan()), kNaN, value);
}

// From f32 or f64.
Term Encode(Term x, DType dtype) {
  const FloatFormat from = FormatOf(x.dtype()), to = FormatOf(dtype);
  const int shift = from.mantissa_bits - to.mantissa_bits;
  const Term size = Abs(x), bits = Bits(size);
  const Term is_odd = to.specials == FloatFormat::kPowersOfTwo ? 1 : (bits >> shift) & 1;
  const Term rounded = (bits + (std::ldexp(1.0, shift - 1) - 1) + is_odd) >> shift;
  const Term normal =
      Min(rounded - std::ldexp(from.bias - to.bias, to.mantissa_bits), Number(to.overflow()));
  if (to.specials == FloatFormat::kPowersOfTwo) {
    const Term code = Select(size < std::ldexp(1.5, -to.bias), 0, normal);
    return Convert(Select(x > 0, code, Number(to.nan())), kU8);
  }
  const Term tiny = Convert(Round(size * std::ldexp(1.0, to.bias - 1 + to.mantissa_bits)), kI32);
  Term code = Select(size < std::ldexp(1.0, 1 - to.bias), tiny, Convert(normal, kI32));
  code = Select(IsNan(x), Number(to.nan()), code);
  Term sign = Convert(Bits(x) >> (BitWidth(x.dtype()) - 1), kI32) << (BitWidth(dtype) - 1);
  if (to.specials == FloatFormat::kMinus0IsNan) sign = Select(code == 0, 0, sign);
  return Convert(code | sign, kU8);
}

// A float that rounds to `dtype` as `x` does.
Term AsFloat(Term x, DType dtype) {
  if (RealType(x.dtype()) == kF64) return Convert(x, kF64);
  // An integer that f32 would round is too large for all the other types.
  if (!IsInteger(x.dtype()) || dtype != kF8E8M0FNU) return Convert(x, kF32);
  if (SizeOf(x.dtype()) == 8) x = Select(x > 0x1p53, (x >> 11) << 11, x);
  return Convert(x, kF64);
}

Term ConvertCarried(Term x, DType from, DType to) {
  if (from == to) return x;
  if (IsNarrow(from) && IsFloat(from)) x = Decode(x, from);
  if (!IsNarrow(to)) return Convert(x, to);
  if (IsFloat(to)) return Encode(AsFloat(x, to), to);
  if (!IsFloat(RealType(from))) return FromLowBits(Convert(x, Carrier(to)), to);
  const IntegerRange range = RangeOf(to);
  return Clamp(Convert(x, Carrier(to)), static_cast<double>(range.min),
               static_cast<double>(range.max));
}

Values CarryNode(Builder& b, const Node& node, Values x, RegionRewriter& rewriter) {
  const bool takes_narrow =
      absl::c_any_of(node.operands, [](Value v) { return IsNarrow(v.dtype()); });
  if (!takes_narrow && !MakesNarrow(node)) return b.Clone(node, x, rewriter.Regions(b, node));
  const DType to = node.types.empty() ? kBool : node.types[0].dtype;
  switch (node.op) {
    case Op::kBitcastConvert:
      return {FromLowBits(Bitcast({b, x[0]}, Carrier(to)), to)};
    case Op::kConstant:
      return {FromLowBits(
          {b, b.Constant(node.attrs.literal().WithType({Carrier(to), node.dims()}))}, to)};
    case Op::kConvert:
      return {ConvertCarried({b, x[0]}, node.operand(0).dtype(), to)};
    case Op::kReadView:
      return {FromLowBits({b, b.Clone(node, x)[0]}, to)};
    case Op::kWriteView:
      x[0] = ToLowBits({b, x[0]}, to);
      [[fallthrough]];
    default:
      return b.Clone(node, x, rewriter.Regions(b, node));
  }
}

absl::StatusOr<GraphPtr> Carry(const GraphPtr& graph, bool is_program) {
  if (!AnyNode(*graph, MakesNarrow)) return graph;
  absl::flat_hash_set<Value> viewed;
  for (const Node& node : graph->nodes()) {
    if (node.op == Op::kReadView) viewed.insert(node.operand(0));
  }
  Builder b(graph->name());
  Values arguments;
  for (const Value old : graph->parameters()) {
    b.set_location(old.node->location);
    const Term x(b, b.Parameter({Carrier(old.dtype()), old.dims()},
                                graph->parameter_name(arguments.size())));
    arguments.push_back(is_program && !viewed.contains(old) ? FromLowBits(x, old.dtype()) : x);
  }
  RegionRewriter rewriter([](const GraphPtr& region) { return Carry(region, false); });
  Values results = Replay(b, *graph, arguments, [&](const Node& node, ValueSpan operands) {
    return CarryNode(b, node, {operands.begin(), operands.end()}, rewriter);
  });
  for (size_t i = 0; i < results.size() && is_program && b.ok(); ++i) {
    const Value old = graph->results()[i];
    if (old.node->op != Op::kWriteView) results[i] = ToLowBits({b, results[i]}, old.dtype());
  }
  return b.Finish(results);
}

}  // namespace

absl::StatusOr<GraphPtr> RemoveNarrowTypes(const GraphPtr& graph) {
  return Carry(graph, /*is_program=*/true);
}

}  // namespace jitc::decompose
