#include "formats/stablehlo/printer.h"
#include "graph/size_ops.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

constexpr char kResize[] = R"(
  func.func @main(%x: tensor<?xi32, #stablehlo.bounds<4>>, %n: tensor<i32>) -> tensor<i32> {
    %y = stablehlo.set_dimension_size %x, %n, dim = 0 : (tensor<?xi32, #stablehlo.bounds<4>>, tensor<i32>) -> tensor<?xi32, #stablehlo.type_extensions<bounds = [4]>>
    %size = stablehlo.get_dimension_size %y, dim = 0 : (tensor<?xi32, #stablehlo.bounds<4>>) -> tensor<i32>
    %r = stablehlo.reduce(%y init: %size) applies stablehlo.add across dimensions = [0] : (tensor<?xi32, #stablehlo.bounds<4>>, tensor<i32>) -> tensor<i32>
    return %r : tensor<i32>
  })";

TEST_CASE("a dimension may be set to any size within its bound", "[bounds]") {
  const auto size_plus_sum = [](int64_t size) {
    return Run(kResize, {Ints(I32({3}), {10, 20, 30}), Ints(I32(), {size})})[0].IntAt(0);
  };
  CHECK(size_plus_sum(0) == 0);
  CHECK(size_plus_sum(2) == 32);
  CHECK(size_plus_sum(4) == 64);
  CHECK_THROWS_WITH(size_plus_sum(5), Contains("limit <= size"));
  CHECK_THROWS_WITH(size_plus_sum(-1), Contains("0 <= start <= limit"));
}

TEST_CASE("a parameter's bound is checked and reported", "[bounds]") {
  const Module module = Unwrap(ReadStableHlo(kResize, "model.mlir"));
  CHECK(module.bounds == decltype(module.bounds){{{0, 0}, 4}});
  CHECK_THAT(Specialize(module.graph, {I32({5}), I32()}).status().ToString(),
             Contains("past its bound of 4"));
  CHECK_THAT(Refusal("func.func @main(%x: tensor<3xi32, #stablehlo.bounds<4>>) { return }"),
             Contains("? for those that are known"));
}

TEST_CASE("compress is written with a plain form that does the same", "[bounds]") {
  const GraphPtr graph = MakeGraph({I32({2, 4}), Bool({4})}, [](Builder& b, const Values& x) {
    return Values{Compress(b, x[0], x[1], 1)};
  });
  std::string text = PrintStableHlo(*graph, {});
  CHECK(StructurallyEqual(*ParseModule(text), *graph));
  text.replace(text.find("jitc.compress"), 4, "else");
  const std::vector<Literal> results =
      Run(text, {Ints(I32({2, 4}), {1, 2, 3, 4, 5, 6, 7, 8}), Ints(Bool({4}), {0, 1, 0, 1})});
  // It lies densely at the start of the room for its bound.
  CHECK(results[0] == Ints(I32({2, 4}), {2, 4, 6, 8, 0, 0, 0, 0}));
  CHECK(results[1] == Ints(I64({1}), {2}));
}

}  // namespace
}  // namespace jitc
