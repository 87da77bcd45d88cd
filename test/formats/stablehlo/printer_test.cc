#include "formats/stablehlo/printer.h"

#include <limits>
#include <string>

#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

constexpr double kInfinity = std::numeric_limits<double>::infinity();
constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

// Runs the printed graph as a consumer would that knows nothing of jitc's composites.
void CheckDecomposition(const GraphPtr& graph, const std::vector<Literal>& arguments,
                        Tolerance tolerance = {}) {
  const std::string text = PrintStableHlo(*graph);
  REQUIRE_THAT(text, Contains("stablehlo.composite \"jitc."));
  CHECK_THAT(Run(absl::StrReplaceAll(text, {{"\"jitc.", "\"other."}}), arguments),
             AllClose(Unwrap(Interpret(*graph, arguments)), tolerance));
}

void CheckDecomposition(Op op, const std::vector<Literal>& arguments, Tolerance tolerance) {
  Builder b;
  Values operands;
  for (const Literal& argument : arguments) operands.push_back(b.Parameter(argument.type()));
  CheckDecomposition(Unwrap(b.Finish(b.Add(op, operands))), arguments, tolerance);
}

TEST_CASE("a graph prints in the ops' custom syntax", "[printer]") {
  const GraphPtr graph =
      Unwrap(ReadStableHlo(R"(func.func @f(%x: tensor<2xf32> loc("x")) -> tensor<2xf32> {
  %c = "stablehlo.constant"() {value = dense<[0.1, 1.0e20]> : tensor<2xf32>} : () -> tensor<2xf32>
  %r = "stablehlo.add"(%x, %c) : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  return %r : tensor<2xf32>
})",
                           "a.mlir"))
          .graph;
  CHECK(PrintStableHlo(*graph) == R"(module {
  func.func public @main(%arg0: tensor<2xf32> loc("x")) -> tensor<2xf32> {
    %0 = stablehlo.constant dense<[0.1, 1.0e+20]> : tensor<2xf32> loc("a.mlir":2:3)
    %1 = stablehlo.add %arg0, %0 : tensor<2xf32> loc("a.mlir":3:3)
    return %1 : tensor<2xf32>
  }
}
)");
  CHECK_THAT(PrintStableHlo(*graph, {.locations = false}), !Contains("loc("));
}

TEST_CASE("any name survives printing", "[printer]") {
  const std::string name = GENERATE("main", "größe", "a \"b\"\\\n) {", "1st");
  const auto callee = [&](Op op) {
    Builder b(name);
    return Unwrap(b.Finish({b.Apply(op, {b.Parameter(F32())})}));
  };
  Builder b;
  b.set_location({std::make_shared<const std::string>(name), 1, 1});
  const Values negated = b.Call(callee(Op::kNegate), {b.Parameter(F32(), name)});
  const GraphPtr graph = Unwrap(b.Finish(b.Call(callee(Op::kAbs), negated)));

  const GraphPtr reread = ParseModule(PrintStableHlo(*graph));
  CHECK(StructurallyEqual(*graph, *reread));
  CHECK(reread->parameter_name(0) == name);
  CHECK(reread->nodes()[1].regions[0]->name().starts_with(name));
}

TEST_CASE("a branch's unused, repeated and constant arguments survive printing", "[printer]") {
  const auto branch = [](int returned) {
    Builder b;
    const Values parameters = {b.Parameter(F32()), b.Parameter(F32()), b.Parameter(F32())};
    return Unwrap(b.Finish({parameters[returned]}));
  };
  Builder b;
  const Value index = b.Parameter(I32());
  const Value x = b.Parameter(F32());
  const GraphPtr graph = Unwrap(
      b.Finish(b.Add(Op::kCase, {index, b.Splat(F32(), 1), x, x}, {}, {branch(2), branch(0)})));
  CHECK(StructurallyEqual(*graph, *ParseModule(PrintStableHlo(*graph))));
}

TEST_CASE("the composites of elementwise ops decompose to the same values", "[printer]") {
  const TensorType type = F32({6});
  const Literal x = Floats(type, {3, 0, 3e30, -3e-30, kInfinity, kNan});
  const Literal y = Floats(type, {-4, 0, 4e30, 4e-30, kNan, 1});
  CheckDecomposition(Op::kHypot, {x, y}, {.ulps = 2});
  CheckDecomposition(Op::kExp2, {x}, {.ulps = 1});
  CheckDecomposition(Op::kLog2, {x}, {.ulps = 2});
  CheckDecomposition(Op::kFma, {x, y, x}, {.ulps = 1});
  for (DType dtype : DTypesWhere(IsFloat)) {
    const Literal tails = Floats({dtype, {9}}, {0, 1e-30, 1e-4, 0.09, 0.11, 0.5, 1.9, 2, 3});
    CheckDecomposition(Op::kErfcInv, {tails}, {.ulps = 8});
  }
}

TEST_CASE("the composite of a scan decomposes to the same values", "[printer]") {
  const bool reverse = GENERATE(false, true);
  const int64_t length = GENERATE(0, 1, 5);
  // Keeps the latest non-zero element, so the order of combining shows.
  Builder region;
  const Value kept = region.Parameter(I32());
  const Value next = region.Parameter(I32());
  const Value is_zero = region.Compare(Direction::kEq, next, region.SplatInt(I32(), 0));
  const GraphPtr combiner = Unwrap(region.Finish({region.Select(is_zero, kept, next)}));

  const Literal x = RandomLiteral(I32({4, length}), /*seed=*/1, {.low = 0, .high = 2});
  Builder b;
  const Values sums = b.Add(Op::kScan, {b.Parameter(x.type()), b.SplatInt(I32(), 0)},
                            {{Attr::kDimension, 1}, {Attr::kReverse, reverse}}, {combiner});
  CheckDecomposition(Unwrap(b.Finish(sums)), {x});
}

}  // namespace
}  // namespace jitc
