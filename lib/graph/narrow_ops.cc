#include "graph/narrow_ops.h"

#include "graph/array_ops.h"
#include "graph/extents.h"

namespace jitc {
namespace {

DType WideType(DType dtype) {
  if (!IsNarrow(dtype)) return dtype;
  return IsFloat(dtype) ? DType::kF32 : IntegerType(1, IsSigned(dtype));
}

// The elements of the type with fewer bits are the digits of the other's, least significant first.
Value Regrouped(Builder& b, Value x, DType to) {
  const int from_bits = BitWidth(x.dtype()), to_bits = BitWidth(to);
  const DType word = IntegerLike(from_bits > to_bits ? x.dtype() : to, /*is_signed=*/false);
  const int64_t count = BitWidth(word) / std::min(from_bits, to_bits);
  const Value shifts =
      b.Apply(Op::kMultiply,
              {b.Iota({word, {count}}, 0), b.SplatInt({word, {count}}, BitWidth(word) / count)});
  const Value bits = b.Convert(b.Bitcast(x, IntegerLike(x.dtype(), /*is_signed=*/false)), word);
  if (!b.ok()) return {};
  if (from_bits < to_bits)
    return b.Bitcast(ReduceSum(b, Elementwise(b, Op::kShiftLeft, {bits, shifts}), {-1}), to);
  Dims dims = x.dims();
  dims.push_back(1);
  const Value column = b.BroadcastInDim(bits, dims, Sequence(0, x.rank()));
  if (!b.ok()) return {};
  const Value digits = Elementwise(b, Op::kShiftRightLogical, {column, shifts});
  return b.Bitcast(b.Convert(digits, IntegerLike(to, /*is_signed=*/false)), to);
}

// These ops see an integer's bits, whatever its type says of their sign.
Value WidenedFor(Builder& b, Op op, Value x) {
  const bool is_unsigned =
      op == Op::kCountLeadingZeros || op == Op::kPopcnt || op == Op::kShiftRightLogical;
  if (is_unsigned || op == Op::kShiftRightArithmetic)
    x = b.Convert(x, IntegerLike(x.dtype(), !is_unsigned));
  return WidenNarrow(b, x);
}

// The op of a combiner that only adds or multiplies narrow floats.
std::optional<Op> AccumulationIn(const Graph& combiner) {
  const auto source = [](Value x) {
    return x.DefinedBy(Op::kConvert) != nullptr ? x.node->operand(0) : x;
  };
  if (combiner.results().size() != 1 || !IsFloat(combiner.results()[0].dtype())) return {};
  const Node& node = *source(combiner.results()[0]).node;
  if ((node.op != Op::kAdd && node.op != Op::kMultiply) || node.type().dtype != DType::kF32 ||
      !IsNarrow(combiner.results()[0].dtype())) {
    return std::nullopt;
  }
  const Value left = source(node.operand(0)), right = source(node.operand(1));
  const bool takes_both =
      left != right && left.node->op == Op::kParameter && right.node->op == Op::kParameter;
  return takes_both ? std::optional(node.op) : std::nullopt;
}

}  // namespace

Value WidenNarrow(Builder& b, Value x) {
  return IsNarrow(x.dtype()) ? b.Convert(x, WideType(x.dtype())) : x;
}

std::optional<Values> AddWidened(Builder& b, Op op, ValueSpan operands, const Attributes& attrs,
                                 const std::vector<GraphPtr>& regions,
                                 absl::Span<const TensorType> results) {
  std::vector<GraphPtr> wide_regions;
  switch (op) {
    case Op::kBitcastConvert: {
      const int from = BitWidth(operands[0].dtype()), to = BitWidth(results[0].dtype);
      if (from == to || std::min(from, to) >= 8) return std::nullopt;
      return Values{Regrouped(b, operands[0], results[0].dtype)};
    }
    case Op::kCustomCall:
    case Op::kDynamicRngBitGenerator:
    case Op::kNextAfter:
    case Op::kRngBitGenerator:
      b.Fail(Unimplemented("{} does not take the narrow types; use their bits", Name(op)));
      return Values(results.size());
    case Op::kDynamicReduceWindow:
    case Op::kReduce:
    case Op::kReduceWindow:
    case Op::kScan: {
      const std::optional<Op> sum = AccumulationIn(*regions[0]);
      if (!sum) return std::nullopt;
      wide_regions = {BinaryCombiner(*sum, DType::kF32).value()};
      break;
    }
    case Op::kCholesky:
    case Op::kConvolution:
    case Op::kDotGeneral:
    case Op::kDynamicConv:
    case Op::kDynamicIota:
    case Op::kDynamicTopK:
    case Op::kEigh:
    case Op::kHouseholderProduct:
    case Op::kIota:
    case Op::kLu:
    case Op::kQr:
    case Op::kSvd:
    case Op::kTopK:
    case Op::kTriangularSolve:
      break;
    default:
      if (!Info(op).Has(kElementwise) || op == Op::kConvert || op == Op::kSelect) return {};
  }
  Values wide;
  for (const Value x : operands) wide.push_back(WidenedFor(b, op, x));
  Attributes wide_attrs = attrs;
  if (attrs.Has(Attr::kDType)) wide_attrs.Set({Attr::kDType, WideType(results[0].dtype)});
  Values values = b.Add(op, wide, std::move(wide_attrs), std::move(wide_regions));
  if (op == Op::kCountLeadingZeros && b.ok()) {
    const Value added = FullLike(b, values[0], 8 - BitWidth(results[0].dtype));
    values[0] = b.Apply(Op::kSubtract, {values[0], added});
  }
  values.resize(results.size());
  for (size_t i = 0; i < results.size() && b.ok(); ++i) {
    if (values[i].dtype() != results[i].dtype) values[i] = b.Convert(values[i], results[i].dtype);
  }
  return values;
}

}  // namespace jitc
