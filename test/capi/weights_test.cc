#include <filesystem>
#include <fstream>
#include <numeric>
#include <string>
#include <vector>

#include "catch2/catch.hpp"
#include "fmt/format.h"
#include "llvm/Support/FileSystem.h"

#include "jitc/jitc.h"
#include "tools/api.h"

namespace jitc::tool {
namespace {

using Catch::Contains;

constexpr int64_t kSide = 48;

// Multiplies x by a kernel, and adds a bias.
constexpr std::string_view kLayer = R"mlir(
  func.func @main(%w: tensor<48x48xf32> loc("params['dense'][0]"), %x: tensor<8x48xf32> loc("x"),
                  %b: tensor<f32> loc("bias")) -> (tensor<8x48xf32>, tensor<48x48xf32>) {
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<8x48xf32>, tensor<48x48xf32>) -> tensor<8x48xf32>
    %1 = stablehlo.broadcast_in_dim %b, dims = [] : (tensor<f32>) -> tensor<48x48xf32>
    %2 = stablehlo.add %w, %1 : tensor<48x48xf32>
    return %0, %2 : tensor<8x48xf32>, tensor<48x48xf32>
  })mlir";

struct Layer {
  Layer() {
    llvm::SmallString<128> made;
    REQUIRE(!llvm::sys::fs::createTemporaryFile("jitc test", "safetensors", made));
    path = made.str();
    std::iota(kernel.begin(), kernel.end(), 1);
  }
  ~Layer() { std::filesystem::remove(path); }

  // The file has the kernel's bytes, whatever its header says.
  void Map(const std::string& header) const {
    const uint64_t length = header.size();
    std::ofstream(path) << std::string(reinterpret_cast<const char*>(&length), sizeof length)
                        << header
                        << std::string(reinterpret_cast<const char*>(kernel.data()),
                                       4 * kernel.size())
                        << std::string(20'000, ' ');  // Shorter files are read instead.
    Check(jitc_weights_map_file(weights.get(), path.c_str()));
  }
  static std::string Header(const std::string& dtype = "F32", const std::string& shape = "48, 48",
                            int64_t end = 4 * kSide * kSide) {
    return fmt::format(
        R"({{"__metadata__": {{"note": "[[[\"["}}, "dense.0": {{"dtype": "{}", "shape": [{}], "data_offsets": [0, {}]}}}})",
        dtype, shape, end);
  }
  Owned<jitc_graph> Bind(const std::vector<const char*>& inputs) const {
    return Make<jitc_graph>(jitc_graph_bind_weights, graph.get(), weights.get(), inputs.data(),
                            inputs.size());
  }

  std::string path;
  std::vector<float> kernel = std::vector<float>(kSide * kSide);
  Owned<jitc_graph> graph =
      Make<jitc_graph>(jitc_graph_parse, kLayer.data(), kLayer.size(), "layer");
  Owned<jitc_weights> weights = Make<jitc_weights>(jitc_weights_create);
};

TEST_CASE_METHOD(Layer, "weights are used where they lie in a file, however that aligns them") {
  static const auto context = Make<jitc_context>(jitc_context_create, nullptr);
  std::string header = Header();
  header.resize(GENERATE(184, 192, 196, 197), ' ');
  Map(header);
  const float bias = 0.5;
  Check(jitc_weights_add(weights.get(), "bias", JITC_F32, nullptr, 0, &bias, sizeof bias));
  const Owned<jitc_graph> bound = Bind({"x"});
  weights.reset();
  std::filesystem::remove(path);
  REQUIRE(jitc_graph_parameter_count(bound.get()) == 1);
  CHECK(jitc_graph_find_parameter(bound.get(), "x") == 0);
  CHECK(jitc_graph_find_parameter(bound.get(), "bias") == -1);

  const auto device = Make<jitc_device>(jitc_device_open, context.get(), "cpu");
  const auto executable =
      Make<jitc_executable>(jitc_graph_compile, bound.get(), device.get(), nullptr);
  std::vector<float> x(8 * kSide), rows(x.size()), sums(kernel.size());
  for (int64_t i = 0; i < 8; ++i) x[i * kSide + i] = 1;
  const void* input = x.data();
  void* const outputs[] = {rows.data(), sums.data()};
  const size_t sizes[] = {4 * x.size(), 4 * sums.size()};
  Check(jitc_executable_launch(executable.get(), nullptr, &input, sizes, 1, outputs, sizes, 2));
  CHECK(std::equal(rows.begin(), rows.end(), kernel.begin()));
  CHECK(std::ranges::equal(sums, kernel,
                           [&](float sum, float weight) { return sum == weight + bias; }));
}

TEST_CASE_METHOD(Layer, "a weight that is missing or misshapen is named") {
  CHECK_THROWS_WITH(Bind({"x"}), Contains("there is no weight for 'params['dense'][0]', 'bias'"));
  CHECK_THROWS_WITH(Bind({"y"}), Contains("no parameter 'y'"));
  CHECK(jitc_graph_parameter_count(Bind({}).get()) == 3);
  const auto [header, cause] = GENERATE(table<std::string, std::string>({
      {Header("F32", "2304"), "the weight 'dense.0' is a tensor<2304xf32>, but the parameter"},
      {Header("I32"), "the weight 'dense.0' is a tensor<48x48xi32>"},
      {Header("F6_E2M3"), "the weight 'dense.0': the element type F6_E2M3 is not supported"},
  }));
  Map(header);
  CHECK_THROWS_WITH(Bind({}), Contains(cause));
  CHECK_THROWS_WITH(Map(header), Contains("there is a weight 'dense.0' already"));
}

TEST_CASE_METHOD(Layer, "a weight that suits two parameters is refused") {
  constexpr std::string_view kTwoTrees = R"mlir(
    func.func @main(%a: tensor<f32> loc("left['w']"), %b: tensor<f32> loc("right['w']")) -> tensor<f32> {
      return %a : tensor<f32>
    })mlir";
  graph = Make<jitc_graph>(jitc_graph_parse, kTwoTrees.data(), kTwoTrees.size(), "trees");
  const float one = 1;
  Check(jitc_weights_add(weights.get(), "w", JITC_F32, nullptr, 0, &one, sizeof one));
  CHECK_THROWS_WITH(Bind({}), Contains("suits both the parameters 'left['w']' and 'right['w']'"));
  CHECK(jitc_graph_parameter_count(Bind({"right['w']"}).get()) == 1);
}

TEST_CASE_METHOD(Layer, "a damaged file of weights is refused with its cause") {
  const auto [header, cause] = GENERATE(table<std::string, std::string>({
      {"PK", "not a safetensors file"},
      {"{\"a\": ", "its header is damaged"},
      {"{\"a\": " + std::string(1'000'000, '['), "its header is damaged"},
      {"{\"a\": 1}", "entry for 'a' is damaged"},
      {Header("F32", "-48, -48"), "entry for 'dense.0' is damaged"},
      {Header("F32", "48, 47"), "not the size of a tensor<48x47xf32>"},
      {Header("F32", "4294967296, 4294967296", 0), "not the size of"},
      {Header("U8", "1000000", 1'000'000), "was it cut short?"},
  }));
  CHECK_THROWS_WITH(Map(header), Contains(path) && Contains(cause));
}

}  // namespace
}  // namespace jitc::tool
