// Functions, saved executables and exported graphs, on the CPU and on the CUDA simulator.
#include <string>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

Graph Centred(int64_t length) {
  return GraphOf({JITC_F32, {length}}, [](Graph&, Value x) { return x - Max(x, {0}); });
}

TEST_CASE("a function on CUDA compiles once for each shape and static value") {
  const Context context;
  const Device gpu(context, "cuda");
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {JITC_UNKNOWN_DIM});
  graph.Finish({x * graph.Parameter("factor", JITC_F32)});
  const Function function(graph, gpu, Options().SetStatic(1));
  // The static value is in host memory.
  const auto scale = [&](Floats values, float factor, size_t offset) {
    const size_t size = values.size() * sizeof(float);
    const Buffer in(gpu, offset + size), out(gpu, size);
    in.Write(offset, values.data(), size);
    function.Call(
        {{{JITC_F32, {std::ssize(values)}}, {static_cast<char*>(in.data()) + offset, size}},
         {{JITC_F32}, {&factor, sizeof factor}}},
        {out});
    out.Read(0, values.data(), size);
    return values;
  };
  for (const size_t offset : {0, 4}) {
    CHECK(scale({1, 2}, 2, offset) == Floats{2, 4});
    CHECK(scale({1, 2}, 3, offset) == Floats{3, 6});
    CHECK((scale(Floats(4096, 5), 3, offset) == Floats(4096, 15)));
  }
  CHECK(context.CacheStatistic(JITC_CACHE_FUNCTIONS, JITC_STAT_MISSES) == 3);
  CHECK(context.CacheStatistic(JITC_CACHE_FUNCTIONS, JITC_STAT_HITS) == 3);
}

// The simulator is an sm_90.
TEST_CASE("a GPU loads saved code that it can run, and compiles the rest again") {
  const auto [target, compiles] = GENERATE(table<std::string, int>(
      {{"cuda:sm_90", 0}, {"cuda:sm_75", 0}, {"cuda:sm_100", 1}, {"cpu", 1}, {"reference", 1}}));
  CAPTURE(target);
  const std::string saved = Executable(Centred(3), Context(), target).Serialize();
  const Context context;
  const Device gpu(context, "cuda");
  const Executable loaded = Executable::Deserialize(saved, gpu);
  CHECK(Run(loaded, gpu, {1, 5, 2}, 3) == Floats{-4, 0, -3});
  CHECK(context.CacheStatistic(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES) == compiles);
}

TEST_CASE("an exported graph keeps its donations") {
  const Graph graph = Graph::Parse(R"(
    func.func @main(%x: tensor<4xf32>, %y: tensor<4xf32> {tf.aliasing_output = 0 : i32})
        -> (tensor<4xf32>, tensor<4xf32>) {
      %sum = stablehlo.add %x, %y : tensor<4xf32>
      %product = stablehlo.multiply %x, %y : tensor<4xf32>
      return %sum, %product : tensor<4xf32>, tensor<4xf32>
    })");
  const Context context;
  const auto donors = [&](const std::string& module) {
    const Executable executable(Graph::Parse(module), context, "reference");
    return std::vector{executable.donor(0), executable.donor(1)};
  };
  using Donors = std::vector<int64_t>;
  CHECK(donors(graph.Print()) == Donors{1, -1});

  const jitc_stage stage = GENERATE(JITC_STAGE_INPUT, JITC_STAGE_GRAPH, JITC_STAGE_OPTIMIZED);
  const jitc_format format = GENERATE(JITC_FORMAT_TEXT, JITC_FORMAT_BYTECODE);
  const std::string target = GENERATE("cpu", "reference");
  CAPTURE(stage, format, target);
  CHECK(donors(Export(graph, context, target, stage, format)) == Donors{1, -1});
  CHECK(donors(Export(graph, context, target, stage, format, Options().Donate(0, 1))) ==
        Donors{1, stage == JITC_STAGE_INPUT ? -1 : 0});
}

}  // namespace
}  // namespace jitc
