#include "passes/decompose/decompose.h"

#include <algorithm>

#include "passes/decompose/narrow_types.h"
#include "passes/decompose/rules.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/decompose/split_complex.h"
#include "passes/rewriter.h"
#include "passes/simplify/dead_code.h"

namespace jitc {
namespace decompose {
namespace {

using Regions = std::vector<GraphPtr>;

absl::StatusOr<GraphPtr> ExpandOps(const GraphPtr& graph);

// An op that the core lacks, and that SplitComplex does not deal with.
bool IsCompound(const Node& node) {
  switch (node.op) {
    case Op::kBitcastConvert:
      return !IsComplex(node.type().dtype) &&
             SizeOf(node.type().dtype) != SizeOf(node.operand(0).dtype());
    case Op::kSquare:
      return !IsComplex(node.type().dtype);
    case Op::kCall:  // Other passes remove these.
    case Op::kComplex:
    case Op::kFft:
    case Op::kOptimizationBarrier:
      return false;
    case Op::kConj:
    case Op::kImag:
    case Op::kReal:
      return !IsComplex(node.operand(0).dtype());
    default:
      return node.info().Has(kDecomposed);
  }
}

// A result has its combiner's type, which may be wider than its input's.
bool WidensInputs(const Node& node) {
  for (int i = 0; i < node.result_count(); ++i) {
    if (node.types[i].dtype != node.operand(i).dtype()) return true;
  }
  return false;
}

bool AccumulatesHalves(const Node& node, const Graph& combiner) {
  if (node.op != Op::kReduce && node.op != Op::kReduceWindow && node.op != Op::kScan) return false;
  const std::optional<Op> op = SoleOp(combiner);
  return (op == Op::kAdd || op == Op::kMultiply) && IsHalf(node.type().dtype);
}

bool NeedsExpansion(const Node& node) {
  if (IsCompound(node)) return true;
  if (!HasScalarRegions(node)) return false;
  const Graph& region = *node.regions[0];
  return !IsElementwiseRegion(region) || WidensInputs(node) || AccumulatesHalves(node, region);
}

// Gives the inputs, and their initial values or updates, the types of the results.
void WidenInputs(const Node& node, Terms& operands) {
  for (int i = 0; i < node.result_count(); ++i) {
    Term& partner = operands[operands.size() - node.result_count() + i];
    operands[i] = Convert(operands[i], node.types[i].dtype);
    partner = Convert(partner, node.types[i].dtype);
  }
}

Values ExpandCombining(Builder& b, const Node& node, Terms operands, Regions regions) {
  if (WidensInputs(node)) WidenInputs(node, operands);
  if (!AccumulatesHalves(node, *regions[0])) {
    return b.Clone(node, ToValues(operands), std::move(regions));
  }
  const GraphPtr combiner = Combiner(b, *SoleOp(*regions[0]), DType::kF32);
  const Values wide = {WidenHalf(operands[0]), WidenHalf(operands[1])};
  return {b.Convert(b.Clone(node, wide, {combiner})[0], node.type().dtype)};
}

Value ExpandMap(Builder& b, const Node& node, ValueSpan operands) {
  absl::StatusOr<GraphPtr> body = ToElementwise(node.regions[0], node.dims());
  if (body.ok()) body = ExpandOps(*body);
  return body.ok() ? b.Inline(**body, operands)[0] : b.Fail(body.status());
}

// if(p, a, b) => case(p, [b, a])
Values ExpandIf(Builder& b, Terms operands, const Regions& regions) {
  operands[0] = Convert(operands[0], DType::kI32);
  return b.Add(Op::kCase, ToValues(operands), {}, {regions[1], regions[0]});
}

// The ops that compute halves in f32.
Term ExpandNumeric(const Node& node, Terms x) {
  for (Term& operand : x) operand = WidenHalf(operand);
  switch (node.op) {
    case Op::kBesselI1e:
      return BesselI1e(x[0]);
    case Op::kDigamma:
      return Digamma(x[0]);
    case Op::kLgamma:
      return Lgamma(x[0]);
    case Op::kPolygamma:
      return Polygamma(x[0], x[1]);
    case Op::kZeta:
      return Zeta(x[0], x[1]);
    default:
      return x[0].With(x[0].builder().Fail(Internal("cannot decompose {}", Name(node.op))));
  }
}

Value ExpandOneResult(Builder& b, const Node& node, const Terms& x, const Regions& regions) {
  if (node.type().element_count() == 0) return b.Splat(node.type(), 0);
  switch (node.op) {
    case Op::kBitcastConvert:
      return Reinterpret(x[0], node.type());
    case Op::kClamp:
      return Min(Max(x[1], x[0]), x[2]);
    case Op::kConj:
    case Op::kReal:
      return x[0];
    case Op::kImag:
      return x[0].Filled(0);
    case Op::kIsInf:
      return IsInf(x[0]);
    case Op::kIsNegInf:
      return x[0] == -kInfinity;
    case Op::kIsPosInf:
      return x[0] == kInfinity;
    case Op::kMap:
      return ExpandMap(b, node, ToValues(x));
    case Op::kNextAfter:
      return NextAfter(x[0], x[1]);
    case Op::kSelectAndScatter:
      return SelectAndScatter(node, x, regions);
    case Op::kSquare:
      return x[0] * x[0];
    default:
      return Convert(ExpandNumeric(node, x), node.type().dtype);
  }
}

Values ExpandNode(Builder& b, const Node& node, ValueSpan operands, Regions regions) {
  if (HasScalarRegions(node)) {
    MakeElementwise(b, regions);
    if (!b.ok()) return {};
    if (!IsCompound(node)) {
      return ExpandCombining(b, node, ToTerms(b, operands), std::move(regions));
    }
  }
  if (!IsCompound(node)) return b.Clone(node, operands, std::move(regions));
  if (node.op == Op::kIf) return ExpandIf(b, ToTerms(b, operands), regions);
  if (IsLinearAlgebra(node.op)) return LinearAlgebra(b, node, operands);
  if (node.op == Op::kRngBitGenerator) return RngBitGenerator(node, {b, operands[0]});
  return {ExpandOneResult(b, node, ToTerms(b, operands), regions)};
}

absl::StatusOr<GraphPtr> ExpandOps(const GraphPtr& graph) {
  return AnyNode(*graph, NeedsExpansion) ? Rewrite(graph, ExpandNode) : graph;
}

}  // namespace
}  // namespace decompose

absl::StatusOr<GraphPtr> Decompose(const GraphPtr& graph) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr needed, RemoveUnusedVectors(graph));
  // First, so that expansions can be written once for real and complex numbers.
  JITC_ASSIGN_OR_RETURN(const GraphPtr expanded, decompose::ExpandOps(needed));
  JITC_ASSIGN_OR_RETURN(const GraphPtr widened, decompose::RemoveNarrowTypes(expanded));
  return decompose::SplitComplex(widened);
}

}  // namespace jitc
