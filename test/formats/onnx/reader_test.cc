#include <cmath>
#include <filesystem>
#include <fstream>

#include "absl/cleanup/cleanup.h"
#include "llvm/Support/FileSystem.h"

#include "test/formats/onnx/models.h"
#include "test/support/testing.h"

namespace jitc::onnx {
namespace {

namespace fs = std::filesystem;
using Catch::Contains;
using Literals = std::vector<Literal>;

constexpr int64_t kAny = kUnknownDim;
constexpr Tolerance kClose = {.absolute = 1e-5};

absl::StatusOr<Module> Read(const std::string& bytes) { return ReadModule(bytes, "m.onnx"); }
std::string ErrorOf(const absl::StatusOr<Module>& module) {
  return std::string(module.status().message());
}

// Splits the last axis in pairs, as an exporter writes x.reshape(batch, -1, 2), and adds w.
std::string Pairs() {
  return ModelOf(
      GraphOf({NodeOf("Shape", {"x"}, {"shape"}), NodeOf("Gather", {"shape", "first"}, {"batch"}),
               NodeOf("Concat", {"batch", "rest"}, {"wanted"}, {IntAttribute("axis", 0)}),
               NodeOf("Reshape", {"x", "wanted"}, {"pairs"}), NodeOf("Add", {"pairs", "w"}, {"y"})},
              {InputOf("w", F32({2})), InputOf("x", F32({kAny, 4}))}, {"y", "batch"},
              {TensorOf("first", Ints(I64({1}), {0})), TensorOf("rest", Ints(I64({2}), {-1, 2})),
               TensorOf("w", Floats(F32({2}), {10, 20}))}));
}

TEST_CASE("a model keeps its names, and an input with an initialiser is no parameter", "[onnx]") {
  const Module module = Unwrap(Read(Pairs()));
  REQUIRE(module.graph->parameters().size() == 1);
  CHECK(module.graph->parameter_name(0) == "x");
  CHECK(module.result_names == Strings{"y", "batch"});
  CHECK(module.graph->results()[0].type() == F32({kAny, 2, 2}));
  CHECK_THAT(RunModule(module, {Floats(F32({2, 4}), {1, 2, 3, 4, 5, 6, 7, 8})}),
             AllClose(Literals{Floats(F32({2, 2, 2}), {11, 22, 13, 24, 15, 26, 17, 28}),
                               Ints(I64({1}), {2})}));
}

TEST_CASE("an op has the meaning of its opset", "[onnx]") {
  const auto softmax = [](int64_t opset) {
    const Proto graph = GraphOf({NodeOf("Softmax", {"x"}, {"y"}, {IntAttribute("axis", 0)})},
                                {InputOf("x", F32({2, 2}))}, {"y"});
    return RunModule(Read(ModelOf(graph, opset)), {Floats(F32({2, 2}), {0, 0, 0, 0})})[0].FloatAt(
        0);
  };
  CHECK(softmax(11) == 0.25);
  CHECK(softmax(13) == 0.5);
  CHECK_THROWS_WITH(softmax(30), Contains("the newest opset that is supported is 29"));
}

TEST_CASE("an input may decide axes and sizes", "[onnx]") {
  const Proto graph =
      GraphOf({NodeOf("ReduceSum", {"x", "axes"}, {"y"}, {IntAttribute("keepdims", 0)})},
              {InputOf("x", I32({kAny, 3})), InputOf("axes", I64({1}))}, {"y"});
  const auto sum = [&](int64_t axis) {
    return RunModule(Read(ModelOf(graph)),
                     {Ints(I32({2, 3}), {1, 2, 3, 4, 5, 6}), Ints(I64({1}), {axis})});
  };
  CHECK_THAT(sum(0), AllClose(Literals{Ints(I32({3}), {5, 7, 9})}));
  CHECK_THAT(sum(-1), AllClose(Literals{Ints(I32({2}), {6, 15})}));
  CHECK_THROWS_WITH(sum(2), Contains("an axis is out of range"));
}

TEST_CASE("an index that is out of range is an error", "[onnx]") {
  const Proto graph =
      GraphOf({NodeOf("Gather", {"table", "ids"}, {"y"})}, {InputOf("ids", I64({kAny}))}, {"y"},
              {TensorOf("table", Floats(F32({3}), {5, 6, 7}))});
  const auto look_up = [&](int64_t id) {
    return RunModule(Read(ModelOf(graph)), {Ints(I64({3}), {0, id, 1})});
  };
  CHECK_THAT(look_up(-1), AllClose(Literals{Floats(F32({3}), {5, 7, 6})}));
  CHECK_THROWS_WITH(look_up(3), Contains("an index is out of range"));
  CHECK_THROWS_WITH(look_up(-4), Contains("an index is out of range"));
}

TEST_CASE("only the branch that is taken has to suit the shapes", "[onnx]") {
  const Proto join =
      GraphOf({NodeOf("Concat", {"past", "x"}, {"both"}, {IntAttribute("axis", 1)})}, {}, {"both"});
  const Proto alone = GraphOf({NodeOf("Neg", {"x"}, {"minus"})}, {}, {"minus"});
  const auto module = Read(ModelOf(GraphOf(
      {NodeOf("If", {"use"}, {"y"},
              {GraphAttribute("then_branch", join), GraphAttribute("else_branch", alone)})},
      {InputOf("past", I32({kAny, kAny})), InputOf("x", I32({1, 1})), InputOf("use", Bool({1}))},
      {"y"})));
  const Literal x = Ints(I32({1, 1}), {7});
  CHECK_THAT(RunModule(module, {Ints(I32({1, 2}), {5, 6}), x, Ints(Bool({1}), {1})}),
             AllClose(Literals{Ints(I32({1, 3}), {5, 6, 7})}));
  CHECK_THAT(RunModule(module, {Ints(I32({0, 0}), {}), x, Ints(Bool({1}), {0})}),
             AllClose(Literals{Ints(I32({1, 1}), {-7})}));
}

TEST_CASE("a loop that stops by itself stacks as many outputs as it took steps", "[onnx]") {
  const Proto body =
      GraphOf({NodeOf("Add", {"x", "x"}, {"twice"}), NodeOf("Less", {"twice", "limit"}, {"again"})},
              {InputOf("i", I64()), InputOf("goes_on", Bool()), InputOf("x", I32())},
              {"again", "twice", "i"});
  const auto module = Read(ModelOf(GraphOf(
      {NodeOf("Loop", {"", "starts", "one"}, {"last", "steps"}, {GraphAttribute("body", body)})},
      {InputOf("starts", Bool()), InputOf("limit", I32())}, {"last", "steps"},
      {TensorOf("one", Ints(I32(), {1}))})));
  CHECK_THAT(RunModule(module, {Ints(Bool(), {1}), Ints(I32(), {7})}),
             AllClose(Literals{Ints(I32(), {8}), Ints(I64({3}), {0, 1, 2})}));
  CHECK_THAT(RunModule(module, {Ints(Bool(), {0}), Ints(I32(), {7})}),
             AllClose(Literals{Ints(I32(), {1}), Ints(I64({0}), {})}));
}

TEST_CASE("a function takes its caller's attributes, or else its defaults", "[onnx]") {
  const auto model = [](const std::string& op) {
    const Proto function =
        Proto()
            .Text(1, "Leak")
            .Text(10, "local")
            .Text(4, "a")
            .Text(5, "b")
            .Parts(7, {NodeOf(op, {"a"}, {"b"}, {Proto().Text(1, "alpha").Text(21, "slope")})})
            .Parts(11, {FloatAttribute("slope", 0.5)});
    return Read(ModelOf(GraphOf({NodeOf("local.Leak", {"x"}, {"y"}),
                                 NodeOf("local.Leak", {"x"}, {"z"}, {FloatAttribute("slope", 2)})},
                                {InputOf("x", F32())}, {"y", "z"}),
                        21, {function}));
  };
  CHECK_THAT(RunModule(model("LeakyRelu"), {Floats(F32(), {-4})}),
             AllClose(Literals{Floats(F32(), {-2}), Floats(F32(), {-8})}));
  CHECK(absl::IsResourceExhausted(model("local.Leak").status()));
}

TEST_CASE("one error names every op that is not supported", "[onnx]") {
  const Proto inner = GraphOf({NodeOf("com.microsoft.Fancy", {"x"}, {"z"})}, {}, {"z"});
  const Proto graph =
      GraphOf({NodeOf("StringSplit", {"x"}, {"a"}), NodeOf("StringSplit", {"x"}, {"b"}),
               NodeOf("If", {"x"}, {"y"}, {GraphAttribute("then_branch", inner)})},
              {InputOf("x", Bool())}, {"y"});
  CHECK(ErrorOf(Read(ModelOf(graph))) ==
        "the model has ops that are not supported: StringSplit of opset 21, in node 'to a' and 1 "
        "more; "
        "com.microsoft.Fancy of opset 1, in node 'to z'");
}

TEST_CASE("a node that would be misread is refused, by its name and number", "[onnx]") {
  const auto [node, cause] = GENERATE(table<Proto, std::string>({
      {NodeOf("Add", {"x", "x"}, {"y"}, {IntAttribute("broadcast", 1)}),
       "the attribute broadcast is not supported"},
      {NodeOf("Relu", {"x", "x"}, {"y"}), "input 1 is not supported"},
      {NodeOf("Relu", {"x"}, {"y", "more"}), "output 1 is not supported"},
      {NodeOf("Add", {"x"}, {"y"}), "input 1 is missing"},
      {NodeOf("Relu", {"later"}, {"y"}), "'later' is used, but nothing before has made it"},
      {NodeOf("Softmax", {"x"}, {"y"}, {IntAttribute("axis", 1)}),
       "an array of rank 1 has no axis 1"},
      {NodeOf("LeakyRelu", {"x"}, {"y"}, {IntAttribute("alpha", 1)}),
       "the attribute alpha must be a float"},
      {NodeOf("Cast", {"x"}, {"y"}, {IntAttribute("to", 8)}),
       "the element type string is not supported"},
  }));
  const auto module = Read(
      ModelOf(GraphOf({NodeOf("Abs", {"x"}, {"first"}), node}, {InputOf("x", F32({3}))}, {"y"})));
  CHECK_THAT(ErrorOf(module), Contains("of opset 21, in node 'to y': " + cause));
  CHECK(LocationOf(module.status()).line == 2);
}

TEST_CASE("a file that is cut short is an error", "[onnx]") {
  const std::string whole = Pairs();
  const size_t graph_end = whole.find("com.microsoft") - 5;
  for (size_t length = 2; length < graph_end; ++length)
    CHECK(absl::IsInvalidArgument(Read(whole.substr(0, length)).status()));
  CHECK_THAT(ErrorOf(Read("version https://git-lfs.github.com/spec/v1\n")),
             Contains("git lfs pull"));
}

TEST_CASE("external data stay inside the model's folder", "[onnx]") {
  llvm::SmallString<128> made;
  REQUIRE(!llvm::sys::fs::createUniqueDirectory("jitc test", made));
  const fs::path root = made.str().str();
  const absl::Cleanup remove = [&] { fs::remove_all(root); };
  for (const char* folder : {"model/data", "blobs"}) fs::create_directories(root / folder);
  for (const char* file : {"model/data/w", "secret", "blobs/w"})
    std::ofstream(root / file) << "xx\1\2\3";
  fs::create_symlink(root / "secret", root / "model/escape");
  fs::create_symlink(root / "blobs/w", root / "model/cached");
  const auto model = [](const std::string& location, const std::string& offset) {
    const Proto w = TensorOf("w", U8({3}))
                        .Int(14, 1)
                        .Parts(13, {Proto().Text(1, "location").Text(2, location),
                                    Proto().Text(1, "offset").Text(2, offset)});
    return ModelOf(GraphOf({}, {}, {"w"}, {w}));
  };
  const auto load = [&](const std::string& location, const std::string& offset = "2") {
    std::ofstream(root / "model/m.onnx") << model(location, offset);
    return LoadModule(root / "model/m.onnx");
  };
  const Literals expected = {Ints(U8({3}), {1, 2, 3})};
  CHECK_THAT(RunModule(load("data/w"), {}), AllClose(expected));
  for (const std::string& outside :
       Strings{"../secret", "data/../../secret", root / "secret", "escape", "cached"}) {
    CHECK_THAT(ErrorOf(load(outside)),
               Contains("the initialiser 'w'") && Contains("outside the model's folder"));
  }
  CHECK_THAT(ErrorOf(load("data/w", "3")), Contains("past the end of 'data/w'"));
  CHECK_THAT(ErrorOf(load("absent")), Contains("cannot read its external data, 'absent'"));
  CHECK_THAT(ErrorOf(Read(model("data/w", "2"))), Contains("read the model by its path"));
  // A download cache keeps a folder of links to its files.
  fs::rename(root / "model/m.onnx", root / "blobs/m");
  fs::create_symlink(root / "blobs/m", root / "model/m.onnx");
  CHECK_THAT(RunModule(load("cached"), {}), AllClose(expected));
}

TEST_CASE("4-bit weights have a scale and a zero point for each block", "[onnx]") {
  std::vector<int64_t> codes(2 * 16, 0x21);  // 1, 2, 1, 2... in two rows of two blocks.
  codes[0] = 0xf0;
  const Protos attributes = {IntAttribute("K", 30), IntAttribute("N", 2), IntAttribute("bits", 4),
                             IntAttribute("block_size", 16)};
  const auto module = Read(ModelOf(GraphOf(
      {NodeOf("com.microsoft.MatMulNBits", {"x", "codes", "scales", "zeros"}, {"y"}, attributes)},
      {InputOf("x", F32({1, 30}))}, {"y"},
      {TensorOf("codes", Ints(U8({2, 2, 8}), codes)),
       TensorOf("scales", Floats(F32({4}), {1, 10, 100, 1000})),
       TensorOf("zeros", Ints(U8({2}), {0x10, 0x02}))})));
  CHECK_THAT(RunModule(module, {Literal::SplatFloat(F32({1, 30}), 1)}),
             AllClose(Literals{Floats(F32({1, 2}), {36 + 7 * 10, -8 * 100 + 21 * 1000})}));
}

TEST_CASE("an integer product takes off its zero points, whatever the codes' signs", "[onnx]") {
  const DType left = GENERATE(DType::kU8, DType::kI8), right = GENERATE(DType::kU8, DType::kI8);
  const RandomOptions any = {.special_values = true};
  const Literals inputs = {RandomLiteral({left, {9, 64}}, 1, any),
                           RandomLiteral({left, {9}}, 2, any)};
  const Literal b = RandomLiteral({right, {64, 70}}, 3, any),
                b_zero = RandomLiteral({right, {70}}, 4, any);
  std::vector<int64_t> sums(size_t{9} * 70);
  for (int64_t i = 0; i < 9 * 70 * 64; ++i) {
    const int64_t row = i / 64 / 70, column = i / 64 % 70, k = i % 64;
    sums[i / 64] += (inputs[0].IntAt(row * 64 + k) - inputs[1].IntAt(row)) *
                    (b.IntAt(k * 70 + column) - b_zero.IntAt(column));
  }
  const Proto graph = GraphOf({NodeOf("MatMulInteger", {"a", "b", "a0", "b0"}, {"y"})},
                              {InputOf("a", {left, {kAny, 64}}), InputOf("a0", {left, {kAny}})},
                              {"y"}, {TensorOf("b", b), TensorOf("b0", b_zero)});
  CHECK_THAT(RunModule(Read(ModelOf(graph)), inputs), AllClose(Literals{Ints(I32({9, 70}), sums)}));
}

TEST_CASE("a skip is added before normalising, and is the last output", "[onnx]") {
  const Proto graph = GraphOf(
      {NodeOf("com.microsoft.SkipLayerNormalization", {"x", "x", "gamma", "beta", "bias"},
              {"y", "", "", "sum"})},
      {InputOf("x", F32({1, 2}))}, {"y", "sum"},
      {TensorOf("gamma", Floats(F32({2}), {2, 3})), TensorOf("beta", Floats(F32({2}), {10, 20})),
       TensorOf("bias", Floats(F32({2}), {9, 0}))});
  CHECK_THAT(
      RunModule(Read(ModelOf(graph)), {Floats(F32({1, 2}), {1, 2})}),
      AllClose(Literals{Floats(F32({1, 2}), {12, 17}), Floats(F32({1, 2}), {11, 4})}, kClose));
}

TEST_CASE("random numbers have their distribution, and differ between nodes", "[onnx]") {
  constexpr int64_t kCount = 10'000;
  const Protos normal = {FloatAttribute("mean", 3), FloatAttribute("scale", 2)};
  const Proto graph = GraphOf({NodeOf("RandomNormalLike", {"x"}, {"a"}, normal),
                               NodeOf("RandomNormalLike", {"x"}, {"b"}, normal),
                               NodeOf("RandomUniformLike", {"x"}, {"u"},
                                      {FloatAttribute("low", 2), FloatAttribute("high", 4)})},
                              {InputOf("x", F32({kAny}))}, {"a", "b", "u"});
  const Literals drawn = RunModule(Read(ModelOf(graph)), {Literal::SplatFloat(F32({kCount}), 0)});
  const auto covariance = [&](int a, int b) {
    double sum = 0;
    for (int64_t i = 0; i < kCount; ++i)
      sum += (drawn[a].FloatAt(i) - 3) * (drawn[b].FloatAt(i) - 3);
    return sum / kCount;
  };
  CHECK(std::abs(covariance(0, 0) - 4) < 0.2);
  CHECK(std::abs(covariance(0, 1)) < 0.2);
  CHECK(std::abs(covariance(2, 2) - 1.0 / 3) < 0.02);
}

}  // namespace
}  // namespace jitc::onnx
