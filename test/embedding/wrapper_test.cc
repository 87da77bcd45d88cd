#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <functional>
#include <stdexcept>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

static_assert(DTypeOf<int8_t>() == JITC_I8 && DTypeOf<uint16_t>() == JITC_U16 &&
              DTypeOf<int32_t>() == JITC_I32 && DTypeOf<uint64_t>() == JITC_U64);

// The elements of `body` of {1, 2, 3, 4}.
Floats Evaluate(const std::function<Value(Graph&, Value)>& body) {
  const Device device(Context(), "reference");
  const Graph graph =
      GraphOf({JITC_F32, {4}}, [&](Graph& g, Value x) { return Convert(body(g, x), JITC_F32); });
  size_t count = 1;
  for (const std::vector<Type> types = graph.result_types(); const int64_t dim : types[0].dims)
    count *= dim;
  return Run({graph, device}, device, {1, 2, 3, 4}, count);
}

TEST_CASE("operators take numbers on either side, and keep large integers exact") {
  CHECK(Evaluate([](Graph&, Value x) { return 10 - x / 0.5 + -x; }) == Floats{7, 4, 1, -2});
  CHECK(Evaluate([](Graph&, Value x) { return Select((x > 1) & ~(3 == x), x, 0); }) ==
        Floats{0, 2, 0, 4});
  CHECK(Evaluate([](Graph&, Value x) { return Clamp(2, x, 3) % 2; }) == Floats{0, 0, 1, 1});
  CHECK(Evaluate([](Graph&, Value x) { return (Convert(x, JITC_I64) + ((1LL << 60) + 1)) & 7; }) ==
        Floats{2, 3, 4, 5});
}

TEST_CASE("ops pass on their lists and regions") {
  Graph add;
  add.Finish({add.Parameter("a", JITC_F32) + add.Parameter("b", JITC_F32)});
  const Graph twice = GraphOf({JITC_F32, {4}}, [](Graph&, Value x) { return x * 2; });
  const Graph square = GraphOf({JITC_F32, {4}}, [](Graph&, Value x) { return x * x; });
  CHECK(Evaluate([](Graph&, Value x) { return Sum(Reshape(x, {2, 2}), {0}); }) == Floats{4, 6});
  CHECK(Evaluate([](Graph&, Value x) {
          return Concatenate({Slice(x, {0}, {4}, {3}), TopK(x, 1)[0]}, 0);
        }) == Floats{1, 4, 4});
  CHECK(Evaluate([](Graph& g, Value x) {
          return DynamicSlice(x, {g.ScalarInt(JITC_I32, 1)}, {2});
        }) == Floats{2, 3});
  CHECK(Evaluate([&](Graph& g, Value x) {
          return Scan({x}, {g.Scalar(JITC_F32, 0)}, 0, true, add)[0];
        }) == Floats{10, 9, 7, 4});
  CHECK(Evaluate([&](Graph& g, Value x) {
          return ReduceWindow({x}, {g.Scalar(JITC_F32, 0)},
                              g.NewAttributes().Ints(JITC_ATTR_SIZES, {3}), add)[0];
        }) == Floats{6, 9});
  CHECK(Evaluate([&](Graph& g, Value x) {
          return Case(g.ScalarInt(JITC_I32, 1), {&twice, &square}, g.Call(twice, {x}))[0];
        }) == Floats{4, 16, 36, 64});
}

TEST_CASE("a graph's first error is thrown when it is finished, with its position") {
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {2});
  graph.SetLocation("user.cc", 7);
  const Value y = Exp(x + graph.Iota(JITC_F32, {3}, 0)) * 2;
  const Error error = Thrown([&] { graph.Finish({y}); });
  CHECK(error.code == JITC_INVALID_ARGUMENT);
  CHECK(error.line == 7);
  CHECK(Thrown([&] { Slice(x, {0}, {1, 1}); }).code == JITC_INVALID_ARGUMENT);
}

TEST_CASE("a function specialises, and a launch takes any number of arrays") {
  const Device cpu(Context(), "cpu");
  const Function function(
      GraphOf({JITC_F32, {JITC_UNKNOWN_DIM}}, [](Graph&, Value x) { return x + 1; }), cpu);
  const Type type = {JITC_F32, {2}};
  const Floats x = {1, 2};
  Floats y(2);
  function.Call({{type, x}}, {y});
  CHECK(y == Floats{2, 3});
  CHECK(function.ResultTypes({{type}}).at(0).dims == type.dims);
  CHECK(function.Specialize({{type}}).Profile({x}, {y}).at(0).run_count == 1);

  Graph graph;
  Value sum = graph.Scalar(JITC_F32, 0);
  for (int i = 0; i < 40; ++i) sum += graph.Parameter("x", JITC_F32, {2});
  graph.Finish({sum});
  Executable(graph, cpu).Launch(std::vector<Memory<const void>>(40, x), {y});
  CHECK(y == Floats{40, 80});
}

using Shape = std::vector<int64_t>;

// `body` of an f32 array, none of whose dimensions is known.
Function AnySize(const Device& device, size_t rank, const std::function<Value(Value)>& body,
                 const Options& options = {}) {
  const Type type = {JITC_F32, Shape(rank, JITC_UNKNOWN_DIM)};
  return {GraphOf(type, [&](Graph&, Value x) { return body(x); }), device, options};
}

Value Twice(Value x) { return x * 2; }
Value Positives(Value x) { return Compress(x, x > 0); }

Buffer Upload(const Device& device, const Floats& x) {
  Buffer buffer(device, x.size() * sizeof(float));
  buffer.Write(0, x.data(), buffer.size());
  return buffer;
}

TEST_CASE("size ops take values and numbers") {
  const auto run = [](const std::function<Value(Value)>& body) {
    const auto as_floats = [&](Value x) { return Convert(body(x), JITC_F32); };
    const Function function = AnySize(Device(Context(), "cpu"), 1, as_floats);
    return function.Run({{Floats{3, 0, 3, 1}, {4}}}).at(0).Read<float>();
  };
  const auto length = [](Value x) { return GetDimensionSize(x, 0); };
  CHECK(run([&](Value x) { return Arange(JITC_I32, length(x) + 1); }) == Floats{0, 1, 2, 3, 4});
  CHECK(run([&](Value x) { return Sum(BroadcastTo(x, {2, length(x)}), {0}); }) ==
        Floats{6, 0, 6, 2});
  CHECK(run([&](Value x) { return Sum(ReshapeTo(x, {length(x) / 2, 2}), {1}); }) == Floats{3, 4});
  CHECK(run([](Value x) { return SliceRange(x, 0, -3); }) == Floats{0, 3, 1});
  CHECK(run([&](Value x) { return SliceRange(x, 0, 0, length(x) - 2); }) == Floats{3, 0});
  CHECK(run([](Value x) { return SliceRange(x, 0, {}, {}, -1); }) == Floats{1, 3, 0, 3});
  CHECK(run(Positives) == Floats{3, 3, 1});
  CHECK(run([](Value x) { return Nonzero(x); }) == Floats{0, 2, 3});
  CHECK(run(Unique) == Floats{0, 1, 3});
}

TEST_CASE("views of containers are read and written in place") {
  const Function twice = AnySize(Device(Context(), "cpu"), 2, Twice);
  const Floats x = {1, 2, 3, 4, 5, 6};
  CHECK(twice.Run({{x, {3, 2}, {1, 3}}})[0].Read<float>() == Floats{2, 8, 4, 10, 6, 12});
  CHECK(twice.Run({{x, {2, 2}, {0, -2}, 5}})[0].Read<float>() == Floats{12, 8, 12, 8});
  CHECK(twice.Run({twice.Run({{x, {1, 2}, {}, 4}})[0]})[0].Read<float>() == Floats{20, 24});

  Floats y(8);
  CHECK(twice.RunInto({{x, {2, 2}, {3, 1}, 1}}, {{y, {2, 2}, {4, 2}, 1}})[0].dims == Shape{2, 2});
  CHECK(y == Floats{0, 4, 0, 6, 0, 10, 0, 12});
  twice.RunInto({{y, {1, 4}, {0, 2}, 1}}, {{y, {1, 4}, {0, 2}}});
  CHECK(y == Floats{8, 4, 12, 6, 20, 10, 24, 12});
}

TEST_CASE("a view stays in its memory, and an output apart from every array") {
  const Function twice = AnySize(Device(Context(), "cpu"), 1, Twice);
  Floats x = {1, 2, 3, 4};
  Floats y(4);
  const auto refusal = [&](const InputView& input, const OutputView& output) {
    return std::string(Thrown([&] { twice.RunInto({input}, {output}); }).what());
  };
  CHECK_THAT(refusal({x, {3}, {2}}, {y, {3}}), Contains("of its memory"));
  CHECK_THAT(refusal({x, {3}}, {y, {3}, {-1}, 1}), Contains("of its memory"));
  CHECK_THAT(refusal({x, {3}}, {y, {3}, {}, 2}), Contains("of its memory"));
  CHECK_THAT(refusal({x, {3}}, {y, {3}, {0}}), Contains("overlap"));
  CHECK_THAT(refusal({x, {3}, {-1}, 2}, {x, {3}, {}, 1}), Contains("overlap"));
  CHECK_THAT(Thrown([&] { twice.Run({{x, {0}, {}, 5}}); }).what(), Contains("offset"));
  CHECK_THAT(Thrown([&] { twice.Run({{x, {2}, {1, 1}}}); }).what(), Contains("stride"));
  CHECK(x == Floats{1, 2, 3, 4});
  CHECK(y == Floats(4));
}

TEST_CASE("results come with the sizes that data decide") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  const Function positives = AnySize(device, 1, Positives, Options().SetResultAlignment(0, 4096));
  const Type type = {JITC_F32, {5}};
  const Buffer x = Upload(device, {1, -2, 3, -4, 5});
  CHECK(positives.ResultTypes({{type}})[0].dims == Shape{JITC_UNKNOWN_DIM});
  CHECK(positives.ResultBounds({{type}})[0].dims == Shape{5});

  const std::vector<Array> results = positives.Run({{type, x, {-1}, 4}});
  CHECK(results[0].dims() == Shape{3});
  CHECK(results[0].Read<float>() == Floats{5, 3, 1});
  CHECK(reinterpret_cast<uintptr_t>(results[0].data()) % 4096 == 0);
  CHECK(Thrown([&] { results[0].Read<int32_t>(); }).code == JITC_INVALID_ARGUMENT);
  CHECK(positives.Run({{{JITC_F32, {2}}, x, {2}, 1}})[0].Read<float>().empty());

  CHECK_THAT(Thrown([&] { return Array(device, type, 0); }).what(), Contains("power of two"));
  const Array room(device, type, 4096);
  CHECK(positives.RunInto({{type, x}}, {room})[0].dims == Shape{3});
  CHECK(room.Read<float>()[2] == 5);
}

TEST_CASE("the host allocates results, and gets back what it throws") {
  const Function positives = AnySize(Device(Context(), "cpu"), 1, Positives);
  const Floats x = {1, -2, 3};
  Floats y;
  positives.RunAllocating({{x, {3}}}, [&](size_t, const Type& type, size_t) {
    y.resize(type.dims[0]);
    return y.data();
  });
  CHECK(y == Floats{1, 3});
  const auto fail = [](size_t, const Type&, size_t) -> void* { throw std::length_error("full"); };
  CHECK_THROWS_AS(positives.RunAllocating({{x, {3}}}, fail), std::length_error);
  CHECK_THROWS_AS(positives.RunAllocating({{x, {1}, {}, 1}}, fail), std::length_error);
}

TEST_CASE("options decide how many compiles a range of sizes takes") {
  const Floats x(20, 1);
  const auto compiles = [&](const Options& options) {
    const Context context;
    const Function twice = AnySize(Device(context, "cpu"), 1, Twice, options);
    for (const int64_t n : {2, 3, 4, 5, 16})
      CHECK(twice.Run({{x, {n}}})[0].Read<float>() == Floats(n, 2));
    return context.CacheStatistic(JITC_CACHE_FUNCTIONS, JITC_STAT_MISSES);
  };
  CHECK(compiles({}) == 2);
  CHECK(compiles(Options().SpecializeDimension(0, 0)) == 5);
  CHECK(compiles(Options().BoundDimension(0, 0, 16)) == 1);
  const Function bounded =
      AnySize(Device(Context(), "cpu"), 1, Twice, Options().BoundDimension(0, 0, 16));
  CHECK(Thrown([&] { bounded.Run({{x, {17}}}); }).code == JITC_INVALID_ARGUMENT);
}

TEST_CASE("a model is loaded, given weights and called by name") {
  const auto field = [](int number, const std::string& bytes) {
    return std::string{static_cast<char>(number << 3 | 2), static_cast<char>(bytes.size())} + bytes;
  };
  const std::string two_floats = field(2, field(1, "\x08\x01" + field(2, field(1, "\x08\x02"))));
  const std::string onnx =
      "\x08\x08" +
      field(7, field(1, field(1, "x") + field(1, "w") + field(2, "y") + field(4, "Sub")) +
                   field(11, field(1, "x") + two_floats) + field(11, field(1, "w") + two_floats) +
                   field(12, field(1, "y") + two_floats)) +
      field(8, "\x10\x11");
  const std::string path =
      std::filesystem::temp_directory_path() / ("jitc-wrapper-" + std::to_string(getpid()));
  std::ofstream(path) << onnx;
  const Graph graph = Graph::Load(path);
  CHECK_THROWS_WITH(Weights().MapFile(path), Contains("safetensors"));
  std::filesystem::remove(path);
  CHECK(Thrown([&] { Graph::Load(path); }).code == JITC_UNAVAILABLE);
  CHECK(graph.FindParameter("w") == 1);
  CHECK(graph.FindResult("y") == 0);
  CHECK(graph.FindResult("w") == -1);

  const Device device(Context(), "reference");
  const Floats x = {5, 7}, w = {1, 2};
  const Function function(graph, device);
  CHECK(function.RunNamed({{"w", {w, {2}}}, {"x", {x, {2}}}}).at("y").Read<float>() ==
        Floats{4, 5});
  CHECK_THROWS_WITH(function.RunNamed({{"x", {x, {2}}}}), Contains("no input for 'w'"));
  CHECK_THROWS_WITH(function.RunNamed({{"z", {x, {2}}}}), Contains("no parameter 'z'"));

  Weights weights;
  weights.Add<float>("w", {2}, w);
  CHECK(Run({graph.Bind(weights), device}, device, x, 2) == Floats{4, 5});
  CHECK(graph.Bind(weights, {"x", "w"}).parameter_types().size() == 2);
  CHECK_THROWS_WITH(graph.Bind(weights, {}), Contains("no weight for 'x'"));
}

TEST_CASE("a DLPack tensor with strides is a view") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  const ManagedTensor owner = Upload(device, {1, 2, 3, 4}).ToDlpack(JITC_F32, {2, 2});
  Shape strides = {1, 2};
  jitc_dl_tensor tensor = owner->tensor;
  tensor.strides = strides.data();
  const Function twice = AnySize(device, 2, Twice);
  CHECK(twice.Run({InputView::Of(tensor, device)})[0].Read<float>() == Floats{2, 6, 4, 8});
  tensor.device_type = 99;
  CHECK(Thrown([&] { InputView::Of(tensor, device); }).code == JITC_INVALID_ARGUMENT);
}

TEST_CASE("the wrapper reaches the samplers and the everyday ops", "[wrapper]") {
  const Graph graph = GraphOf({JITC_F32, {3}}, [](Graph& g, Value x) {
    const Value key = RandomFoldIn(
        Take(RandomSplit(RandomKey(g.ScalarInt(JITC_I32, 1))), g.ScalarInt(JITC_I32, 1)), 5);
    const Value order = RandomPermutation(key, 3);
    const Value one = g.ScalarInt(JITC_I32, 1);
    const Value sure = Convert(
        RandomInteger(key, one, g.ScalarInt(JITC_I32, 2), {1}) + RandomCategorical(key, x * 99),
        JITC_F32);
    const Value floor = Floor(RandomUniform(key, JITC_F32, {1})) +
                        Convert(RandomBernoulli(key, ScalarLike(x, 1)), JITC_F32);
    return Concatenate(
        {SegmentSum(Take(x, order), order, 3), PadBorder(Cumprod(x, 0), JITC_BORDER_WRAP, {1}, {0}),
         Cummax(x, 0) - Cummin(x, 0), Variance(x, {0}, true, 1) + Einsum("i,i", {x, x}), sure,
         floor},
        0);
  });
  const Device cpu(Context(), "cpu");
  CHECK(Run(Executable(graph, cpu), cpu, {1, 3, 2}, 13) ==
        Floats{1, 3, 2, 6, 1, 3, 6, 0, 2, 2, 15, 2, 1});
}

}  // namespace
}  // namespace jitc
