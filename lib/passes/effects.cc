#include "passes/effects.h"

#include <string>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "graph/custom_call.h"
#include "graph/exchanges.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

class Chainer {
 public:
  // Copies `graph`, and advances `order` past its effects.
  Values Copy(Builder& b, const Graph& graph, ValueSpan arguments, Value& order) {
    return Replay(b, graph, arguments, [&](const Node& node, ValueSpan given) {
      Values operands(given.begin(), given.end());
      // An exported graph has been through here before.
      if (ExchangeKindOf(node) == ExchangeKind::kEnd) return operands;
      if (HasEffect(node)) {
        operands.back() = order;
        Values results = b.Clone(node, operands);
        order = results.back();
        results.back() = given.back();
        return results;
      }
      if (!RegionsHaveEffects(node)) return b.Clone(node, operands);
      operands.push_back(order);
      Values results = ThroughRegions(b, node, std::move(operands));
      if (b.ok()) order = results.back();
      return results;
    });
  }

 private:
  bool HasEffects(const Graph& graph) {
    if (const auto known = has_effects_.find(&graph); known != has_effects_.end())
      return known->second;
    const bool found = absl::c_any_of(graph.nodes(), [&](const Node& node) {
      return HasEffect(node) || RegionsHaveEffects(node);
    });
    return has_effects_[&graph] = found;
  }

  bool RegionsHaveEffects(const Node& node) {
    return absl::c_any_of(node.regions,
                          [&](const GraphPtr& region) { return HasEffects(*region); });
  }

  // `region` with the order after its parameters and after its results. An error goes to `outer`.
  GraphPtr Chained(Builder& outer, const GraphPtr& region) {
    if (const auto done = chained_.find(region.get()); done != chained_.end()) return done->second;
    Builder b(region->name());
    const Values parameters = CopyParameters(b, *region);
    Value order = b.Parameter(OrderType());
    Values results = Copy(b, *region, parameters, order);
    results.push_back(order);
    return chained_[region.get()] = Finished(outer, b, results);
  }

  static GraphPtr Finished(Builder& outer, Builder& b, ValueSpan results) {
    absl::StatusOr<GraphPtr> graph = b.Finish(results);
    if (!graph.ok()) outer.Fail(graph.status());
    return std::move(graph).value_or(nullptr);
  }

  // The last of the operands and of the results is the order.
  Values ThroughRegions(Builder& b, const Node& node, Values operands) {
    if (node.op == Op::kWhile) return ThroughLoop(b, node, std::move(operands));
    // Nothing is differentiated from here on, so a call needs no rule.
    if (node.op == Op::kCall) return b.Call(Chained(b, node.regions[0]), operands);
    if (node.op != Op::kCase && node.op != Op::kIf) {
      return {b.Fail(
          Unimplemented("the region of a {} cannot use a channel or a collective", Name(node.op)))};
    }
    std::vector<GraphPtr> branches;
    branches.reserve(node.regions.size());
    for (const GraphPtr& branch : node.regions) branches.push_back(Chained(b, branch));
    return b.Add(node.op, operands, {}, std::move(branches));
  }

  Values ThroughLoop(Builder& b, const Node& loop, Values state) {
    const Graph& condition = *loop.regions[0];
    const GraphPtr body = Chained(b, loop.regions[1]);
    if (!b.ok()) return {};
    Builder test(condition.name());
    Values tested = CopyParameters(test, condition);
    test.Parameter(OrderType());
    if (!HasEffects(condition))
      return b.While(Finished(b, test, test.Inline(condition, tested)), body, state);

    // The condition runs before the loop and at the end of each step, and its answer is carried.
    const GraphPtr decide = Chained(b, loop.regions[0]);
    const auto with_answer = [&](Builder& at, Values values) {
      const Values decided = at.Call(decide, values);
      values.back() = decided[1];
      values.push_back(decided[0]);
      return values;
    };
    if (!b.ok()) return {};
    const Value answer = test.Parameter({DType::kBool});
    Builder step(body->name());
    const Values before = CopyParameters(step, *body);
    step.Parameter({DType::kBool});
    const Values after = with_answer(step, step.Inline(*body, before));
    GraphPtr new_condition = Finished(b, test, {answer});
    GraphPtr new_body = Finished(b, step, after);
    Values results =
        b.While(std::move(new_condition), std::move(new_body), with_answer(b, std::move(state)));
    results.pop_back();
    return results;
  }

  absl::flat_hash_map<const Graph*, bool> has_effects_;
  absl::flat_hash_map<const Graph*, GraphPtr> chained_;
};

}  // namespace

absl::StatusOr<GraphPtr> ChainEffects(const GraphPtr& graph) {
  if (!AnyNode(*graph, HasEffect)) return graph;
  Builder b(graph->name());
  const Values parameters = CopyParameters(b, *graph);
  Value order = b.Splat(OrderType(), 0);
  const Values results = Chainer().Copy(b, *graph, parameters, order);
  b.Add(Op::kCustomCall, {order},
        {{Attr::kTarget, std::string(TargetOf(ExchangeKind::kEnd))},
         ResultTypesAttribute({OrderType()})});
  return b.Finish(results);
}

bool IsRoot(const Node& node) {
  return node.op == Op::kShapeAssertion || ExchangeKindOf(node) == ExchangeKind::kEnd;
}

}  // namespace jitc
