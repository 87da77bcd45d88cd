// A user's rule serves the other mode as its transpose, which only a linear one has.
#include "absl/algorithm/container.h"

#include "passes/transform/differentiate.h"
#include "passes/transform/rules.h"

namespace jitc::transform {
namespace {

bool IsLinearIn(const Site& s, const Activity& activity) {
  const Node& node = s.node;
  const auto is_active = [&](int i) { return activity.IsActive(node.operand(i)); };
  switch (node.op) {
    case Op::kAdd:
    case Op::kGetDimensionSize:
    case Op::kNegate:
    case Op::kOptimizationBarrier:
    case Op::kSubtract:
      return true;
    case Op::kDivide:
      return !is_active(1);
    case Op::kFma:
    case Op::kMulAdd:
    case Op::kMultiply:
      return !is_active(0) || !is_active(1);
    case Op::kTriangularSolve:
      return !is_active(0);
    case Op::kSelectAndScatter:
      return !is_active(0) && IsLinear(s);
    default:
      return IsProduct(node) ? !is_active(0) || !is_active(1) : IsLinear(s);
  }
}

}  // namespace

void RequireLinear(Builder& b, const Graph& rule, const Dependences& dependences) {
  const Activity activity(rule, dependences);
  for (const Node& node : rule.nodes()) {
    if (absl::c_none_of(node.operands, [&](Value x) { return activity.IsActive(x); })) continue;
    if (node.op == Op::kWhile || node.op == Op::kCall || node.op == Op::kCase ||
        node.op == Op::kIf) {
      const size_t count = node.regions[0]->parameters().size();
      Dependences inner = activity.Of(ValueSpan(node.operands).last(count));
      for (size_t i = 0; node.op == Op::kWhile && i < count; ++i)
        inner[i] = activity.Of({node.result(i)})[0];
      for (size_t i = 0; i < (node.op == Op::kCall ? 1 : node.regions.size()); ++i) {
        RequireLinear(b, *node.regions[i], inner);
      }
    } else if (!IsLinearIn({b, node}, activity)) {
      b.Fail(WithLocation(Unimplemented("this rule gives no derivative in the other mode: it "
                                        "applies {} to a derivative, which is not linear",
                                        Name(node.op)),
                          node.location));
    }
  }
}

}  // namespace jitc::transform
