#include "passes/specialize/specialize.h"

#include "test/passes/pass_testing.h"

namespace jitc {
namespace {

using Catch::Contains;
using enum Op;
constexpr int64_t kAny = kUnknownDim;

std::string ErrorOf(const GraphPtr& graph, const std::vector<TensorType>& types) {
  return std::string(Specialize(graph, types).status().message());
}

std::vector<Literal> RunSpecialized(const GraphPtr& graph, const std::vector<Literal>& arguments) {
  std::vector<TensorType> types;
  types.reserve(arguments.size());
  for (const Literal& argument : arguments) types.push_back(argument.type());
  return Unwrap(Interpret(*Unwrap(Specialize(graph, types)).graph, arguments));
}

TEST_CASE("a wrong argument is named with both types", "[specialize]") {
  Builder b;
  const GraphPtr graph = Unwrap(b.Finish({b.Parameter(F32({kAny, 3}), "rows")}));
  CHECK(ErrorOf(graph, {F32({2, 4})}) ==
        "argument 0 (rows) is a tensor<2x4xf32>, but must be a tensor<?x3xf32>");
  CHECK_THAT(ErrorOf(graph, {F32({kAny, 3})}), Contains("every dimension known"));
  CHECK(ErrorOf(graph, {}) == "the number of arguments must be 1, but is 0");
}

TEST_CASE("calls are inlined, within regions too, up to a limit", "[specialize]") {
  GraphPtr callee = MakeGraph({F32()}, [](Builder& b, const Values& x) { return b.Add(kSine, x); });
  const GraphPtr loop = MakeGraph({F32()}, [&](Builder& b, const Values& x) {
    return CountedLoop(b, 2, b.Call(callee, x),
                       [&](Builder& body, const Values& s) { return body.Call(callee, {s[1]}); });
  });
  const GraphPtr inlined = Unwrap(Specialize(loop, {F32()})).graph;
  CHECK(OpNames(*inlined) == "sine while");
  CHECK(OpNames(*FindNode(*inlined, kWhile).regions[1]) == "sine add");

  for (int i = 0; i < 60; ++i) {
    callee = MakeGraph(
        {F32()}, [&](Builder& b, const Values& x) { return b.Call(callee, b.Call(callee, x)); });
  }
  CHECK_THAT(ErrorOf(callee, {F32()}), Contains("limit of 2000000 ops"));
}

TEST_CASE("dynamic ops take their static forms", "[specialize]") {
  const GraphPtr graph = MakeGraph({I32({kAny}), I64({1})}, [](Builder& b, const Values& x) {
    const Value n = b.DimensionSize(x[0], 0);
    const Value zero = b.SplatInt(n.type(), 0);
    const Value one = b.SplatInt(n.type(), 1);
    const Value fewer = b.Apply(kSubtract, {n, one});
    const Value padding = b.Reshape(b.Concatenate({fewer, zero}, 0), {1, 2});
    const Value init = b.SplatInt(I32(), 0);
    return Values{
        b.Apply(kDynamicIota, {fewer}, {{Attr::kDType, DType::kI32}, {Attr::kDimension, 0}}),
        b.Apply(kDynamicReshape, {x[0], b.Concatenate({one, n}, 0)}),
        b.Apply(kDynamicPad, {x[0], init, fewer, zero, one}),
        b.Apply(kRealDynamicSlice, {x[0], one, n, one}),
        b.Apply(kRealDynamicSlice, {x[0], x[1], b.Apply(kAdd, {x[1], fewer}), one}),
        b.Apply(kDynamicGather, {x[0], x[1], fewer},
                {{Attr::kWindowDims, Dims{0}}, {Attr::kIndexMap, Dims{0}}}),
        b.Apply(kDynamicReduceWindow, {x[0], init, n, one, one, one, padding}, {},
                {Combiner(kAdd, DType::kI32)}),
        b.Add(kDynamicTopK, {x[0], b.Reshape(fewer, {})})[0]};
  });
  CHECK_THAT(RunSpecialized(graph, {Ints(I32({3}), {4, 9, 2}), Ints(I64({1}), {1})}),
             AllClose({Ints(I32({2}), {0, 1}), Ints(I32({1, 3}), {4, 9, 2}),
                       Ints(I32({7}), {0, 0, 4, 0, 9, 0, 2}), Ints(I32({2}), {9, 2}),
                       Ints(I32({2}), {9, 2}), Ints(I32({2}), {9, 2}), Ints(I32({3}), {4, 13, 15}),
                       Ints(I32({2}), {9, 4})}));
}

TEST_CASE("a size is known in a loop that passes it through, and only then", "[specialize]") {
  const bool changes = GENERATE(false, true);
  const GraphPtr graph = MakeGraph({I32({kAny})}, [&](Builder& b, const Values& x) {
    return Values{
        CountedLoop(b, 3, {x[0], b.DimensionSize(x[0], 0)}, [&](Builder& body, const Values& s) {
          const Value counters = body.Apply(kDynamicBroadcastInDim, {s[0], s[2]});
          return Values{body.Apply(kAdd, {s[1], counters}),
                        changes ? body.Apply(kAdd, {s[2], s[2]}) : s[2]};
        })[0]};
  });
  if (changes) {
    CHECK_THAT(ErrorOf(graph, {I32({2})}),
               Contains("dynamic_broadcast_in_dim: a dimension depends on data"));
  } else {
    CHECK_THAT(RunSpecialized(graph, {Ints(I32({2}), {1, 2})}), AllClose(Ints(I32({2}), {4, 5})));
  }
}

TEST_CASE("a failed shape assertion quotes its values", "[specialize]") {
  const GraphPtr graph = MakeGraph({F32({kAny})}, [](Builder& b, const Values& x) {
    const Value n = b.Apply(kGetDimensionSize, x, {{Attr::kDimension, 0}});
    const Value least = b.SplatInt(I32(), 2);
    b.Add(kShapeAssertion, {b.Compare(Direction::kGe, n, least), n, least},
          {{Attr::kMessage, std::string("'time' is {0}, below {1} {}")}});
    return x;
  });
  CHECK(ErrorOf(graph, {F32({1})}) == "a shape assertion failed: 'time' is 1, below 2 {}");
  CHECK(Specialize(graph, {F32({2})}).ok());
}

TEST_CASE("dimensions that turn out to differ break the shape rule", "[specialize]") {
  const GraphPtr graph = MakeGraph({F32({kAny}), F32({kAny})},
                                   [](Builder& b, const Values& x) { return b.Add(kAdd, x); });
  CHECK_THAT(ErrorOf(graph, {F32({2}), F32({3})}), Contains("add(tensor<2xf32>, tensor<3xf32>)"));
}

}  // namespace
}  // namespace jitc
