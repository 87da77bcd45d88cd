#include <string>
#include <utility>
#include <vector>

#include "catch2/catch.hpp"

#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

Literal Int(int64_t value) { return Ints(I32(), {value}); }

TEST_CASE("regions receive what they capture, and their own copies of constants", "[translation]") {
  const GraphPtr graph = ParseModule(Main("%limit: tensor<i32>, %step: tensor<i32>", R"(
    %zero = stablehlo.constant dense<0> : tensor<i32>
    %r = stablehlo.while(%i = %zero) : tensor<i32>
    cond {
      %go = stablehlo.compare LT, %i, %limit : (tensor<i32>, tensor<i32>) -> tensor<i1>
      stablehlo.return %go : tensor<i1>
    } do {
      %first = stablehlo.compare EQ, %i, %zero : (tensor<i32>, tensor<i32>) -> tensor<i1>
      %next = "stablehlo.if"(%first) ({
        stablehlo.return %step : tensor<i32>
      }, {
        %product = stablehlo.multiply %i, %step : tensor<i32>
        stablehlo.return %product : tensor<i32>
      }) : (tensor<i1>) -> tensor<i32>
      stablehlo.return %next : tensor<i32>
    })",
                                          "tensor<i32>"));
  CHECK(graph->results()[0].node->operands.size() == 3);
  CHECK_THAT(Unwrap(Interpret(*graph, {Int(50), Int(3)})), AllClose(Int(81)));
}

TEST_CASE("a combiner may capture only constants", "[translation]") {
  const auto module = [](std::string_view captured) {
    return Main("%x: tensor<2xi32>, %y: tensor<i32>",
                fmt::format(R"(%c = stablehlo.constant dense<7> : tensor<i32>
%r = "stablehlo.map"(%x) ({{ ^bb0(%a: tensor<i32>):
  %sum = stablehlo.add %a, {} : tensor<i32>
  stablehlo.return %sum : tensor<i32>
}}) : (tensor<2xi32>) -> tensor<2xi32>)",
                            captured),
                "tensor<2xi32>");
  };
  CHECK_THAT(Run(module("%c"), {Ints(I32({2}), {1, 2}), Int(0)}), AllClose(Ints(I32({2}), {8, 9})));
  CHECK_THAT(Refusal(module("%y")), Contains("3:1: UNIMPLEMENTED: the region of stablehlo.map"));
}

TEST_CASE("a reducer lists each accumulator beside its element", "[translation]") {
  const std::string text = Main("%x: tensor<1xi32>, %y: tensor<1xi32>, %i: tensor<i32>", R"(
    %other, %r = stablehlo.reduce(%x init: %i), (%y init: %i) across dimensions = [0]
        : (tensor<1xi32>, tensor<1xi32>, tensor<i32>, tensor<i32>) -> (tensor<i32>, tensor<i32>)
    reducer(%ax: tensor<i32>, %ex: tensor<i32>) (%ay: tensor<i32>, %ey: tensor<i32>) {
      stablehlo.return %ex, %ay : tensor<i32>, tensor<i32>
    })",
                                "tensor<i32>");
  const GraphPtr graph = ParseModule(text);
  const Graph& combiner = *graph->results()[0].node->regions[0];
  CHECK(combiner.results() == Values{combiner.parameters()[2], combiner.parameters()[1]});
}

TEST_CASE("tuples are flattened, in signatures and loops too", "[translation]") {
  const Module module = Unwrap(ReadStableHlo(R"(
    !i = tensor<i32>
    !pair = tuple<!i, tuple<tuple<>, !i>>
    func.func @main(%t: !pair, %x: !i {tf.aliasing_output = 1 : i32}) -> (!pair, !i) {
      %w = stablehlo.while(%s = %t) : !pair
      cond {
        %no = stablehlo.constant dense<false> : tensor<i1>
        stablehlo.return %no : tensor<i1>
      } do {
        stablehlo.return %s : !pair
      }
      %first = stablehlo.get_tuple_element %w[0] : (!pair) -> !i
      %rest = stablehlo.get_tuple_element %w[1] : (!pair) -> tuple<tuple<>, !i>
      %new = stablehlo.tuple %x, %rest : !pair
      return %new, %first : !pair, !i
    })",
                                             "model.mlir"));
  CHECK_THAT(Unwrap(Interpret(*module.graph, {Int(1), Int(2), Int(3)})),
             AllClose({Int(3), Int(2), Int(1)}));
  CHECK(module.aliases == std::vector<std::pair<int, int>>{{2, 2}});
}

TEST_CASE("sharding hints are identities", "[translation]") {
  CHECK(ReadAlike(R"(module attributes {mhlo.num_partitions = 1 : i32} {
    sdy.mesh @mesh = <["x"=1]> {stablehlo.mesh = {axes = [{name = "x", size = 1 : i64}]}}
    func.func @main(%x: tensor<2xf32> {sdy.sharding = #sdy.sharding<@mesh, [{"x", ?}]>}) -> tensor<2xf32> {
      %0 = sdy.sharding_constraint %x <@mesh, [{}]> : tensor<2xf32>
      %1 = stablehlo.custom_call @Sharding(%0) {mhlo.sharding = "{replicated}"} : (tensor<2xf32>) -> tensor<2xf32>
      return %1 : tensor<2xf32>
    }})",
                  Main("%r: tensor<2xf32>", "", "tensor<2xf32>")));
}

TEST_CASE("einsum and CHLO's broadcasting ops are expanded", "[translation]") {
  const auto run = [](std::string_view op, const TensorType& result) {
    return Run(
        Main("%m: tensor<2x2xf32>, %v: tensor<2xf32>",
             fmt::format("%r = {} : (tensor<2x2xf32>, tensor<2xf32>) -> {}", op, ToString(result)),
             ToString(result)),
        {Floats(F32({2, 2}), {1, 2, 3, 4}), Floats(F32({2}), {10, 20})})[0];
  };
  const TensorType matrix = F32({2, 2});
  CHECK(run("stablehlo.einsum %m, %v, config = \"ab,a->b\"", F32({2})) ==
        Floats(F32({2}), {70, 100}));
  CHECK(run("stablehlo.einsum %m, %v, config = \"ab,b->ab\"", matrix) ==
        Floats(matrix, {10, 40, 30, 80}));
  CHECK(run("chlo.broadcast_add %m, %v", matrix) == Floats(matrix, {11, 22, 13, 24}));
  CHECK(run("chlo.broadcast_add %m, %v {broadcast_dimensions = array<i64: 0>}", matrix) ==
        Floats(matrix, {11, 12, 23, 24}));
  CHECK(run("chlo.broadcast_compare %m, %v {comparison_direction = #chlo<comparison_direction LT>}",
            Bool({2, 2})) == Literal::SplatInt(Bool({2, 2}), 1));
}

TEST_CASE("a bitcast packs and unpacks bools from the lowest bit", "[translation]") {
  const auto cast = [](const Literal& x, const TensorType& to) {
    const std::string from = ToString(x.type());
    const std::string op = "%r = stablehlo.bitcast_convert %x : (" + from + ") -> " + ToString(to);
    return Run(Main("%x: " + from, op, ToString(to)), {x})[0];
  };
  const Literal bytes = Ints(I8({2}), {3, -128});
  const Literal bits = Ints(Bool({2, 8}), {1, 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1});
  CHECK(cast(bytes, bits.type()) == bits);
  CHECK(cast(bits, bytes.type()) == bytes);
}

TEST_CASE("constant_like takes its operand's shape", "[translation]") {
  const std::string text = Main(
      "%x: tensor<2xf32>",
      R"(%r = "chlo.constant_like"(%x) {value = 0.1 : f32} : (tensor<2xf32>) -> tensor<2xf32>)",
      "tensor<2xf32>");
  CHECK_THAT(Run(text, {Floats(F32({2}), {1, 2})}), AllClose(Floats(F32({2}), {0.1, 0.1})));
}

TEST_CASE("a module for XLA drops a scatter's window that is partly outside", "[translation]") {
  const bool for_xla = GENERATE(false, true);
  const std::string_view size = GENERATE("4", "?");
  const auto [index_type, vector_axis] =
      GENERATE(std::pair("3x1", 1), std::pair("1x3", 0), std::pair("3", 1));
  const std::string text = fmt::format(
      R"(module attributes {{{0}}} {{
      func.func @main(%x: tensor<{1}xf32>, %u: tensor<3x2xf32>) -> tensor<{1}xf32> {{
        %starts = stablehlo.constant dense<[-1, 1, 3]> : tensor<3xi8>
        %i = stablehlo.reshape %starts : (tensor<3xi8>) -> tensor<{2}xi8>
        %r = "stablehlo.scatter"(%x, %i, %u) ({{
          ^bb0(%old: tensor<f32>, %new: tensor<f32>):
            stablehlo.return %new : tensor<f32>
        }}) {{scatter_dimension_numbers = #stablehlo.scatter<update_window_dims = [1],
             scatter_dims_to_operand_dims = [0], index_vector_dim = {3}>}}
          : (tensor<{1}xf32>, tensor<{2}xi8>, tensor<3x2xf32>) -> tensor<{1}xf32>
        return %r : tensor<{1}xf32>
      }} }})",
      for_xla ? "mhlo.num_partitions = 1 : i32" : "", size, index_type, vector_axis);
  CHECK_THAT(Run(text, {Floats(F32({4}), {0, 0, 0, 0}), Floats(F32({3, 2}), {1, 2, 3, 4, 5, 6})}),
             AllClose(for_xla ? Floats(F32({4}), {0, 3, 4, 0}) : Floats(F32({4}), {2, 3, 4, 5})));
}

TEST_CASE("batch normalisation is expanded", "[translation]") {
  const std::string_view text = R"(
    !x = tensor<2x1xf64>
    !f = tensor<1xf64>
    func.func @main(%x: !x, %scale: !f, %offset: !f, %dy: !x) -> (!x, !f, !f, !x, !x, !f, !f) {
      %y, %mean, %var = "stablehlo.batch_norm_training"(%x, %scale, %offset)
          {epsilon = 16.0 : f32, feature_index = 1 : i64} : (!x, !f, !f) -> (!x, !f, !f)
      %z = "stablehlo.batch_norm_inference"(%dy, %scale, %offset, %mean, %var)
          {epsilon = 16.0 : f32, feature_index = 1 : i64} : (!x, !f, !f, !f, !f) -> !x
      %d:3 = "stablehlo.batch_norm_grad"(%x, %scale, %mean, %var, %dy)
          {epsilon = 16.0 : f32, feature_index = 1 : i64} : (!x, !f, !f, !f, !x) -> (!x, !f, !f)
      return %y, %mean, %var, %z, %d#0, %d#1, %d#2 : !x, !f, !f, !x, !x, !f, !f
    })";
  const auto column = [](double a, double b) { return Floats(F64({2, 1}), {a, b}); };
  const auto feature = [](double a) { return Floats(F64({1}), {a}); };
  // The mean is 4 and the deviation sqrt(9 + 16), so x normalises to -0.6 and 0.6.
  CHECK_THAT(Run(text, {column(1, 7), feature(10), feature(1), column(4, 14)}),
             AllClose({column(-5, 7), feature(4), feature(9), column(1, 21), column(-6.4, 6.4),
                       feature(6), feature(18)},
                      {.absolute = 1e-12}));
}

}  // namespace
}  // namespace jitc
