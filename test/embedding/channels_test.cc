#include <complex>
#include <cstring>
#include <filesystem>
#include <memory>

#include "test/embedding/fixture.h"

extern "C" int cuStreamGetCtx(void* stream, void** context);
extern "C" int cuCtxPushCurrent_v2(void* context);
extern "C" int cuCtxPopCurrent_v2(void** context);
extern "C" int cuStreamBeginCapture_v2(void* stream, int mode);
extern "C" int cuStreamEndCapture(void* stream, void** graph);
extern "C" int cuGraphDestroy(void* graph);

namespace jitc {
namespace {

using Log = std::vector<std::string>;

const Type kScalar = {JITC_F32, {}};

// Notes each use of a channel by f32 arrays, as "1<5" for a send and "2>100" for a recv. It answers
// with 100, 101 and so on.
struct Host {
  explicit Host(const std::string& name) : device(context, name) {
    const auto is_empty = [](const Type& type) { return !type.dims.empty() && type.dims[0] == 0; };
    const auto note = [=, this](int64_t channel, const char* way, const Type& type, const void* x) {
      log.push_back(std::to_string(channel) + way);
      if (!is_empty(type))
        log.back() += std::to_string(static_cast<int>(*static_cast<const float*>(x)));
    };
    state.SetChannels(
        {[=](int64_t channel, const Type& type, const void* x) { note(channel, "<", type, x); },
         [=, this](int64_t channel, const Type& type, void* x) {
           if (!is_empty(type)) *static_cast<float*>(x) = next++;
           note(channel, ">", type, x);
         }});
  }

  // Of a graph from one scalar to another.
  float Run(const Executable& executable, float x) {
    log.clear();
    next = 100;
    const Buffer in(device, sizeof x), out(device, sizeof x);
    in.Write(0, &x, sizeof x);
    executable.Launch({in}, {out}, state);
    out.Read(0, &x, sizeof x);
    return x;
  }

  const Context context;
  const Device device;
  LaunchState state{device};
  Log log;
  float next = 0;
};

void Tell(Graph& g, Value x, int64_t channel) { Send(g.Use(x), CreateToken(g), channel); }
Value Ask(Graph& g, int64_t channel, const Type& type = kScalar) {
  return Recv(CreateToken(g), channel, type)[0];
}

TEST_CASE("effects are neither dropped, merged nor reordered: built, printed or saved") {
  Host host(GENERATE("cpu", "reference", "cuda"));
  const Graph graph = GraphOf(kScalar, [](Graph& g, Value x) {
    Tell(g, x * x, 1);
    Tell(g, x, 2);
    Tell(g, x, 2);
    Ask(g, 3);
    const Value a = Ask(g, 3), b = Ask(g, 3);
    Tell(g, g.Iota(JITC_F32, {0}, 0), 4);
    Ask(g, 5, {JITC_F32, {0, 2}});
    Tell(g, g.Scalar(JITC_F32, 7), -6);
    return b * 2 - a;
  });
  const Executable built(graph, host.device);
  const auto check = [&](const Executable& executable) {
    // CUDA replays from a later launch on.
    for (int launch = 0; launch < 4; ++launch) {
      CHECK(host.Run(executable, 3) == 103);
      CHECK(host.log == Log{"1<9", "2<3", "2<3", "3>100", "3>101", "3>102", "4<", "5>", "-6<7"});
    }
  };
  check(built);
  check(Executable::Deserialize(built.Serialize(), host.device));
  check({Graph::Parse(graph.Print()), host.device});
  for (const jitc_stage stage : {JITC_STAGE_GRAPH, JITC_STAGE_OPTIMIZED}) {
    const std::string text = Export(graph, host.context, "cpu", stage);
    check({Graph::Parse(text), host.device});
  }
}

TEST_CASE("effects follow control flow whose results are unused") {
  Host host(GENERATE("cpu", "reference", "cuda"));
  const Graph callee = GraphOf(kScalar, [](Graph& g, Value x) { return Tell(g, x, 1), x; });
  const Graph quiet = GraphOf(kScalar, [](Graph&, Value x) { return x; });
  const Graph graph = GraphOf(kScalar, [&](Graph& g, Value limit) {
    Graph test = g.Nested(), step = g.Nested();
    test.Finish({test.Parameter("i", JITC_F32) < limit});
    const Value i = step.Parameter("i", JITC_F32);
    Tell(step, step.Scalar(JITC_F32, 8), 2);  // It is the same at every step.
    If(i == 1, callee, quiet, {i});
    step.Finish({i + 1});
    g.Call(callee, {limit});
    While(test, step, {g.Scalar(JITC_F32, 0)});
    g.Call(callee, {limit});
    return limit;
  });
  const Executable executable(graph, host.device);
  host.Run(executable, 0);
  CHECK(host.log == Log{"1<0", "1<0"});
  host.Run(executable, 3);
  CHECK(host.log == Log{"1<3", "2<8", "2<8", "1<1", "2<8", "1<3"});
}

TEST_CASE("the condition of a counted loop has its effects") {
  Host host(GENERATE("cpu", "reference", "cuda"));
  const int trips = GENERATE(0, 1, 3);
  const Type counter = {JITC_I32, {}};
  const Graph test = GraphOf(
      counter, [&](Graph& g, Value i) { return Tell(g, Convert(i, JITC_F32), 1), i < trips; });
  const Graph step = GraphOf(counter, [](Graph& g, Value i) { return Ask(g, 2), i + 1; });
  const Graph graph = GraphOf(kScalar, [&](Graph& g, Value) {
    return Convert(While(test, step, {g.ScalarInt(JITC_I32, 0)})[0], JITC_F32);
  });
  CHECK(host.Run({graph, host.device}, 0) == trips);
  Log expected = {"1<0", "2>100", "1<1", "2>101", "1<2", "2>102", "1<3"};
  expected.resize(2 * trips + 1);
  CHECK(host.log == expected);
}

TEST_CASE("a channel carries every type as it lies in memory") {
  const Context context;
  const Device device(context, GENERATE("cpu", "reference", "cuda"));
  const jitc_dtype dtype =
      GENERATE(as<jitc_dtype>(), JITC_BOOL, JITC_BF16, JITC_C128, JITC_F8E5M2, JITC_I4);
  const Type given = {dtype, {2, 3}};
  std::string bytes(6 * DTypeSize(dtype), 0), sent;
  for (size_t i = 0; i < bytes.size(); ++i)
    bytes[i] = static_cast<char>((3 * i) % (dtype == JITC_BOOL ? 2 : 16));
  Graph graph;
  const std::vector<Value> received = Recv(graph.Parameter("token", JITC_BOOL, {0}), 1, given);
  graph.Finish({Send(Reshape(received[0], {6}), received[1], 2)});
  LaunchState state(device);
  state.SetChannels({[&](int64_t, const Type& type, const void* data) {
                       CHECK((type.dtype == dtype && type.dims == std::vector<int64_t>{6}));
                       sent.assign(static_cast<const char*>(data), bytes.size());
                     },
                     [&](int64_t, const Type& type, void* data) {
                       CHECK((type.dtype == dtype && type.dims == given.dims));
                       std::memcpy(data, bytes.data(), bytes.size());
                     }});
  const Buffer token(device, 0);
  Executable(graph, device).Launch({token}, {token}, state);
  CHECK(sent == bytes);
}

TEST_CASE("a send of an unknown size has the size of each call") {
  const Context context;
  const Device device(context, "cpu");
  const Function function(GraphOf({JITC_F32, {JITC_UNKNOWN_DIM}},
                                  [](Graph& g, Value x) { return Tell(g, x + 1, 1), Sum(x, {0}); }),
                          device);
  Floats sent;
  LaunchState state(device);
  state.SetChannels({[&](int64_t, const Type& type, const void* data) {
    sent.assign(static_cast<const float*>(data), static_cast<const float*>(data) + type.dims[0]);
  }});
  for (const int64_t size : {5, 6, 7}) {
    Floats sum(1);
    const Floats x(size, 2);
    function.Call({{{JITC_F32, {size}}, x}}, {sum}, state);
    CHECK(sent == Floats(size, 3));
    CHECK(sum[0] == 2 * size);
  }
}

TEST_CASE("a channel that fails, or that nothing serves, ends the launch") {
  Host host(GENERATE("cpu", "reference", "cuda"));
  const Executable executable(
      GraphOf(kScalar, [](Graph& g, Value x) { return Tell(g, x, 1), Ask(g, 2); }), host.device);
  const auto run = [&] { host.Run(executable, 0); };
  CHECK_THAT(Thrown([&] { Run(executable, host.device, {0}, 1); }).what(),
             Contains("send on channel 1") && Contains("no channels"));
  const auto held = std::make_shared<int>();
  host.state.SetChannels({[held](int64_t, const Type&, const void*) {}});
  CHECK_THAT(Thrown(run).what(), Contains("recv on channel 2") && Contains("no callback"));
  CHECK(held.use_count() == 2);
  host.state.SetChannels(
      {[](int64_t, const Type&, const void*) { throw Error(JITC_CANCELLED, "enough"); },
       [](int64_t, const Type&, void*) { FAIL_CHECK("the launch went on"); }});
  CHECK(held.use_count() == 1);
  CHECK(Thrown(run).code == JITC_CANCELLED);
}

TEST_CASE("what cannot keep effects refuses them") {
  const Context context;
  const Device device(context, "cpu");
  const Graph telling = GraphOf(kScalar, [](Graph& g, Value x) { return Tell(g, x, 1), x; });
  CHECK_THAT(Thrown([&] { Vjp(telling); }).what(), Contains("uses a channel"));
  CHECK_THAT(Thrown([&] { Vmap(telling, {0}, 2); }).what(), Contains("uses a channel"));
  CHECK_THAT(Thrown([&] {
               CompileAhead(telling, context, "cpu", "m", std::filesystem::temp_directory_path());
             }).what(),
             Contains("ahead of time"));
  const Graph mapped = GraphOf({JITC_F32, {2}}, [&](Graph&, Value x) { return Map(telling, {x}); });
  CHECK_THAT(Thrown([&] { Executable(mapped, device); }).what(), Contains("region of a map"));
  const Graph unbounded = GraphOf({JITC_I64, {}}, [](Graph& g, Value length) {
    return Tell(g, length, 1), Arange(JITC_F32, length);
  });
  CHECK_THAT(Thrown([&] { Function(unbounded, device); }).what(), Contains("has no bound"));

  CHECK_THAT(Thrown([] { GraphOf(kScalar, [](Graph&, Value x) { return Send(x, x, 1); }); }).what(),
             Contains("a token is"));
  const auto ask_unknown = [](Graph& g, Value) {
    return Ask(g, 1, {JITC_F32, {JITC_UNKNOWN_DIM}});
  };
  CHECK_THAT(Thrown([&] { GraphOf(kScalar, ask_unknown); }).what(), Contains("must be known"));
  CHECK_THAT(Thrown([&] { context.RegisterCustomCall("jitc.send", "cpu", [](Call) {}); }).what(),
             Contains("jitc's own"));
}

TEST_CASE("a launch that uses a channel is not captured into a CUDA graph") {
  Host host("cuda");
  const Stream stream(host.device);
  host.state.SetStream(stream);
  const Executable executable(GraphOf(kScalar, [](Graph& g, Value) { return Ask(g, 1); }),
                              host.device);
  const Buffer in(host.device, 4), out(host.device, 4);
  void* gpu = nullptr;
  REQUIRE((cuStreamGetCtx(stream.native(), &gpu) == 0 && cuCtxPushCurrent_v2(gpu) == 0));
  REQUIRE(cuStreamBeginCapture_v2(stream.native(), 0) == 0);
  CHECK_THAT(Thrown([&] { executable.Launch({in}, {out}, host.state); }).what(),
             Contains("cannot be captured"));
  void* captured = nullptr;
  CHECK(cuStreamEndCapture(stream.native(), &captured) == 0);
  cuGraphDestroy(captured);
  cuCtxPopCurrent_v2(&gpu);
}

}  // namespace
}  // namespace jitc
