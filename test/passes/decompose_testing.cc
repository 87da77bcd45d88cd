#include "test/passes/decompose_testing.h"

#include <algorithm>

#include "passes/decompose/decompose.h"
#include "passes/decompose/rules.h"
#include "passes/decompose/scalar_regions.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

bool IsOutsideCore(const Node& node) {
  using enum Op;
  constexpr Op kRemoved[] = {kBesselI1e,
                             kClamp,
                             kComplex,
                             kConj,
                             kDigamma,
                             kFft,
                             kIf,
                             kImag,
                             kIsInf,
                             kIsNegInf,
                             kIsPosInf,
                             kLgamma,
                             kMap,
                             kNextAfter,
                             kReal,
                             kPolygamma,
                             kSquare,
                             kZeta,
                             kRngBitGenerator,
                             kSelectAndScatter};
  if (std::ranges::count(kRemoved, node.op) > 0 || decompose::IsLinearAlgebra(node.op)) return true;
  for (int i = 0; i < node.result_count(); ++i) {
    const DType dtype = node.types[i].dtype;
    if (IsComplex(dtype)) return true;
    if (decompose::HasScalarRegions(node) && dtype != node.operand(i).dtype()) return true;
  }
  if (node.op == kBitcastConvert) return node.dims() != node.operand(0).dims();
  return decompose::HasScalarRegions(node) && !decompose::IsElementwiseRegion(*node.regions[0]);
}

Literal Retyped(const Literal& x, const TensorType& type) {
  REQUIRE(x.type().byte_size() == type.byte_size());
  Bytes bytes(type.byte_size());
  x.CopyTo(bytes.data());
  return {type, std::move(bytes)};
}

}  // namespace

GraphPtr OneOp(Op op, const std::vector<TensorType>& operands, Attributes attrs,
               std::vector<GraphPtr> regions) {
  Builder b;
  Values parameters;
  for (const TensorType& type : operands) parameters.push_back(b.Parameter(type));
  return Unwrap(b.Finish(b.Add(op, parameters, std::move(attrs), std::move(regions))));
}

std::vector<Literal> InterpretDecomposed(const GraphPtr& graph, std::vector<Literal> inputs) {
  const GraphPtr core = Unwrap(Decompose(graph));
  CHECK_FALSE(AnyNode(*core, IsOutsideCore));
  for (int i = 0; i < inputs.size(); ++i) {
    if (!IsComplex(inputs[i].type().dtype)) continue;
    inputs[i] = Retyped(inputs[i], core->parameters()[i].type());
  }
  std::vector<Literal> results = Unwrap(Interpret(*core, inputs));
  for (int i = 0; i < results.size(); ++i) {
    const TensorType& type = graph->results()[i].type();
    if (IsComplex(type.dtype)) results[i] = Retyped(results[i], type);
  }
  return results;
}

void CheckDecomposition(const GraphPtr& graph, const std::vector<Literal>& inputs,
                        Tolerance tolerance) {
  CHECK_THAT(InterpretDecomposed(graph, inputs),
             AllClose(Unwrap(Interpret(*graph, inputs)), tolerance));
}

int CountOps(const Graph& graph, Op op) {
  int count = 0;
  for (const Node& node : graph.nodes()) {
    count += node.op == op;
    for (const GraphPtr& region : node.regions) count += CountOps(*region, op);
  }
  return count;
}

}  // namespace jitc
