#include "passes/specialize/stages.h"

#include <algorithm>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"

#include "graph/builder.h"
#include "graph/exchanges.h"
#include "passes/rewriter.h"
#include "passes/specialize/size_values.h"
#include "passes/specialize/specialize.h"
#include "passes/specialize/static_forms.h"
#include "support/status.h"

namespace jitc {
namespace {

// A slice is no longer than its operand, so it needs no second stage.
bool MakesAnySize(const Node& node) {
  constexpr Op kBounded[] = {Op::kCompress, Op::kDynamicGather, Op::kRealDynamicSlice};
  return node.info().Has(kDynamicShape) && !absl::c_linear_search(kBounded, node.op) &&
         !std::ranges::all_of(node.types, &TensorType::is_static);
}

Values InlineCalls(Builder& b, const Graph& graph, ValueSpan arguments) {
  return Replay(b, graph, arguments, [&](const Node& node, ValueSpan operands) {
    return node.op == Op::kCall ? InlineCalls(b, *node.regions[0], operands)
                                : b.Clone(node, operands);
  });
}

class Splitter {
 public:
  Splitter(const Graph& graph, const std::vector<bool>& is_static)
      : graph_(graph), has_data_(graph.nodes().size()), is_early_(graph.nodes().size()) {
    for (size_t i = 0; i < is_static.size(); ++i)
      has_data_[graph.parameters()[i].node->id] = !is_static[i];
    for (const Node& node : graph.nodes()) {
      if (node.op == Op::kParameter || node.op == Op::kGetDimensionSize) continue;
      has_data_[node.id] =
          absl::c_any_of(node.operands, [&](Value x) { return has_data_[x.node->id]; });
    }
  }

  absl::StatusOr<Stages> Run() {
    FindNumbers();
    if (numbers_.empty()) return Stages();
    if (AnyNode(graph_, HasEffect)) {
      return Unimplemented(
          "a graph that uses a channel or a collective cannot have a size that depends on data and "
          "has no bound");
    }
    for (const Value number : numbers_) is_early_[number.node->id] = true;
    for (const Node& node : llvm::reverse(graph_.nodes())) {
      for (const Value operand : node.operands)
        is_early_[operand.node->id] = is_early_[operand.node->id] || is_early_[node.id];
    }
    Stages stages;
    JITC_ASSIGN_OR_RETURN(stages.second, Second());
    JITC_ASSIGN_OR_RETURN(stages.first, First());
    return stages;
  }

 private:
  // Where data enter the arithmetic on sizes, unless that waits for another such place.
  void FindNumbers() {
    std::vector<bool> is_size(graph_.value_count());
    for (const Node& node : llvm::reverse(graph_.nodes())) {
      ValueSpan sizes;
      if (MakesAnySize(node)) sizes = SizeOperands(node, node.operands);
      if (IsSizeArithmetic(node) && is_size[node.result().id()]) sizes = node.operands;
      for (const Value size : sizes) is_size[size.id()] = true;
    }
    std::vector<bool> waits(graph_.nodes().size());
    for (const Node& node : graph_.nodes()) {
      waits[node.id] = absl::c_any_of(node.operands, [&](Value x) {
        return waits[x.node->id] || absl::c_linear_search(numbers_, x);
      });
      if (waits[node.id] || !has_data_[node.id] || IsSizeArithmetic(node)) continue;
      for (int i = 0; i < node.result_count(); ++i) {
        if (is_size[node.result(i).id()] && node.types[i].is_static())
          numbers_.push_back(node.result(i));
      }
    }
  }

  absl::StatusOr<GraphPtr> First() const {
    Builder b(graph_.name());
    ValueMap map(graph_);
    const Values parameters = CopyParameters(b, graph_);
    for (size_t i = 0; i < parameters.size(); ++i) map[graph_.parameters()[i]] = parameters[i];
    for (const Node& node : graph_.nodes()) {
      if (node.op != Op::kParameter && is_early_[node.id])
        map.SetResults(node, b.Clone(node, std::as_const(map)[node.operands]));
    }
    Values numbers;
    for (const Value number : numbers_) {
      numbers.push_back(
          b.Reshape(b.Convert(map[number], DType::kI64), {number.type().element_count()}));
    }
    Values results = std::as_const(map)[passed_];
    results.insert(results.begin(), b.Concatenate(numbers, 0));
    return b.Finish(results);
  }

  // What has no data in it is made again, so that it is still seen to be a size or a constant.
  absl::StatusOr<GraphPtr> Second() {
    const auto is_made = [&](const Node& node) {
      return !is_early_[node.id] || !has_data_[node.id];
    };
    std::vector<bool> is_used(graph_.value_count());
    std::vector<bool> is_live(graph_.nodes().size());
    for (const Value result : graph_.results()) is_used[result.id()] = true;
    for (const Node& node : llvm::reverse(graph_.nodes())) {
      is_live[node.id] = node.op == Op::kShapeAssertion;
      for (int i = 0; i < node.result_count(); ++i)
        is_live[node.id] = is_live[node.id] || is_used[node.result(i).id()];
      if (!is_live[node.id] || !is_made(node)) continue;
      for (const Value operand : node.operands) is_used[operand.id()] = true;
    }

    Builder b(graph_.name());
    ValueMap map(graph_);
    const Values parameters = CopyParameters(b, graph_);
    for (size_t i = 0; i < parameters.size(); ++i) map[graph_.parameters()[i]] = parameters[i];
    for (const Value number : numbers_) {
      Values parts;
      for (int64_t i = 0; i < number.type().element_count(); ++i) {
        const Value carrier = b.Parameter({DType::kBool, {kUnknownDim, kUnknownDim, 0}});
        parts.push_back(
            b.Apply(Op::kSubtract, {b.DimensionSize(carrier, 0), b.DimensionSize(carrier, 1)}));
      }
      map[number] = b.Convert(b.Reshape(b.Concatenate(parts, 0), number.dims()), number.dtype());
    }
    for (const Node& node : graph_.nodes()) {
      if (node.op == Op::kParameter || !is_live[node.id]) continue;
      if (is_made(node)) map.SetResults(node, b.Clone(node, std::as_const(map)[node.operands]));
      for (int i = 0; i < node.result_count(); ++i) {
        if (!map[node.result(i)] && is_used[node.result(i).id()]) {
          map[passed_.emplace_back(node.result(i))] = b.Parameter(node.types[i]);
        }
      }
    }
    return b.Finish(std::as_const(map)[graph_.results()]);
  }

  const Graph& graph_;
  std::vector<bool> has_data_;  // By node, as is the next.
  std::vector<bool> is_early_;
  Values numbers_;
  Values passed_;
};

}  // namespace

bool MayNeedStages(const Graph& graph) {
  return graph.expanded_size() <= kMaxInlinedSize && AnyNode(graph, MakesAnySize);
}

absl::StatusOr<Stages> SplitIntoStages(const Graph& graph, const std::vector<bool>& is_static) {
  Builder b(graph.name());
  const absl::StatusOr<GraphPtr> flat = b.Finish(InlineCalls(b, graph, CopyParameters(b, graph)));
  if (!flat.ok()) return Stages();  // Specialising reports it, for the call's own shapes.
  return Splitter(**flat, is_static).Run();
}

// The number is their difference.
absl::StatusOr<Dims> CarrierDims(int64_t number) {
  if (number < -INT32_MAX || number > INT32_MAX) {
    return ResourceExhausted("a size follows from the number {}, which is past the limit of {}",
                             number, INT32_MAX);
  }
  return Dims{std::max<int64_t>(number, 0), std::max<int64_t>(-number, 0), 0};
}

}  // namespace jitc
