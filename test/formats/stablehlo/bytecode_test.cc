#include <limits>
#include <string>

#include "absl/strings/str_replace.h"
#include "catch2/catch.hpp"

#include "formats/stablehlo/bytecode/cursor.h"
#include "formats/stablehlo/bytecode/encoder.h"
#include "formats/stablehlo/bytecode/writer.h"
#include "passes/decompose/plain_forms.h"
#include "test/formats/stablehlo/fixtures.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;
using namespace std::string_literals;
namespace bytecode = stablehlo::bytecode;

std::string Bytecode(const Graph& graph, const PrintOptions& options = {}) {
  return Unwrap(WriteStableHloBytecode(graph, PlainFormOf, options));
}

// The first is from jax.export. The others are its `optimized` stage, as release 0.1 wrote it.
// Never write them anew: what a user has stored must always open.
TEST_CASE("stored modules give the results that JAX does", "[bytecode]") {
  const std::string name = GENERATE("from_jax.mlirbc", "optimized.mlir", "optimized.mlirbc");
  CAPTURE(name);
  const std::vector<Literal> arguments = {Literal::Of<float>(F32({2, 3}), {1, 2, -1, 0.5, 0, 3}),
                                          Literal::Of<int32_t>(I32({2}), {1, 0})};
  const std::vector<Literal> expected = {
      Literal::Of<float>(F32({2, 2}), {0.77773416, -1, 0.84247231, 0.78895843})};
  CHECK_THAT(Run(Fixture(name), arguments), AllClose(expected, {.relative = 1e-6}));
}

TEST_CASE("the newest ops, and those of CHLO and Shardy, read as their text does", "[bytecode]") {
  CHECK(ReadAlike(Fixture("version_1_27.mlirbc"), Fixture("version_1_27.mlir")));
}

TEST_CASE("JAX's names and source lines are kept", "[bytecode]") {
  const GraphPtr graph = ParseModule(Fixture("from_jax.mlirbc"));
  CHECK(graph->parameter_name(1) == "rows");
  const auto product = std::ranges::find(graph->nodes(), Op::kDotGeneral, &Node::op);
  REQUIRE(product != graph->nodes().end());
  CHECK(*product->location.file == "model.py");
  CHECK(product->location.line == 6);
}

TEST_CASE("any name and location survives bytecode, unless it is left out", "[bytecode]") {
  const std::string name = GENERATE("größe"s, "a \"b\"\\\n"s, "\xFF\0x"s);
  Builder b;
  b.set_location({std::make_shared<const std::string>(name), 70000, 3});
  const GraphPtr graph = Unwrap(b.Finish({b.Apply(Op::kAbs, {b.Parameter(F32(), name)})}));
  CHECK(PrintStableHlo(*ParseModule(Bytecode(*graph))) == PrintStableHlo(*graph));
  CHECK_THAT(Bytecode(*graph, {.locations = false}), !Contains(name));
}

TEST_CASE("integers of every length read back", "[bytecode]") {
  CHECK(bytecode::Output().Unsigned(127).Unsigned(128).Signed(-1).bytes() == "\xFF\x02\x02\x03");
  for (int bit = 0; bit < 64; ++bit) {
    const uint64_t value = uint64_t{1} << bit;
    const auto negative = static_cast<int64_t>(0 - value);
    const std::string bytes =
        bytecode::Output().Unsigned(value).Unsigned(value - 1).Signed(negative).Release();
    stablehlo::MlirModule module("");
    bytecode::Source source(bytes, module);
    bytecode::Cursor in(source, 0, bytes.size());
    CHECK(in.Unsigned() == value);
    CHECK(in.Unsigned() == value - 1);
    CHECK(in.Signed() == negative);
  }
}

TEST_CASE("bools of any count read back", "[bytecode]") {
  const int64_t count = GENERATE(0, 1, 2, 8, 9, 17);
  const int period = GENERATE(1, 3);
  std::vector<uint8_t> bools(count);
  for (int64_t i = 0; i < count; ++i) bools[i] = i % period == 0;
  Builder b;
  const GraphPtr graph =
      Unwrap(b.Finish({b.Constant(Literal::Of({DType::kBool, {count}}, bools))}));
  CHECK(StructurallyEqual(*graph, *ParseModule(Bytecode(*graph))));
}

TEST_CASE("bytecode that is cut short is refused with an offset", "[bytecode]") {
  const std::string bytes = Fixture("from_jax.mlirbc");
  for (size_t size = bytecode::kMagic.size(); size < bytes.size(); ++size) {
    CAPTURE(size);
    REQUIRE_THAT(Refusal(bytes.substr(0, size)),
                 Contains("INVALID_ARGUMENT") && Contains("at offset"));
  }
}

TEST_CASE("a changed byte gives a graph or a located error", "[bytecode]") {
  const std::string bytes = Fixture(
      GENERATE("from_jax.mlirbc", "optimized.mlirbc", "version_1_27.mlirbc", "model.jaxexport"));
  for (size_t at = 0; at < bytes.size(); ++at) {
    for (const int value : {0, 0xFF, bytes[at] + 2, bytes[at] ^ 1}) {
      std::string changed = bytes;
      changed[at] = static_cast<char>(value);
      const absl::Status status = ReadStableHlo(changed, "changed").status();
      if (status.ok() || (LocationOf(status).known() && !absl::IsInternal(status))) continue;
      FAIL("byte " << at << " as " << value << ": " << status.ToString());
    }
  }
}

TEST_CASE("what a newer release may write is refused by name", "[bytecode]") {
  const std::string bytes = Fixture("from_jax.mlirbc");
  const auto refusal = [&](std::string_view from, std::string_view to) {
    return Refusal(absl::StrReplaceAll(bytes, {{from, to}}));
  };
  CHECK_THAT(refusal("ML\xEFR\x0D", "ML\xEFR\x0F"),
             Contains("UNIMPLEMENTED") && Contains("version 7"));
  for (const std::string newer : {"multiply_v9", "quantify_v1"}) {
    CHECK_THAT(refusal("multiply_v1", newer),
               Contains("UNIMPLEMENTED") && Contains("vhlo." + newer + " is not supported") &&
                   Contains("from StableHLO_v1.") && Contains("export for the older version"));
  }
  CHECK_THAT(refusal("vhlo", "func"), Contains("not a portable artifact"));
}

TEST_CASE("an attribute that holds itself is refused", "[bytecode]") {
  bytecode::Encoder encoder;
  const bytecode::Index loop = encoder.Array({0});
  REQUIRE(loop == 0);
  bytecode::Output ir = bytecode::Output().WithFlag(1, false);
  ir.Unsigned(encoder.OpName(bytecode::Dialect::kBuiltin, "module")).Byte(bytecode::kHasAttributes);
  ir.Unsigned(encoder.Place({})).Unsigned(loop);
  CHECK_THAT(Refusal(encoder.Finish(ir)), Contains("RESOURCE_EXHAUSTED") && Contains("nest"));
}

// Runs the bytecode as a consumer would that takes no composite for the op that it names.
void CheckPlainForm(Op op, const Literal& argument, Attributes attrs = {}) {
  CAPTURE(Name(op), ToString(argument.type()));
  Builder b;
  const Values operands(Info(op).arity, b.Parameter(argument.type()));
  const GraphPtr graph = Unwrap(b.Finish(b.Add(op, operands, std::move(attrs))));
  const double error = RealType(argument.type().dtype) == DType::kF64 ? 1e-12 : 3e-5;
  const std::string plain =
      absl::StrReplaceAll(Bytecode(*graph), {{"chlo.", "olhc."}, {"jitc.", "ctij."}});
  CHECK_THAT(Run(plain, {argument}), AllClose(Unwrap(Interpret(*graph, {argument})),
                                              {.absolute = 1e-300, .relative = error}));
}

TEST_CASE("a CHLO op's composite computes that op", "[bytecode]") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const std::vector<double> points = {-kInfinity, -30.5,    -1.25, -1,   -0.95, -1e-8, 0,  0.3,
                                      0.89,       0.999999, 1,     1.49, 1.51,  5,     89, 1e20};
  const Literal doubles = Literal::Of({DType::kF64, {std::ssize(points)}}, points);
  const Literal floats =
      Literal::Of(F32({std::ssize(points)}), std::vector<float>(points.begin(), points.end()));
  const Literal complex = Literal::Of<float>({DType::kC64, {2}}, {0.5, -2, 3, 0.25});
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (info.dialect != "chlo" || !info.Has(kElementwise)) continue;
    if (info.op == Op::kPolygamma || info.op == Op::kZeta) {
      CheckPlainForm(info.op, Literal::Of<float>(F32({2}), {2, 3}));
      continue;
    }
    CheckPlainForm(info.op, doubles);
    CheckPlainForm(info.op, floats);
    if (jitc::Contains(info.dtypes, DType::kC64)) CheckPlainForm(info.op, complex);
  }
  CheckPlainForm(Op::kTopK, Literal::Of<float>(F32({2, 3}), {1, 3, 3, -1, 0, -2}), {{Attr::kK, 2}});
}

}  // namespace
}  // namespace jitc
