#include "formats/stablehlo/accuracy.h"

#include <string>
#include <string_view>
#include <vector>

#include "absl/strings/str_split.h"
#include "catch2/catch.hpp"
#include "fmt/ranges.h"

#include "formats/stablehlo/bytecode/writer.h"
#include "formats/stablehlo/printer.h"
#include "passes/decompose/plain_forms.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

std::string WithTolerance(std::string_view op, std::string_view type, std::string_view tolerance,
                          std::string_view mode = "TOLERANCE") {
  const std::string tensor = fmt::format("tensor<{}>", type);
  return Main("%x: " + tensor,
              fmt::format("%r = stablehlo.{} %x {{result_accuracy = #stablehlo.result_accuracy<{}"
                          "mode = #stablehlo.result_accuracy_mode<{}>>}} : {}",
                          op, tolerance, mode, tensor),
              tensor);
}

TEST_CASE("a tolerance is accepted just if the function's bound meets it", "[accuracy]") {
  const auto [op, type, met, unmet] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"exponential", "f32", "ulps = 3", "ulps = 2"},
          {"exponential", "f32", "rtol = 4.0e-7", "rtol = 3.0e-7"},
          {"exponential", "f32", "atol = 1.0e-30, ulps = 3", "atol = 1.0"},
          {"exponential", "f64", "rtol = 1.0e-15", "rtol = 1.0e-16"},
          {"exponential", "bf16", "ulps = 1", "rtol = 1.0e-3"},
          {"exponential", "complex<f64>", "ulps = 7", "ulps = 3"},
          {"sqrt", "f32", "rtol = 6.0e-8", "rtol = 5.0e-8"},
          {"tanh", "f32", "atol = 4.0e-7", "atol = 1.0e-8"},
          {"log", "f32", "atol = 1.0e-4", "atol = 1.0e-6"},
      }));
  CAPTURE(op, type, met, unmet);
  CHECK(Refusal(WithTolerance(op, type, met + ", ")) == "accepted");
  CHECK_THAT(Refusal(WithTolerance(op, type, unmet + ", ")),
             Contains("2:1: UNIMPLEMENTED") && Contains("cannot meet its result_accuracy"));
}

TEST_CASE("a mode without tolerances is accepted, and nonsense is not", "[accuracy]") {
  CHECK(Refusal(WithTolerance("log", "f32", "", "DEFAULT")) == "accepted");
  CHECK(Refusal(WithTolerance("log", "f32", "", "HIGHEST")) == "accepted");
  CHECK_THAT(Refusal(WithTolerance("log", "f32", "")), Contains("cannot meet"));
  CHECK_THAT(Refusal(WithTolerance("log", "f32", "", "FAST")), Contains("INVALID_ARGUMENT"));
  CHECK_THAT(Refusal(WithTolerance("log", "f32", "ulps = -4, ")), Contains("INVALID_ARGUMENT"));
}

std::string Dot(std::string_view type, std::string_view request) {
  const std::string result = fmt::format("tensor<{}>", type);
  return Main(fmt::format("%x: tensor<2x{0}>, %y: tensor<2x{0}>", type),
              fmt::format("%r = stablehlo.dot_general %x, %y, contracting_dims = [0] x [0]{0} : "
                          "(tensor<2x{1}>, tensor<2x{1}>) -> {2}",
                          request, type, result),
              result);
}

std::string Algorithm(std::string_view factors, std::string_view sum, int operations = 1) {
  return fmt::format(
      ", algorithm = <lhs_precision_type = {0}, rhs_precision_type = {0}, accumulation_type = {1}, "
      "lhs_component_count = 1, rhs_component_count = 1, num_primitive_operations = {2}, "
      "allow_imprecise_accumulation = false>",
      factors, sum, operations);
}

// Also checks that the answer is the same once the graph has been written and read back.
bool HasFullPrecision(const std::string& module) {
  const GraphPtr graph = ParseModule(module);
  CHECK(StructurallyEqual(*graph, *ParseModule(PrintStableHlo(*graph))));
  CHECK(
      StructurallyEqual(*graph, *ParseModule(Unwrap(WriteStableHloBytecode(*graph, PlainFormOf)))));
  return std::ranges::any_of(
      graph->nodes(), [](const Node& node) { return node.attrs.Flag(Attr::kFullPrecision); });
}

TEST_CASE("every kind of product keeps the precision that it asks for", "[accuracy]") {
  const auto [levels, expected] = GENERATE(table<std::string, bool>(
      {{"DEFAULT, DEFAULT", false}, {"DEFAULT, HIGH", true}, {"HIGHEST, HIGHEST", true}}));
  CAPTURE(levels);
  CHECK(HasFullPrecision(Dot("f32", fmt::format(", precision = [{}]", levels))) == expected);

  const std::string config =
      fmt::format("precision_config = [#stablehlo<precision {}>]",
                  fmt::join(std::vector<std::string>(absl::StrSplit(levels, ", ")),
                            ">, #stablehlo<precision "));
  const auto product = [](const std::string& op, std::string_view type) {
    return Main(fmt::format("%x: {}", type), fmt::format("%r = {0} : ({1}, {1}) -> {1}", op, type),
                type);
  };
  const std::string ops[] = {
      fmt::format("stablehlo.dot %x, %x, precision = [{}]", levels),
      fmt::format(R"("stablehlo.einsum"(%x, %x) {{einsum_config = "ab,bc->ac", {}}})", config),
      fmt::format(
          "stablehlo.convolution(%x, %x) dim_numbers = [b, f]x[i, o]->[b, f], window = {{}} "
          "{{batch_group_count = 1 : i64, feature_group_count = 1 : i64, {}}}",
          config)};
  for (const std::string& op : ops) {
    CAPTURE(op);
    CHECK(HasFullPrecision(product(op, "tensor<2x2xf32>")) == expected);
  }
}

TEST_CASE("only an algorithm in TF32 leaves a product to the tf32 option", "[accuracy]") {
  CHECK(HasFullPrecision(Dot("f32", Algorithm("f32", "f32"))));
  CHECK(HasFullPrecision(Dot("f32", Algorithm("tf32", "f32", 3))));
  CHECK_FALSE(HasFullPrecision(Dot("f32", Algorithm("tf32", "f32"))));
  CHECK_FALSE(HasFullPrecision(Dot("f32", "")));
}

TEST_CASE("an algorithm rounds the factors, and sums in its own type", "[accuracy]") {
  constexpr double kBits = 1 + 0x1p-7 + 0x1p-10 + 0x1p-20 + 0x1p-40;
  const auto [algorithm, expected] = GENERATE(table<std::string, double>({
      {Algorithm("bf16", "bf16"), 257 + 1},
      {Algorithm("bf16", "f32"), 257 + 0x1p-7},
      {Algorithm("f16", "f32"), 257 + 0x1p-7 + 0x1p-10},
      {Algorithm("tf32", "f32"), 257 + 0x1p-7 + 0x1p-10},
      {Algorithm("bf16", "f32", 6), 257 + 0x1p-7 + 0x1p-10},
      {Algorithm("f32", "f64"), 257 + 0x1p-7 + 0x1p-10 + 0x1p-20},
      {Algorithm("f64", "f64"), 256 + kBits},
  }));
  CAPTURE(algorithm);
  const TensorType pair = {DType::kF64, {2}};
  CHECK(Run(Dot("f64", algorithm), {Floats(pair, {kBits, 16}), Floats(pair, {1, 16})})[0].FloatAt(
            0) == expected);
}

TEST_CASE("an algorithm rounds both parts of complex factors", "[accuracy]") {
  const TensorType pair = {DType::kC64, {2}};
  CHECK_THAT(Run(Dot("complex<f32>", Algorithm("bf16", "f32")),
                 {Literal::Of<float>(pair, {1.001, 2.001, 0, 0}),
                  Literal::Of<float>(pair, {3.001, 0, 0, 0})})[0],
             AllClose(Literal::Of<float>({DType::kC64}, {3, 6})));
}

TEST_CASE("a product that cannot be computed as it asks is refused", "[accuracy]") {
  CHECK_THAT(Refusal(Dot("f32", Algorithm("f6E2M3FN", "f32"))),
             Contains("UNIMPLEMENTED") && Contains("lhs_precision_type = f6E2M3FN"));
  CHECK_THAT(Refusal(Dot("f32", Algorithm("f32", "bf16"))), Contains("accumulation_type = bf16"));
  CHECK_THAT(Refusal(Dot("f32", Algorithm("f32", "f32", 0))), Contains("to be positive"));
  CHECK_THAT(Refusal(Dot("f32", ", precision = [LOW, LOW]")), Contains("HIGH or HIGHEST"));
  CHECK_THAT(Refusal(Dot("f32", " {sparsity_config = #stablehlo.sparsity_config<>}")),
             Contains("sparsity_config is not supported"));
}

}  // namespace
}  // namespace jitc
