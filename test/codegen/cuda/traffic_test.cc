// What the simulator counts.

#include <cmath>
#include <vector>

#include "cudasim/cudasim.h"
#include "graph/array_ops.h"
#include "graph/size_ops.h"
#include "test/backend/devices.h"
#include "test/codegen/cuda/products.h"
#include "test/codegen/cuda/programs.h"

namespace jitc {
namespace {

std::vector<cudasim_launch> LaunchesOf(const GraphPtr& graph, const CompileOptions& options = {},
                                       std::vector<Literal> inputs = {}) {
  const auto executable = Unwrap(
      TestContext().CompileAndLoad(graph, Unwrap(TestContext().OpenDevice("cuda")), options));
  while (inputs.size() < graph->parameters().size())
    inputs.push_back(Literal::SplatFloat(graph->parameters()[inputs.size()].type(), 1));
  cudasim_clear_counters();
  Launch(*executable, inputs, Placement::kAligned);
  std::vector<cudasim_launch> launches;
  for (cudasim_launch launch; cudasim_get_launch(launches.size(), &launch) != 0;)
    launches.push_back(launch);
  return launches;
}

double SectorsOf(const TensorType& type) { return std::ceil(type.byte_size() / 32.0); }

TEST_CASE("memory-bound programs move each sector once, from enough blocks", "[traffic]") {
  const NamedGraph program = GENERATE(from_range(MemoryBoundPrograms()));
  CAPTURE(program.name);
  const TensorType& big = program.graph->parameters()[0].type();
  double fewest = 0;
  double repeated = 0;  // A vector of weights is asked for by every row, and served by the cache.
  for (const Value value : program.graph->parameters()) {
    fewest += SectorsOf(value.type());
    if (value.type().rank() == 1 && big.rank() == 2) repeated += SectorsOf(big);
  }
  for (const Value value : program.graph->results()) fewest += SectorsOf(value.type());

  const std::vector<cudasim_launch> launches = LaunchesOf(program.graph);
  uint64_t touched = 0;
  uint64_t requested = 0;
  for (const cudasim_launch& launch : launches) {
    touched += launch.distinct_sectors;
    requested += launch.load_sectors + launch.store_sectors;
    CHECK(launch.bank_conflicts == 0);
  }
  CHECK(touched >= fewest);
  CHECK(touched <= 1.1 * fewest);
  CHECK(requested <= 1.1 * fewest + repeated);
  CHECK(launches.at(0).grid[0] >= 2 * 132);
}

TEST_CASE("tiled products load whole sectors, and have no bank conflicts", "[traffic]") {
  const ProductTypes types = GENERATE(from_range(MainProductTypes()));
  const bool transposed = GENERATE(false, true);
  CAPTURE(types.name(), transposed);
  constexpr int64_t kSide = 384;
  const GraphPtr graph = ProductGraph(types, {1, kSide, kSide, 128, transposed, transposed});
  const std::vector<cudasim_launch> launches = LaunchesOf(graph, {.backend = {.tf32 = types.tf32}});
  REQUIRE(launches.size() == 1);
  CHECK(launches[0].bank_conflicts == 0);
  CHECK(launches[0].grid[0] >= 132 / 2);
  // Without tiles, each row of the result would read all of the right factor.
  const double untiled = kSide * SectorsOf(graph->parameter_types()[1]);
  CHECK(launches[0].load_sectors <= untiled / 16);
  CHECK(launches[0].store_sectors == SectorsOf(graph->results()[0].type()));
}

TEST_CASE("attention over a cache reads only what is filled", "[traffic]") {
  const int64_t queries = GENERATE(1, 32);
  constexpr int64_t kCapacity = 4096, kFilled = 256;
  const GraphPtr graph = MakeGraph(
      {F32({queries, 64}), F32({kCapacity, 64}), F32({kCapacity, 64}), I32()},
      [](Builder& b, const Values& x) {
        const auto filled = [&](Value cache) { return SliceRange(b, cache, 0, {}, x[3], 1); };
        const Value scores = Matmul(b, x[0], b.Transpose(filled(x[1]), {1, 0}));
        return Values{Matmul(b, Softmax(b, scores, 1), filled(x[2]))};
      });
  const auto sectors = [&](int64_t length) {
    std::vector<Literal> inputs = RandomInputs(*graph, 1);
    inputs[3] = Ints(I32(), {length});
    std::vector<cudasim_launch> launches = LaunchesOf(graph, {}, inputs);
    launches.pop_back();  // It adds up the parts of the second product, however many are zero.
    uint64_t loaded = 0;
    for (const cudasim_launch& launch : launches) loaded += launch.load_sectors;
    return loaded;
  };
  CHECK(sectors(kFilled) * 5 < sectors(kCapacity));
}

TEST_CASE("convolutions have no bank conflicts", "[traffic]") {
  const DType dtype = GENERATE(DType::kF32, DType::kBF16);
  for (const GraphPtr& graph :
       {ConvolutionGraph(dtype, {2, 16, 16, 32}, {3, 3, 32, 64}, PaddedByOne(), true),
        ConvolutionGraph(dtype, {2, 32, 16, 16}, {64, 32, 3, 3}, PaddedByOne(), false)}) {
    CHECK(LaunchesOf(graph).at(0).bank_conflicts == 0);
  }
}

TEST_CASE("a matrix times a vector is read once, by enough blocks", "[traffic]") {
  const DType dtype = GENERATE(DType::kF32, DType::kBF16);
  const bool transposed = GENERATE(false, true);
  CAPTURE(dtype, transposed);
  const GraphPtr graph = ProductGraph({dtype, dtype, dtype}, {1, 2048, 1, 2048, transposed});
  const cudasim_launch launch = LaunchesOf(graph).at(0);
  const double matrix = SectorsOf(graph->parameter_types()[0]);
  CHECK(launch.distinct_sectors <= 1.1 * matrix);
  CHECK(launch.load_sectors <= 2 * matrix);  // The cache serves the vector to each row.
  CHECK(launch.grid[0] >= 132);
}

}  // namespace
}  // namespace jitc
