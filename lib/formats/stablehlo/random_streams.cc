#include "formats/stablehlo/random_streams.h"

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "graph/custom_call.h"

namespace jitc::stablehlo {
namespace {

constexpr std::string_view kStandIn = "jitc.random_state";

TensorType StateType() { return {DType::kU64, {2}}; }

bool IsStandIn(const Node& node) {
  return node.op == Op::kCustomCall && node.attrs.Text(Attr::kTarget) == kStandIn &&
         node.result_count() == 1 && node.types[0] == StateType();
}

class Seeder {
 public:
  enum Role : uint8_t {
    kEntry,
    kInner,     // Takes a state after its own arguments.
    kLoopBody,  // Also returns the next step's.
  };

  bool Draws(const Graph& graph) {
    if (const auto known = draws_.find(&graph); known != draws_.end()) return known->second;
    const bool draws = absl::c_any_of(
        graph.nodes(), [&](const Node& node) { return IsStandIn(node) || RegionsDraw(node); });
    return draws_[&graph] = draws;
  }

  absl::StatusOr<GraphPtr> Seeded(const Graph& graph, Role role) {
    if (const auto done = seeded_.find(std::pair(&graph, role)); done != seeded_.end()) {
      return done->second;
    }
    Builder b(graph.name());
    std::vector<Value> copies(graph.value_count());
    for (int i = 0; const Value parameter : graph.parameters()) {
      b.set_location(parameter.node->location);
      copies[parameter.id()] = b.Parameter(parameter.type(), graph.parameter_name(i++));
    }
    const Value state = role == kEntry ? b.SplatInt(StateType(), 0) : b.Parameter(StateType());
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter) continue;
      Values operands;
      for (const Value operand : node.operands) operands.push_back(copies[operand.id()]);
      b.set_location(node.location);
      JITC_ASSIGN_OR_RETURN(const Values results, Copy(b, node, std::move(operands), state));
      if (!b.ok()) return b.status();
      std::copy_n(results.begin(), node.result_count(), copies.begin() + node.first_value_id);
    }
    Values results;
    for (const Value result : graph.results()) results.push_back(copies[result.id()]);
    if (role == kLoopBody) results.push_back(Derive(b, state));
    JITC_ASSIGN_OR_RETURN(GraphPtr seeded, b.Finish(results));
    return seeded_[{&graph, role}] = std::move(seeded);
  }

 private:
  bool RegionsDraw(const Node& node) {
    return absl::c_any_of(node.regions, [&](const GraphPtr& region) { return Draws(*region); });
  }

  // A state that is unrelated to `parent`, and to those that other places derive from it.
  Value Derive(Builder& b, Value parent) {
    const Value salted = b.Apply(Op::kXor, {parent, b.SplatInt(StateType(), ++places_)});
    return b.Add(Op::kRngBitGenerator, {salted},
                 {{Attr::kDType, DType::kU64}, {Attr::kShape, StateType().dims}})[1];
  }

  absl::StatusOr<Values> Copy(Builder& b, const Node& node, Values operands, Value state) {
    if (IsStandIn(node)) return Values{Derive(b, state)};
    if (!RegionsDraw(node)) return b.Clone(node, operands);
    if (!node.info().Has(kControlFlow) || node.op == Op::kMap) {
      return WithLocation(
          Unimplemented("stablehlo.rng is not supported in the region of {}", Name(node.op)),
          node.location);
    }
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      const bool is_body = node.op == Op::kWhile && regions.size() == 1;
      JITC_ASSIGN_OR_RETURN(GraphPtr seeded, Seeded(*region, is_body ? kLoopBody : kInner));
      regions.push_back(std::move(seeded));
    }
    operands.push_back(Derive(b, state));
    return b.Clone(node, operands, std::move(regions));
  }

  absl::flat_hash_map<const Graph*, bool> draws_;
  absl::flat_hash_map<std::pair<const Graph*, Role>, GraphPtr> seeded_;
  int64_t places_ = 0;
};

}  // namespace

Value FreshRandomState(Builder& b) {
  return b.Apply(Op::kCustomCall, {},
                 {{Attr::kTarget, std::string(kStandIn)}, ResultTypesAttribute({StateType()})});
}

absl::StatusOr<GraphPtr> SeedRandomStates(const GraphPtr& entry) {
  Seeder seeder;
  return seeder.Draws(*entry) ? seeder.Seeded(*entry, Seeder::kEntry) : entry;
}

}  // namespace jitc::stablehlo
