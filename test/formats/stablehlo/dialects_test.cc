// MHLO, and the dialects of MLIR's own that front ends mix with StableHLO.
#include <string>

#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "formats/stablehlo/op_names.h"
#include "passes/specialize/specialize.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

TEST_CASE("MHLO's ops and attributes are StableHLO's and CHLO's", "[dialects]") {
  const std::string text = Main("%m: <2x2xf32>", R"(
    %zero = DIALECT.constant dense<0.0> : <f32>
    %0 = "DIALECT.dot_general"(%m, %m) {precision_config = [#DIALECT<precision DEFAULT>, #DIALECT<precision DEFAULT>],
        dot_dimension_numbers = #DIALECT.dot<lhs_contracting_dimensions = [1], rhs_contracting_dimensions = [0]>}
        : (<2x2xf32>, <2x2xf32>) -> <2x2xf32>
    %1 = DIALECT.reduce(%0 init: %zero) applies DIALECT.add across dimensions = [0] : (<2x2xf32>, <f32>) -> <2xf32>
    %2 = "DIALECT.sort"(%1) ({ ^bb0(%a: <f32>, %b: <f32>):
      %less = "DIALECT.compare"(%a, %b) {comparison_direction = #DIALECT<"comparison_direction LT">} : (<f32>, <f32>) -> <i1>
      DIALECT.return %less : <i1>
    }) : (<2xf32>) -> <2xf32>
    %r = ERF %2 : <2xf32>)",
                                "<2xf32>");
  CHECK(ReadAlike(absl::StrReplaceAll(text, {{"DIALECT", "mhlo"}, {"ERF", "mhlo.erf"}}),
                  absl::StrReplaceAll(text, {{"DIALECT", "stablehlo"}, {"ERF", "chlo.erf"}})));
}

TEST_CASE("each arith op reads its integers as it says", "[dialects]") {
  const auto [op, type, expected] = GENERATE(table<std::string, std::string, double>({
      {"addi %a, %b overflow<nsw> : i8", "i8", -5},
      {"addi %t, %t : i1", "i1", 0},
      {"subi %a, %b : i8", "i8", -9},
      {"muli %a, %b : i8", "i8", -14},
      {"divsi %a, %b : i8", "i8", -3},
      {"divui %a, %b : i8", "i8", 124},
      {"remsi %a, %b : i8", "i8", -1},
      {"remui %a, %b : i8", "i8", 1},
      {"ceildivsi %a, %b : i8", "i8", -3},
      {"ceildivsi %b, %b : i8", "i8", 1},
      {"ceildivsi %b, %a : i8", "i8", 0},
      {"ceildivui %a, %b : i8", "i8", 125},
      {"floordivsi %a, %b : i8", "i8", -4},
      {"maxsi %a, %b : i8", "i8", 2},
      {"maxui %a, %b : i8", "i8", -7},
      {"minsi %a, %b : i8", "i8", -7},
      {"minui %a, %b : i8", "i8", 2},
      {"shli %a, %b : i8", "i8", -28},
      {"shrsi %a, %b : i8", "i8", -2},
      {"shrui %a, %b : i8", "i8", 62},
      {"cmpi slt, %a, %b : i8", "i1", 1},
      {"cmpi ult, %a, %b : i8", "i1", 0},
      {"cmpi ne, %a, %b : i8", "i1", 1},
      {"cmpf one, %f, %nan : f32", "i1", 0},
      {"cmpf ult, %f, %nan : f32", "i1", 1},
      {"cmpf ult, %f, %f : f32", "i1", 0},
      {"cmpf oge, %f, %f : f32", "i1", 1},
      {"cmpf ord, %f, %f : f32", "i1", 1},
      {"cmpf uno, %f, %f : f32", "i1", 0},
      {"select %t, %a, %b : i8", "i8", -7},
      {"extsi %t : i1 to i8", "i8", -1},
      {"extui %a : i8 to i32", "i32", 249},
      {"index_cast %a : i8 to index", "index", -7},
      {"trunci %b : i8 to i1", "i1", 0},
      {"sitofp %a : i8 to f32", "f32", -7},
      {"uitofp %a : i8 to f32", "f32", 249},
      {"fptoui %f : f32 to i8", "i8", -56},
      {"fptosi %f : f32 to i32", "i32", 200},
      {"truncf %f : f32 to f16", "f16", 200.5},
      {"addf %f, %f fastmath<fast> : f32", "f32", 401},
  }));
  CAPTURE(op);
  CHECK(Run(Main("", R"(%a = arith.constant -7 : i8
      %b = "arith.constant"() <{value = 2 : i8}> : () -> i8
      %t = arith.constant true
      %f = arith.constant 2.005000e+02 : f32
      %nan = arith.constant 0x7FC00000 : f32
      %r = arith.)" + op,
                 type))[0]
            .FloatAt(0) == expected);
}

TEST_CASE("sizes may be computed with the tensor dialect", "[dialects]") {
  const std::string text = Main("%x: <?x?xi32>", R"(
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %rows = tensor.dim %x, %c0 : <?x?xi32>
    %shape = shape.shape_of %x : <?x?xi32> -> <2xindex>
    %columns = tensor.extract %shape[%c1] : <2xindex>
    %swapped = tensor.from_elements %columns, %rows : <2xindex>
    %0 = tensor.reshape %x(%swapped) : (<?x?xi32>, <2xindex>) -> <?x?xi32>
    %1 = tensor.collapse_shape %0 [[0, 1]] : <?x?xi32> into <?xi32>
    %count = shape.num_elements %shape : <2xindex> -> index
    %narrow = arith.index_cast %count : index to i32
    %2 = tensor.insert %narrow into %1[%c1] : <?xi32>
    %3 = tensor.splat %narrow[%count] : <?xi32>
    %4 = stablehlo.add %2, %3 : <?xi32>
    %5 = tensor.expand_shape %4 [[0, 1]] output_shape [%columns, 2] : <?xi32> into <?x2xi32>
    %r = tensor.cast %5 : <?x2xi32> to <3x?xi32>)",
                                "<3x?xi32>");
  CHECK(Run(text, {Ints(I32({2, 3}), {1, 2, 3, 4, 5, 6})})[0] ==
        Ints(I32({3, 2}), {7, 12, 9, 10, 11, 12}));
  CHECK_THAT(std::string(Specialize(ParseModule(text), {I32({2, 4})}).status().message()),
             Contains("declared as a tensor<3x2xi32>"));
}

TEST_CASE("the shape dialect broadcasts, and its constraints are checked", "[dialects]") {
  const std::string text = Main("%x: <?x1xi32>, %y: <?xi32>, %z: <?xi32>", R"(
    %sx = shape.shape_of %x : <?x1xi32> -> <2xindex>
    %sy = shape.shape_of %y : <?xi32> -> <?xindex>
    %sz = shape.shape_of %z : <?xi32> -> <?xindex>
    %fit = shape.cstr_broadcastable %sy, %sz : <?xindex>, <?xindex>
    %forbidden = shape.const_shape [5] : <1xindex>
    %is_forbidden = shape.shape_eq %sy, %forbidden : <?xindex>, <1xindex>
    %true = arith.constant true
    %allowed = arith.xori %is_forbidden, %true : i1
    cf.assert %allowed, "five is forbidden"
    %all = shape.assuming_all %fit, %fit
    %r = shape.assuming %all -> (<?x?xi32>) {
      %shape = shape.broadcast %sx, %sy : <2xindex>, <?xindex> -> <2xindex>
      %wide = stablehlo.dynamic_broadcast_in_dim %x, %shape, dims = [0, 1] : (<?x1xi32>, <2xindex>) -> <?x?xi32>
      shape.assuming_yield %wide : <?x?xi32>
    })",
                                "<?x?xi32>");
  CHECK(Run(text, {Ints(I32({2, 1}), {1, 2}), Ints(I32({3}), {0, 0, 0}), Ints(I32({1}), {0})})[0] ==
        Ints(I32({2, 3}), {1, 1, 1, 2, 2, 2}));
  const auto error = [&](int64_t y, int64_t z) {
    return Specialize(ParseModule(text), {I32({2, 1}), I32({y}), I32({z})}).status().ToString();
  };
  CHECK_THAT(error(3, 2), Contains("do not broadcast"));
  CHECK_THAT(error(5, 5), Contains("five is forbidden"));
}

TEST_CASE("arith.constant holds arrays and resources, or is refused as elided", "[dialects]") {
  const auto module = [](std::string_view value) {
    return Main("", fmt::format("%r = arith.constant {} : <2xi8>", value), "<2xi8>") +
           R"({-# dialect_resources: { builtin: { torch_tensor_2_torch.int8: "0x010000000102" } } #-})";
  };
  CHECK(Run(module("dense<[1, 2]>"))[0] == Ints(I8({2}), {1, 2}));
  CHECK(Run(module("dense_resource<torch_tensor_2_torch.int8>"))[0] == Ints(I8({2}), {1, 2}));
  CHECK_THAT(Refusal(module("dense_resource<__elided__>")), Contains("without eliding"));
}

TEST_CASE("a refusal on purpose is told from an unknown op", "[dialects]") {
  const auto refusal = [](std::string_view op) {
    return Refusal(Main("", fmt::format("%r = \"{}\"() : () -> <i32>", op), "<i32>"));
  };
  CHECK_THAT(refusal("mhlo.infeed"), Contains("UNIMPLEMENTED") && Contains("send and recv"));

  CHECK_THAT(refusal("chlo.novel"), Contains("export the module for an older version"));
  CHECK_THAT(refusal("torch.aten.add"), Contains("lower the module to StableHLO"));
  CHECK(stablehlo::IsKnownOpName("stablehlo.infeed"));
  CHECK_FALSE(stablehlo::IsKnownOpName("chlo.novel"));
}

}  // namespace
}  // namespace jitc
