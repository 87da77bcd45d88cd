#include <string>

#include "catch2/catch.hpp"

#include "formats/stablehlo/printer.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;

std::string ConstantModule(std::string_view value, const TensorType& type) {
  return Main("", fmt::format("%r = stablehlo.constant {} : {}", value, ToString(type)),
              ToString(type));
}

Literal Dense(std::string_view elements, const TensorType& type) {
  return Run(ConstantModule(fmt::format("dense<{}>", elements), type))[0];
}

TEST_CASE("every form of dense constant is read", "[literal]") {
  CHECK(Dense("[[1, -2], [3, 0x10]]", I32({2, 2})) == Ints(I32({2, 2}), {1, -2, 3, 16}));
  CHECK(Dense("2.5e-1", F32({3})) == Floats(F32({3}), {0.25, 0.25, 0.25}));
  CHECK(Dense("[0x7FC00001, -0.0]", F32({2})) == FromBits(F32({2}), {0x7FC00001, 0x80000000}));
  CHECK(Dense("[(1.0, 2.0), (3.0,-4.0)]", C64({2})) == Complexes(C64({2}), {{1, 2}, {3, -4}}));
  CHECK(Dense("[true, false, 1]", Bool({3})) == Ints(Bool({3}), {1, 0, 1}));
  CHECK(Dense("true", Bool({3})) == Ints(Bool({3}), {1, 1, 1}));
  CHECK(Dense("[1, // one > none\n 2]", I8({2})) == Ints(I8({2}), {1, 2}));
  CHECK(Dense("[255, -128]", I8({2})) == Ints(I8({2}), {-1, -128}));
  CHECK(Dense("18446744073709551615", U64()) == FromBits(U64(), {~uint64_t{0}}));
  CHECK(Dense("-9223372036854775808", I64()) == Ints(I64(), {INT64_MIN}));
  for (const char* empty : {"", "[[], []]", "7"}) {
    CHECK(Dense(empty, I32({2, 0})) == Ints(I32({2, 0}), {}));
  }
}

TEST_CASE("a hexadecimal string holds all elements or one", "[literal]") {
  CHECK(Dense("\"0x0100FEff\"", I16({2})) == Ints(I16({2}), {1, -2}));
  CHECK(Dense("\"0x0100\"", I16({2})) == Ints(I16({2}), {1, 1}));
  CHECK(Dense("\"0x0502\"", Bool({10})) == Ints(Bool({10}), {1, 0, 1, 0, 0, 0, 0, 0, 0, 1}));
  CHECK(Dense("\"0x010001\"", Bool({3})) == Ints(Bool({3}), {1, 0, 1}));
  CHECK(Dense("\"0xFF\"", Bool({100})) == Literal::SplatInt(Bool({100}), 1));
}

TEST_CASE("a decimal rounds once, to the element type", "[literal]") {
  // Each is just past a tie, which rounding to double first would land on.
  CHECK(Dense("1.000000059604644775390625000001", F32()).BitsAt(0) == 0x3F800001);
  CHECK(Dense("1.00048828125000000000001", F16()).BitsAt(0) == 0x3C01);
  CHECK(Dense("1.00390625000000000000001", BF16()).BitsAt(0) == 0x3F81);
  CHECK(Dense("[1.0e39, -1.0e-50, 1.4e-45]", F32({3})) ==
        FromBits(F32({3}), {0x7F800000, 0x80000000, 1}));
}

TEST_CASE("a constant that does not fit its type is refused", "[literal]") {
  const auto refusal = [](std::string_view value, const TensorType& type) {
    return Refusal(ConstantModule(value, type));
  };
  CHECK(refusal("dense<[1, 256]>", U8({2})) ==
        "2:35: INVALID_ARGUMENT: 256 is not a value of type ui8");
  CHECK_THAT(refusal("dense<-1>", U8()), Contains("-1 is not a value"));
  CHECK_THAT(refusal("dense<-129>", I8()), Contains("-129 is not a value"));
  CHECK_THAT(refusal("dense<1.5>", I32()), Contains("1.5 is not a value"));
  CHECK_THAT(refusal("dense<0x10000>", F16()), Contains("0x10000 is not a value"));
  CHECK_THAT(refusal("dense<[1, 2]>", I32({3})), Contains("has 2 elements"));
  CHECK_THAT(refusal("dense<[[1]]>", I32({1})), Contains("more dimensions"));
  CHECK_THAT(refusal("dense<>", I32({3})), Contains("has 0 bytes"));
  CHECK_THAT(refusal("dense<\"0x010203\">", I16({2})), Contains("has 3 bytes"));
  CHECK_THAT(refusal("dense<\"0x0G\">", I8()), Contains("hexadecimal digits"));
  CHECK_THAT(refusal("dense<1>", I8({kUnknownDim})), Contains("static shape"));
}

TEST_CASE("a resource is read from the end of the text", "[literal]") {
  const std::string resources =
      R"({-# dialect_resources: { builtin: { other: "0x0100000007", w.1: "0x0200000001000200" } },
             external_resources: { tool: { verbose: true } } #-})";
  CHECK(Run(ConstantModule("dense_resource<w.1>", I16({2})) + resources)[0] ==
        Ints(I16({2}), {1, 2}));
  CHECK_THAT(Refusal(ConstantModule("dense_resource<w.1>", I16({3})) + resources),
             Contains("2:1: INVALID_ARGUMENT: the constant has 4 bytes"));
  CHECK_THAT(Refusal(ConstantModule("dense_resource<__elided__>", I16({2}))),
             Contains("2:1") && Contains("dense_resource<__elided__>"));
}

TEST_CASE("printing keeps every bit of a constant", "[literal]") {
  const DType dtype = GENERATE(from_range(DTypesWhere()));
  const Dims dims = GENERATE(Dims{}, Dims{2, 0}, Dims{9, 11}, Dims{333});
  CAPTURE(Name(dtype), dims);
  const Literal literal = RandomLiteral({dtype, dims}, /*seed=*/1, {.special_values = true});
  Builder b;
  const GraphPtr graph = Unwrap(b.Finish({b.Constant(literal)}));
  CHECK(Run(PrintStableHlo(*graph))[0] == literal);
}

}  // namespace
}  // namespace jitc
