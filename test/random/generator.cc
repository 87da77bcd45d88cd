#include "test/random/generator.h"

#include <algorithm>

#include "test/random/steps.h"
#include "test/support/unwrap.h"

namespace jitc::random {
namespace {

struct WeightedStep {
  int weight;
  Value (*add)(Scope&, Value);
  bool has_regions = false;
};

constexpr WeightedStep kSteps[] = {
    {40, Arithmetic},  {26, AnyElementwise},  {1, Map},       {1, RandomBits}, {50, Move},
    {8, Gather},       {7, Scatter},          {12, Reduce},   {8, Normalize},  {5, Scan},
    {5, Pool},         {1, SelectAndScatter}, {4, Sort},      {2, TopK},       {9, Dot},
    {5, Convolve},     {1, Attend},           {1, Transform}, {1, Solve},      {6, Loop, true},
    {3, Branch, true}, {2, Call, true}};

const WeightedStep& AnyStep(Scope& s) {
  constexpr int kMaxDepth = 3;
  constexpr int kMaxWeight = 50;
  while (true) {
    const WeightedStep& step = kSteps[s.dice.Below(std::size(kSteps))];
    // Regions within regions would otherwise be rare.
    const int weight =
        !step.has_regions ? step.weight : s.depth % kMaxDepth * step.weight + step.weight;
    if (s.dice.Below(kMaxWeight) < weight && (!step.has_regions || s.depth < kMaxDepth))
      return step;
  }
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
          .empty_arrays = dice.OneIn(16)};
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

std::vector<Donation> ChooseDonations(Dice& dice, const Graph& graph) {
  std::vector<Donation> donations;
  for (const int64_t result : dice.Permutation(std::ssize(graph.results()))) {
    for (int32_t parameter = 0; parameter < graph.parameters().size(); ++parameter) {
      if (graph.parameters()[parameter].type() == graph.results()[result].type() &&
          std::ranges::count(donations, parameter, &Donation::parameter) == 0 && dice.OneIn(2)) {
        donations.push_back({parameter, static_cast<int32_t>(result)});
        break;
      }
    }
  }
  return donations;
}

}  // namespace

void Grow(Scope& s, int64_t steps) {
  constexpr int kMostAxes = 5;
  for (int64_t i = 0; i < steps; ++i) {
    Value x = s.Pick();
    while (x.type().element_count() > 2 * s.style.room + 64) x = Slice(s, x);
    if (x.rank() > kMostAxes) x = Reshape(s, x);
    x = AnyStep(s).add(s, x);
    RequireOk(s.status());
    s.Keep(x);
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
  Grow(s, dice.OneIn(25) ? dice.Between(8, 20) : dice.Between(1, 6));
  if (dice.OneIn(8)) s.Keep(s.Fit(s.pool().back(), first.type()));  // To take over its memory.
  result.graph = Unwrap(s.Finish(ChooseResults(s)));
  result.options.donations = ChooseDonations(dice, *result.graph);
  if (dice.OneIn(4)) result.options.default_alignment = dice.OneOf({16, 64, 64});
  result.dynamic_shapes = dice.OneIn(12);
  return result;
}

}  // namespace jitc::random
