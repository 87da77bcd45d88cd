#include <string>
#include <vector>

#include "formats/stablehlo/bytecode/writer.h"
#include "formats/stablehlo/printer.h"
#include "passes/decompose/plain_forms.h"
#include "test/formats/stablehlo/ranks.h"
#include "test/formats/stablehlo/text.h"

namespace jitc {
namespace {

using Catch::Contains;
using Rows = std::vector<std::vector<int64_t>>;
using Transfers = std::vector<std::vector<std::string>>;

constexpr std::string_view kChannel =
    "channel_handle = #stablehlo.channel_handle<handle = 1, type = 1>";
constexpr std::string_view kSum = R"(({ ^bb0(%a: <i32>, %b: <i32>):
  %c = stablehlo.add %a, %b : <i32>
  stablehlo.return %c : <i32> }))";

// One op on `%x`, which has two elements.
std::string Collective(std::string_view op, std::string_view attrs, int result_size,
                       std::string_view region = "") {
  const std::string result = fmt::format("<{}xi32>", result_size);
  return Main("%x: <2xi32>",
              fmt::format(R"(%r = "stablehlo.{}"(%x) {} {{{}}} : (<2xi32>) -> {})", op, region,
                          attrs, result),
              result);
}

// Rank r starts with [r, 10 + r]. Returns all that each rank ends with.
Rows RunOn(std::string_view text, DeviceGrid grid) {
  std::vector<Literals> arguments(grid.replicas * grid.partitions);
  for (int r = 0; r < std::ssize(arguments); ++r) arguments[r] = {Ints(I32({2}), {r, 10 + r})};
  Rows rows;
  for (const Literals& results : RunRanks(*ReadFor(text, grid).graph, arguments).results) {
    rows.emplace_back();
    for (const Literal& x : results) {
      for (int i = 0; i < x.type().element_count(); ++i) rows.back().push_back(x.IntAt(i));
    }
  }
  return rows;
}

TEST_CASE("the channel decides what the ids of a group count", "[collectives]") {
  const auto gather = [](const std::string& attrs, int size) {
    return RunOn(Collective("all_gather", "all_gather_dim = 0, " + attrs, size), {2, 2});
  };
  const std::string swapped = "replica_groups = dense<[[1, 0]]> : <1x2xi64>";
  CHECK(gather(swapped, 4) == Rows{{2, 12, 0, 10}, {3, 13, 1, 11}, {2, 12, 0, 10}, {3, 13, 1, 11}});
  CHECK(gather(fmt::format("{}, {}", swapped, kChannel), 8) ==
        Rows(4, {2, 12, 0, 10, 3, 13, 1, 11}));
  CHECK(gather(fmt::format("replica_groups = dense<[[3, 0], [1, 2]]> : <2x2xi64>, {}, "
                           "use_global_device_ids",
                           kChannel),
               4) == Rows{{3, 13, 0, 10}, {1, 11, 2, 12}, {1, 11, 2, 12}, {3, 13, 0, 10}});

  const std::string parts =
      "split_dimension = 0, concat_dimension = 0, split_count = 2, " + swapped;
  CHECK(RunOn(Collective("all_to_all", parts, 2), {2, 2}) ==
        Rows{{12, 10}, {13, 11}, {2, 0}, {3, 1}});
  CHECK(RunOn(Collective("all_to_all", fmt::format("{}, {}", parts, kChannel), 2), {2, 2}) ==
        Rows{{11, 10}, {1, 0}, {13, 12}, {3, 2}});

  const std::string pair = "source_target_pairs = dense<[[0, 1]]> : <1x2xi64>";
  CHECK(RunOn(Collective("collective_permute", pair, 2), {2, 2}) ==
        Rows{{0, 0}, {0, 0}, {0, 10}, {1, 11}});
  CHECK(RunOn(Collective("collective_permute", fmt::format("{}, {}", pair, kChannel), 2), {2, 2}) ==
        Rows{{0, 0}, {0, 10}, {0, 0}, {2, 12}});
}

TEST_CASE("groups may be padded, absent, or axes of a mesh", "[collectives]") {
  const auto sum = [](const std::string& groups) {
    return RunOn(R"(sdy.mesh @m = <["x"=4], device_ids=[3, 1, 2, 0]>)" +
                     Collective("all_reduce", "replica_groups = " + groups, 2, kSum),
                 {4, 1});
  };
  CHECK(sum("dense<[[0, 1, 3], [2, -1, -1]]> : <2x3xi64>") ==
        Rows{{4, 34}, {4, 34}, {2, 12}, {4, 34}});
  CHECK(sum("dense<> : <0x0xi64>") == Rows(4, {6, 46}));
  CHECK(sum(R"(#stablehlo.replica_group_mesh_axes<mesh = @m,
               axes = [#stablehlo.axis_ref<name = "x", sub_axis_info = (1)2>]>)") ==
        Rows{{1, 21}, {1, 21}, {5, 25}, {5, 25}});
  CHECK(sum(R"(#stablehlo.replica_group_mesh_axes<
               mesh = #stablehlo.mesh<axes=[<name = "a", size = 2>, <name = "b", size = 2>]>,
               axes = [#stablehlo.axis_ref<name = "a">]>)") ==
        Rows{{2, 22}, {4, 24}, {2, 22}, {4, 24}});
}

TEST_CASE("the other collectives, and a rank's ids", "[collectives]") {
  const std::string groups = "replica_groups = dense<[[1, 0]]> : <1x2xi64>";
  CHECK(RunOn(Collective("reduce_scatter", "scatter_dimension = 0, " + groups, 1, kSum), {2, 1}) ==
        Rows{{21}, {1}});
  CHECK(RunOn(Collective("collective_broadcast", groups, 2), {3, 1}) ==
        Rows{{1, 11}, {1, 11}, {0, 0}});
  CHECK(RunOn(Collective("cross-replica-sum", groups, 2), {2, 1}) == Rows(2, {1, 21}));
  CHECK(RunOn(Tensors(fmt::format(R"(func.func @main(%x: <2xi32>) -> (<2xi32>, <1xi32>) {{
      %y = stablehlo.slice %x [1:2] : (<2xi32>) -> <1xi32>
      %r:2 = "stablehlo.all_reduce"(%x, %y) {} {{{}}} : (<2xi32>, <1xi32>) -> (<2xi32>, <1xi32>)
      return %r#0, %r#1 : <2xi32>, <1xi32> }})",
                                  kSum, groups)),
              {2, 1}) == Rows(2, {1, 21, 21}));
  CHECK(RunOn(R"(func.func @main(%x: tensor<2xi32>) -> (tensor<ui32>, tensor<ui32>) {
      %r = stablehlo.replica_id : tensor<ui32>
      %p = stablehlo.partition_id : tensor<ui32>
      return %r, %p : tensor<ui32>, tensor<ui32> })",
              {2, 3}) == Rows{{0, 0}, {0, 1}, {0, 2}, {1, 0}, {1, 1}, {1, 2}});
}

TEST_CASE("without a grid, collectives work only among one device", "[collectives]") {
  const auto sum = [](std::string_view groups) {
    return Collective("all_reduce", fmt::format("replica_groups = {}", groups), 2, kSum);
  };
  const Literals x = {Ints(I32({2}), {3, 4})};
  CHECK(Run(sum("dense<0> : <1x1xi64>"), x) == x);
  CHECK_THAT(Refusal(sum("dense<[[0, 1]]> : <1x2xi64>")),
             Contains("replica 1") && Contains("jitc_graph_parse_partitioned"));
  for (const std::string& function :
       {sum("dense<> : <0x0xi64>"),
        Main("", "%r = stablehlo.partition_id : tensor<ui32>", "tensor<ui32>")}) {
    CHECK(Refusal(function) == "accepted");
    CHECK_THAT(Refusal("module attributes {mhlo.num_partitions = 2 : i32} {" + function + "}"),
               Contains("num_partitions = 2") && Contains("jitc_graph_parse_partitioned"));
  }
}

TEST_CASE("a malformed collective is refused", "[collectives]") {
  const auto [op, attrs, message] = GENERATE(table<std::string, std::string, std::string>({
      {"all_gather", "replica_groups = dense<[[0, 1]]> : <1x2xi64>", "needs an all_gather_dim"},
      {"collective_broadcast", "", "replica_groups must be a matrix"},
      {"collective_broadcast", "replica_groups = dense<0> : <99999999x9xi64>", "must be a matrix"},
      {"collective_broadcast", "replica_groups = dense<[[0, 2]]> : <1x2xi64>", "uses replica 2"},
      {"collective_broadcast", "replica_groups = dense<[[0, -2]]> : <1x2xi64>", "not the id"},
      {"collective_broadcast", "replica_groups = dense<0> : <1x2xi64>", "listed twice"},
      {"collective_broadcast", "replica_groups = dense<-1> : <1x2xi64>", "is empty"},
      {"collective_broadcast", "use_global_device_ids", "needs a channel_handle"},
      {"collective_broadcast", "has_dynamic_root", "its root must be fixed"},
      {"collective_permute", "source_target_pairs = dense<0> : <1x3xi64>", "two columns"},
      {"all_to_all",
       "split_dimension = 0, concat_dimension = 0, split_count = 1, "
       "replica_groups = dense<[[0, 1]]> : <1x2xi64>",
       "split_count"},
      {"send", "", "between devices, use collective_permute"},
  }));
  CHECK_THAT(RefusalFor(Collective(op, attrs, 2), {2, 1}), Contains(message));
}

// Counts to 2 in a loop. Each step sends the count from a function; then a branch receives.
std::string Talker(std::string_view sharding) {
  return Tensors(fmt::format(R"(
    !t = !stablehlo.token
    func.func private @say(%n: <i32>, %t: !t) -> !t {{
      %s = "stablehlo.send"(%n, %t) <{{is_host_transfer = true,
          channel_handle = #stablehlo.channel_handle<handle = 5, type = 2>}}> {0} : (<i32>, !t) -> !t
      return %s : !t
    }}
    func.func @main(%first: !stablehlo.token) -> (<i32>, !t) {{
      %zero = stablehlo.constant dense<0> : <i32>
      %one = stablehlo.constant dense<1> : <i32>
      %fresh = stablehlo.create_token : !t
      %both = stablehlo.after_all %first, %fresh : !t
      %w:2 = stablehlo.while(%n = %zero, %t = %both) : <i32>, !t cond {{
        %more = stablehlo.compare LE, %n, %one : (<i32>, <i32>) -> <i1>
        stablehlo.return %more : <i1>
      }} do {{
        %s = func.call @say(%n, %t) : (<i32>, !t) -> !t
        %next = stablehlo.add %n, %one : <i32>
        stablehlo.return %next, %s : <i32>, !t
      }}
      %r:2 = "stablehlo.case"(%one) ({{ stablehlo.return %w#0, %w#1 : <i32>, !t }}, {{
        %got:2 = "stablehlo.recv"(%w#1) <{{is_host_transfer = true,
            channel_handle = #stablehlo.channel_handle<handle = 7, type = 3>}}> {0} : (!t) -> (<i32>, !t)
        stablehlo.return %got#0, %got#1 : <i32>, !t
      }}) : (<i32>) -> (<i32>, !t)
      return %r#0, %r#1 : <i32>, !t
    }})",
                             sharding));
}

TEST_CASE("tokens pass through calls, loops and branches", "[channels]") {
  const Literal token = Literal::SplatInt(Bool({0}), 0);
  const std::vector<std::string> said = {"send 5: 0", "send 5: 1", "recv 7"};
  const Literals results = {Ints(I32(), {7}), token};
  const std::string on_second =
      Talker("{sdy.sharding = #sdy.sharding_per_value<[<mesh<[], device_ids=[1]>, []>]>}");
  const auto run = [&](const std::string& text, int partitions) {
    const RanksRun done =
        RunRanks(*ReadFor(text, {1, partitions}).graph, std::vector<Literals>(partitions, {token}));
    CHECK(done.results == std::vector(partitions, results));
    return done.transfers;
  };
  CHECK(run(Talker(""), 1) == Transfers{said});
  CHECK(run(Talker(""), 2) == Transfers{said, said});
  CHECK(run(on_second, 3) == Transfers{{}, said, {}});
  CHECK(run(Talker(R"({mhlo.sharding = "{maximal device=0}"})"), 2) == Transfers{said, {}});
}

TEST_CASE("exchanges are read back as they were written", "[collectives]") {
  const std::string text = GENERATE(
      Talker(""), Collective("all_reduce", "replica_groups = dense<> : <0x0xi64>", 2, kSum),
      Collective("collective_broadcast", "replica_groups = dense<[[2, 0]]> : <1x2xi64>", 2));
  const GraphPtr graph = ReadFor(text, {3, 1}).graph;
  CHECK(StructurallyEqual(*ParseModule(PrintStableHlo(*graph)), *graph));
  CHECK(
      StructurallyEqual(*ParseModule(Unwrap(WriteStableHloBytecode(*graph, PlainFormOf))), *graph));
}

}  // namespace
}  // namespace jitc
