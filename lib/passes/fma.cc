#include "passes/fma.h"

#include <vector>

#include "passes/rewriter.h"

namespace jitc {
namespace {

bool IsSumWithProduct(const Node& node) {
  return (node.op == Op::kAdd || node.op == Op::kSubtract) &&
         (node.type().dtype == DType::kF32 || node.type().dtype == DType::kF64) &&
         (node.operand(0).DefinedBy(Op::kMultiply) || node.operand(1).DefinedBy(Op::kMultiply));
}

// By node id, the products that become part of their one user.
std::vector<bool> FusedProducts(const Graph& graph) {
  const std::vector<int> uses = CountUses(graph);
  std::vector<bool> fused(graph.nodes().size());
  for (const Node& node : graph.nodes()) {
    if (!IsSumWithProduct(node)) continue;
    for (Value term : node.operands) {
      if (term.node->op != Op::kMultiply || uses[term.id()] != 1) continue;
      fused[term.node->id] = true;
      break;
    }
  }
  return fused;
}

// `sum` with its operand `side`, a product, fused in. Negation is exact.
Value AddFma(Builder& b, const Node& sum, int side, const ValueMap& map) {
  const Node& product = *sum.operand(side).node;
  Values operands = {map[product.operand(0)], map[product.operand(1)], map[sum.operand(1 - side)]};
  if (sum.op == Op::kSubtract) {
    Value& negated = operands[side == 0 ? 2 : 0];
    negated = b.Apply(Op::kNegate, {negated});
  }
  return b.Apply(Op::kMulAdd, operands);
}

absl::StatusOr<GraphPtr> FormFmasIn(const GraphPtr& graph, RegionRewriter& regions) {
  if (!AnyNode(*graph, IsSumWithProduct)) return graph;
  const std::vector<bool> fused = FusedProducts(*graph);
  Builder b(graph->name());
  ValueMap map(*graph);
  const Values parameters = CopyParameters(b, *graph);
  for (size_t i = 0; i < parameters.size(); ++i) map[graph->parameters()[i]] = parameters[i];
  for (const Node& node : graph->nodes()) {
    if (node.op == Op::kParameter || fused[node.id]) continue;
    b.set_location(node.location);
    const auto is_fused = [&](int side) { return fused[node.operand(side).node->id]; };
    if (IsSumWithProduct(node) && (is_fused(0) || is_fused(1))) {
      map[node.result()] = AddFma(b, node, is_fused(0) ? 0 : 1, map);
    } else {
      map.SetResults(node, b.Clone(node, map[node.operands], regions.Regions(b, node)));
    }
  }
  return b.Finish(map[graph->results()]);
}

}  // namespace

absl::StatusOr<GraphPtr> FormFmas(const GraphPtr& graph) {
  RegionRewriter regions([&](const GraphPtr& region) { return FormFmasIn(region, regions); });
  return FormFmasIn(graph, regions);
}

}  // namespace jitc
