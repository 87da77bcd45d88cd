#include "test/random/generator.h"

#include <algorithm>

#include "passes/rewriter.h"
#include "test/random/steps.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

struct WeightedStep {
  int weight;
  Value (*add)(Scope&, Value);
  bool has_regions = false;
};

constexpr WeightedStep kSteps[] = {{30, Arithmetic},  {26, AnyElementwise},
                                   {1, Map},          {1, RandomBits},
                                   {50, Move},        {8, Gather},
                                   {7, Scatter},      {12, Reduce},
                                   {8, Normalize},    {5, Scan},
                                   {5, Pool},         {1, SelectAndScatter},
                                   {4, Sort},         {2, TopK},
                                   {9, Dot},          {5, Convolve},
                                   {2, Attend},       {1, Transform},
                                   {1, Solve},        {6, Loop, true},
                                   {3, Branch, true}, {2, Call, true},
                                   {4, Rework},       {2, FoldLongRows},
                                   {3, RelyOnRange},  {2, ThroughNarrowType},
                                   {1, Factorize},    {1, Sample},
                                   {4, Everyday}};

int WeightIn(const Scope& s, size_t step) {
  constexpr int kMaxDepth = 3;
  if ((s.style.steps >> step & 1) == 0) return 0;
  if (!kSteps[step].has_regions) return kSteps[step].weight;
  // Regions within regions would otherwise be rare.
  return s.depth < kMaxDepth ? kSteps[step].weight * std::min(s.depth + 1, 2) : 0;
}

const WeightedStep& AnyStep(Scope& s) {
  int total = 0;
  for (size_t step = 0; step < std::size(kSteps); ++step) total += WeightIn(s, step);
  size_t step = 0;
  for (int64_t left = s.dice.Below(total); (left -= WeightIn(s, step)) >= 0;) ++step;
  return kSteps[step];
}

// All of them, or the first and about a quarter of the others.
uint64_t AnySteps(Dice& dice) {
  if (dice.OneIn(2)) return ~uint64_t{0};
  const uint64_t half = dice.Bits();
  return (half & dice.Bits()) | 1;
}

int64_t AnyStepCount(Dice& dice, const Style& style) {
  if (style.room <= 512 && dice.OneIn(200)) return dice.Between(30, 60);
  return dice.OneIn(30) ? dice.Between(7, 16) : dice.Between(1, 5);
}

// Small arrays find most faults soonest. Large ones reach threads, tiles and split reductions.
Style AnyStyle(Dice& dice) {
  const int64_t percent = dice.Below(100);
  const int64_t room_bits = percent < 20   ? dice.Between(2, 5)
                            : percent < 65 ? dice.Between(6, 9)
                            : percent < 92 ? dice.Between(10, 12)
                            : percent < 99 ? dice.Between(13, 16)
                                           : dice.Between(17, 18);
  return {.room = int64_t{1} << room_bits,
          .whole = !dice.OneIn(3),
          .special_values = dice.OneIn(4),
          .empty_arrays = dice.OneIn(16),
          .lanes = dice.OneIn(3) ? 2 << dice.Below(6) : 1,
          .narrow_types = dice.OneIn(4),
          .steps = AnySteps(dice)};
}

// Every value that nothing uses, and a few others.
Values ChooseResults(Scope& s) {
  std::vector<bool> used(s.graph().value_count());
  for (const Node& node : s.graph().nodes()) {
    for (const Value operand : node.operands) used[operand.id()] = true;
  }
  Values results;
  for (const Value x : s.pool()) {
    if (!used[x.id()] || s.dice.OneIn(10)) results.push_back(x);
  }
  if (results.empty() || s.dice.OneIn(20)) results.push_back(s.Pick());
  return results;
}

// The array that x is an update of, or else x.
Value Updated(Value x) {
  while (x.node->op == Op::kDynamicUpdateSlice || x.node->op == Op::kScatter) {
    x = x.node->operand(x.index);
  }
  return x;
}

std::vector<Donation> ChooseDonations(Dice& dice, const Graph& graph) {
  std::vector<Donation> donations;
  for (const int64_t result : dice.Permutation(std::ssize(graph.results()))) {
    for (int32_t parameter = 0; parameter < graph.parameters().size(); ++parameter) {
      const Value from = graph.parameters()[parameter], to = graph.results()[result];
      if (from.type() == to.type() &&
          std::ranges::count(donations, parameter, &Donation::parameter) == 0 &&
          dice.Below(8) < (Updated(to) == from ? 7 : 4)) {
        donations.push_back({parameter, static_cast<int32_t>(result)});
        break;
      }
    }
  }
  return donations;
}

Value WithinRoom(Scope& s, Value x) {
  constexpr int kMostAxes = 5;
  while (x.type().element_count() > 2 * s.style.room + 64) x = Slice(s, x);
  return x.rank() > kMostAxes ? Reshape(s, x) : x;
}

// Of the nodes from `first` on, every result but each node's first.
Values LaterResults(const Graph& graph, size_t first) {
  Values results;
  for (size_t id = first; id < graph.nodes().size(); ++id) {
    const Node& node = graph.nodes()[id];
    for (int i = 1; i < node.result_count(); ++i) results.push_back(node.result(i));
  }
  return results;
}

// Whether `tf32` must leave every result as it is.
bool HasOnlyFullPrecisionProducts(const Graph& graph) {
  return !AnyNode(graph, [](const Node& node) {
    return (node.op == Op::kDotGeneral || node.op == Op::kConvolution) &&
           !node.attrs.Flag(Attr::kFullPrecision);
  });
}

Variety AnyVariety(Dice& dice, const Graph& graph) {
  using enum SizeSource;
  Variety variety = {.has_strides = dice.OneIn(3)};
  Dims sizes;
  for (const Value parameter : graph.parameters()) {
    std::ranges::copy_if(parameter.dims(), std::back_inserter(sizes),
                         [](int64_t size) { return size > 1; });
  }
  if (sizes.empty() || (variety.has_strides && dice.OneIn(3))) return variety;
  for (int count = dice.OneOf({1, 1, 2, 3}); count > 0; --count) {
    const int64_t size = dice.From(sizes);
    if (std::ranges::count(variety.unknown_sizes, size) == 0) variety.unknown_sizes.push_back(size);
  }
  variety.source = dice.OneOf(
      {kShape, kShape, kShape, kShape, kBoundedShape, kBoundedShape, kMask, kSlice, kUnbounded});
  return variety;
}

}  // namespace

void Grow(Scope& s, int64_t steps) {
  for (int64_t i = 0; i < steps; ++i) {
    const size_t first_node = s.graph().nodes().size();
    const Value x = WithinRoom(s, s.Pick());
    s.Keep(AnyStep(s).add(s, x));
    RequireOk(s.status());
    // A later result is easily given what is known of the first.
    const Values later = LaterResults(s.graph(), first_node);
    if (later.empty() || s.dice.OneIn(2)) continue;
    s.Keep(RelyOnRange(s, WithinRoom(s, s.dice.From(later))));
    RequireOk(s.status());
  }
}

Case Generate(uint64_t seed) {
  Dice dice(seed);
  const Style style = AnyStyle(dice);
  Case result;
  Scope s(dice, style, result);
  const DType dtype = s.AnyDType();
  const Value first = s.Leaf({dtype, s.AnyShape(dice.OneOf({1, 1, 2, 2, 2, 3, 3, 4}), style.room)});
  s.Keep(first);
  Grow(s, AnyStepCount(dice, style));
  if (dice.OneIn(8)) s.Keep(s.Fit(s.pool().back(), first.type()));  // To take over its memory.
  if (dice.OneIn(8)) s.Keep(Rework(s, dice.OneIn(2) ? first : s.Leaf(first.type())));
  result.graph = Unwrap(s.Finish(ChooseResults(s)));
  // Empty arrays can have any other extents, which now and then multiply into something vast.
  const auto is_vast = [](const Node& node) {
    return std::ranges::any_of(
        node.types, [](const TensorType& type) { return type.element_count() > 1 << 26; });
  };
  if (AnyNode(*result.graph, is_vast)) return Generate(dice.Bits());
  result.options.donations = ChooseDonations(dice, *result.graph);
  if (dice.OneIn(4)) result.options.default_alignment = dice.OneOf({16, 64, 64});
  result.options.backend.fast_compile = dice.OneIn(6);
  result.options.backend.tf32 = dice.OneIn(2) && HasOnlyFullPrecisionProducts(*result.graph);
  result.dynamic_shapes = dice.OneIn(12);
  if (!result.dynamic_shapes && dice.OneIn(3)) result.variety = AnyVariety(dice, *result.graph);
  return result;
}

}  // namespace jitc::random
