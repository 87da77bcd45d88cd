#include <cfenv>

#include "test/reference/evaluate.h"

namespace jitc {
namespace {

using absl::StatusCode;

GraphPtr Times(int64_t factor) {
  return MakeGraph({I32()}, [&](Builder& b, const Values& x) {
    return b.Add(Op::kMultiply, {x[0], b.SplatInt(I32(), factor)});
  });
}

Literal Int(int64_t value) { return Ints(I32(), {value}); }

TEST_CASE("while runs until its condition fails") {
  const GraphPtr condition = MakeGraph({I32(), I32()}, [](Builder& b, const Values& x) -> Values {
    return {b.Compare(Direction::kLt, x[0], b.SplatInt(I32(), 50))};
  });
  const GraphPtr fibonacci = MakeGraph({I32(), I32()}, [](Builder& b, const Values& x) -> Values {
    return {x[1], b.Apply(Op::kAdd, x)};
  });
  CHECK_THAT(Evaluate(Op::kWhile, {Int(0), Int(1)}, {}, {condition, fibonacci}),
             AllClose({Int(55), Int(89)}));
  CHECK_THAT(Evaluate(Op::kWhile, {Int(50), Int(1)}, {}, {condition, fibonacci}),
             AllClose({Int(50), Int(1)}));
}

TEST_CASE("an index out of range takes the last branch") {
  const auto [index, expected] = GENERATE(table<int, int>({{0, 2}, {1, 3}, {3, 5}, {-1, 5}}));
  CHECK_THAT(Evaluate(Op::kCase, {Int(index), Int(1)}, {}, {Times(2), Times(3), Times(5)}),
             AllClose(Int(expected)));
}

TEST_CASE("if, call and map run their regions") {
  CHECK_THAT(Evaluate(Op::kIf, {Ints(Bool(), {1}), Int(1)}, {}, {Times(2), Times(3)}),
             AllClose(Int(2)));
  CHECK_THAT(Evaluate(Op::kCall, {Int(4)}, {}, {Times(3)}), AllClose(Int(12)));
  CHECK_THAT(Evaluate(Op::kMap, {Counting(I32({3}))}, {}, {Times(3)}),
             AllClose(Ints(I32({3}), {3, 6, 9})));
}

TEST_CASE("one node can be interpreted alone") {
  const GraphPtr graph = Times(3);
  CHECK_THAT(Unwrap(InterpretNode(*graph->results()[0].node, {Int(5), Int(7)})), AllClose(Int(35)));
}

TEST_CASE("wrong arguments are errors") {
  CHECK(Interpret(*Times(2), {}).status().message() == "expected 1 arguments, got 0");
  CHECK(Interpret(*Times(2), {Floats(F32({1}), {1})}).status().message() ==
        "argument 0 is a tensor<1xf32>, expected a tensor<i32>");
}

TEST_CASE("dynamic shapes are refused") {
  const GraphPtr graph = MakeGraph({I32({2})}, [](Builder& b, const Values& x) {
    return b.Add(Op::kGetDimensionSize, x, {{Attr::kDimension, 0}});
  });
  CHECK(Interpret(*graph, RandomInputs(*graph, 1)).status().code() == StatusCode::kUnimplemented);
}

TEST_CASE("a splat costs one element") {
  const TensorType vast = F64({1L << 46});
  const Literal two = Literal::SplatFloat(vast, 2);
  CHECK(Evaluate(Op::kAdd, {two, two})[0] == Literal::SplatFloat(vast, 4));
}

TEST_CASE("the caller's rounding mode is ignored, and restored") {
  const std::vector<Literal> terms = {Floats(F32(), {1}), Floats(F32(), {0x1p-30})};
  std::fesetround(FE_UPWARD);
  const std::vector<Literal> sum = Evaluate(Op::kAdd, terms);
  const int mode_after = std::fegetround();
  std::fesetround(FE_TONEAREST);
  CHECK_THAT(sum, AllClose(terms[0]));
  CHECK(mode_after == FE_UPWARD);
}

TEST_CASE("AllClose rejects what is outside its bounds") {
  const auto differs = [](double actual, double expected, Tolerance tolerance) {
    return !AllClose(Floats(F32(), {expected}), tolerance).match(Floats(F32(), {actual}));
  };
  CHECK(differs(-0.0, 0, {}));
  CHECK(differs(1 + 0x3p-23, 1, {.ulps = 2}));
  CHECK_FALSE(differs(1 + 0x3p-23, 1, {.ulps = 3}));
  CHECK(differs(kInf, 0x1.fffffep127, {.ulps = 3}));
  CHECK(differs(kNaN, 1, {.absolute = 1e9}));
  CHECK(differs(102, 100, {.absolute = 1, .relative = 0.01}));
  CHECK(Mismatch(Ints(I8({2, 2}), {1, 2, -3, 4}), Counting(I8({2, 2})), {.ulps = 9}) ==
        "1 elements of a tensor<2x2xi8> differ:\n  [1, 0] is -3, want 3");
}

}  // namespace
}  // namespace jitc
