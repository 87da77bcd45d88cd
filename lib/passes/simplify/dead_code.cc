// Some ops work on several independent lanes: result i of a while, a variadic reduce or a sort goes
// with certain operands, region parameters and region results, and they live or die together.
// One worklist spans all regions, so loop-carried dependencies need no repeated passes.
#include "passes/simplify/dead_code.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"

#include "passes/effects.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

bool IsBranching(const Node& node) { return node.op == Op::kCase || node.op == Op::kIf; }

// The operands that only lane `lane` needs. Arguments of branches belong to no lane.
Values LaneOperands(const Node& node, int lane) {
  const int lanes = node.result_count();
  switch (node.op) {
    case Op::kOptimizationBarrier:
    case Op::kSort:
    case Op::kWhile:
      return {node.operand(lane)};
    case Op::kReduce:
    case Op::kReduceWindow:
    case Op::kScan:
      return {node.operand(lane), node.operand(lanes + lane)};
    case Op::kScatter:
      return {node.operand(lane), node.operand(lanes + 1 + lane)};
    default:
      return {};
  }
}

bool HasLanes(const Node& node) {
  return IsBranching(node) || (node.result_count() > 0 && !LaneOperands(node, 0).empty());
}

// The position of the operand that all lanes share, or -1.
int SharedOperand(const Node& node) {
  return IsBranching(node) ? 0 : node.op == Op::kScatter ? node.result_count() : -1;
}

int ParameterLane(const Node& node, int parameter) {
  return node.op == Op::kSort ? parameter / 2 : parameter % node.result_count();
}

// Such a region has one result, which every lane needs. Others have one result per lane.
bool IsPredicateRegion(const Node& node, int region) {
  return node.op == Op::kSort || (node.op == Op::kWhile && region == 0);
}

bool GivesVectors(const Node& node) { return node.attrs.Flag(Attr::kVectors); }

// One use of a graph: the whole program, or a region of a node with lanes.
struct Scope {
  const GraphPtr& graph;
  Scope* parent;
  const Node* owner;
  std::vector<bool> live_values;
  std::vector<bool> live_nodes;
  // By node id: a parameter's index, or where the scopes of a node's regions start.
  std::vector<int> positions;

  bool IsLive(Value value) const { return live_values[value.id()]; }
  bool HasOnlyDeadVectors(const Node& node) const {
    return GivesVectors(node) && !IsLive(node.result(1)) &&
           !IsLive(node.result(node.result_count() - 1));
  }
};

class DeadCodeRemover {
 public:
  absl::StatusOr<GraphPtr> Run(const GraphPtr& graph) {
    Scope& root = AddScope(graph, nullptr, nullptr);
    for (Value result : graph->results()) Mark(root, result);
    while (!pending_.empty()) {
      const auto [scope, value] = pending_.back();
      pending_.pop_back();
      Propagate(*scope, value);
    }
    return Rebuild(root, std::vector<bool>(graph->parameters().size(), true), graph->results());
  }

 private:
  Scope& AddScope(const GraphPtr& graph, Scope* parent, const Node* owner) {
    const size_t size = graph->nodes().size();
    scopes_.push_back({graph, parent, owner, std::vector<bool>(graph->value_count()),
                       std::vector<bool>(size), std::vector<int>(size)});
    const Values& parameters = graph->parameters();
    for (size_t i = 0; i < parameters.size(); ++i) {
      scopes_.back().positions[parameters[i].node->id] = i;
    }
    Scope& scope = scopes_.back();
    for (const Node& node : graph->nodes()) {
      if (!IsRoot(node)) continue;
      scope.live_nodes[node.id] = true;
      for (const Value operand : node.operands) Mark(scope, operand);
    }
    return scope;
  }

  Scope& RegionScope(const Scope& scope, const Node& node, int region) {
    return scopes_[scope.positions[node.id] + region];
  }

  void Mark(Scope& scope, Value value) {
    if (scope.IsLive(value)) return;
    scope.live_values[value.id()] = true;
    pending_.emplace_back(&scope, value);
  }

  void Propagate(Scope& scope, Value value) {
    const Node& node = *value.node;
    const bool is_first = !scope.live_nodes[node.id];
    scope.live_nodes[node.id] = true;
    if (node.op == Op::kParameter) {
      if (scope.owner == nullptr) return;
      const Node& owner = *scope.owner;
      const int index = scope.positions[node.id];
      Mark(*scope.parent, IsBranching(owner) ? owner.operand(index + 1)
                                             : owner.result(ParameterLane(owner, index)));
    } else if (HasLanes(node)) {
      if (is_first) MarkShared(scope, node);
      MarkLane(scope, node, value.index);
    } else if (is_first) {
      for (Value operand : node.operands) Mark(scope, operand);
    }
  }

  void MarkShared(Scope& scope, const Node& node) {
    if (SharedOperand(node) >= 0) Mark(scope, node.operand(SharedOperand(node)));
    scope.positions[node.id] = scopes_.size();
    for (size_t i = 0; i < node.regions.size(); ++i) {
      Scope& region = AddScope(node.regions[i], &scope, &node);
      if (IsPredicateRegion(node, i)) Mark(region, region.graph->results()[0]);
    }
  }

  void MarkLane(Scope& scope, const Node& node, int lane) {
    for (Value operand : LaneOperands(node, lane)) Mark(scope, operand);
    for (size_t i = 0; i < node.regions.size(); ++i) {
      if (IsPredicateRegion(node, i)) continue;
      Mark(RegionScope(scope, node, i), node.regions[i]->results()[lane]);
    }
  }

  // Whether the regions of a node with lanes keep each of their parameters.
  std::vector<bool> KeptParameters(const Scope& scope, const Node& node) {
    std::vector<bool> kept(node.regions.empty() ? 0 : node.regions[0]->parameters().size());
    for (size_t i = 0; i < kept.size(); ++i) {
      if (!IsBranching(node)) kept[i] = scope.IsLive(node.result(ParameterLane(node, i)));
      for (size_t branch = 0; branch < node.regions.size() && !kept[i]; ++branch) {
        kept[i] = RegionScope(scope, node, branch).IsLive(node.regions[branch]->parameters()[i]);
      }
    }
    return kept;
  }

  static Values KeptOperands(const Scope& scope, const Node& node,
                             const std::vector<bool>& kept_parameters) {
    Values kept;
    const int shared = SharedOperand(node);
    for (int i = 0; i < node.operands.size(); ++i) {
      const int position = shared >= 0 && i > shared ? i - 1 : i;
      if (i == shared ||
          (IsBranching(node) ? kept_parameters[position]
                             : scope.IsLive(node.result(position % node.result_count())))) {
        kept.push_back(node.operand(i));
      }
    }
    return kept;
  }

  void CopyLiveLanes(Builder& b, const Scope& scope, const Node& node, ValueMap& map) {
    Dims lanes;
    for (int i = 0; i < node.result_count(); ++i) {
      if (scope.IsLive(node.result(i))) lanes.push_back(i);
    }
    const std::vector<bool> kept_parameters = KeptParameters(scope, node);
    std::vector<GraphPtr> regions;
    for (size_t i = 0; i < node.regions.size(); ++i) {
      Values results;
      for (int64_t lane : IsPredicateRegion(node, i) ? Dims{0} : lanes) {
        results.push_back(node.regions[i]->results()[lane]);
      }
      absl::StatusOr<GraphPtr> region =
          Rebuild(RegionScope(scope, node, i), kept_parameters, results);
      if (!region.ok()) b.Fail(region.status());
      regions.push_back(std::move(region).value_or(nullptr));
    }
    b.set_location(node.location);
    const Values results = b.Add(node.op, map[KeptOperands(scope, node, kept_parameters)],
                                 node.attrs, std::move(regions));
    for (size_t i = 0; i < lanes.size() && b.ok(); ++i) map[node.result(lanes[i])] = results[i];
  }

  static bool IsUnchanged(const Scope& scope, const std::vector<bool>& kept_parameters,
                          ValueSpan results) {
    const Graph& graph = *scope.graph;
    return results.size() == graph.results().size() &&
           !absl::c_linear_search(kept_parameters, false) &&
           absl::c_all_of(graph.nodes(), [&](const Node& node) {
             return node.op == Op::kParameter || (scope.live_nodes[node.id] && !HasLanes(node) &&
                                                  !scope.HasOnlyDeadVectors(node));
           });
  }

  absl::StatusOr<GraphPtr> Rebuild(const Scope& scope, const std::vector<bool>& kept_parameters,
                                   ValueSpan results) {
    if (IsUnchanged(scope, kept_parameters, results)) return scope.graph;
    const Graph& graph = *scope.graph;
    Builder b(graph.name());
    ValueMap map(graph);
    for (size_t i = 0; i < kept_parameters.size(); ++i) {
      if (!kept_parameters[i]) continue;
      const Value parameter = graph.parameters()[i];
      b.set_location(parameter.node->location);
      map[parameter] = b.Parameter(parameter.type(), graph.parameter_name(i));
    }
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter || !scope.live_nodes[node.id]) continue;
      if (HasLanes(node)) {
        CopyLiveLanes(b, scope, node, map);
      } else if (scope.HasOnlyDeadVectors(node)) {
        Attributes attrs = node.attrs;
        attrs.Set({Attr::kVectors, Vectors::kNone});
        b.set_location(node.location);
        map[node.result(0)] = b.Apply(node.op, map[node.operands], std::move(attrs));
      } else {
        b.set_location({});
        map.SetResults(node, b.Clone(node, map[node.operands]));
      }
    }
    return b.Finish(map[results]);
  }

  std::deque<Scope> scopes_;
  std::vector<std::pair<Scope*, Value>> pending_;
};

}  // namespace

absl::StatusOr<GraphPtr> RemoveDeadCode(const GraphPtr& graph) {
  return DeadCodeRemover().Run(graph);
}

absl::StatusOr<GraphPtr> RemoveUnusedVectors(const GraphPtr& graph) {
  return AnyNode(*graph, GivesVectors) ? RemoveDeadCode(graph) : graph;
}

}  // namespace jitc
