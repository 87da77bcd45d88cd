#include "passes/pipeline.h"

#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"

#include "passes/analysis/core.h"
#include "passes/arg_extremes.h"
#include "passes/decompose/decompose.h"
#include "passes/fma.h"
#include "passes/hoist.h"
#include "passes/initial_values.h"
#include "passes/rewriter.h"
#include "passes/simplify/simplify.h"

namespace jitc {
namespace {

absl::StatusOr<GraphPtr> RemoveBarriers(const GraphPtr& graph) {
  const auto is_barrier = [](const Node& node) { return node.op == Op::kOptimizationBarrier; };
  if (!AnyNode(*graph, is_barrier)) return graph;
  return Rewrite(
      graph, [&](Builder& b, const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
        if (is_barrier(node)) return Values(operands.begin(), operands.end());
        return b.Clone(node, operands, std::move(regions));
      });
}

// A caller's true may be any byte but 0. Loading it makes it 1, and copying would not, so each bool
// parameter is passed through an op that costs nothing once it is fused.
absl::StatusOr<GraphPtr> NormalizeBoolParameters(const GraphPtr& graph) {
  absl::flat_hash_set<Value> viewed;
  for (const Node& node : graph->nodes()) {
    if (node.op == Op::kReadView) viewed.insert(node.operand(0));
  }
  const auto is_bool = [&](Value x) {
    return x.dtype() == DType::kBool && x.type().element_count() > 0 && !viewed.contains(x);
  };
  if (absl::c_none_of(graph->parameters(), is_bool)) return graph;
  Builder b(graph->name());
  Values arguments = CopyParameters(b, *graph);
  for (size_t i = 0; i < arguments.size(); ++i) {
    Value& x = arguments[i];
    if (is_bool(graph->parameters()[i])) x = b.Apply(Op::kAnd, {x, x});
  }
  return b.Finish(b.Inline(*graph, arguments));
}

struct GraphPass {
  std::string_view name;
  absl::StatusOr<GraphPtr> (*run)(const GraphPtr&);
};

constexpr GraphPass kPasses[] = {
    {"decompose", Decompose},
    {"simplify", Simplify},
    {"commute-arg-extremes", CommuteArgExtremes},  // Simplifying would disguise their combiners.
    {"initial-values", ApplyInitialValuesOnce},    // Once constants have been folded.
    {"hoist-invariants", HoistLoopInvariants},     // Before fusion buries them in kernels.
    {"form-fmas", FormFmas},                       // Once every product has all its users.
    {"normalize-bools", NormalizeBoolParameters},  // Simplifying would undo it.
    {"remove-barriers", RemoveBarriers},           // Last: they hold back the passes above.
};

}  // namespace

absl::StatusOr<GraphPtr> Optimize(const GraphPtr& specialized) {
  return Optimize(specialized, [](std::string_view, const GraphPtr&, std::chrono::nanoseconds) {});
}

absl::StatusOr<GraphPtr> Optimize(const GraphPtr& specialized, PassObserver observer) {
  GraphPtr graph = specialized;
  for (const GraphPass& pass : kPasses) {
    const auto start = std::chrono::steady_clock::now();
    JITC_ASSIGN_OR_RETURN(graph, pass.run(graph));
    observer(pass.name, graph, std::chrono::steady_clock::now() - start);
  }
  JITC_RETURN_IF_ERROR(CheckIsCore(*graph));
  return graph;
}

}  // namespace jitc
