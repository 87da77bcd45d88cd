#include "test/random/shrink.h"

#include <algorithm>
#include <functional>
#include <optional>

#include "fmt/ranges.h"

#include "formats/stablehlo/printer.h"
#include "passes/rewriter.h"
#include "reference/interpreter.h"
#include "test/random/bounds.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

// What stands for the results of a node, given its operands. Empty: the edit does not apply.
using Edit = std::function<Values(Builder&, const Node&, ValueSpan)>;

std::vector<bool> NeededNodes(const Graph& graph, ValueSpan results) {
  std::vector<bool> needed(graph.nodes().size());
  for (const Value result : results) needed[result.node->id] = true;
  for (int id = std::ssize(needed) - 1; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const Value operand : graph.nodes()[id].operands) needed[operand.node->id] = true;
  }
  return needed;
}

// A copy without unused nodes. The compiler's own pass could be what is at fault.
GraphPtr Pruned(const GraphPtr& region) {
  const std::vector<bool> needed = NeededNodes(*region, region->results());
  Builder b;
  return Unwrap(b.Finish(
      Replay(b, *region, CopyParameters(b, *region), [&](const Node& node, ValueSpan operands) {
        if (!needed[node.id]) return Values(node.result_count());
        std::vector<GraphPtr> regions = node.regions;
        for (GraphPtr& inner : regions) inner = Pruned(inner);
        return b.Clone(node, operands, std::move(regions));
      })));
}

// The part of the case that `results` need. The values of `frozen`, if given, become inputs.
Case Excerpt(const Case& whole, const Values& results, const Node* frozen = nullptr) {
  const Graph& graph = *whole.graph;
  const std::vector<bool> needed = NeededNodes(graph, results);
  Case part = {
      .options = whole.options, .dynamic_shapes = whole.dynamic_shapes, .variety = whole.variety};
  Builder b;
  ValueMap map(graph);
  const auto add_input = [&](Value old, const Literal& value) {
    map[old] = b.Parameter(value.type());
    part.inputs.push_back(value);
  };
  for (size_t i = 0; i < whole.inputs.size(); ++i) {
    if (needed[graph.parameters()[i].node->id]) add_input(graph.parameters()[i], whole.inputs[i]);
  }
  for (const Node& node : graph.nodes()) {
    if (!needed[node.id] || node.op == Op::kParameter) continue;
    if (&node != frozen) {
      map.SetResults(node, b.Clone(node, map[node.operands]));
      continue;
    }
    for (int i = 0; i < node.result_count(); ++i) {
      const Case source = Excerpt(whole, {node.result(i)});
      add_input(node.result(i), Unwrap(Interpret(*source.graph, source.inputs))[0]);
    }
  }
  part.options.donations.clear();
  for (const auto [old_parameter, old_result] : whole.options.donations) {
    const Values& parameters = b.graph().parameters();
    const int32_t parameter =
        std::ranges::find(parameters, map[graph.parameters()[old_parameter]]) - parameters.begin();
    const int32_t result =
        std::ranges::find(results, graph.results()[old_result]) - results.begin();
    if (parameter < parameters.size() && result < results.size() &&
        std::ranges::count(part.options.donations, result, &Donation::result) == 0) {
      part.options.donations.push_back({parameter, result});
    }
  }
  part.graph = Pruned(Unwrap(b.Finish(map[results])));
  return part;
}

// Gives each result the first operand of its type, from `first` on.
Edit Bypass(size_t first) {
  return [first](Builder&, const Node& node, ValueSpan operands) {
    Values results;
    for (const TensorType& type : node.types) {
      const auto others = operands.subspan(std::min(first + results.size(), operands.size()));
      const auto* found = std::ranges::find(others, type, &Value::type);
      if (found == others.end()) return Values();
      results.push_back(*found);
    }
    return results;
  };
}

// Runs a branch, a callee or a loop's body just once.
Edit Unwrapping(size_t region) {
  return [region](Builder& b, const Node& node, ValueSpan operands) {
    if (!node.info().Has(kControlFlow) || node.op == Op::kMap || region >= node.regions.size() ||
        (node.op == Op::kWhile && region == 0)) {
      return Values();
    }
    return b.Inline(*node.regions[region],
                    operands.last(node.regions[region]->parameters().size()));
  };
}

Values Counting(Builder& b, const Node& node, ValueSpan) {
  Values results;
  for (const TensorType& type : node.types) {
    results.push_back(type.rank() > 0 && type.dtype != DType::kBool ? b.Iota(type, type.rank() - 1)
                                                                    : b.SplatInt(type, 1));
  }
  return results;
}

// Edits the node that `countdown` reaches 0 at. Combiners and comparators must stay lawful.
GraphPtr Edited(const GraphPtr& graph, const Edit& edit, int64_t& countdown) {
  Builder b;
  return Unwrap(b.Finish(
      Replay(b, *graph, CopyParameters(b, *graph), [&](const Node& node, ValueSpan operands) {
        if (countdown-- == 0) {
          if (Values results = edit(b, node, operands); !results.empty()) return results;
        }
        std::vector<GraphPtr> regions = node.regions;
        for (GraphPtr& region : regions) {
          if (node.info().Has(kControlFlow)) region = Edited(region, edit, countdown);
        }
        return b.Clone(node, operands, std::move(regions));
      })));
}

// Every accepted change lowers it, so shrinking ends.
int64_t Weight(const Graph& graph) {
  int64_t weight = std::ssize(graph.results());
  for (const Node& node : graph.nodes()) {
    weight += node.op == Op::kParameter ? 1 : node.operands.empty() ? 2 : 8;
    for (const GraphPtr& region : node.regions) weight += Weight(*region);
  }
  return weight;
}

class Shrinker {
 public:
  Shrinker(Case subject, absl::FunctionRef<bool(const Case&)> fails)
      : best_(std::move(subject)), fails_(fails) {}

  Case Run() {
    while (ChangeResults() || FreezeNodes() || EditNodes()) {
    }
    Simplify([](Case& c) { c.variety = {}; });
    Simplify([](Case& c) { c.variety.has_strides = false; });
    Simplify([](Case& c) { c.variety.source = SizeSource::kShape; });
    Simplify([](Case& c) { c.dynamic_shapes = false; });
    Simplify([](Case& c) { c.options.backend.fast_compile = false; });
    Simplify([](Case& c) { c.options.backend.tf32 = false; });
    Simplify([](Case& c) { c.options.donations.clear(); });
    Simplify([](Case& c) { c.options.default_alignment = 1; });
    return best_;
  }

 private:
  bool Try(const Case& rough) {
    Case candidate = Excerpt(rough, rough.graph->results());
    if (Weight(*candidate.graph) >= Weight(*best_.graph)) return false;
    try {
      BoundResults(*candidate.graph, candidate.inputs);
    } catch (const std::exception&) {
      return false;  // The edit made a loop endless.
    }
    if (!fails_(candidate)) return false;
    best_ = std::move(candidate);
    return true;
  }

  void Simplify(void (*change)(Case&)) {
    Case candidate = best_;
    change(candidate);
    if (fails_(candidate)) best_ = std::move(candidate);
  }

  // Returns just one value, the earlier the better, or all results but one.
  bool ChangeResults() {
    for (const Node& node : best_.graph->nodes()) {
      for (int i = 0; i < node.result_count() && !node.operands.empty(); ++i) {
        if (Try(Excerpt(best_, {node.result(i)}))) return true;
      }
    }
    const Values& results = best_.graph->results();
    for (size_t i = 0; i < results.size() && results.size() > 1; ++i) {
      Values others = results;
      others.erase(others.begin() + i);
      if (Try(Excerpt(best_, others))) return true;
    }
    return false;
  }

  // The later the node, the more goes with it.
  bool FreezeNodes() {
    const auto& nodes = best_.graph->nodes();
    return std::any_of(nodes.rbegin(), nodes.rend(), [&](const Node& node) {
      return node.op != Op::kParameter && Try(Excerpt(best_, best_.graph->results(), &node));
    });
  }

  bool EditNodes() {
    bool has_changed = false;
    for (const Edit& edit :
         {Unwrapping(0), Unwrapping(1), Unwrapping(2), Bypass(0), Bypass(1), Edit(Counting)}) {
      for (int64_t position = best_.graph->expanded_size(); position >= 0; --position) {
        Case candidate = best_;
        int64_t countdown = position;
        candidate.graph = Edited(best_.graph, edit, countdown);
        has_changed |= Try(candidate);
      }
    }
    return has_changed;
  }

  Case best_;
  absl::FunctionRef<bool(const Case&)> fails_;
};

}  // namespace

Case Shrink(Case subject, absl::FunctionRef<bool(const Case&)> fails) {
  return Shrinker(std::move(subject), fails).Run();
}

int OpCount(const Graph& graph) {
  int count = 0;
  AnyNode(graph, [&](const Node& node) { return count += !node.operands.empty(), false; });
  return count;
}

std::string PrintCase(const Case& subject) {
  const CompileOptions& options = subject.options;
  std::string text;
  if (options.default_alignment > 1)
    text += fmt::format("// Arrays are aligned to {} bytes.\n", options.default_alignment);
  if (options.backend.fast_compile) text += "// It is compiled with fast_compile.\n";
  if (options.backend.tf32) text += "// It is compiled with tf32.\n";
  if (options.backend.deterministic_scatter) text += "// Scatters are deterministic.\n";
  for (const auto [parameter, result] : options.donations) {
    text += fmt::format("// Input {} is donated to result {}.\n", parameter, result);
  }
  if (const Variety& variety = subject.variety; !variety.empty()) {
    constexpr std::string_view kSources[] = {"a shape", "a bounded shape", "a mask", "a slice",
                                             "a pad"};
    text += fmt::format("// It fails as a function of the unknown sizes {}, the first from {}.\n",
                        variety.unknown_sizes, kSources[static_cast<int>(variety.source)]);
  }
  Builder b;
  Values inputs;
  for (const Literal& input : subject.inputs) inputs.push_back(b.Constant(input));
  if (!inputs.empty()) inputs = b.Add(Op::kOptimizationBarrier, inputs);
  const GraphPtr graph = subject.dynamic_shapes ? WithDynamicShapes(subject.graph) : subject.graph;
  return text + PrintStableHlo(*Unwrap(b.Finish(b.Inline(*graph, inputs))), {.locations = false});
}

}  // namespace jitc::random
