#include "test/embedding/fixture.h"

namespace jitc {
namespace {

Graph OfVector(Value (*body)(Value), Dims dims = {2}) {
  Graph graph;
  graph.Finish({body(graph.Parameter("x", JITC_F32, dims))});
  return graph;
}

// The last result of `graph`, which takes and gives vectors of two floats.
Floats LastResult(const Graph& graph, const char* target) {
  Graph last;
  const Value x = last.Parameter("x", JITC_F32, {2});
  last.Finish({last.Call(graph, std::vector<Value>(graph.parameter_types().size(), x)).back()});
  const Device device(Context(), target);
  return Run(Executable(last, device), device, {2, 3}, 2);
}

TEST_CASE("transformations compose, on each target", "[transform]") {
  const char* target = GENERATE("cpu", "cuda");
  const Graph cubes = OfVector([](Value x) { return Sum(x * x * x, {0}); });
  CHECK(LastResult(ValueAndGrad(cubes, {0}), target) == Floats{12, 27});
  CHECK(LastResult(Jvp(ValueAndGrad(cubes, {0})), target) == Floats{24, 54});
  const Graph cube = OfVector([](Value x) { return x * x * x; }, {});
  CHECK(LastResult(Vmap(Vjp(cube), {0, 0}), target) == Floats{24, 81});
}

TEST_CASE("what steers a derivative is kept by an export", "[transform]") {
  const Graph square = OfVector([](Value x) { return x * x; });
  Graph backward;
  backward.Parameter("x", JITC_F32, {2});
  backward.Finish({backward.Parameter("cotangent", JITC_F32, {2}) * 100});
  Graph forward;
  const Value at = forward.Parameter("x", JITC_F32, {2});
  forward.Finish({at * at, forward.Parameter("tangent", JITC_F32, {2}) * 1000});

  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {2});
  Graph scaled = graph.Nested();
  scaled.Finish({scaled.Parameter("y", JITC_F32, {2}) * x});
  graph.Finish({StopGradient(x * x) + Recompute(scaled, {x})[0] +
                CallWithVjp(square, backward, {x})[0] + CallWithJvp(square, forward, {x})[0]});
  const Floats expected = {2208, 3318};
  CHECK(LastResult(Vjp(graph), "cpu") == expected);
  CHECK(LastResult(Vjp(Graph::Parse(graph.Print())), "cpu") == expected);
  const std::string bytecode =
      Export(graph, Context(), "cpu", JITC_STAGE_INPUT, JITC_FORMAT_BYTECODE);
  CHECK(LastResult(Vjp(Graph::Parse(bytecode)), "cpu") == expected);

  Graph wrong;
  CallWithVjp(square, forward, {wrong.Parameter("x", JITC_F32, {2})});
  CHECK_THAT(Thrown([&] { wrong.Check(); }).what(), Catch::Contains("rule"));
}

}  // namespace
}  // namespace jitc
