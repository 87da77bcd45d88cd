// One pass in topological order. Each node is copied, then looked up among the nodes seen so far,
// then offered to the rules. Replaced nodes stay behind as dead code, which is removed at the end.
#include "passes/simplify/simplify.h"

#include <deque>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/hash/hash.h"

#include "passes/analysis/trip_count.h"
#include "passes/rewriter.h"
#include "passes/simplify/dead_code.h"
#include "passes/simplify/rules.h"

namespace jitc {
namespace {

// Rules that apply to the output of rules stop here, which bounds the work and the stack per node.
constexpr int kMaxRuleDepth = 12;

Values AsList(Value value) { return value ? Values{value} : Values(); }

Values ApplyRuleOfOp(Builder& b, const Node& node) {
  // clang-format off
  switch (node.op) {
    case Op::kBroadcastInDim:     return AsList(SimplifyBroadcast(b, node));
    case Op::kConcatenate:        return AsList(SimplifyConcatenate(b, node));
    case Op::kDynamicSlice:       return AsList(SimplifyDynamicSlice(b, node));
    case Op::kDynamicUpdateSlice: return AsList(SimplifyDynamicUpdateSlice(b, node));
    case Op::kGather:             return AsList(SimplifyGather(b, node));
    case Op::kIota:               return AsList(SimplifyIota(b, node));
    case Op::kPad:                return AsList(SimplifyPad(b, node));
    case Op::kReshape:            return AsList(SimplifyReshape(b, node));
    case Op::kReverse:            return AsList(SimplifyReverse(b, node));
    case Op::kSlice:              return AsList(SimplifySlice(b, node));
    case Op::kTranspose:          return AsList(SimplifyTranspose(b, node));
    case Op::kCase:               return SimplifyCase(b, node);
    case Op::kReduce:             return SimplifyReduce(b, node);
    case Op::kReduceWindow:       return SimplifyReduceWindow(b, node);
    case Op::kScatter:            return SimplifyScatter(b, node);
    case Op::kSort:               return SimplifySort(b, node);
    case Op::kWhile:              return SimplifyWhile(b, node);
    default: return node.info().Has(kElementwise) ? AsList(SimplifyElementwise(b, node)) : Values();
  }
  // clang-format on
}

Values ApplyRules(Builder& b, const Node& node) {
  if (const Value splat = MoveSplat(b, node)) return {splat};
  if (Values replacement = ApplyRuleOfOp(b, node); !replacement.empty()) return replacement;
  return FoldConstants(b, node);
}

bool IsEmpty(const TensorType& type) { return absl::c_linear_search(type.dims, 0); }

// Hashes and compares nodes of one graph by what they compute.
struct SameComputation {
  size_t operator()(const Node* node) const {
    size_t hash = absl::HashOf(node->op, node->attrs.Hash());
    if (node->info().Has(kCommutative)) {
      return hash + absl::HashOf(node->operand(0)) + absl::HashOf(node->operand(1));
    }
    for (const GraphPtr& region : node->regions)
      hash = absl::HashOf(hash, region->structural_hash());
    return absl::HashOf(hash, node->operands);
  }

  bool operator()(const Node* a, const Node* b) const {
    if (a->op != b->op) return false;
    const bool swapped = a->info().Has(kCommutative) && a->operand(0) == b->operand(1) &&
                         a->operand(1) == b->operand(0);
    return (swapped || a->operands == b->operands) && a->attrs == b->attrs &&
           absl::c_equal(a->regions, b->regions, [](const GraphPtr& x, const GraphPtr& y) {
             return StructurallyEqual(*x, *y);
           });
  }
};

// Such a value is better made again inside a region than passed to it.
bool IsFreeToRemake(Value value) {
  const Node* broadcast = value.DefinedBy(Op::kBroadcastInDim);
  const Op source = (broadcast != nullptr ? broadcast->operand(0) : value).node->op;
  return source == Op::kConstant || source == Op::kIota;
}

// For each parameter of the regions of a while or case, the outer value to remake in its place.
Values ValuesToRemake(const Node& node, ValueSpan operands) {
  const ValueSpan arguments = operands.last(node.regions[0]->parameters().size());
  Values remade(arguments.size());
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_fixed = node.op != Op::kWhile || IsLoopInvariant(node, i);
    if (is_fixed && IsFreeToRemake(arguments[i])) remade[i] = arguments[i];
  }
  return remade;
}

// Simplifies one graph, but leaves its dead code.
class Simplifier {
 public:
  Simplifier(const Graph& graph, RegionRewriter& scalar_regions)
      : graph_(graph), b_(graph.name()), scalar_regions_(scalar_regions) {
    seen_.reserve(graph.nodes().size());
  }

  // `remade` is empty, or from ValuesToRemake.
  absl::StatusOr<GraphPtr> Run(ValueSpan remade = {}, bool is_loop_body = false) {
    const Values parameters = CopyParameters(b_, graph_);
    Values arguments = parameters;
    for (size_t i = 0; i < arguments.size() && b_.ok(); ++i) {
      if (!remade.empty() && remade[i]) arguments[i] = Remake(remade[i]);
      if (IsEmpty(arguments[i].type())) arguments[i] = EmptyConstant(arguments[i].type());
    }
    Values results = Replay(b_, graph_, arguments, [this](const Node& node, ValueSpan operands) {
      return Visit(node, operands);
    });
    // What a loop passed through, it must still be seen to pass through.
    for (size_t i = 0; is_loop_body && i < remade.size(); ++i) {
      if (remade[i]) results[i] = parameters[i];
    }
    return b_.Finish(results);
  }

 private:
  Values Visit(const Node& node, ValueSpan operands) {
    const bool takes_arrays = node.op == Op::kWhile || node.op == Op::kCase;
    std::vector<GraphPtr> regions =
        takes_arrays ? SimplifyControlRegions(node, operands) : scalar_regions_.Regions(b_, node);
    b_.Clone(node, operands, std::move(regions));
    return SimplifyLastNode(0);
  }

  std::vector<GraphPtr> SimplifyControlRegions(const Node& node, ValueSpan operands) {
    const Values remade = ValuesToRemake(node, operands);
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      const bool is_loop_body = node.op == Op::kWhile && regions.size() == 1;
      absl::StatusOr<GraphPtr> result =
          Simplifier(*region, scalar_regions_).Run(remade, is_loop_body);
      if (!result.ok()) b_.Fail(result.status());
      regions.push_back(std::move(result).value_or(region));
    }
    return regions;
  }

  Value Remake(Value outer) {
    Values operands;
    for (Value operand : outer.node->operands) operands.push_back(Remake(operand));
    b_.Clone(*outer.node, operands);
    return b_.ok() ? SimplifyLastNode(0)[0] : Value();
  }

  Value EmptyConstant(const TensorType& type) {
    b_.Splat(type, 0);
    return b_.ok() ? SimplifyLastNode(0)[0] : Value();
  }

  Value Final(Value value) const {
    return value && value.id() < final_.size() && final_[value.id()] ? final_[value.id()] : value;
  }

  Values FinalResults(const Node& node) const {
    Values results(node.result_count());
    for (int i = 0; i < node.result_count(); ++i) results[i] = Final(node.result(i));
    return results;
  }

  void SetFinal(Value value, Value replacement) {
    if (value.id() >= final_.size()) final_.resize(b_.graph().value_count());
    final_[value.id()] = replacement;
  }

  Values SimplifyLastNode(int depth) {
    if (!b_.ok()) return {};
    const Node& node = b_.graph().nodes().back();
    SimplifyNode(node, depth);
    return FinalResults(node);
  }

  // Decides what stands for the results of a node whose operands are final.
  void SimplifyNode(const Node& node, int depth) {
    const auto [first, is_new] = seen_.insert(&node);
    if (is_new && node.op == Op::kConstant) return;
    const Values replacement = is_new ? Replacement(node, depth) : FinalResults(**first);
    for (int i = 0; i < node.result_count() && b_.ok(); ++i) {
      if (is_new && IsEmpty(node.types[i])) {
        SetFinal(node.result(i), EmptyConstant(node.types[i]));
      } else if (!replacement.empty()) {
        SetFinal(node.result(i), Final(replacement[i]));
      }
    }
  }

  // Applies the rules, then simplifies the nodes that they added.
  Values Replacement(const Node& node, int depth) {
    if (absl::c_all_of(node.types, IsEmpty)) return {};
    const std::deque<Node>& nodes = b_.graph().nodes();
    const size_t first_added = nodes.size();
    // Later passes rely on this one, so it applies at any depth.
    Values replacement = RemoveEmptyOperands(b_, node);
    if (replacement.empty() && depth < kMaxRuleDepth) replacement = ApplyRules(b_, node);
    if (replacement.empty()) return {};
    for (size_t i = first_added, end = nodes.size(); i < end && b_.ok(); ++i) {
      SimplifyAddedNode(nodes[i], depth + 1);
    }
    return replacement;
  }

  void SimplifyAddedNode(const Node& node, int depth) {
    Values operands = node.operands;
    for (Value& operand : operands) operand = Final(operand);
    if (operands == node.operands) return SimplifyNode(node, depth);
    b_.Clone(node, operands);
    const Values results = SimplifyLastNode(depth);
    for (size_t i = 0; i < results.size(); ++i) SetFinal(node.result(i), results[i]);
  }

  const Graph& graph_;
  Builder b_;
  RegionRewriter& scalar_regions_;
  absl::flat_hash_set<const Node*, SameComputation, SameComputation> seen_;
  std::vector<Value> final_;  // By value id. Null, or absent, where a value stands for itself.
};

absl::StatusOr<GraphPtr> SimplifyAndClean(const GraphPtr& graph, RegionRewriter& scalar_regions) {
  JITC_ASSIGN_OR_RETURN(const GraphPtr simplified, Simplifier(*graph, scalar_regions).Run());
  return RemoveDeadCode(simplified);
}

}  // namespace

absl::StatusOr<GraphPtr> Simplify(const GraphPtr& graph) {
  RegionRewriter scalar_regions(
      [&](const GraphPtr& region) { return SimplifyAndClean(region, scalar_regions); });
  return SimplifyAndClean(graph, scalar_regions);
}

}  // namespace jitc
