#include "test/backend/trial.h"

#include <algorithm>

#include "formats/stablehlo/printer.h"
#include "test/backend/devices.h"

namespace jitc {
namespace {

// The part of a graph that one value depends on, and the inputs of that part.
struct Excerpt {
  GraphPtr graph;
  std::vector<Literal> inputs;
};

Excerpt MakeExcerpt(const Graph& graph, Value result, const std::vector<Literal>& inputs) {
  std::vector<bool> needed(graph.nodes().size());
  needed[result.node->id] = true;
  for (int id = result.node->id; id >= 0; --id) {
    if (!needed[id]) continue;
    for (const Value operand : graph.nodes()[id].operands) needed[operand.node->id] = true;
  }
  Excerpt excerpt;
  Builder b;
  Values copies(graph.value_count());
  for (size_t i = 0; i < inputs.size(); ++i) {
    const Value parameter = graph.parameters()[i];
    if (!needed[parameter.node->id]) continue;
    copies[parameter.id()] = b.Parameter(parameter.type());
    excerpt.inputs.push_back(inputs[i]);
  }
  for (const Node& node : graph.nodes()) {
    if (!needed[node.id] || node.op == Op::kParameter) continue;
    Values operands;
    for (const Value operand : node.operands) operands.push_back(copies[operand.id()]);
    std::ranges::copy(b.Clone(node, operands), copies.begin() + node.first_value_id);
  }
  excerpt.graph = Unwrap(b.Finish({copies[result.id()]}));
  return excerpt;
}

std::vector<TensorType> TypesOf(const Values& values) {
  std::vector<TensorType> types;
  for (const Value value : values) types.push_back(value.type());
  return types;
}

}  // namespace

Value Trial::Input(const Literal& value) {
  inputs_.push_back(value);
  return Parameter(value.type());
}

Value Trial::Random(const TensorType& type, const RandomOptions& options) {
  return Input(RandomLiteral(type, /*seed=*/inputs_.size(), options));
}

void Trial::Expect(Value result, Tolerance tolerance) {
  results_.push_back(result);
  expectations_.push_back({std::nullopt, tolerance});
}

void Trial::Expect(const Values& results, Tolerance tolerance) {
  for (const Value result : results) Expect(result, tolerance);
}

void Trial::ExpectValue(Value result, const Literal& expected, Tolerance tolerance) {
  results_.push_back(result);
  expectations_.push_back({expected, tolerance});
}

void Trial::Donate(Value parameter, Value result) {
  const auto position = [](const Values& list, Value value) {
    return static_cast<int32_t>(std::ranges::find(list, value) - list.begin());
  };
  options_.donations.push_back(
      {position(graph().parameters(), parameter), position(results_, result)});
}

void Trial::FillInExpectedValues(const Graph& graph) {
  if (std::ranges::all_of(expectations_,
                          [](const Expectation& e) { return e.value.has_value(); })) {
    return;
  }
  const std::vector<Literal> interpreted = Unwrap(Interpret(graph, inputs_));
  for (size_t i = 0; i < interpreted.size(); ++i) {
    if (!expectations_[i].value) expectations_[i].value = interpreted[i];
  }
}

void Trial::CompareResult(const Graph& graph, int index, const Literal& actual,
                          const Literal& expected, Tolerance tolerance) const {
  if (Mismatch(actual, expected, tolerance).empty()) {
    SUCCEED();
    return;
  }
  constexpr size_t kLongestModule = 3000;
  const Excerpt excerpt = MakeExcerpt(graph, graph.results()[index], inputs_);
  FAIL_CHECK("result " << index << ": " << Mismatch(actual, expected, tolerance, excerpt.inputs)
                       << "\n"
                       << PrintStableHlo(*excerpt.graph).substr(0, kLongestModule));
}

GraphPtr Trial::Check() {
  GraphPtr graph = Unwrap(Finish(results_));
  FillInExpectedValues(*graph);
  for (const TestTarget& target : TestDevices()) {
    INFO("target " << target.name);
    const auto artifact =
        Unwrap(TestContext().Compile(graph, target.devices[0].device->target(), options_));
    std::vector<Literal> first;
    for (const auto& [name, device] : target.devices) {
      const auto executable = Unwrap(Executable::Load(artifact, device));
      if (first.empty()) {
        first = Launch(*executable, inputs_, Placement::kAligned);
        for (int i = 0; i < first.size(); ++i) {
          CompareResult(*graph, i, first[i], *expectations_[i].value, expectations_[i].tolerance);
        }
      }
      for (const Placement placement : {Placement::kMisaligned, Placement::kAtPageEnd}) {
        INFO("against the first launch: "
             << name
             << (placement == Placement::kMisaligned ? ", misaligned" : ", at a page's end"));
        const std::vector<Literal> again = Launch(*executable, inputs_, placement);
        for (int i = 0; i < first.size(); ++i) CompareResult(*graph, i, again[i], first[i], {});
      }
    }
  }
  return graph;
}

Value ReduceWith(Builder& b, Op op, Value x, double init, const Dims& dimensions) {
  return b.Reduce({x}, {b.Splat({x.dtype()}, init)}, dimensions, Combiner(op, x.dtype()))[0];
}

Value WithConstant(Builder& b, Op op, Value x, double y) {
  return b.Apply(op, {x, b.Splat(x.type(), y)});
}

Values For(Builder& outer, Value count, Values state, const LoopBody& body) {
  state.insert(state.begin(), {outer.SplatInt(I32(), 0), count});
  const GraphPtr condition = MakeGraph(TypesOf(state), [](Builder& b, const Values& x) {
    return Values{b.Compare(Direction::kLt, x[0], x[1])};
  });
  const GraphPtr step = MakeGraph(TypesOf(state), [&](Builder& b, const Values& x) {
    Values next = body(b, x[0], Values(x.begin() + 2, x.end()));
    next.insert(next.begin(), {WithConstant(b, Op::kAdd, x[0], 1), x[1]});
    return next;
  });
  const Values results = outer.While(condition, step, state);
  return {results.begin() + 2, results.end()};
}

}  // namespace jitc
