#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <string>
#include <vector>

#include "absl/strings/str_join.h"
#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"
#include "fmt/ranges.h"

#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

constexpr double kInf = std::numeric_limits<double>::infinity();
constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

TensorType Unknown(TensorType type) {
  std::ranges::fill(type.dims, kUnknownDim);
  return type;
}

// A module of one op, in which $ stands for its operands.
std::string OneOp(std::string_view op, const std::vector<TensorType>& operands,
                  const std::vector<TensorType>& results) {
  std::vector<std::string> names, arguments, operand_types, result_names, result_types;
  for (const TensorType& type : operands) {
    names.push_back(fmt::format("%x{}", names.size()));
    operand_types.push_back(ToString(type));
    arguments.push_back(names.back() + ": " + operand_types.back());
  }
  for (const TensorType& type : results) {
    result_names.push_back(fmt::format("%r{}", result_names.size()));
    result_types.push_back(ToString(type));
  }
  return fmt::format(
      "func.func @main({0}) -> ({1}) {{\n{2} = {3} : ({4}) -> ({1})\nreturn {2} : {1} }}",
      fmt::join(arguments, ", "), absl::StrJoin(result_types, ", "),
      absl::StrJoin(result_names, ", "),
      absl::StrReplaceAll(op, {{"$", absl::StrJoin(names, ", ")}}), fmt::join(operand_types, ", "));
}

// With the types as they are, and with all their dimensions unknown.
void CheckOp(std::string_view op, const std::vector<Literal>& operands,
             const std::vector<Literal>& expected) {
  for (const bool is_static : {true, false}) {
    std::vector<TensorType> inputs, outputs;
    for (const Literal& x : operands) inputs.push_back(is_static ? x.type() : Unknown(x.type()));
    for (const Literal& x : expected) outputs.push_back(is_static ? x.type() : Unknown(x.type()));
    const std::string text = OneOp(op, inputs, outputs);
    CAPTURE(text);
    CHECK_THAT(Run(text, operands), AllClose(expected));
  }
}

int CountOf(Op op, const Graph& graph) { return std::ranges::count(graph.nodes(), op, &Node::op); }

TEST_CASE("mulhi gives the high half of the full product", "[expansions]") {
  const bool is_signed = GENERATE(false, true);
  for (const int size : {1, 2, 4, 8}) {
    const TensorType type = {IntegerType(size, is_signed), {36}};
    const int64_t sign_bit = static_cast<int64_t>(uint64_t{1} << (8 * size - 1));
    const std::vector<int64_t> samples = {
        0, -1, sign_bit, ~sign_bit, 0x7A3C5E91D2B4F687, -0x1F2E3D4C5B6A7988};
    std::vector<int64_t> first, second, high;
    for (int i = 0; i < 36; ++i) first.push_back(samples[i / 6]), second.push_back(samples[i % 6]);
    const Literal x = Ints(type, first), y = Ints(type, second);
    for (int i = 0; i < 36; ++i) {
      high.push_back(is_signed ? static_cast<__int128>(x.IntAt(i)) * y.IntAt(i) >> 8 * size
                               : static_cast<__uint128_t>(x.BitsAt(i)) * y.BitsAt(i) >> 8 * size);
    }
    CheckOp("chlo.mulhi $", {x, y}, {Ints(type, high)});
  }
}

TEST_CASE("a weak order equates the zeros, and puts every NaN last", "[expansions]") {
  const Literal x = Floats(F32({4}), {-0.0, -kNaN, kInf, -kNaN});
  const Literal y = Floats(F32({4}), {0.0, kNaN, -kNaN, -kInf});
  CheckOp("stablehlo.compare LT, $, WEAKORDER", {x, y}, {Ints(Bool({4}), {0, 0, 1, 0})});
  CheckOp("stablehlo.compare EQ, $, WEAKORDER", {x, y}, {Ints(Bool({4}), {1, 1, 0, 0})});
}

TEST_CASE("an einsum may sum, take diagonals and leave labels out", "[expansions]") {
  const Literal m = Ints(I32({2, 2}), {1, 2, 3, 4}), v = Ints(I32({2}), {10, 20});
  const auto config = [](std::string_view labels) {
    return fmt::format("stablehlo.{}einsum $, config = \"{}\"",
                       labels.find(',') == std::string_view::npos ? "unary_" : "", labels);
  };
  CheckOp(config("i,j->"), {v, v}, {Ints(I32(), {900})});
  CheckOp(config("ab,c->cb"), {m, v}, {Ints(I32({2, 2}), {40, 60, 80, 120})});
  CheckOp(config("ii,i->i"), {m, v}, {Ints(I32({2}), {10, 80})});
  CheckOp(config("...k,k"), {m, v}, {Ints(I32({2}), {50, 110})});
  CheckOp(config("ii"), {m}, {Ints(I32(), {5})});
  CheckOp(config("ba"), {m}, {Ints(I32({2, 2}), {1, 3, 2, 4})});
  CHECK_THAT(Refusal(OneOp(config("i->j"), {v.type()}, {v.type()})), Contains("fits its types"));
}

TEST_CASE("a ragged product keeps its groups apart", "[expansions]") {
  const auto op = [](std::string_view numbers) {
    return fmt::format(
        R"("chlo.ragged_dot"($) {{ragged_dot_dimension_numbers = #chlo.ragged_dot<{}>}})", numbers);
  };
  // The last row is in no group, and no row in the one that holds the NaN.
  CheckOp(op("lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], "
             "lhs_ragged_dimensions = [0], rhs_group_dimensions = [0]"),
          {Floats(F32({4, 1}), {1, 2, 3, 4}), Floats(F32({3, 1, 2}), {1, 2, kNaN, 0, 10, 20}),
           Ints(I32({3}), {1, 0, 2})},
          {Floats(F32({4, 2}), {1, 2, 20, 40, 30, 60, 0, 0})});
  const Literal rows = Floats(F32({2, 3}), {1, 2, 3, 4, 5, 6});
  const Literal weights = Floats(F32({2, 3}), {1, 10, 100, 1, 10, 100});
  const std::string batched =
      "lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], "
      "lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [1], ";
  CheckOp(op(batched + "lhs_ragged_dimensions = [1]"),
          {rows, weights, Ints(I32({2, 2}), {1, 2, 2, 0})}, {Floats(F32({2, 2}), {1, 54, 320, 0})});
  CheckOp(op(batched + "lhs_ragged_dimensions = [0]"), {rows, weights, Ints(I32({2}), {1, 1})},
          {Floats(F32({2}), {321, 654})});
}

TEST_CASE("a scan gives what its steps give, in parallel if it is associative", "[expansions]") {
  const bool is_associative = GENERATE(false, true);
  const bool is_reverse = GENERATE(false, true);
  const int64_t length = GENERATE(0, 1, 5);
  // Composing x -> ax + b is associative, but does not commute. The second output is no carry.
  const std::string op = fmt::format(
      R"(chlo.scan(%x0, %x1) inits (%x2, %x3) dimension=1 attributes {{is_associative = {}, is_reverse = {}}} {{
      ^bb0(%a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>):
        %ac = stablehlo.multiply %a, %c : tensor<2xi32>
        %ad = stablehlo.multiply %a, %d : tensor<2xi32>
        %sum = stablehlo.add %ad, %b : tensor<2xi32>
        %seven = stablehlo.constant dense<7> : tensor<2xi32>
        %other = stablehlo.subtract %d, %seven : tensor<2xi32>
        stablehlo.return %sum, %other, %ac, %sum : tensor<2xi32>, tensor<2xi32>, tensor<2xi32>, tensor<2xi32>
      }})",
      is_associative, is_reverse);
  std::vector<int64_t> a(2 * length), b(a), sums(a), others(a), c = {2, 3}, d = {5, -1};
  const Literal first_c = Ints(I32({2}), c), first_d = Ints(I32({2}), d);
  for (int64_t i = 0; i < 2 * length; ++i) {
    const int64_t at = is_reverse ? 2 * length - 1 - i : i, row = at / length;
    a[at] = at % 3 + 2, b[at] = at - 4;
    others[at] = d[row] - 7;
    c[row] *= a[at];
    sums[at] = d[row] = a[at] * d[row] + b[at];
  }
  const TensorType whole = I32({2, length}), slice = I32({2});
  for (const TensorType& type : {whole, I32({2, kUnknownDim})}) {
    const std::string text = OneOp(op, {type, type, slice, slice}, {type, type, slice, slice});
    CAPTURE(text);
    CHECK_THAT(Run(text, {Ints(whole, a), Ints(whole, b), first_c, first_d}),
               AllClose({Ints(whole, sums), Ints(whole, others), Ints(slice, c), Ints(slice, d)}));
    CHECK(CountOf(Op::kScan, *ParseModule(text)) == is_associative);
    if (is_associative) CHECK(CountOf(Op::kWhile, *ParseModule(text)) == 0);
  }
}

TEST_CASE("a scan without inputs may capture values", "[expansions]") {
  CHECK_THAT(Run(Main("%x: <i32>, %step: <i32>", R"(
    %r, %last = chlo.scan() inits (%x) dimension=0 attributes {scan_dim_size = 3 : i64} {
    ^bb0(%carry: <i32>):
      %next = stablehlo.add %carry, %step : <i32>
      stablehlo.return %carry, %next : <i32>, <i32>
    } : (<i32>) -> (<3xi32>, <i32>))",
                      "<3xi32>"),
                 {Ints(I32(), {1}), Ints(I32(), {10})}),
             AllClose(Ints(I32({3}), {1, 11, 21})));
}

TEST_CASE("a composite's region is its op's only where jitc expands that op", "[expansions]") {
  const auto module = [](std::string_view name) {
    return Main("%x: <3xi32>",
                fmt::format(R"(%c = stablehlo.constant dense<100> : <i32>
      %r, %last = stablehlo.composite "{}" %x, %c ({{
      ^bb0(%a: <i32>, %b: <i32>):
        %sum = stablehlo.add %a, %b : <i32>
        stablehlo.return %sum, %sum : <i32>, <i32>
      }}) {{composite_attributes = {{dimension = 0 : i64, is_associative = true,
           operandSegmentSizes = array<i32: 1, 1>}}, decomposition = @same}}
          : (<3xi32>, <i32>) -> (<3xi32>, <i32>))",
                            name),
                "<3xi32>") +
           Tensors(
               "func.func @same(%x: <3xi32>, %c: <i32>) -> (<3xi32>, <i32>) { return %x, %c : "
               "<3xi32>, <i32> }");
  };
  const Literal x = Ints(I32({3}), {1, 2, 3});
  CHECK(Run(module("chlo.scan"), {x})[0] == Ints(I32({3}), {101, 103, 106}));
  CHECK(ParseModule(module("chlo.scan"))->results()[0].DefinedBy(Op::kScan) != nullptr);
  CHECK(Run(module("my.op"), {x})[0] == x);
}

TEST_CASE("ApproxTopK is exact, and as long as its results are declared", "[expansions]") {
  const std::string less = Tensors(R"(
    func.func private @less(%a: <f32>, %b: <f32>, %i: <i32>, %j: <i32>) -> <i1> {
      %r = stablehlo.compare LT, %a, %b : (<f32>, <f32>) -> <i1>
      stablehlo.return %r : <i1>
    })");
  const std::string call = GENERATE(
      R"(@ApproxTopK(%x, %i, %f, %k) {called_computations = [@less],
           mhlo.backend_config = {reduction_dim = 0, top_k = 1, aggregate_to_topk = false}}
           : (<?xf32>, <4xi32>, <f32>, <i32>) -> (<2xf32>, <2xi32>)
         %r = tensor.cast %indices : <2xi32> to <?xi32>)",
      R"(@stablehlo.dynamic_approx_top_k(%x, %i, %f, %k, %k, %shape, %shape) {
           called_computations = [@less], backend_config = {reduction_dim = 0},
           indices_of_shape_operands = dense<[5, 6]> : <2xi64>}
           : (<?xf32>, <4xi32>, <f32>, <i32>, <i32>, <1xi32>, <1xi32>) -> (<?xf32>, <?xi32>)
         %r = tensor.cast %indices : <?xi32> to <?xi32>)");
  const std::string text = Main("%x: <?xf32>",
                                R"(%i = stablehlo.iota dim = 0 : <4xi32>
      %f = stablehlo.constant dense<0.0> : <f32>
      %k = stablehlo.constant dense<1> : <i32>
      %shape = stablehlo.constant dense<2> : <1xi32>
      %values, %indices = stablehlo.custom_call )" +
                                    call,
                                "<?xi32>");
  CHECK(Run(text + less, {Floats(F32({4}), {3, 1, 7, -2})})[0] == Ints(I32({2}), {3, 1}));
}

TEST_CASE("MHLO's top-k can take the smallest", "[expansions]") {
  const TensorType type = GENERATE(F32(), I8(), TensorType{DType::kU32});
  const auto numbers = [&](const std::vector<double>& values) {
    return Floats({type.dtype, {std::ssize(values)}}, values);
  };
  const std::string text = OneOp("mhlo.topk($, k = 3, largest = false)", {{type.dtype, {4}}},
                                 {{type.dtype, {3}}, I32({3})});
  CHECK_THAT(Run(text, {numbers({5, 0, 9, 0})}),
             AllClose({numbers({0, 0, 5}), Ints(I32({3}), {1, 3, 0})}));
}

TEST_CASE("torch_index_select takes along a dimension, in batches too", "[expansions]") {
  const Literal x = Ints(I32({2, 3}), {1, 2, 3, 4, 5, 6});
  const auto op = [](int dim, int batch_dims) {
    return fmt::format(R"("stablehlo.torch_index_select"($) {{dim = {}, batch_dims = {}}})", dim,
                       batch_dims);
  };
  const Literal indices = Ints(I32({2, 1}), {1, 0});
  CheckOp(op(0, 0), {x, indices}, {Ints(I32({2, 1, 3}), {4, 5, 6, 1, 2, 3})});
  CheckOp(op(-1, 0), {x, indices}, {Ints(I32({2, 2, 1}), {2, 1, 5, 4})});
  CheckOp(op(1, 1), {x, indices}, {Ints(I32({2, 1}), {2, 4})});
}

TEST_CASE("JAX's calls for special functions give what its kernels give", "[expansions]") {
  const std::string platform = GENERATE("cpu", "cu");
  const auto run = [&](std::string_view function) {
    const std::string call = fmt::format(
        R"(%r = stablehlo.custom_call @{}_{}_ffi(%x, %shape) {{mhlo.backend_config = {{}},
           indices_of_shape_operands = dense<1> : <1xi64>}} : (<?xf32>, <1xi32>) -> <?xf32>)",
        platform, function);
    return Run(Main("%x: <?xf32>, %shape: <1xi32>", call, "<?xf32>"),
               {Floats(F32({5}), {0.0, -0.0, -1, -2.5, 1}), Ints(I32({1}), {5})});
  };
  CHECK_THAT(run("lgamma"),
             AllClose(Floats(F32({5}), {kInf, kInf, kInf, -0.0562437165, 0}), {.ulps = 1}));
  CHECK_THAT(
      run("digamma"),
      AllClose(Floats(F32({5}), {-kInf, kInf, kNaN, 1.10315664, -0.577215665}), {.ulps = 1}));
}

TEST_CASE("JAX's Threefry call gives the published words", "[expansions]") {
  const auto word = [](int64_t bits) { return Ints({DType::kU32, {1}}, {bits}); };
  CheckOp("stablehlo.custom_call @cu_threefry2x32_ffi($)",
          {word(0x13198a2e), word(0x03707344), word(0x243f6a88), word(0x85a308d3)},
          {word(0xc4923a9c), word(0x483df7a0)});
}

TEST_CASE("a generator gives the same bits for any form of its state and shape", "[expansions]") {
  const TensorType bits = {DType::kU32, {3, 2}}, wide = {DType::kU64, {2}},
                   narrow = {DType::kU32, {4}};
  const std::string op = "stablehlo.rng_bit_generator $, algorithm = THREE_FRY";
  const Literal state = Ints(wide, {5, 6});
  const std::vector<Literal> expected = Run(OneOp(op, {wide}, {wide, bits}), {state});
  CHECK(Run(OneOp(op, {narrow}, {narrow, bits}), {state.WithType(narrow)}) ==
        std::vector{expected[0].WithType(narrow), expected[1]});
  CHECK(Run(Main("%x: <2xui64>", R"(%shape = stablehlo.constant dense<[3, 2]> : <2xi32>
      %next, %r = stablehlo.custom_call @stablehlo.dynamic_rng_bit_generator(%x, %shape)
          {rng_algorithm = #stablehlo<rng_algorithm THREE_FRY>} : (<2xui64>, <2xi32>) -> (<2xui64>, <?x2xui32>))",
                 "<?x2xui32>"),
            {state})[0] == expected[1]);
}

TEST_CASE("rng draws from its distribution", "[expansions]") {
  const auto [element, distribution, mean, deviation] =
      GENERATE(table<DType, std::string, double, double>({{DType::kF32, "UNIFORM", 0.5, 1.443},
                                                          {DType::kBF16, "UNIFORM", 0.5, 1.443},
                                                          {DType::kI8, "UNIFORM", 0, 1.414},
                                                          {DType::kF16, "NORMAL", -2, 3},
                                                          {DType::kF64, "NORMAL", -2, 3}}));
  constexpr int kCount = 4000;
  const std::string scalar = ToString({element}), vector = ToString({element, {kUnknownDim}});
  const std::string ops = fmt::format(R"(%n = stablehlo.constant dense<{}> : <1xi64>
      %r = stablehlo.rng %a, %b, %n, distribution = {} : ({}, {}, <1xi64>) -> {})",
                                      kCount, distribution, scalar, scalar, vector);
  const Literal x = Run(Main("%a: " + scalar + ", %b: " + scalar, ops, vector),
                        {Literal::SplatFloat({element}, -2), Literal::SplatFloat({element}, 3)})[0];
  double sum = 0, squares = 0, least = kInf, most = -kInf;
  for (int i = 0; i < kCount; ++i) {
    const double value = x.FloatAt(i);
    sum += value, squares += (value - mean) * (value - mean);
    least = std::min(least, value), most = std::max(most, value);
  }
  CAPTURE(ops);
  CHECK(std::abs(sum / kCount - mean) < 0.06 * deviation);
  CHECK(std::sqrt(squares / kCount) == Approx(deviation).epsilon(0.05));
  if (distribution == "UNIFORM") CHECK((least >= -2 && most < 3));
}

TEST_CASE("rng draws anew in each call and each step of a loop", "[expansions]") {
  const Literal x = Run(Main("", R"(
    %zero = stablehlo.constant dense<0.0> : <f64>
    %r, %last = chlo.scan() inits (%zero) dimension=0 attributes {scan_dim_size = 9 : i64} {
    ^bb0(%carry: <f64>):
      %a = func.call @draw() : () -> <1xf64>
      %b = func.call @draw() : () -> <1xf64>
      %both = stablehlo.concatenate %a, %b, dim = 0 : (<1xf64>, <1xf64>) -> <2xf64>
      stablehlo.return %both, %carry : <2xf64>, <f64>
    } : (<f64>) -> (<9x2xf64>, <f64>))",
                             "<9x2xf64>") +
                        Tensors(R"(
    func.func private @draw() -> <1xf64> {
      %one = stablehlo.constant dense<1.0> : <f64>
      %shape = stablehlo.constant dense<1> : <1xi64>
      %r = stablehlo.rng %one, %one, %shape, distribution = NORMAL : (<f64>, <f64>, <1xi64>) -> <1xf64>
      return %r : <1xf64>
    })"))[0];
  std::set<double> distinct;
  for (int i = 0; i < 18; ++i) distinct.insert(x.FloatAt(i));
  CHECK(distinct.size() == 18);
}

TEST_CASE("a constant may be sparse, or a complex number like an array", "[expansions]") {
  const auto module = [](std::string_view value) {
    return Main("", fmt::format("%r = stablehlo.constant sparse<{}> : <2x2xi32>", value),
                "<2x2xi32>");
  };
  CHECK(Run(module("[[1, 0], [0, 1]], [7, 8]"))[0] == Ints(I32({2, 2}), {0, 8, 7, 0}));
  CHECK(Run(module("1, 5"))[0] == Ints(I32({2, 2}), {0, 0, 0, 5}));
  CHECK(Run(module(""))[0] == Ints(I32({2, 2}), {0, 0, 0, 0}));
  CHECK_THAT(Refusal(module("[[0, 2]], [1]")), Contains("expected indices within"));
  CheckOp(R"("chlo.constant_like"($) {value = #complex.number<:f32 1.5, -2.0> : complex<f32>})",
          {Literal::SplatInt({DType::kC64, {2}}, 0)},
          {Literal::Of<float>({DType::kC64, {2}}, {1.5, -2, 1.5, -2})});
}

TEST_CASE("hints and wrappers leave the values as they are", "[expansions]") {
  const Literal x = Floats(F32({2}), {1, 2});
  CHECK(Run(Main("%x: <2xf32>", R"(
    sdy.sharding_group %x group_id=0 : <2xf32>
    stablehlo.custom_call @dce_sink(%x) {has_side_effect = true} : (<2xf32>) -> ()
    %0 = sdy.propagation_barrier %x allowed_direction=BACKWARD : <2xf32>
    %1 = stablehlo.custom_call @annotate_device_placement(%0) {has_side_effect = true} : (<2xf32>) -> <2xf32>
    %2 = sdy.named_computation<"f">(%1) in_shardings=[<@mesh, [{}]>] (%a: <2xf32>) {
      %sum = stablehlo.add %a, %a : <2xf32>
      sdy.return %sum : <2xf32>
    } : (<2xf32>) -> <2xf32>
    %3 = "stablehlo.async_start"(%2) ({ ^bb0(%a: <2xf32>):
      %negated = stablehlo.negate %a : <2xf32>
      stablehlo.return %negated : <2xf32>
    }) : (<2xf32>) -> !stablehlo.future<tensor<2xf32>>
    %r = "stablehlo.async_done"(%3) : (!stablehlo.future<tensor<2xf32>>) -> <2xf32>)",
                 "<2xf32>"),
            {x})[0] == Floats(F32({2}), {-2, -4}));
}

}  // namespace
}  // namespace jitc
