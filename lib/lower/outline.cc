// Fusion keeps no list of a kernel's ops. They are all that lies between what the kernel stores and
// what is in memory already, so an op that several kernels repeat shows up in each.

#include "lower/outline.h"

#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_set.h"
#include "absl/functional/function_ref.h"
#include "absl/strings/str_join.h"

#include "graph/builder.h"
#include "lower/fusion/elements.h"
#include "lower/fusion/fusion.h"

namespace jitc {
namespace {

// Past the loops that only hand `value` on: a kernel need not wait for those.
Value BeforeLoops(Value value) {
  while (value.node->info().Has(kControlFlow) && RenamedOperand(value))
    value = RenamedOperand(value);
  return value;
}

// The ops that compute some values from others.
struct Cone {
  Values inputs;
  std::vector<const Node*> nodes;  // In the graph's order.
};

Cone ConeOf(ValueSpan outputs, absl::FunctionRef<bool(Value)> is_input) {
  Cone cone;
  absl::flat_hash_set<Value> inputs;
  absl::flat_hash_set<const Node*> nodes;
  std::vector<Value> pending(outputs.begin(), outputs.end());
  while (!pending.empty()) {
    const Value value = BeforeLoops(pending.back());
    pending.pop_back();
    if (is_input(value)) {
      if (inputs.insert(value).second) cone.inputs.push_back(value);
    } else if (nodes.insert(value.node).second) {
      cone.nodes.push_back(value.node);
      pending.insert(pending.end(), value.node->operands.begin(), value.node->operands.end());
    }
  }
  absl::c_sort(cone.inputs, [](Value a, Value b) { return a.id() < b.id(); });
  absl::c_sort(cone.nodes, [](const Node* a, const Node* b) { return a->id < b->id; });
  return cone;
}

// A new graph, and which of its values stand for those of an old one.
class Copy {
 public:
  explicit Copy(std::string name) : builder_(std::move(name)) {}

  Builder& builder() { return builder_; }
  bool Has(Value old) const { return values_.contains(old); }
  void Bind(Value old, Value value) { values_.try_emplace(old, value); }

  void AddParameter(const Graph& graph, Value old) {
    const auto* place = absl::c_lower_bound(graph.parameters(), old,
                                            [](Value a, Value b) { return a.id() < b.id(); });
    const bool is_named = place != graph.parameters().end() && *place == old;
    builder_.set_location(old.node->location);
    Bind(old,
         builder_.Parameter(
             old.type(), is_named ? graph.parameter_name(place - graph.parameters().begin()) : ""));
  }

  void Add(const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
    const Values results = builder_.Clone(node, operands, std::move(regions));
    for (int i = 0; i < results.size(); ++i) Bind(node.result(i), results[i]);
  }

  // Copies the ops that are still missing for them.
  Values Get(ValueSpan old) {
    for (const Node* node : ConeOf(old, [&](Value value) { return Has(value); }).nodes) {
      Add(*node, Known(node->operands), node->regions);
    }
    return Known(old);
  }

 private:
  Values Known(ValueSpan old) {
    Values values;
    for (const Value value : old) values.push_back(values_[BeforeLoops(value)]);
    return values;
  }

  Builder builder_;
  absl::flat_hash_map<Value, Value> values_;
};

// Each of its operands is stored in place by a kernel of its own, in order.
bool IsStoredInParts(const Node& node) {
  return node.op == Op::kConcatenate && !HasElementForm(node);
}

class Outliner {
 public:
  explicit Outliner(const Provenance& provenance) : provenance_(provenance) {}

  absl::StatusOr<Outline> Run() {
    JITC_ASSIGN_OR_RETURN(outline_.graph, Outlined(provenance_.graph));
    return std::move(outline_);
  }

 private:
  absl::StatusOr<GraphPtr> Outlined(const GraphPtr& graph) {
    const auto lowered = provenance_.regions.find(graph.get());
    if (lowered == provenance_.regions.end()) return graph;  // The condition of a counted loop.
    if (const auto done = outlined_.find(graph.get()); done != outlined_.end()) return done->second;

    Copy copy(graph->name());
    for (const Value parameter : graph->parameters()) copy.AddParameter(*graph, parameter);
    for (size_t t = 0; t < lowered->second.tasks.size(); ++t) {
      const Task& task = lowered->second.tasks[t];
      JITC_RETURN_IF_ERROR(task.fused ? AddKernel(*graph, lowered->second, t, copy)
                                      : AddControlFlow(*task.control_flow, copy));
    }
    JITC_ASSIGN_OR_RETURN(GraphPtr result, copy.builder().Finish(copy.Get(graph->results())));
    return outlined_[graph.get()] = std::move(result);
  }

  absl::Status AddControlFlow(const Node& node, Copy& copy) {
    std::vector<GraphPtr> regions;
    for (const GraphPtr& region : node.regions) {
      JITC_ASSIGN_OR_RETURN(regions.emplace_back(), Outlined(region));
    }
    copy.Add(node, copy.Get(node.operands), std::move(regions));
    return copy.builder().status();
  }

  absl::Status AddKernel(const Graph& graph, const LoweredGraph& lowered, size_t t, Copy& caller) {
    const Task& task = lowered.tasks[t];
    KernelCall call = {lowered.kernels[t]};
    Values outputs;
    for (const auto& [value, reason] : task.reasons) {
      const Node& node = *value.node;
      outputs.push_back(IsStoredInParts(node) ? node.operand(parts_[&node].size()) : value);
      call.results.push_back({reason, AddressesOf(value, lowered)});
    }
    absl::flat_hash_set<Value> loaded(task.reads.begin(), task.reads.end());
    for (const Update& update : task.updates) loaded.insert(update.initial);
    const Cone cone = ConeOf(outputs, [&](Value value) {
      if (loaded.contains(value) || value.DefinedBy(Op::kParameter)) return true;
      return caller.Has(value) && !IsFree(value) && !RenamedOperand(value);
    });

    Copy callee("kernel_" + absl::StrJoin(call.kernels, "_then_"));
    for (const Value input : cone.inputs) callee.AddParameter(graph, input);
    JITC_ASSIGN_OR_RETURN(const GraphPtr function, callee.builder().Finish(callee.Get(outputs)));
    const Values arguments = caller.Get(cone.inputs);
    caller.builder().set_location(outputs.empty() ? Location() : outputs[0].node->location);
    const Values results = caller.builder().Call(function, arguments);
    JITC_RETURN_IF_ERROR(caller.builder().status());
    outline_.calls[&caller.builder().graph().nodes().back()] = std::move(call);
    for (size_t i = 0; i < results.size(); ++i) Deliver(task.reasons[i].first, results[i], caller);
    return absl::OkStatus();
  }

  void Deliver(Value stored, Value result, Copy& caller) {
    const Node& node = *stored.node;
    if (!IsStoredInParts(node)) return caller.Bind(stored, result);
    Values& parts = parts_[&node];
    parts.push_back(result);
    if (parts.size() == node.operands.size()) caller.Add(node, parts, {});
  }

  static std::vector<Address> AddressesOf(Value value, const LoweredGraph& lowered) {
    std::vector<Address> addresses;
    for (const auto& placement : lowered.placements) {
      const Address address = placement.at(value);
      if (!absl::c_linear_search(addresses, address)) addresses.push_back(address);
    }
    return addresses;
  }

  const Provenance& provenance_;
  Outline outline_;
  absl::flat_hash_map<const Graph*, GraphPtr> outlined_;
  absl::flat_hash_map<const Node*, Values> parts_;
};

}  // namespace

absl::StatusOr<Outline> OutlineKernels(const Program& program) {
  return Outliner(program.provenance).Run();
}

}  // namespace jitc
