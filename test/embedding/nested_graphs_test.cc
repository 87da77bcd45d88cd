#include <optional>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

Floats Evaluate(const Graph& graph, const Floats& x, size_t result_count,
                const char* target = "cpu") {
  const Device device(Context(), target);
  return Run(Executable(graph, device), device, x, result_count);
}

std::string FailureOf(Graph& graph) {
  return Thrown([&] { graph.Finish({}); }).what();
}

TEST_CASE("a loop in a branch in a call uses values from each level", "[nested]") {
  Graph top;
  const Value x = top.Parameter("x", JITC_F32, {2});
  const Value total = Sum(x, {0});

  Graph callee = top.Nested();
  const Value twice = callee.Use(x) * 2;
  const Value start = callee.Parameter("start", JITC_F32, {2});  // After a capture.
  Graph looping = callee.Nested();
  Graph condition = looping.Nested();
  condition.Finish({Sum(condition.Parameter("", JITC_F32, {2}), {0}) < condition.Use(total) * 6});
  Graph body = looping.Nested();
  body.Finish({body.Parameter("", JITC_F32, {2}) + twice + x});
  looping.Finish(GENERATE(true, false) ? While(condition, body, {looping.Use(start)})
                                       : BoundedWhile(condition, body, 2, {looping.Use(start)}));
  Graph plain = callee.Nested();
  plain.Finish({x});
  callee.Finish(If(callee.Use(total) > 0, looping, plain, {}));
  top.Finish(top.Call(callee, {x}));

  CHECK(callee.parameter_types().size() == 1);
  CHECK(callee.FindParameter("start") == 0);
  CHECK(body.result_types().size() == 1);
  CHECK(Evaluate(top, {1, 2}, 2) == Floats{7, 14});
  CHECK(Evaluate(top, {1, -2}, 2, "reference") == Floats{1, -2});
}

TEST_CASE("branches may be nested or not, and go at any time", "[nested]") {
  Graph top;
  const Value x = top.Parameter("x", JITC_F32);
  const Graph negated = GraphOf({JITC_F32, {}}, [](Graph&, Value y) { return 0 - y; });
  std::optional<Graph> middle = top.Nested();
  Graph scaled = middle->Nested();
  middle.reset();
  scaled.Finish({scaled.Parameter("y", JITC_F32) * (x + 10)});
  top.Finish(Case(Convert(x, JITC_I32), {&negated, &scaled}, {x + 1}));
  CHECK(Evaluate(top, {0}, 1) == Floats{-1});
  CHECK(Evaluate(top, {1}, 1) == Floats{22});

  top = Graph();
  top.Call(scaled, {top.Scalar(JITC_F32, 1)});
  CHECK_THAT(FailureOf(top), Contains("not this one, nor around it"));
}

TEST_CASE("an outer constant is still a known size", "[nested]") {
  Graph top;
  Graph inner = top.Nested();
  inner.Finish({Arange(JITC_F32, inner.Use(top.ScalarInt(JITC_I32, 3)))});
  CHECK(inner.result_types()[0].dims == std::vector<int64_t>{3});
}

TEST_CASE("a graph that has captured a value serves nowhere else", "[nested]") {
  Graph top;
  const Value x = top.Parameter("x", JITC_F32);
  Graph inner = top.Nested();
  const Value y = inner.Parameter("y", JITC_F32);

  SECTION("not alone, and not as a map's function") {
    inner.Finish({y + x});
    CHECK_THAT(Thrown([&] { Evaluate(inner, {1}, 1); }).what(),
               Contains("uses values of an outer graph"));
    Map(inner, {x});
    CHECK_THAT(FailureOf(top), Contains("uses values of an outer graph"));
  }
  SECTION("nor do its values") {
    Graph sibling = top.Nested();
    Exp(sibling.Use(y));
    CHECK_THAT(FailureOf(sibling), Contains("another graph"));
    Exp(top.Use(y));
    CHECK_THAT(FailureOf(top), Contains("another graph"));
  }
  SECTION("and the outer graph must be open") {
    top.Finish({x});
    Exp(inner.Use(x));
    CHECK_THAT(FailureOf(inner), Contains("outer graph that is finished"));
    Graph late = top.Nested();
    CHECK_THAT(FailureOf(late), Contains("outer graph is finished"));
    Graph orphan(jitc_graph_create_nested(nullptr, nullptr));
    CHECK_THAT(FailureOf(orphan), Contains("`outer` is null"));
  }
}

}  // namespace
}  // namespace jitc
