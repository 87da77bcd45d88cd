#include <string>
#include <vector>

#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "test/formats/stablehlo/fixtures.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

std::string Quantized(std::string_view arguments, std::string_view ops, std::string_view result) {
  return absl::StrReplaceAll(Main(arguments, ops, result),
                             {{"HALVES", "!quant.uniform<i8:f32, 0.5:3>"},
                              {"TWOS", "!quant.uniform<u8<1:9>:f32, 2.0>"},
                              {"ROWS", "!quant.uniform<i4:f32:0, {0.25:1, 2.0:-2}>"}});
}

TEST_CASE("an op on quantised types works on the numbers that they stand for", "[quantization]") {
  const Literal x = Ints({DType::kI8, {3}}, {3, 8, 100});  // 0, 2.5 and 48.5.
  CHECK_THAT(
      Run(Quantized("%x: <3xHALVES>",
                    "%r = stablehlo.uniform_dequantize %x : (<3xHALVES>) -> <3xf32>", "<3xf32>"),
          {x})[0],
      AllClose(Floats(F32({3}), {0, 2.5, 48.5})));
  CHECK_THAT(
      Run(Quantized("%x: <3xHALVES>",
                    "%r = stablehlo.add %x, %x : (<3xHALVES>, <3xHALVES>) -> <3xTWOS>", "<3xTWOS>"),
          {x})[0],
      AllClose(Ints(U8({3}), {1, 2, 9})));
  CHECK_THAT(Run(Quantized("%x: <3xHALVES>", "%r = stablehlo.reverse %x, dims = [0] : <3xHALVES>",
                           "<3xHALVES>"),
                 {x})[0],
             AllClose(Ints(x.type(), {100, 8, 3})));
}

TEST_CASE("a product takes floats beside quantised weights", "[quantization]") {
  const std::string text = Quantized("%x: <2xf32>",
                                     "%w = stablehlo.constant() {value = dense<[[5, -3], [-1, 7]]> "
                                     ": <2x2xi4>} : () -> <2x2xROWS>\n"
                                     "%r = stablehlo.dot_general %x, %w, contracting_dims = [0] x "
                                     "[1] : (<2xf32>, <2x2xROWS>) -> <2xf32>",
                                     "<2xf32>");
  CHECK_THAT(Run(text, {Floats(F32({2}), {10, 1})})[0], AllClose(Floats(F32({2}), {9, 38})));
}

TEST_CASE("quantised types read alike from text and bytecode", "[quantization]") {
  CHECK(ReadAlike(Fixture("quantized.mlir"), Fixture("quantized.mlirbc")));
}

TEST_CASE("a quantised type that makes no sense is refused", "[quantization]") {
  const auto [type, cause] = GENERATE(table<std::string, std::string>({
      {"i8:f32, 0.0", "must be positive"},
      {"i8:f32, 1.0:200", "must fit in i8"},
      {"u8<9:1>:f32, 1.0", "must fit in ui8"},
      {"i64:f32, 1.0", "at most 32 bits"},
      {"i8:f32:0, {1.0}", "one for each position"},
      {"i8:f32:1, {1.0, 2.0}", "one of its dimensions"},
  }));
  const std::string tensor = "<2x!quant.uniform<" + type + ">>";
  CHECK_THAT(Refusal(Main("%r: " + tensor, "", tensor)), Contains(cause));
}

TEST_CASE("stored integers are never moved into another quantisation", "[quantization]") {
  CHECK_THAT(Refusal(Quantized("%x: <2xHALVES>",
                               "%r = stablehlo.reshape %x : (<2xHALVES>) -> <1x2xi8>", "<1x2xi8>")),
             Contains("cannot change a quantisation"));
}

}  // namespace
}  // namespace jitc
