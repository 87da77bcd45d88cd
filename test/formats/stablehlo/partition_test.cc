#include <string>
#include <utility>
#include <vector>

#include "absl/strings/str_replace.h"

#include "formats/tiling.h"
#include "test/formats/stablehlo/fixtures.h"
#include "test/formats/stablehlo/ranks.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;
using Numbers = std::vector<int64_t>;

constexpr std::string_view kRows = R"(<@m, [{"x", "y"}, {}]>)";
constexpr std::string_view kColumns = R"(<@m, [{}, {"x", "y"}]>)";
constexpr std::string_view kWhole = "<@m, [{}, {}]>";

std::string Annotation(std::string_view sharding) {
  if (sharding.empty()) return "";
  if (sharding.starts_with('{')) return fmt::format(R"({{mhlo.sharding = "{}"}})", sharding);
  return fmt::format("{{sdy.sharding = #sdy.sharding{}}}", sharding);
}

// From `%x` to `%r`, both of the type `!a`, on four devices. A sharding may be empty.
std::string Sharded(std::string_view in, std::string_view ops, std::string_view out,
                    std::string_view functions = "") {
  return Tensors(fmt::format(R"(!a = <4x4xi32>
    sdy.mesh @m = <["x"=2, "y"=2]>
    sdy.mesh @shuffled = <["z"=4], device_ids=[2, 0, 3, 1]>
    func.func @main(%x: !a {}) -> (!a {}) {{
      {}
      return %r : !a
    }} {})",
                             Annotation(in), Annotation(out), ops, functions));
}

// Doubles `operand`, a row on each device.
std::string DoubleRows(std::string_view result, std::string_view operand) {
  return fmt::format(R"({0} = sdy.manual_computation({1}) in_shardings=[{2}] out_shardings=[{2}]
      manual_axes={{"x", "y"}} (%row: <1x4xi32>) {{
        %twice = stablehlo.add %row, %row : <1x4xi32>
        sdy.return %twice : <1x4xi32>
      }} : (!a) -> !a
      )",
                     result, operand, kRows);
}

Literal Counting(int64_t factor = 1) {
  Numbers numbers(16);
  for (int i = 0; i < 16; ++i) numbers[i] = factor * i;
  return Ints(I32({4, 4}), numbers);
}

// Runs on the tiles of Counting(), requires the tiles of `expected`, and counts the gathers.
int Gathers(const Module& module, const Literal& expected, int replicas = 1) {
  std::vector<Literals> arguments, results;
  for (int rank = 0; rank < 4 * replicas; ++rank) {
    arguments.push_back({TileOf(Counting(), module.parameter_tilings[0].get(), rank % 4)});
    results.push_back({TileOf(expected, module.result_tilings[0].get(), rank % 4)});
  }
  const RanksRun run = RunRanks(*module.graph, arguments);
  CHECK(run.results == results);
  return run.gathers;
}

int Gathers(const std::string& text, const Literal& expected) {
  return Gathers(ReadFor(text, {1, 4}), expected);
}

constexpr std::string_view kSame = "%r = stablehlo.optimization_barrier %x : !a";

TEST_CASE("a sharding says which tile each partition holds", "[partition]") {
  const auto [sharding, rows, columns] = GENERATE(table<std::string, Numbers, Numbers>({
      {R"(<@m, [{"x"}, {"y"}]>)", {0, 0, 1, 1}, {0, 1, 0, 1}},
      {R"(<@m, [{"y", "x"}, {?}]>)", {0, 2, 1, 3}, {}},
      {R"(<@m, [{}, {"y", ?}p0], replicated={"x"}>)", {}, {0, 1, 0, 1}},
      {R"(<@shuffled, [{"z"}, {}]>)", {1, 3, 0, 2}, {}},
      {R"(<mesh<["z"=4]>, [{"z":(2)2}, {"z":(1)2}]>)", {0, 1, 0, 1}, {0, 0, 1, 1}},
      {"{devices=[4,1]2,0,3,1}", {1, 3, 0, 2}, {}},
      {"{devices=[2,2]<=[4]}", {0, 0, 1, 1}, {0, 1, 0, 1}},
      {"{devices=[1,2,2]<=[2,2]T(1,0) last_tile_dim_replicate}", {}, {0, 1, 0, 1}},
  }));
  CAPTURE(sharding);
  const Module module = ReadFor(Sharded(sharding, kSame, kWhole), {1, 4});
  CHECK(module.parameter_tilings[0]->axes[0].positions == rows);
  CHECK(module.parameter_tilings[0]->axes[1].positions == columns);
  CHECK(module.result_tilings[0] == nullptr);
  CHECK(Gathers(module, Counting()) > 0);
}

TEST_CASE("any tiling becomes any other, in each replica", "[partition]") {
  const std::vector<std::string_view> shardings = {kRows,
                                                   kColumns,
                                                   kWhole,
                                                   R"(<@m, [{"x"}, {"y"}]>)",
                                                   R"(<@m, [{"x"}, {}]>)",
                                                   R"(<@m, [{}, {"x"}]>)",
                                                   R"(<@shuffled, [{"z":(1)2}, {"z":(2)2}]>)"};
  for (const std::string_view in : shardings) {
    for (const std::string_view out : shardings) {
      CAPTURE(in, out);
      const int gathers = Gathers(ReadFor(Sharded(in, kSame, out), {2, 4}), Counting(), 2);
      if (in == out || in == kWhole) CHECK(gathers == 0);
    }
  }
  CHECK(Gathers(Sharded(shardings[3], kSame, shardings[4]), Counting()) == 1);
  CHECK(Gathers(Sharded(shardings[4], kSame, shardings[3]), Counting()) == 0);
}

TEST_CASE("manual computations and elementwise ops never hold the whole array", "[partition]") {
  const std::string ops = DoubleRows("%0", "%x") +
                          "%1 = func.call @add(%0, %x) : (!a, !a) -> !a\n" + DoubleRows("%r", "%1");
  const Module module = ReadFor(Sharded(kRows, ops, "", R"(
    func.func private @add(%p: !a, %q: !a) -> !a {
      %sum = stablehlo.add %p, %q : !a
      return %sum : !a
    })"),
                                {1, 4});
  CHECK(Gathers(module, Counting(6)) == 0);
  CHECK(module.result_tilings[0] == module.parameter_tilings[0]);
  for (const Node& node : module.graph->nodes()) CHECK(node.dims() == Dims{1, 4});
}

TEST_CASE("other ops gather their operands, once", "[partition]") {
  const std::string ops = R"(%0 = stablehlo.transpose %x, dims = [1, 0] : (!a) -> !a
    %1 = stablehlo.reverse %x, dims = [0] : !a
    %2 = stablehlo.add %0, %1 : !a
  )";
  const std::string plain = Sharded(kRows, ops + "%r = stablehlo.negate %2 : !a", "");
  const Literal expected = Run(plain, {Counting()})[0];
  CHECK(Gathers(plain, expected) == 1);
  CHECK(ReadFor(plain, {1, 4}).result_tilings[0] == nullptr);

  const auto hinted = [&](std::string_view sharding) {
    return ReadFor(Sharded(kRows,
                           fmt::format(R"({} %3 = sdy.sharding_constraint %2 {} : !a
                                                 %r = stablehlo.negate %3 : !a)",
                                       ops, sharding),
                           ""),
                   {1, 4});
  };
  CHECK(Gathers(hinted(kColumns), expected) == 1);
  CHECK(hinted(kColumns).graph->results()[0].dims() == Dims{4, 1});
  CHECK(hinted("<@missing, [{}, {}]>").result_tilings[0] == nullptr);
}

// `step` makes `%next` from `%s`, three times.
std::string Loop(const std::string& step) {
  return fmt::format(R"(%zero = stablehlo.constant dense<0> : <i32>
    %one = stablehlo.constant dense<1> : <i32>
    %three = stablehlo.constant dense<3> : <i32>
    %i, %r = stablehlo.while(%n = %zero, %s = %x) : <i32>, !a cond {{
      %more = stablehlo.compare LT, %n, %three : (<i32>, <i32>) -> <i1>
      stablehlo.return %more : <i1>
    }} do {{
      {}
      %m = stablehlo.add %n, %one : <i32>
      stablehlo.return %m, %next : <i32>, !a
    }})",
                     step);
}

TEST_CASE("tiles pass through loops and branches", "[partition]") {
  const std::string doubling = Loop(DoubleRows("%next", "%s"));
  CHECK(Gathers(Sharded(kRows, doubling, ""), Counting(8)) == 0);
  CHECK(Gathers(Sharded(kWhole, doubling, kRows), Counting(8)) == 0);
  CHECK(Gathers(Sharded(kColumns, doubling, kRows), Counting(8)) == 1);

  const std::string first_only =
      Loop(R"(%next = "stablehlo.case"(%n) ({)" + DoubleRows("%d", "%s") +
           "stablehlo.return %d : !a }, { stablehlo.return %s : !a }) : (<i32>) -> !a");
  CHECK(Gathers(Sharded(kRows, first_only, ""), Counting(2)) == 0);

  // What every step needs whole is gathered before the loop.
  CHECK(Gathers(Sharded(kRows, Loop(R"(%0 = stablehlo.transpose %x, dims = [1, 0] : (!a) -> !a
      %1 = stablehlo.transpose %0, dims = [1, 0] : (!a) -> !a
      %next = stablehlo.add %s, %1 : !a)"),
                        kRows),
                Counting(4)) == 1);
}

TEST_CASE("a manual computation may be partial, and nest", "[partition]") {
  // Each half of the rows is turned round, once its halves have been swapped by other ranks.
  const std::string ops = R"(
    %r = sdy.manual_computation(%x) in_shardings=[<@m, [{"x", ?}, {"y"}]>]
        out_shardings=[<@m, [{"x"}, {"y"}]>] manual_axes={"x"} (%half: <2x4xi32>) {
      %0 = sdy.manual_computation(%half) in_shardings=[<@m, [{}, {"y"}]>]
          out_shardings=[<@m, [{"y"}, {}]>] manual_axes={"y"} (%quarter: <2x2xi32>) {
        %row = stablehlo.reshape %quarter : (<2x2xi32>) -> <1x4xi32>
        sdy.return %row : <1x4xi32>
      } : (<2x4xi32>) -> <2x4xi32>
      %1 = stablehlo.reverse %0, dims = [0] : <2x4xi32>
      sdy.return %1 : <2x4xi32>
    } : (!a) -> !a)";
  const Module module = ReadFor(Sharded(kColumns, ops, ""), {1, 4});
  CHECK(module.graph->results()[0].dims() == Dims{2, 2});
  CHECK(Gathers(module,
                Ints(I32({4, 4}), {2, 3, 6, 7, 0, 1, 4, 5, 10, 11, 14, 15, 8, 9, 12, 13})) == 2);
}

TEST_CASE("narrow types are tiled too", "[partition]") {
  const std::string narrow = GENERATE("ui4", "f8E4M3FN");
  const std::string ops = fmt::format(R"(
    %0 = stablehlo.convert %x : (!a) -> <4x4x{0}>
    %1 = sdy.manual_computation(%0) in_shardings=[{1}] out_shardings=[{1}] manual_axes={{"x", "y"}}
        (%row: <1x4x{0}>) {{ sdy.return %row : <1x4x{0}> }} : (<4x4x{0}>) -> <4x4x{0}>
    %r = stablehlo.convert %1 : (<4x4x{0}>) -> !a)",
                                      narrow, kRows);
  CHECK(Gathers(Sharded(kRows, ops, ""), Counting()) == 0);
}

TEST_CASE("one device runs a module that needs no other", "[partition]") {
  const std::string several = Sharded(kRows, DoubleRows("%r", "%x"), kRows);
  CHECK_THAT(Refusal(several),
             Contains("a mesh of 4 devices") && Contains("jitc_graph_parse_partitioned"));
  const std::string one = absl::StrReplaceAll(several, {{"=2", "=1"}, {"1x4x", "4x4x"}});
  CHECK(Run(one, {Counting()})[0] == Counting(2));
  const Module module = ReadFor(one, {1, 1});
  CHECK(StructurallyEqual(*module.graph, *ParseModule(one)));
  CHECK(module.parameter_tilings.empty());
}

TEST_CASE("a sharding that cannot be followed is refused", "[partition]") {
  const auto [sharding, message] = GENERATE(table<std::string, std::string>({
      {R"(<@m, [{"x"}, {}], unreduced={"y"}>)", "an unreduced array is not supported"},
      {R"(<@m, [{"x"}]>)", "has 1 dimensions"},
      {R"(<@m, [{"x"}, {"x"}]>)", "used twice"},
      {R"(<@shuffled, [{"z":(1)2}, {"z"}]>)", "parts that overlap"},
      {R"(<@shuffled, [{"z":(1)3}, {}]>)", "does not divide"},
      {R"(<@m, [{"w"}, {}]>)", "no axis \"w\""},
      {R"(<@other, [{"x"}, {}]>)", "@other is not defined"},
      {R"(<mesh<["x"=2]>, [{"x"}, {}]>)", "a mesh of 2 devices"},
      {R"(<mesh<["x"=0]>, [{"x"}, {}]>)", "a positive size"},
      {R"(<mesh<["x"=65536, "y"=65536]>, [{}, {}]>)", "more than 65536 devices"},
      {R"(<mesh<["x"=4], device_ids=[0, 1, 2, 2]>, [{"x"}, {}]>)", "once each"},
      {"<mesh<[], device_ids=[1]>, []>", "only one partition holds"},
      {"<mesh<[], device_ids=[4]>, []>", "uses partition 4"},
      {"{devices=[2,1]<=[2]}", "partitions = 4"},
      {"{devices=[4,1]<=[2,2]T(0,0)}", "partitions = 4"},
      {"{devices=[2,1,2]<=[4] last_tile_dims={manual}}", "export with Shardy"},
      {"{manual}", "export with Shardy"},
  }));
  CHECK_THAT(RefusalFor(Sharded(sharding, kSame, ""), {1, 4}),
             Contains("argument 0: ") && Contains(message));
}

TEST_CASE("a module that cannot be partitioned is refused", "[partition]") {
  const auto changed = [](std::string_view from, std::string_view to) {
    const std::string text = Sharded("", DoubleRows("%r", "%x"), "");
    return RefusalFor(absl::StrReplaceAll(text, {{std::string(from), std::string(to)}}), {1, 4});
  };
  CHECK_THAT(changed("4x4xi32", "6x4xi32"), Contains("cannot be cut into 4 equal tiles"));
  CHECK_THAT(changed("4x4xi32", "4x?xi32"), Contains("every dimension must be known"));
  CHECK_THAT(changed(R"(manual_axes={"x", "y"})", R"(manual_axes={"y"})"),
             Contains("must come before"));
  CHECK_THAT(changed(R"(manual_axes={"x", "y"})", ""), Contains("needs manual_axes"));
  CHECK_THAT(
      changed(R"(out_shardings=[<@m, [{"x", "y"}, {}])", R"(out_shardings=[<@m, [{"x"}, {}])"),
      Contains("but its tile is tensor<2x4xi32>"));
  CHECK_THAT(changed(R"({"x", "y"}, {}])", R"({"x"}, {}], unreduced={"y"})"),
             Contains("unreduced"));
  CHECK_THAT(RefusalFor(Fixture("partitioned.mlir"), {1, 2}), Contains("num_partitions = 4"));
  CHECK_THAT(
      RefusalFor(Sharded("", "%r = stablehlo.custom_call @jitc.tiles.cut(%x) : (!a) -> !a", ""),
                 {1, 4}),
      Contains("is reserved"));
}

TEST_CASE("an offered buffer goes to the first free result of its size", "[partition]") {
  const std::string text = Tensors(R"(
    sdy.mesh @m = <["x"=2]>
    func.func @main(%a: <4xi32> {jax.buffer_donor = true}, %b: <4xi32> {tf.aliasing_output = 1},
                    %c: <3xi32> {jax.buffer_donor = true}, %d: <4xi32> {jax.buffer_donor = false},
                    %e: <4xi32> {tf.aliasing_output = 3, sdy.sharding = #sdy.sharding<@m, [{"x"}]>})
        -> (<2xi32>, <4xi32>, <4xf32>, <4xi32>, <4xi32>) {
      %0 = stablehlo.constant dense<0> : <2xi32>
      %1 = stablehlo.convert %a : (<4xi32>) -> <4xf32>
      return %0, %b, %1, %d, %d : <2xi32>, <4xi32>, <4xf32>, <4xi32>, <4xi32>
    })");
  using Aliases = std::vector<std::pair<int, int>>;
  CHECK(ReadFor(text, {1, 1}).aliases == Aliases{{1, 1}, {4, 3}, {0, 2}});
  // The tile of %e no longer fits the result that it names.
  CHECK(ReadFor(text, {1, 2}).aliases == Aliases{{1, 1}, {0, 2}, {4, 0}});
}

TEST_CASE("shardings in bytecode read as their text does", "[partition][bytecode]") {
  const Module text = ReadFor(Fixture("partitioned.mlir"), {1, 4});
  const Module bytecode = ReadFor(Fixture("partitioned.mlirbc"), {1, 4});
  CHECK(StructurallyEqual(*text.graph, *bytecode.graph));
  CHECK(*text.parameter_tilings[0] == *bytecode.parameter_tilings[0]);
  for (const int i : {0, 1}) CHECK(*text.result_tilings[i] == *bytecode.result_tilings[i]);

  // Only the second partition talks to its host, but all help to gather what it sends.
  const Literals arguments = {Literal::SplatInt(I32({2, 4}), 1), Literal::SplatInt(Bool({0}), 0)};
  const RanksRun run = RunRanks(*bytecode.graph, std::vector(4, arguments));
  CHECK(run.transfers == decltype(run.transfers){{}, {"send 2: 2", "recv 3"}, {}, {}});
  for (const Literals& results : run.results)
    CHECK(results[1] == Literal::SplatInt(I32({2, 4}), 3));
}

TEST_CASE("a changed byte of a partitioned module gives a graph or an error", "[partition]") {
  const std::string bytes = Fixture("partitioned.mlirbc");
  int refused = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    std::string changed = bytes;
    changed[i] = static_cast<char>(changed[i] ^ (2 << i % 3));
    const absl::Status status = ReadStableHlo(changed, "", {}, DeviceGrid{1, 4}).status();
    if (status.code() == absl::StatusCode::kInternal) FAIL(status);
    refused += status.ok() ? 0 : 1;
  }
  CHECK(refused > 0);
}

}  // namespace
}  // namespace jitc
