#include "formats/stablehlo/partition/partitioner.h"

#include <algorithm>
#include <map>
#include <tuple>
#include <utility>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "formats/stablehlo/partition/markers.h"
#include "formats/stablehlo/partition/tiled_builder.h"
#include "passes/specialize/specialize.h"

namespace jitc::stablehlo {
namespace {

using Array = TiledBuilder::Array;
using Arrays = std::vector<Array>;

struct Region {
  GraphPtr graph;
  Layout results;
  std::vector<bool> gathers;  // By parameter: whether it came as a tile, and was needed whole.
};

PartialLayout Exactly(const Layout& layout) { return {layout.begin(), layout.end()}; }

// What the graphs of one module share.
class Partitioner {
 public:
  explicit Partitioner(const Devices& devices) : devices_(devices) {}

  // A result that `results` leaves open is given as it is held, or as it is wanted if `is_entry`.
  absl::StatusOr<const Region*> Rewrite(const GraphPtr& graph, const Layout& parameters,
                                        const PartialLayout& results, bool is_entry = false);

  bool HasMarkers(const Graph& graph) {
    if (const auto known = has_markers_.find(&graph); known != has_markers_.end()) {
      return known->second;
    }
    const bool has = absl::c_any_of(
        graph.nodes(), [&](const Node& node) { return MarkerOf(node) || HasMarkers(node); });
    return has_markers_[&graph] = has;
  }

  bool HasMarkers(const Node& node) {
    return absl::c_any_of(node.regions,
                          [&](const GraphPtr& region) { return HasMarkers(*region); });
  }

  // Calls are inlined, and loops are tried with several layouts.
  absl::Status CountNodes(const Graph& graph) {
    constexpr int64_t kMaxNodes = 2 * kMaxInlinedSize;
    if ((node_count_ += std::ssize(graph.nodes())) <= kMaxNodes) return absl::OkStatus();
    return ResourceExhausted("partitioning the module takes more than {} ops", kMaxNodes);
  }

  const Devices& devices() const { return devices_; }

 private:
  const Devices& devices_;
  absl::flat_hash_map<const Graph*, bool> has_markers_;
  std::map<std::tuple<const Graph*, Layout, PartialLayout>, Region> regions_;
  int64_t node_count_ = 0;
};

// Builds one graph. Errors go to the builder.
class RegionPartitioner {
 public:
  RegionPartitioner(Partitioner& module, const Graph& graph)
      : module_(module), graph_(graph), tiles_(module.devices(), graph.name()) {}

  absl::StatusOr<Region> Build(const Layout& parameters, const PartialLayout& results,
                               bool is_entry) {
    Arrays arguments;
    for (size_t i = 0; i < parameters.size(); ++i) {
      const Value parameter = graph_.parameters()[i];
      b_.set_location(parameter.node->location);
      const TensorType tile = TileType(TilingOf(parameters[i]), parameter.type());
      arguments.push_back(tiles_.Join(b_.Parameter(tile, graph_.parameter_name(i)), parameters[i]));
    }
    const Arrays returned = Inline(graph_, arguments);
    JITC_RETURN_IF_ERROR(b_.status());
    Region region;
    for (size_t i = 0; i < returned.size(); ++i) {
      const int64_t natural = is_entry ? returned[i].wanted : returned[i].held();
      const bool fits = CheckTiling(TilingOf(natural), graph_.results()[i].type()).ok();
      region.results.push_back(results[i].value_or(fits ? natural : 0));
    }
    JITC_ASSIGN_OR_RETURN(region.graph, b_.Finish(Cut(returned, region.results)));
    for (size_t i = 0; i < parameters.size(); ++i) {
      region.gathers.push_back(arguments[i].held() != parameters[i]);
    }
    return region;
  }

 private:
  const Tiling* TilingOf(int64_t number) const { return module_.devices().tiling(number).get(); }

  Values Cut(const Arrays& arrays, const Layout& layout) {
    Values tiles;
    for (size_t i = 0; i < arrays.size(); ++i) tiles.push_back(tiles_.Cut(arrays[i], layout[i]));
    return tiles;
  }

  Arrays Join(ValueSpan tiles, const Layout& layout) {
    Arrays arrays;
    for (size_t i = 0; i < layout.size() && b_.ok(); ++i) {
      arrays.push_back(tiles_.Join(tiles[i], layout[i]));
    }
    return arrays;
  }

  // Null after an error.
  const Region* Rewrite(const GraphPtr& graph, const Layout& parameters,
                        const PartialLayout& results) {
    const absl::StatusOr<const Region*> region =
        b_.ok() ? module_.Rewrite(graph, parameters, results) : b_.status();
    if (!region.ok()) b_.Fail(region.status());
    return region.value_or(nullptr);
  }

  Arrays Inline(const Graph& graph, const Arrays& arguments) {
    if (const absl::Status limit = module_.CountNodes(graph); !limit.ok()) b_.Fail(limit);
    Arrays arrays(graph.value_count());
    const auto arrays_of = [&](ValueSpan values) {
      Arrays list;
      for (const Value value : values) list.push_back(arrays[value.id()]);
      return list;
    };
    for (size_t i = 0; i < arguments.size(); ++i) arrays[graph.parameters()[i].id()] = arguments[i];
    for (const Node& node : graph.nodes()) {
      if (!b_.ok()) break;
      if (node.op == Op::kParameter) continue;
      b_.set_location(node.location);
      const Arrays results = Visit(node, arrays_of(node.operands));
      if (b_.ok()) absl::c_copy(results, arrays.begin() + node.first_value_id);
    }
    return arrays_of(graph.results());
  }

  Arrays Visit(const Node& node, const Arrays& operands) {
    if (const std::optional<Marker> marker = MarkerOf(node)) return {Replace(*marker, operands[0])};
    const auto is_plain = [](Array array) { return array.held() == 0 && array.wanted == 0; };
    if (absl::c_all_of(operands, is_plain) && !module_.HasMarkers(node)) {
      return OnWholeArrays(node, operands);
    }
    switch (node.op) {
      case Op::kCall:  // A call that says how it is differentiated must stay.
        if (node.attrs.Flag(Attr::kDerivative)) break;
        return Inline(*node.regions[0], operands);
      case Op::kCase:
      case Op::kIf:
        return Branch(node, operands);
      case Op::kOptimizationBarrier:
        return Barrier(node, operands);
      case Op::kWhile:
        return Loop(node, operands);
      default:
        break;
    }
    const auto like_result = [&](Value operand) { return operand.dims() == node.dims(); };
    if (node.info().Has(kElementwise) && node.type().is_static() &&
        absl::c_all_of(node.operands, like_result)) {
      return Elementwise(node, operands);
    }
    return OnWholeArrays(node, operands);
  }

  Array Replace(Marker marker, Array x) {
    if (marker.kind == Marker::kHint) return {x.holding, marker.tiling};
    if (marker.kind == Marker::kCut) return tiles_.Join(tiles_.Cut(x, marker.tiling), 0);
    return tiles_.Join(tiles_.Cut(x, 0), marker.tiling);
  }

  Arrays OnWholeArrays(const Node& node, const Arrays& operands) {
    std::vector<GraphPtr> regions = node.regions;
    for (GraphPtr& graph : regions) {
      if (!module_.HasMarkers(*graph)) continue;
      const Region* region = Rewrite(graph, Layout(graph->parameters().size()),
                                     Exactly(Layout(graph->results().size())));
      if (region == nullptr) return {};
      graph = region->graph;
    }
    const Values whole = Cut(operands, Layout(operands.size()));
    return Join(b_.Clone(node, whole, std::move(regions)), Layout(node.result_count()));
  }

  Arrays Elementwise(const Node& node, const Arrays& operands) {
    int64_t tiling = 0;
    int64_t wanted = 0;
    for (const Array operand : operands) {
      if (tiling == 0) tiling = operand.held();
      if (wanted == 0) wanted = operand.wanted;
    }
    const Value result = b_.Clone(node, Cut(operands, Layout(operands.size(), tiling)))[0];
    return {{tiles_.Join(result, tiling).holding, wanted}};
  }

  Arrays Barrier(const Node& node, const Arrays& operands) {
    Layout layout;
    for (const Array operand : operands) layout.push_back(operand.held());
    Arrays results = Join(b_.Clone(node, Cut(operands, layout)), layout);
    for (size_t i = 0; i < results.size(); ++i) results[i].wanted = operands[i].wanted;
    return results;
  }

  // Only what has one static type on both sides of a region's boundary crosses it as a tile.
  static void KeepWhereTypesAgree(Layout& layout, ValueSpan outer, ValueSpan inner) {
    for (size_t i = 0; i < layout.size(); ++i) {
      if (!outer[i].type().is_static() || outer[i].type() != inner[i].type()) layout[i] = 0;
    }
  }

  Arrays Branch(const Node& node, const Arrays& operands) {
    Layout arguments;
    for (size_t i = 1; i < operands.size(); ++i) arguments.push_back(operands[i].held());
    for (const GraphPtr& branch : node.regions) {
      KeepWhereTypesAgree(arguments, ValueSpan(node.operands).subspan(1), branch->parameters());
    }
    Layout results(node.result_count());
    for (const GraphPtr& branch : node.regions) {
      const Region* trial = Rewrite(branch, arguments, PartialLayout(results.size()));
      if (trial == nullptr) return {};
      for (size_t i = 0; i < results.size(); ++i) {
        if (results[i] == 0) results[i] = trial->results[i];
      }
    }
    for (const GraphPtr& branch : node.regions) {
      KeepWhereTypesAgree(results, node.regions[0]->results(), branch->results());
    }
    std::vector<GraphPtr> branches;
    for (const GraphPtr& branch : node.regions) {
      const Region* region = Rewrite(branch, arguments, Exactly(results));
      if (region == nullptr) return {};
      branches.push_back(region->graph);
    }
    arguments.insert(arguments.begin(), 0);  // The selector.
    return Join(b_.Clone(node, Cut(operands, arguments), std::move(branches)), results);
  }

  // The state is tiled as the body leaves it, but what each step would gather is kept whole.
  Arrays Loop(const Node& node, const Arrays& operands) {
    const GraphPtr& condition = node.regions[0];
    const GraphPtr& body = node.regions[1];
    const auto admissible = [&](Layout layout) {
      for (const Values* inner :
           {&condition->parameters(), &body->parameters(), &body->results()}) {
        KeepWhereTypesAgree(layout, node.operands, *inner);
      }
      return layout;
    };
    Layout state;
    for (const Array operand : operands) state.push_back(operand.held());
    const Region* step = Rewrite(body, admissible(state), PartialLayout(state.size()));
    if (step == nullptr) return {};
    const Layout made = admissible(step->results);
    state = made;
    const Region* test = nullptr;
    for (const bool is_trial : {true, false}) {
      step = Rewrite(body, state, Exactly(state));
      test = Rewrite(condition, state, {0});
      if (!b_.ok()) return {};
      for (size_t i = 0; is_trial && i < state.size(); ++i) {
        if (step->gathers[i] || test->gathers[i]) state[i] = 0;
      }
    }
    Arrays results = Join(b_.Clone(node, Cut(operands, state), {test->graph, step->graph}), state);
    for (size_t i = 0; i < results.size(); ++i) {
      results[i].wanted = made[i] != 0 ? made[i] : operands[i].wanted;
    }
    return results;
  }

  Partitioner& module_;
  const Graph& graph_;
  TiledBuilder tiles_;
  Builder& b_ = tiles_.builder();
};

absl::StatusOr<const Region*> Partitioner::Rewrite(const GraphPtr& graph, const Layout& parameters,
                                                   const PartialLayout& results, bool is_entry) {
  auto key = std::tuple(graph.get(), parameters, results);
  if (const auto done = regions_.find(key); done != regions_.end()) return &done->second;
  JITC_ASSIGN_OR_RETURN(Region region,
                        RegionPartitioner(*this, *graph).Build(parameters, results, is_entry));
  // To ask for the results as they came out is to ask for this graph again.
  if (!is_entry) regions_.try_emplace({graph.get(), parameters, Exactly(region.results)}, region);
  return &regions_.try_emplace(std::move(key), std::move(region)).first->second;
}

}  // namespace

absl::StatusOr<Partitioned> Partition(const Devices& devices, const GraphPtr& graph,
                                      const Layout& parameters, const PartialLayout& results) {
  Partitioner partitioner(devices);
  JITC_ASSIGN_OR_RETURN(const Region* entry,
                        partitioner.Rewrite(graph, parameters, results, /*is_entry=*/true));
  return Partitioned{entry->graph, entry->results};
}

}  // namespace jitc::stablehlo
