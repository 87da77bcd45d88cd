#include "passes/transform/activity.h"

#include <bit>
#include <optional>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "graph/float_format.h"
#include "passes/specialize/shape_values.h"
#include "passes/transform/cancelled_shifts.h"

namespace jitc::transform {
namespace {

constexpr Dependence kAllBits = ~Dependence{0};

std::optional<uint64_t> ConstantBits(Value x) {
  while (x.DefinedBy(Op::kBroadcastInDim) || x.DefinedBy(Op::kDynamicBroadcastInDim)) {
    x = x.node->operand(0);
  }
  const Node* constant = x.DefinedBy(Op::kConstant);
  const std::optional<Literal> literal =
      constant != nullptr ? constant->attrs.literal() : ShapeValues().Evaluate(x);
  return literal && literal->is_splat() ? std::optional(literal->BitsAt(0)) : std::nullopt;
}

Dependence Shifted(const Node& node, Dependence bits) {
  const std::optional<uint64_t> count = ConstantBits(node.operand(1));
  const int width = BitWidth(node.type().dtype);
  const bool repeats_own_bit = node.op == Op::kShiftRightArithmetic && bits >> (width - 1) != 0;
  if (!count || repeats_own_bit) return kAllBits;
  if (*count >= width) return 0;
  return node.op == Op::kShiftLeft ? bits << *count : bits >> *count;
}

Dependence OfInteger(const Node& node, const Dependences& operands) {
  const DType source = node.operand(0).dtype();
  if (node.op == Op::kBitcastConvert) {
    if (BitWidth(source) != BitWidth(node.types[0].dtype) || IsComplex(source)) return kAllBits;
    return IsFloat(source) ? llvm::maskTrailingOnes<Dependence>(MantissaBits(source)) : operands[0];
  }
  Dependence bits = 0;
  for (size_t i = 0; i < operands.size(); ++i) {
    if (IsInteger(node.operand(i).dtype())) bits |= operands[i];
  }
  if (bits == 0 || node.op == Op::kGetDimensionSize) return 0;
  switch (node.op) {
    case Op::kAnd:
      for (const Value operand : node.operands) bits &= ConstantBits(operand).value_or(kAllBits);
      return bits;
    case Op::kShiftLeft:
    case Op::kShiftRightArithmetic:
    case Op::kShiftRightLogical:
      return Shifted(node, bits);
    case Op::kNot:
    case Op::kOr:
    case Op::kSelect:
    case Op::kXor:
      return bits;
    default:
      return node.info().Has(kDataMovement) ? bits : kAllBits;
  }
}

bool IsSmooth(const Node& node, const Dependences& operands) {
  switch (node.op) {
    case Op::kCeil:
    case Op::kFloor:
    case Op::kRoundNearestAfz:
    case Op::kRoundNearestEven:
      return false;
    case Op::kSign:
      return IsComplex(node.type().dtype);
    case Op::kBitcastConvert:
    case Op::kConvert:
    case Op::kConvolution:
    case Op::kDotGeneral:
    case Op::kDynamicConv:
      return true;
    case Op::kSelectAndScatter:
      return operands[1] != 0 || operands[2] != 0;
    default:
      for (size_t i = 0; i < operands.size(); ++i) {
        if (IsInexact(node.operand(i).dtype()) && operands[i] != 0) return true;
      }
      return false;
  }
}

// Returns whether that adds anything.
bool AddResults(const Graph& region, const Dependences& parameters, Dependences& sum) {
  const Dependences before = sum;
  const Dependences results = Activity(region, parameters).Of(region.results());
  for (size_t i = 0; i < sum.size(); ++i) sum[i] |= results[i];
  return sum != before;
}

Dependences OfResults(const Node& node, Dependences operands) {
  Dependences results(node.result_count());
  const auto derivative = node.attrs.Enum<Derivative>(Attr::kDerivative);
  if (derivative == Derivative::kZero) return results;
  if (node.op == Op::kSort || node.op == Op::kOptimizationBarrier) return operands;
  if (node.op == Op::kWhile) {
    while (AddResults(*node.regions[1], operands, operands)) {
    }
    return operands;
  }
  if (node.op == Op::kCase || node.op == Op::kIf || derivative == Derivative::kRecompute) {
    if (node.op != Op::kCall) operands.erase(operands.begin());
    for (const GraphPtr& region : node.regions) AddResults(*region, operands, results);
    return results;
  }
  for (int i = 0; i < node.result_count(); ++i) {
    const DType dtype = node.types[i].dtype;
    if (IsInexact(dtype)) results[i] = IsSmooth(node, operands);
    if (IsInteger(dtype)) results[i] = OfInteger(node, operands);
  }
  return results;
}

Dependence Within(const TensorType& type, Dependence dependence) {
  if (absl::c_linear_search(type.dims, 0)) return 0;
  if (!IsInteger(type.dtype)) return dependence;
  return dependence & llvm::maskTrailingOnes<Dependence>(BitWidth(type.dtype));
}

}  // namespace

Activity::Activity(const Graph& graph, const Dependences& parameters)
    : by_value_(graph.value_count()) {
  for (size_t i = 0; i < parameters.size(); ++i) {
    by_value_[graph.parameters()[i].id()] = Within(graph.parameters()[i].type(), parameters[i]);
  }
  const absl::flat_hash_set<Value> cancelled = FindCancelledShifts(graph);
  for (const Node& node : graph.nodes()) {
    const Dependences operands = Of(node.operands);
    if (absl::c_count(operands, 0) == std::ssize(operands)) continue;
    const Dependences results = OfResults(node, operands);
    for (int i = 0; i < node.result_count(); ++i) {
      if (cancelled.contains(node.result(i))) continue;
      by_value_[node.result(i).id()] = Within(node.types[i], results[i]);
    }
  }
}

Dependences Activity::Of(ValueSpan values) const {
  Dependences dependences;
  for (const Value value : values) dependences.push_back(by_value_[value.id()]);
  return dependences;
}

Dependences Present(ValueSpan derivatives) {
  Dependences dependences;
  for (const Value derivative : derivatives) dependences.push_back(derivative ? 1 : 0);
  return dependences;
}

}  // namespace jitc::transform
