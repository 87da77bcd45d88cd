#include "passes/decompose/scalar_regions.h"

#include <algorithm>

#include "graph/term.h"
#include "passes/rewriter.h"

namespace jitc::decompose {

using namespace terms;

namespace {

bool IsElementwise(const Node& node) {
  if (node.op == Op::kBitcastConvert) {
    return SizeOf(node.type().dtype) == SizeOf(node.operand(0).dtype());
  }
  return node.info().Has(kElementwise);
}

bool HoldsOneElement(const TensorType& type) { return type.element_count() == 1; }

// Copies scalar regions into one builder, with every value widened to one shape.
class Lifter {
 public:
  Lifter(Builder& b, DimSpan shape) : b_(b), shape_(shape.begin(), shape.end()) {}

  Values Lift(const Graph& region, ValueSpan arguments) {
    return Replay(b_, region, arguments,
                  [&](const Node& node, ValueSpan operands) { return LiftNode(node, operands); });
  }

 private:
  Values LiftNode(const Node& node, ValueSpan operands) {
    if (!std::ranges::all_of(node.types, HoldsOneElement)) return Refuse(node);
    if (IsElementwise(node)) return b_.Clone(node, operands);
    switch (node.op) {
      case Op::kConstant:
        return {b_.Constant(node.attrs.literal().WithType({node.type().dtype, shape_}))};
      case Op::kIota:
        return {b_.Splat({node.type().dtype, shape_}, 0)};
      // The operands hold one element too, or they would have been refused.
      case Op::kBroadcastInDim:
      case Op::kConcatenate:
      case Op::kDynamicSlice:
      case Op::kReshape:
      case Op::kReverse:
      case Op::kSlice:
      case Op::kTranspose:
        return {operands[0]};
      case Op::kOptimizationBarrier:
        return {operands.begin(), operands.end()};
      case Op::kMap:
        return Lift(*node.regions[0], operands);
      case Op::kCase:
      case Op::kIf:
        return SelectBranch(node, operands);
      default:
        return Refuse(node);
    }
  }

  // Ops cannot trap, so every branch may run.
  Values SelectBranch(const Node& node, ValueSpan operands) {
    const Term choice(b_, operands[0]);
    Values results = Lift(*node.regions.back(), operands.subspan(1));
    for (int i = 0; i + 1 < node.regions.size(); ++i) {
      const Values branch = Lift(*node.regions[i], operands.subspan(1));
      if (!b_.ok()) break;
      const Term taken = node.op == Op::kIf ? choice : choice == i;
      for (int r = 0; r < results.size(); ++r) results[r] = b_.Select(taken, branch[r], results[r]);
    }
    return results;
  }

  Values Refuse(const Node& node) {
    return {b_.Fail(Unimplemented(
        "a combiner, comparator or map must work element by element, but this one needs {}",
        Name(node.op)))};
  }

  Builder& b_;
  Dims shape_;
};

}  // namespace

bool IsElementwiseRegion(const Graph& region) {
  return std::ranges::all_of(region.nodes(), [](const Node& node) {
    return (node.op == Op::kParameter || node.op == Op::kConstant || IsElementwise(node)) &&
           node.rank() == 0;
  });
}

absl::StatusOr<GraphPtr> ToElementwise(const GraphPtr& region, DimSpan shape) {
  if (shape.empty() && IsElementwiseRegion(*region)) return region;
  Builder b;
  Values arguments;
  for (const Value parameter : region->parameters()) {
    arguments.push_back(b.Parameter({parameter.dtype(), Dims(shape.begin(), shape.end())}));
  }
  return b.Finish(Lifter(b, shape).Lift(*region, arguments));
}

void MakeElementwise(Builder& b, std::vector<GraphPtr>& regions) {
  for (GraphPtr& region : regions) {
    absl::StatusOr<GraphPtr> elementwise = ToElementwise(region);
    if (elementwise.ok()) {
      region = *std::move(elementwise);
    } else {
      b.Fail(elementwise.status());
    }
  }
}

std::optional<Op> SoleOp(const Graph& combiner) {
  if (combiner.results().size() != 1) return std::nullopt;
  const Node& root = *combiner.results()[0].node;
  if (!std::ranges::is_permutation(root.operands, combiner.parameters())) return std::nullopt;
  return root.op;
}

}  // namespace jitc::decompose
