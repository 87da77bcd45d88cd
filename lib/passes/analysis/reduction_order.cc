#include "passes/analysis/reduction_order.h"

#include <map>
#include <optional>
#include <tuple>
#include <vector>

#include "absl/algorithm/container.h"

#include "passes/analysis/combiner_samples.h"
#include "passes/arg_extremes.h"
#include "passes/decompose/scalar_regions.h"

namespace jitc {
namespace {

// Numbers values so that two get one number if they differ only in the order of commuting operands.
class ValueNumbering {
 public:
  // Of the combiner's results, with its parameter i standing for parameter i + `shift`, cyclically.
  Dims Results(const Graph& combiner, size_t shift) {
    Dims numbers(combiner.value_count());
    const Values& parameters = combiner.parameters();
    for (size_t i = 0; i < parameters.size(); ++i) {
      numbers[parameters[i].id()] = Number(Op::kParameter, (i + shift) % parameters.size(), {});
    }
    for (const Node& node : combiner.nodes()) {
      if (node.op == Op::kParameter) continue;
      Dims operands;
      for (const Value operand : node.operands) operands.push_back(numbers[operand.id()]);
      numbers[node.result().id()] = Number(node, operands);
    }
    Dims results;
    for (const Value result : combiner.results()) results.push_back(numbers[result.id()]);
    return results;
  }

 private:
  int64_t Number(const Node& node, Dims x) {
    if (node.op == Op::kMulAdd) {
      return Number(Op::kAdd, 0, {Number(Op::kMultiply, 0, {x[0], x[1]}), x[2]});
    }
    const auto direction = node.attrs.Enum<Direction>(Attr::kDirection);
    if (node.op == Op::kCompare && (direction == Direction::kEq || direction == Direction::kNe)) {
      absl::c_sort(x);
    }
    const auto known = absl::c_find(attributes_, node.attrs);
    const size_t variant = known - attributes_.begin();
    if (known == attributes_.end()) attributes_.push_back(node.attrs);
    return Number(node.op, variant, std::move(x));
  }

  int64_t Number(Op op, size_t variant, Dims operands) {
    if (Info(op).Has(kCommutative)) absl::c_sort(operands);
    return numbers_.try_emplace({op, variant, std::move(operands)}, numbers_.size()).first->second;
  }

  std::vector<Attributes> attributes_ = {Attributes()};
  std::map<std::tuple<Op, size_t, Dims>, int64_t> numbers_;
};

bool IsSymmetrical(const Graph& combiner) {
  ValueNumbering numbering;
  return numbering.Results(combiner, 0) == numbering.Results(combiner, combiner.results().size());
}

bool CommutesOnSamples(const GraphPtr& combiner) {
  std::vector<Literal> samples = ExhaustiveSamples(*combiner);
  const std::vector<Literal> forward = ResultsOn(combiner, samples);
  absl::c_rotate(samples, samples.begin() + std::ssize(samples) / 2);
  return !forward.empty() && forward == ResultsOn(combiner, samples);
}

}  // namespace

bool DependsOnOrder(const Node& node) {
  const GraphPtr& combiner = node.regions[0];
  if (const auto op = decompose::SoleOp(*combiner)) return !Info(*op).Has(kCommutative);
  if (!decompose::IsElementwiseRegion(*combiner)) return true;
  return !ArgExtremeOf(node) && !IsSymmetrical(*combiner) && !CommutesOnSamples(combiner);
}

}  // namespace jitc
