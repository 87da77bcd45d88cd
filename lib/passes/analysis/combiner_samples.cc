#include "passes/analysis/combiner_samples.h"

#include <limits>

#include "absl/algorithm/container.h"

#include "passes/decompose/scalar_regions.h"
#include "reference/interpreter.h"

namespace jitc {
namespace {

constexpr int64_t kMaxSamples = 4096;
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();
// Integers and bools take the first two.
constexpr double kValues[] = {0, 1, -0.0, kNan, -kNan};

int ValueCount(Value x) { return IsFloat(x.dtype()) ? 5 : 2; }
bool IsBool(Value x) { return x.dtype() == DType::kBool; }

bool OnlyChooses(const Graph& combiner) {
  const size_t count = combiner.results().size();
  std::vector<size_t> source(combiner.value_count());  // Which operand a number is a copy of.
  for (size_t i = 0; i < 2 * count; ++i) source[combiner.parameters()[i].id()] = i % count;
  for (const Node& node : combiner.nodes()) {
    if (node.op == Op::kParameter) continue;
    if (IsBool(node.result()) && absl::c_all_of(node.operands, IsBool)) continue;
    constexpr Op kChoices[] = {Op::kCompare, Op::kMaximum, Op::kMinimum, Op::kSelect};
    if (!absl::c_linear_search(kChoices, node.op)) return false;
    const ValueSpan pair = ValueSpan(node.operands).last(2);
    if (node.attrs.Flag(Attr::kTotalOrder) || source[pair[0].id()] != source[pair[1].id()]) {
      return false;
    }
    source[node.result().id()] = source[pair[0].id()];
  }
  for (size_t i = 0; i < count; ++i) {
    const Value result = combiner.results()[i];
    if (!IsBool(result) && source[result.id()] != i) return false;
  }
  return true;
}

}  // namespace

std::vector<Literal> ExhaustiveSamples(const Graph& combiner) {
  if (!decompose::IsElementwiseRegion(combiner) || !OnlyChooses(combiner)) return {};
  int64_t count = 1;
  for (const Value parameter : combiner.parameters()) {
    count *= ValueCount(parameter);
    if (count > kMaxSamples) return {};
  }
  std::vector<Literal> samples;
  int64_t period = 1;
  for (const Value parameter : combiner.parameters()) {
    std::vector<Literal> values;
    for (const double x : kValues) values.push_back(Literal::SplatFloat(parameter.type(), x));
    Bytes bytes;
    for (int64_t i = 0; i < count; ++i) {
      absl::c_copy(values[i / period % ValueCount(parameter)].bytes(), std::back_inserter(bytes));
    }
    samples.emplace_back(TensorType{parameter.dtype(), {count}}, std::move(bytes));
    period *= ValueCount(parameter);
  }
  return samples;
}

std::vector<Literal> ResultsOn(const GraphPtr& combiner, const std::vector<Literal>& samples) {
  if (samples.empty()) return {};
  const auto on_arrays = decompose::ToElementwise(combiner, samples[0].type().dims);
  if (!on_arrays.ok()) return {};
  return Interpret(**on_arrays, samples).value_or(std::vector<Literal>());
}

}  // namespace jitc
