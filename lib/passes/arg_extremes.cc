#include "passes/arg_extremes.h"

#include <cmath>
#include <vector>

#include "graph/array_ops.h"
#include "graph/size.h"
#include "passes/analysis/combiner_samples.h"
#include "passes/analysis/folding.h"
#include "passes/analysis/integer_range.h"
#include "passes/rewriter.h"

namespace jitc {
namespace {

// Whether the elements of `x` along `axis` are 0, 1, 2 and so on.
bool CountsAlong(Value x, int64_t axis) {
  if (!RangeOf(x.dtype()).Contains({0, x.dims()[axis] - 1})) return false;
  const Node& node = *x.node;
  if (node.op == Op::kIota) return node.attrs.Int(Attr::kDimension) == axis;
  if (node.op != Op::kBroadcastInDim) return false;
  const Dims& axes = node.attrs.Ints(Attr::kDimensions);
  for (int64_t i = 0; i < std::ssize(axes); ++i) {
    const bool is_kept = axes[i] == axis && node.operand(0).dims()[i] == x.dims()[axis];
    if (is_kept) return CountsAlong(node.operand(0), i);
  }
  return false;
}

// The positions, apart from where specialising has put the initial values past the end.
Value OwnPositions(const Node& node) {
  const Node* values = node.operand(0).DefinedBy(Op::kSplice);
  const Node* positions = node.operand(1).DefinedBy(Op::kSplice);
  const auto ends_in = [](const Node* splice, Value init) {
    const Literal* rest = splice != nullptr ? SplatOf(splice->operand(1)) : nullptr;
    return rest != nullptr && ConstantOf(init) != nullptr &&
           rest->bytes() == ConstantOf(init)->bytes();
  };
  const bool is_masked = ends_in(values, node.operand(2)) && ends_in(positions, node.operand(3)) &&
                         SizesOf(*values) == SizesOf(*positions) &&
                         values->attrs == positions->attrs;
  return is_masked ? positions->operand(0) : node.operand(1);
}

// Whether the node reduces elements with their positions, from a value that ties with an element
// only if it is the same: so neither from a NaN nor from a float's zero.
bool ReducesNumberedElements(const Node& node) {
  if (node.op != Op::kReduce || node.result_count() != 2) return false;
  const Dims& axes = node.attrs.Ints(Attr::kDimensions);
  const Literal* init = ConstantOf(node.operand(2));
  return IsInteger(node.operand(1).dtype()) && axes.size() == 1 &&
         CountsAlong(OwnPositions(node), axes[0]) && init != nullptr &&
         (!IsFloat(init->type().dtype) || std::abs(init->FloatAt(0)) > 0);
}

constexpr Direction kExtremes[] = {Direction::kGt, Direction::kLt};

absl::StatusOr<GraphPtr> ArgCombinerFor(const Node& node, Direction better) {
  return ArgCombiner(better, node.types[0].dtype, node.types[1].dtype);
}

// Whether two combiners of (value, position) agree on pairs that come in order.
bool Agree(const GraphPtr& combiner, const GraphPtr& model, bool is_value_used) {
  const std::vector<Literal> samples = ExhaustiveSamples(*combiner);
  const std::vector<Literal> given = ResultsOn(combiner, samples);
  const std::vector<Literal> wanted = ResultsOn(model, samples);
  if (given.empty() || wanted.empty()) return false;
  for (int64_t i = 0; i < samples[0].type().element_count(); ++i) {
    // Only the initial value can be on the left without coming earlier.
    const double left = samples[0].FloatAt(i);
    const bool are_zeros =
        IsFloat(samples[0].type().dtype) && left == 0 && samples[2].FloatAt(i) == 0;
    if ((std::isnan(left) || are_zeros) && samples[1].IntAt(i) >= samples[3].IntAt(i)) continue;
    const bool is_other_zero = !is_value_used && given[0].FloatAt(i) == wanted[0].FloatAt(i);
    if (given[1].BitsAt(i) != wanted[1].BitsAt(i)) return false;
    if (given[0].BitsAt(i) != wanted[0].BitsAt(i) && !is_other_zero) return false;
  }
  return true;
}

absl::StatusOr<GraphPtr> CommuteIn(const GraphPtr& graph, RegionRewriter& regions) {
  if (!AnyNode(*graph, ReducesNumberedElements)) return graph;
  const std::vector<int> uses = CountUses(*graph);
  Builder b(graph->name());
  const auto visit = [&](const Node& node, ValueSpan operands) {
    if (!ReducesNumberedElements(node)) return b.Clone(node, operands, regions.Regions(b, node));
    const GraphPtr commuted = CommutedArgExtreme(node, uses[node.result(0).id()] > 0);
    return b.Clone(node, operands, {commuted != nullptr ? commuted : node.regions[0]});
  };
  return b.Finish(Replay(b, *graph, CopyParameters(b, *graph), visit));
}

}  // namespace

GraphPtr CommutedArgExtreme(const Node& node, bool is_value_used) {
  if (!ReducesNumberedElements(node)) return nullptr;
  for (const Direction better : kExtremes) {
    const absl::StatusOr<GraphPtr> model = ArgCombinerFor(node, better);
    if (model.ok() && Agree(node.regions[0], *model, is_value_used)) return *model;
  }
  return nullptr;
}

absl::StatusOr<GraphPtr> CommuteArgExtremes(const GraphPtr& graph) {
  RegionRewriter regions([&](const GraphPtr& region) { return CommuteIn(region, regions); });
  return CommuteIn(graph, regions);
}

std::optional<Direction> ArgExtremeOf(const Node& node) {
  if (!ReducesNumberedElements(node)) return std::nullopt;
  for (const Direction better : kExtremes) {
    const absl::StatusOr<GraphPtr> model = ArgCombinerFor(node, better);
    if (model.ok() && StructurallyEqual(*node.regions[0], **model)) return better;
  }
  return std::nullopt;
}

}  // namespace jitc
