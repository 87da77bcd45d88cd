#include "graph/builder.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/hash/hash.h"
#include "llvm/Support/MathExtras.h"

#include "graph/narrow_ops.h"
#include "graph/shape_rules/shape_rules.h"
#include "support/memory_reserve.h"

namespace jitc {
namespace {

// No op has more results than it has operands, or region results, or three.
Values NullResults(ValueSpan operands, const std::vector<GraphPtr>& regions) {
  size_t count = std::max<size_t>(operands.size(), 3);
  for (const GraphPtr& region : regions) {
    if (region != nullptr) count = std::max(count, region->results().size());
  }
  return Values(count);
}

Values ResultsOf(const Node& node) {
  Values results(node.result_count());
  for (int i = 0; i < node.result_count(); ++i) results[i] = node.result(i);
  return results;
}

bool HasScalarsToBroadcast(Op op, ValueSpan operands) {
  return (op == Op::kSelect || op == Op::kClamp) && operands.size() == 3 &&
         operands[1].rank() > 0 && (operands[0].rank() == 0 || operands[2].rank() == 0);
}

bool HasMixedFactors(Op op, ValueSpan operands, const Attributes& attrs) {
  return (op == Op::kDotGeneral || op == Op::kConvolution) && operands.size() == 2 &&
         operands[0].dtype() != operands[1].dtype() && attrs.Has(Attr::kDType);
}

size_t HashNode(size_t hash, const Node& node) {
  hash = absl::HashOf(hash, node.op, node.attrs.Hash());
  // The types of other nodes follow from these.
  if (node.op == Op::kParameter) hash = absl::HashOf(hash, node.type());
  for (Value operand : node.operands) hash = absl::HashOf(hash, operand.id());
  for (const GraphPtr& region : node.regions) hash = absl::HashOf(hash, region->structural_hash());
  return hash;
}

}  // namespace

Builder::Builder(std::string name) : graph_(std::make_shared<Graph>()) {
  graph_->name_ = std::move(name);
}

Value Builder::Fail(const absl::Status& error) {
  if (ok()) status_ = WithLocation(error, location_);
  return {};
}

bool Builder::CheckOwned(std::string_view user, ValueSpan values) {
  const std::deque<Node>& nodes = graph_->nodes_;
  for (size_t i = 0; i < values.size() && ok(); ++i) {
    const auto [node, index] = values[i];
    if (node == nullptr || index < 0 || index >= node->result_count()) {
      Fail(InvalidArgument("{}: operand {} is not a value", user, i));
    } else if (node->id >= nodes.size() || &nodes[node->id] != node) {
      Fail(InvalidArgument("{}: operand {} belongs to another graph", user, i));
    }
  }
  return ok();
}

// Spells out the conversions that some ops imply, so that no later stage has to know of them.
Values Builder::ConformOperands(Op op, ValueSpan operands, const Attributes& attrs) {
  Values conformed(operands.begin(), operands.end());
  if (op == Op::kSelect || op == Op::kClamp) {
    if (operands[0].rank() == 0) conformed[0] = BroadcastLike(operands[0], operands[1]);
    if (op == Op::kClamp && operands[2].rank() == 0) {
      conformed[2] = BroadcastLike(operands[2], operands[1]);
    }
  } else {
    for (Value& factor : conformed) {
      factor = Apply(Op::kConvert, {factor}, {{Attr::kDType, attrs.Int(Attr::kDType)}});
    }
  }
  return conformed;
}

Node& Builder::Append(Op op, ValueSpan operands, Types types) {
  ThrowIfMemoryIsShort();
  Node& node = graph_->nodes_.emplace_back();
  node.op = op;
  node.id = graph_->nodes_.size() - 1;
  node.first_value_id = graph_->value_count_;
  node.operands.assign(operands.begin(), operands.end());
  node.types = std::move(types);
  graph_->value_count_ += node.result_count();
  return node;
}

Values Builder::Add(Op op, ValueSpan operands, Attributes attrs, std::vector<GraphPtr> regions) {
  if (!CheckOwned(Name(op), operands)) return NullResults(operands, regions);
  Values conformed;
  if (HasScalarsToBroadcast(op, operands) || HasMixedFactors(op, operands, attrs)) {
    conformed = ConformOperands(op, operands, attrs);
    if (!ok()) return NullResults(operands, regions);
    operands = conformed;
  }
  absl::StatusOr<Types> types = InferResultTypes(op, operands, attrs, regions);
  if (!types.ok()) {
    Fail(types.status());
    return NullResults(operands, regions);
  }
  if (absl::c_any_of(operands, [](Value x) { return IsNarrow(x.dtype()); }) ||
      absl::c_any_of(*types, [](const TensorType& type) { return IsNarrow(type.dtype); })) {
    if (std::optional<Values> results = AddWidened(*this, op, operands, attrs, regions, *types))
      return *std::move(results);
  }
  Node& node = Append(op, operands, *std::move(types));
  node.attrs = std::move(attrs);
  node.regions = std::move(regions);
  node.location = location_;
  return ResultsOf(node);
}

Value Builder::Apply(Op op, ValueSpan operands, Attributes attrs, std::vector<GraphPtr> regions) {
  const Values results = Add(op, operands, std::move(attrs), std::move(regions));
  if (results.size() == 1) return results[0];
  if (!ok()) return {};
  return Fail(InvalidArgument("{} has {} results, where one is needed", Name(op), results.size()));
}

Values Builder::Clone(const Node& node, ValueSpan operands) {
  return Clone(node, operands, node.regions);
}

Values Builder::Clone(const Node& node, ValueSpan operands, std::vector<GraphPtr> regions) {
  if (node.op == Op::kParameter) return {Parameter(node.type())};
  if (!CheckOwned(Name(node.op), operands)) return Values(node.result_count());
  const Location& location = node.location.known() ? node.location : location_;
  const auto same_type = [](Value a, Value b) { return a.type() == b.type(); };
  // What the shape rule accepted once, it would accept again.
  if (regions == node.regions && absl::c_equal(operands, node.operands, same_type)) {
    Node& copy = Append(node.op, operands, node.types);
    copy.attrs = node.attrs;
    copy.regions = std::move(regions);
    copy.location = location;
    return ResultsOf(copy);
  }
  Location outer = std::exchange(location_, Location(location));
  Values results = Add(node.op, operands, node.attrs, std::move(regions));
  location_ = std::move(outer);
  if (!ok()) results.resize(node.result_count());
  return results;
}

Values Builder::Inline(const Graph& graph, ValueSpan arguments) {
  if (CheckOwned("inline", arguments) && arguments.size() != graph.parameters().size()) {
    Fail(InvalidArgument("the number of arguments must be {}, but is {}", graph.parameters().size(),
                         arguments.size()));
  }
  if (!ok()) return Values(graph.results().size());
  std::vector<Value> copies(graph.value_count());
  const auto copies_of = [&](ValueSpan values) {
    Values mapped;
    for (Value value : values) mapped.push_back(copies[value.id()]);
    return mapped;
  };
  for (size_t i = 0; i < arguments.size(); ++i) copies[graph.parameters()[i].id()] = arguments[i];
  for (const Node& node : graph.nodes()) {
    if (node.op == Op::kParameter) continue;
    absl::c_copy(Clone(node, copies_of(node.operands)), copies.begin() + node.first_value_id);
  }
  return copies_of(graph.results());
}

Value Builder::Parameter(TensorType type, std::string name) {
  if (!ok()) return {};
  if (const absl::Status status = CheckType(type); !status.ok()) return Fail(status);
  Node& node = Append(Op::kParameter, {}, {std::move(type)});
  node.location = location_;
  graph_->parameters_.push_back(node.result());
  graph_->parameter_names_.push_back(std::move(name));
  return node.result();
}

absl::StatusOr<GraphPtr> Builder::Finish(ValueSpan results) {
  if (!CheckOwned("return", results)) return status_;
  Graph& graph = *graph_;
  graph.results_.assign(results.begin(), results.end());
  size_t hash = 0;
  uint64_t size = graph.nodes_.size();
  for (const Node& node : graph.nodes_) {
    hash = HashNode(hash, node);
    for (const GraphPtr& region : node.regions) {
      size = llvm::SaturatingAdd<uint64_t>(size, region->expanded_size());
      graph.nesting_depth_ = std::max(graph.nesting_depth_, region->nesting_depth() + 1);
    }
  }
  for (Value result : results) hash = absl::HashOf(hash, result.id());
  graph.structural_hash_ = hash;
  graph.expanded_size_ = std::min<uint64_t>(size, INT64_MAX);
  status_ = absl::InvalidArgumentError("the graph is already finished");
  return graph_;
}

}  // namespace jitc
