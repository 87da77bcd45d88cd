#include <algorithm>
#include <filesystem>
#include <utility>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

constexpr int64_t kSide = 1024;
constexpr size_t kWeightBytes = kSide * kSide * sizeof(float);

// x @ w for any number of rows, where row i of w is i + first throughout.
Graph Layer(float first = 0) {
  Floats w(kSide * kSide);
  for (int64_t i = 0; i < kSide; ++i) std::fill_n(&w[i * kSide], kSide, first + i);
  return GraphOf({JITC_F32, {JITC_UNKNOWN_DIM, kSide}}, [&](Graph& g, Value x) {
    return Matmul(x, g.Constant<float>({kSide, kSide}, w));
  });
}

Executable ForRows(const Graph& graph, const Device& device, int64_t rows) {
  return {graph, device, Options().SetParameterType(0, JITC_F32, {rows, kSide})};
}

// Whether it picks rows of w, given those of the identity.
bool IsRight(const Executable& layer, const Device& device, int64_t rows, float first = 0) {
  Floats x(rows * kSide), expected(x.size());
  for (int64_t i = 0; i < rows; ++i) {
    x[i * kSide + i] = 1;
    std::fill_n(&expected[i * kSide], kSide, first + i);
  }
  return Run(layer, device, x, x.size()) == expected;
}

TEST_CASE("alternating sizes never compile again, though the weights exceed the caches") {
  const Context context(ContextOptions()
                            .SetCacheLimit(JITC_CACHE_FUNCTIONS, kWeightBytes / 2)
                            .SetCacheLimit(JITC_CACHE_PROGRAMS, 0));
  const Device cpu(context, "cpu");
  const Function function(Layer(), cpu, Options().SpecializeDimension(0, 0));
  for (const int64_t rows : {8, 16, 8, 16, 8}) {
    CHECK(IsRight(function.Specialize({{{JITC_F32, {rows, kSide}}}}), cpu, rows));
  }
  CHECK(context.CacheStatistic(JITC_CACHE_FUNCTIONS, JITC_STAT_MISSES) == 2);
}

TEST_CASE("a device holds weights once, for as long as an executable uses them") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  const Graph graph = Layer();
  {
    const Executable first = ForRows(graph, device, 8);
    {
      const Executable second = ForRows(graph, device, 9);
      const Executable from_an_equal_graph = ForRows(Layer(), device, 10);
      CHECK(device.memory_in_use() >= kWeightBytes);
      CHECK(device.memory_in_use() < kWeightBytes * 3 / 2);
      CHECK(IsRight(second, device, 9));
    }
    CHECK(IsRight(first, device, 8));
    CHECK(IsRight(ForRows(Layer(1), device, 8), device, 8, 1));
  }
  CHECK(device.memory_in_use() < kWeightBytes / 2);
}

TEST_CASE("the disk cache names weights and does not store them") {
  std::string folder = std::filesystem::temp_directory_path() / "jitc-weights-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  for (const auto& [first, hits] : {std::pair(0.f, 0), {1, 0}, {0, 1}, {1, 1}}) {
    const Context context(ContextOptions().SetCacheDir(folder));
    const Device cpu(context, "cpu");
    CHECK(IsRight(ForRows(Layer(first), cpu, 8), cpu, 8, first));
    CHECK(context.CacheStatistic(JITC_CACHE_DISK, JITC_STAT_HITS) == hits);
  }
  size_t bytes = 0;
  for (const auto& file : std::filesystem::recursive_directory_iterator(folder)) {
    if (file.is_regular_file()) bytes += file.file_size();
  }
  CHECK(bytes < kWeightBytes / 8);
  std::filesystem::remove_all(folder);
}

TEST_CASE("a saved executable holds its weights once, and packs them when it is loaded") {
  const Device cpu(Context(), "cpu");
  const std::string saved = ForRows(Layer(), cpu, 8).Serialize();
  CHECK(saved.size() < kWeightBytes * 9 / 8);
  CHECK(IsRight(Executable::Deserialize(saved, cpu), cpu, 8));
}

}  // namespace
}  // namespace jitc
