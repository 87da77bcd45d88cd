#include "capi/nesting.h"

#include <atomic>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"
#include "absl/container/flat_hash_set.h"

#include "capi/editor.h"

namespace jitc::capi {
namespace {

// `region`, whose last parameters are the `own` ones among `all`, as a graph that takes `all` in
// their place. A loop's body returns them too.
absl::StatusOr<GraphPtr> TakingAll(const Graph& region, absl::Span<const size_t> own, ValueSpan all,
                                   bool is_body) {
  Builder b(region.name());
  Values arguments;
  for (int i = 0; i + own.size() < region.parameters().size(); ++i) {
    arguments.push_back(b.Parameter(region.parameters()[i].type(), region.parameter_name(i)));
  }
  Values passed;
  for (const Value value : all) passed.push_back(b.Parameter(value.type()));
  for (const size_t position : own) arguments.push_back(passed[position]);
  Values results = b.Inline(region, arguments);
  if (is_body) results.insert(results.end(), passed.begin(), passed.end());
  return b.Finish(results);
}

}  // namespace

uint64_t NewGraphId() {
  static std::atomic<uint64_t> next = 0;
  return next.fetch_add(1, std::memory_order_relaxed);
}

absl::StatusOr<GraphPtr> WithCapturesLast(const GraphPtr& graph, const Nesting& nesting) {
  if (nesting.captures.empty()) return graph;
  absl::flat_hash_set<Value> captured;
  for (const auto& [key, parameter] : nesting.parameters) captured.insert(parameter);
  Builder b(graph->name());
  Values arguments(graph->parameters().size());
  for (const bool is_capture : {false, true}) {
    for (int i = 0; i < arguments.size(); ++i) {
      const Value parameter = graph->parameters()[i];
      if (captured.contains(parameter) != is_capture) continue;
      arguments[i] = b.Parameter(parameter.type(), graph->parameter_name(i));
    }
  }
  return b.Finish(b.Inline(*graph, arguments));
}

Value Editor::Reach(const Capture& capture) {
  Nesting& nesting = graph_.nesting;
  if (capture.owner == nesting.id) return capture.value;
  if (!absl::c_linear_search(nesting.outer, capture.owner)) {
    Fail(InvalidArgument("a region uses values of a graph that is not this one, nor around it"));
    return {};
  }
  const auto node = reinterpret_cast<uintptr_t>(capture.value.node);
  Value& parameter = nesting.parameters[{capture.owner, node, capture.value.index}];
  if (!parameter) {
    parameter = builder().Parameter(capture.type);
    nesting.captures.push_back(capture);
  }
  return parameter;
}

std::vector<GraphPtr> Editor::CloseRegions(Op op, absl::Span<const jitc_graph* const> regions,
                                           Values& operands) {
  if (!Require(regions.data(), regions.size(), "a list of regions")) return {};
  std::vector<GraphPtr> graphs;
  Values captured;
  absl::flat_hash_map<Value, size_t> position_of;
  std::vector<std::vector<size_t>> positions;
  for (const jitc_graph* region : regions) {
    if (!Require(region, 1, "a region")) return {};
    graphs.push_back(Checked(FinishedRegion(region)));
    if (!ok()) return {};
    positions.emplace_back();
    for (const Capture& capture : region->nesting.captures) {
      const auto [entry, is_new] = position_of.try_emplace(Reach(capture), captured.size());
      if (is_new) captured.push_back(entry->first);
      positions.back().push_back(entry->second);
    }
  }
  for (size_t i = 0; i < graphs.size() && !captured.empty() && ok(); ++i) {
    graphs[i] = Checked(TakingAll(*graphs[i], positions[i], captured, op == Op::kWhile && i == 1));
  }
  operands.insert(operands.end(), captured.begin(), captured.end());
  return graphs;
}

Values Editor::AddControlFlow(Op op, Values operands, absl::Span<const jitc_graph* const> regions,
                              Attributes attrs) {
  const size_t count = operands.size();
  std::vector<GraphPtr> graphs = CloseRegions(op, regions, operands);
  Values results = Add(op, operands, std::move(attrs), std::move(graphs));
  if (op == Op::kWhile) results.resize(count);
  return results;
}

}  // namespace jitc::capi
