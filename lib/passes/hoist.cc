#include "passes/hoist.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "graph/exchanges.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"
#include "passes/routine_calls.h"
#include "passes/simplify/simplify.h"

namespace jitc {
namespace {

// Work per element, in additions, that is worth a larger array to avoid.
constexpr int kCostWorthStoring = 8;
// Arrays up to this size stay in the nearest cache, however they are read.
constexpr int64_t kCachedBytes = 4096;

// What it takes for a user in the loop to get the elements of an invariant value.
struct Invariant {
  int64_t bytes_read = 0;
  int cost = 0;
};

// A transpose is costly if consecutive elements of a large array come from far apart.
bool IsCostlyTranspose(const Node& node, int64_t bytes_read) {
  return node.op == Op::kTranspose && bytes_read > kCachedBytes &&
         node.attrs.Ints(Attr::kDimensions).back() != node.rank() - 1;
}

// `fused` is what the node takes if it stays.
bool IsWorthHoisting(const Node& node, const Invariant& fused) {
  const OpInfo& info = node.info();
  if (node.op == Op::kIota || info.cost == 0) return IsCostlyTranspose(node, fused.bytes_read);
  if (!info.Has(kElementwise) && !info.Has(kDataMovement)) return true;
  return node.type().byte_size() <= std::max<int64_t>(fused.bytes_read, sizeof(double)) ||
         fused.cost >= kCostWorthStoring;
}

bool MayFailOrHang(const Node& node) {
  if (node.op == Op::kCustomCall)
    return !IsRoutineCall(node) && ExchangeKindOf(node) != ExchangeKind::kRank;
  return node.op == Op::kWhile && !TripCount(node);
}

// A hoisted node runs even if the loop's body never does.
bool IsSafeToRunEarly(const Node& node) {
  return !MayFailOrHang(node) && absl::c_none_of(node.regions, [](const GraphPtr& region) {
    return AnyNode(*region, MayFailOrHang);
  });
}

// Which nodes of a loop's body are invariant, and which of their values to hoist.
struct HoistPlan {
  std::vector<const Node*> invariant_nodes;
  Values hoisted;
};

// `body` is that of `loop`, with its own loops rewritten.
HoistPlan PlanHoisting(const Node& loop, const Graph& body) {
  std::vector<std::optional<Invariant>> invariants(body.value_count());
  const auto store = [&](Value value) { invariants[value.id()] = {value.type().byte_size()}; };
  for (int i = 0; i < loop.result_count(); ++i) {
    if (IsLoopInvariant(loop, i)) store(body.parameters()[i]);
  }
  HoistPlan plan;
  for (const Node& node : body.nodes()) {
    if (node.op == Op::kParameter || node.op == Op::kOptimizationBarrier || node.types.empty() ||
        !absl::c_all_of(node.operands, [&](Value x) { return invariants[x.id()].has_value(); }) ||
        !IsSafeToRunEarly(node)) {
      continue;
    }
    plan.invariant_nodes.push_back(&node);
    Invariant fused{.cost = node.info().cost};
    if (node.op == Op::kConstant) fused.bytes_read = node.attrs.literal().bytes().size();
    for (Value operand : node.operands) {
      fused.bytes_read =
          std::min(fused.bytes_read + invariants[operand.id()]->bytes_read, INT64_MAX / 2);
      fused.cost += invariants[operand.id()]->cost;
    }
    if (!IsWorthHoisting(node, fused)) {
      invariants[node.result().id()] = fused;
      continue;
    }
    for (int i = 0; i < node.result_count(); ++i) {
      store(node.result(i));
      plan.hoisted.push_back(node.result(i));
    }
  }
  return plan;
}

// `region` with a parameter added for each hoisted value. The body uses and returns them.
absl::StatusOr<GraphPtr> WithExtraState(const Graph& region, ValueSpan hoisted, bool is_body) {
  Builder b(region.name());
  const Values parameters = CopyParameters(b, region);
  ValueMap passed_in(region);
  Values extra;
  for (Value value : hoisted) {
    extra.push_back(b.Parameter(value.type()));
    if (is_body) passed_in[value] = extra.back();
  }
  Values results = Replay(b, region, parameters, [&](const Node& node, ValueSpan operands) {
    // A node's results are hoisted together.
    if (node.types.empty() || !passed_in[node.result(0)]) return b.Clone(node, operands);
    Values values;
    for (int i = 0; i < node.result_count(); ++i) values.push_back(passed_in[node.result(i)]);
    return values;
  });
  if (is_body) results.insert(results.end(), extra.begin(), extra.end());
  return b.Finish(results);
}

// Adds the invariant nodes, then a loop that receives the hoisted values after its own state.
absl::StatusOr<Values> AddHoistedLoop(Builder& b, ValueSpan operands,
                                      const std::vector<GraphPtr>& regions, const HoistPlan& plan) {
  const Graph& body = *regions[1];
  ValueMap outside(body);
  for (size_t i = 0; i < operands.size(); ++i) outside[body.parameters()[i]] = operands[i];
  for (const Node* node : plan.invariant_nodes) {
    outside.SetResults(*node, b.Clone(*node, outside[node->operands]));
  }
  Values state(operands.begin(), operands.end());
  for (Value value : plan.hoisted) state.push_back(outside[value]);
  JITC_ASSIGN_OR_RETURN(GraphPtr condition, WithExtraState(*regions[0], plan.hoisted, false));
  JITC_ASSIGN_OR_RETURN(GraphPtr new_body, WithExtraState(body, plan.hoisted, true));
  return b.While(std::move(condition), std::move(new_body), state);
}

}  // namespace

absl::StatusOr<GraphPtr> HoistLoopInvariants(const GraphPtr& graph) {
  if (!AnyNode(*graph, [](const Node& node) { return node.op == Op::kWhile; })) return graph;
  bool changed = false;
  // Inner loops come first, so a value can leave several.
  const auto rule = [&](Builder& b, const Node& node, ValueSpan operands,
                        std::vector<GraphPtr> regions) {
    const HoistPlan plan = node.op == Op::kWhile ? PlanHoisting(node, *regions[1]) : HoistPlan();
    if (plan.hoisted.empty()) return b.Clone(node, operands, std::move(regions));
    changed = true;
    absl::StatusOr<Values> hoisted = AddHoistedLoop(b, operands, regions, plan);
    if (!hoisted.ok()) b.Fail(hoisted.status());
    return std::move(hoisted).value_or(Values());
  };
  JITC_ASSIGN_OR_RETURN(const GraphPtr rewritten, Rewrite(graph, rule));
  // This drops the state that the body does not read, and merges hoisted nodes with their equals.
  return changed ? Simplify(rewritten) : graph;
}

}  // namespace jitc
