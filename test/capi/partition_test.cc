#include "jitc/partition.h"

#include <string_view>

#include "catch2/catch.hpp"

namespace {

constexpr std::string_view kModule = R"(
  sdy.mesh @m = <["x"=2, "y"=2]>
  func.func @main(%x: tensor<3x8xf32> {sdy.sharding = #sdy.sharding<@m, [{}, {"y"}]>},
                  %y: tensor<f32>) -> (tensor<f32>, tensor<3x8xf32>) {
    return %y, %x : tensor<f32>, tensor<3x8xf32>
  })";

jitc_error* Parse(size_t replicas, size_t partitions, jitc_graph** graph) {
  return jitc_graph_parse_partitioned(kModule.data(), kModule.size(), nullptr, replicas, partitions,
                                      graph);
}

TEST_CASE("a partitioned graph takes and gives tiles", "[partition]") {
  jitc_graph* graph = nullptr;
  REQUIRE(Parse(2, 4, &graph) == nullptr);
  CHECK(jitc_type_dims(jitc_graph_parameter_type(graph, 0))[1] == 4);
  for (const jitc_tiling* tiling :
       {jitc_graph_parameter_tiling(graph, 0), jitc_graph_result_tiling(graph, 1)}) {
    CHECK(jitc_tiling_count(tiling, 0) == 1);
    CHECK(jitc_tiling_count(tiling, 1) == 2);
    CHECK(jitc_tiling_count(tiling, 2) == 1);
    for (size_t partition = 0; partition < 4; ++partition) {
      CHECK(jitc_tiling_position(tiling, partition, 0) == 0);
      CHECK(jitc_tiling_position(tiling, partition, 1) == partition % 2);
    }
    CHECK(jitc_tiling_position(tiling, 5, 1) == 0);
  }
  CHECK(jitc_graph_parameter_tiling(graph, 1) == nullptr);
  CHECK(jitc_graph_result_tiling(graph, 2) == nullptr);
  CHECK(jitc_graph_result_tiling(nullptr, 0) == nullptr);
  CHECK(jitc_tiling_count(nullptr, 0) == 1);
  CHECK(jitc_tiling_position(nullptr, 0, 0) == 0);
  jitc_graph_release(graph);
}

TEST_CASE("the number of ranks is checked", "[partition]") {
  const auto [replicas, partitions] =
      GENERATE(table<size_t, size_t>({{0, 4}, {1, 0}, {size_t{1} << 62, 4}}));
  jitc_graph* graph = nullptr;
  jitc_error* error = Parse(replicas, partitions, &graph);
  REQUIRE(error != nullptr);
  CHECK_THAT(jitc_error_message(error), Catch::Contains("between 1 and 65536 ranks"));
  CHECK(graph == nullptr);
  jitc_error_release(error);
}

}  // namespace
