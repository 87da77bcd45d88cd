#include <chrono>
#include <condition_variable>
#include <cstring>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <numeric>

#include "test/embedding/fixture.h"

extern "C" int cuMemcpyDtoHAsync_v2(void* to, const void* from, size_t size, void* stream);
extern "C" int cuMemcpyHtoDAsync_v2(void* to, const void* from, size_t size, void* stream);
extern "C" int cuStreamSynchronize(void* stream);

namespace jitc {
namespace {

using ByRank = std::vector<Floats>;

// Messages between the threads that stand for ranks.
struct Post {
  std::mutex mutex;
  std::condition_variable arrived;
  std::map<std::pair<int32_t, int32_t>, std::deque<std::string>> boxes;  // By source and target.
};

class Member final : public Collectives {
 public:
  Member(Post& post, int32_t rank, bool on_host) : post_(post), rank_(rank), on_host_(on_host) {}

  void AllGather(const jitc_group& group, const void* from, void* to, size_t size,
                 void* stream) override {
    Exchange('g', group, from, 0, to, size, stream);
  }
  void AllToAll(const jitc_group& group, const void* from, void* to, size_t size,
                void* stream) override {
    Exchange('a', group, from, size, to, size, stream);
  }
  void Permute(int32_t source, int32_t target, const void* from, void* to, size_t size,
               void* stream) override {
    Expect(source != rank_ && target != rank_ && std::max(source, target) >= 0 && size > 0);
    calls += 'p';
    if (target >= 0) Put(target, from, size, stream);
    if (source >= 0) Take(source, to, size, stream);
  }

  std::string calls;  // A letter for each.

 private:
  static void Expect(bool holds) {
    if (!holds) throw std::logic_error("the table's contract is broken");
  }

  void Exchange(char letter, const jitc_group& group, const void* from, size_t step, void* to,
                size_t size, void* stream) {
    Expect(group.size >= 2 && group.ranks[group.position] == rank_ && size > 0);
    calls += letter;
    for (size_t i = 0; i < group.size; ++i)
      Put(group.ranks[i], static_cast<const char*>(from) + i * step, size, stream);
    for (size_t i = 0; i < group.size; ++i)
      Take(group.ranks[i], static_cast<char*>(to) + i * size, size, stream);
  }

  void Put(int32_t target, const void* from, size_t size, void* stream) {
    std::string bytes(size, 0);
    if (on_host_) {
      std::memcpy(bytes.data(), from, size);
    } else {
      Expect(cuMemcpyDtoHAsync_v2(bytes.data(), from, size, stream) == 0 &&
             cuStreamSynchronize(stream) == 0);
    }
    const std::lock_guard lock(post_.mutex);
    post_.boxes[{rank_, target}].push_back(std::move(bytes));
    post_.arrived.notify_all();
  }

  void Take(int32_t source, void* to, size_t size, void* stream) {
    std::unique_lock lock(post_.mutex);
    std::deque<std::string>& box = post_.boxes[{source, rank_}];
    Expect(post_.arrived.wait_for(lock, std::chrono::seconds(30), [&] { return !box.empty(); }));
    Expect(box.front().size() == size);
    if (on_host_) {
      std::memcpy(to, box.front().data(), size);
    } else {
      Expect(cuMemcpyHtoDAsync_v2(to, box.front().data(), size, stream) == 0);
    }
    box.pop_front();
  }

  Post& post_;
  const int32_t rank_;
  const bool on_host_;
};

// Launches one executable, from one f32 array to another, for each rank at once.
struct World {
  explicit World(const std::string& name) : device(context, name) {}

  ByRank Run(const Graph& graph, const ByRank& inputs) {
    const Executable executable(graph, device);
    const std::vector<int64_t> dims = executable.result_types().back().dims;
    const size_t count = std::accumulate(dims.begin(), dims.end(), 1, std::multiplies<>());
    Post post;
    calls.assign(inputs.size(), "");
    const auto launch = [&](int32_t rank) {
      const auto member = std::make_shared<Member>(post, rank, device.uses_host_memory());
      const Stream stream(device);
      LaunchState state(device);
      state.SetStream(stream);
      state.SetCollectives(rank, member);
      Floats y(count);
      const Buffer in(device, inputs[rank].size() * sizeof(float)),
          out(device, count * sizeof(float));
      in.Write(0, inputs[rank].data(), in.size(), stream);
      executable.Launch({in}, {out}, state);
      out.Read(0, y.data(), out.size(), stream);
      stream.Synchronize();
      calls[rank] = member->calls;
      return y;
    };
    std::vector<std::future<Floats>> launches;
    launches.reserve(inputs.size());
    for (size_t rank = 0; rank < inputs.size(); ++rank)
      launches.push_back(std::async(std::launch::async, launch, rank));
    ByRank results;
    for (std::future<Floats>& result : launches) results.push_back(result.get());
    for (const auto& [ranks, box] : post.boxes) CHECK(box.empty());
    return results;
  }

  template <typename Body>
  ByRank Run(const std::vector<int64_t>& dims, const ByRank& inputs, const Body& body) {
    return Run(GraphOf({JITC_F32, dims}, [&](Graph&, Value x) { return body(x); }), inputs);
  }

  const Context context;
  const Device device;
  std::vector<std::string> calls;  // By rank.
};

template <typename Body>
Graph CombinerOf(jitc_dtype dtype, const Body& body) {
  Graph graph;
  const Value a = graph.Parameter("a", dtype);
  graph.Finish({body(a, graph.Parameter("b", dtype))});
  return graph;
}

Graph Adding(jitc_dtype dtype = JITC_F32) {
  return CombinerOf(dtype, [](Value a, Value b) { return a + b; });
}

Groups Everyone(int64_t count) {
  Groups groups(1, std::vector<int64_t>(count));
  std::iota(groups[0].begin(), groups[0].end(), 0);
  return groups;
}

TEST_CASE("collectives move the parts that they should, in the order of each group") {
  World world(GENERATE("cpu", "reference", "cuda"));
  const ByRank x = {{1, 2, 3, 4}, {11, 12, 13, 14}, {21, 22, 23, 24}, {31, 32, 33, 34}};
  const Groups groups = {{2, 0}, {1, 3}};
  const auto run = [&](const auto& body) { return world.Run({2, 2}, x, body); };

  ByRank y = run([&](Value v) { return AllGather(v, 0, groups); });
  CHECK(y[0] == Floats{21, 22, 23, 24, 1, 2, 3, 4});
  CHECK(y[3] == Floats{11, 12, 13, 14, 31, 32, 33, 34});
  y = run([&](Value v) { return AllGather(v, -1, groups); });
  CHECK(y[2] == Floats{21, 22, 1, 2, 23, 24, 3, 4});
  y = run([&](Value v) { return AllToAll(v, 1, 0, groups); });
  CHECK(y == ByRank{{22, 24, 2, 4}, {11, 13, 31, 33}, {21, 23, 1, 3}, {12, 14, 32, 34}});
  y = run([&](Value v) { return AllToAll(v, 1, 1, groups); });
  CHECK(y[0] == Floats{22, 2, 24, 4});
  y = run([&](Value v) { return ReduceScatter(v, 1, Adding(), groups); });
  CHECK(y == ByRank{{24, 28}, {42, 46}, {22, 26}, {44, 48}});
  y = run([&](Value v) { return AllReduce(v, Adding(), groups); });
  CHECK(y == ByRank{{22, 24, 26, 28}, {42, 44, 46, 48}, {22, 24, 26, 28}, {42, 44, 46, 48}});

  const Floats zeros(4, 0);
  CHECK(run([&](Value v) { return CollectivePermute(v, {0, 2}, {1, 2}); }) ==
        ByRank{zeros, x[0], x[2], zeros});
  CHECK(world.calls == std::vector<std::string>{"p", "p", "", ""});
  CHECK(run([&](Value v) { return CollectiveBroadcast(v, {{3, 0, 2}}); }) ==
        ByRank{x[3], zeros, x[3], x[3]});
  CHECK(run([&](Value v) { return CollectiveBroadcast(v, groups); }) ==
        ByRank{x[2], x[1], x[2], x[1]});
}

TEST_CASE("an all_reduce gives every rank the same bits, for a small array as for a large one") {
  World world(GENERATE("cpu", "cuda"));
  const int count = GENERATE(3, 6);
  // It is associative but for rounding, and does not commute.
  const Graph combiner =
      CombinerOf(JITC_F32, [](Value a, Value b) { return Select(b < 0, b, a + b); });
  const auto reduce = [&](int64_t size) {
    ByRank x(count, Floats(size));
    for (int rank = 0; rank < count; ++rank) {
      for (int64_t i = 0; i < size; ++i)
        x[rank][i] = i % 7 == rank ? -1.0F : 1.0F / static_cast<float>(1 + rank + i % 7);
    }
    const ByRank y =
        world.Run({size}, x, [&](Value v) { return AllReduce(v, combiner, Everyone(count)); });
    CHECK(y == ByRank(count, y[0]));
    return y[0];
  };
  const Floats small = reduce(7);
  CHECK(world.calls[0] == "g");
  CHECK(small[count - 1] == -1);
  CHECK(small[6] == Approx(count == 3 ? 0.378968 : 0.653211));
  const Floats large = reduce(14003);
  CHECK(world.calls[0] == "ag");
  Floats repeated(large.size());
  for (size_t i = 0; i < large.size(); ++i) repeated[i] = small[i % 7];
  CHECK((large == repeated));
}

TEST_CASE("collectives take every kind of element") {
  World world(GENERATE("cpu", "reference", "cuda"));
  const jitc_dtype dtype =
      GENERATE(as<jitc_dtype>(), JITC_BOOL, JITC_I4, JITC_F8E5M2, JITC_BF16, JITC_C64);
  const ByRank y = world.Run({2}, {{1, 0}, {2, 0}, {0, 0}}, [&](Value x) {
    const Value sum = AllReduce(Convert(x, dtype), Adding(dtype), Everyone(3));
    return Convert(CollectivePermute(sum, {0}, {1}), JITC_F32);
  });
  CHECK(y == ByRank{{0, 0}, {dtype == JITC_BOOL ? 1.0F : 3.0F, 0}, {0, 0}});
}

TEST_CASE("groups of one and empty arrays need no table") {
  const Context context;
  const Device device(context, GENERATE("cpu", "reference", "cuda"));
  const Graph graph = GraphOf({JITC_F32, {2}}, [](Graph& g, Value x) {
    const Groups alone = {{0}, {1}};
    x = AllGather(AllToAll(AllReduce(x, Adding(), alone), 0, 0, alone), 0, alone);
    x = CollectivePermute(CollectiveBroadcast(ReduceScatter(x, 0, Adding(), alone), alone), {0},
                          {0});
    const Value none =
        AllReduce(AllGather(Slice(x, {0}, {0}), 0, Everyone(2)), Adding(), Everyone(2));
    return Concatenate({x + Convert(Rank(g), JITC_F32), none}, 0);
  });
  CHECK(Run({graph, device}, device, {1, 2}, 2) == Floats{1, 2});
}

TEST_CASE("ranks that take different branches still meet, though a result is unused") {
  World world(GENERATE("cpu", "reference", "cuda"));
  const Type scalar = {JITC_F32, {}};
  const auto sum = [](Value x) { return AllReduce(x, Adding(), Everyone(2)); };
  const Graph uses = GraphOf(scalar, [&](Graph&, Value x) { return sum(x) + sum(x); });
  const Graph ignores = GraphOf(scalar, [&](Graph&, Value x) { return sum(x), sum(-x * 2), x; });
  const Graph test = GraphOf(scalar, [&](Graph&, Value x) { return sum(x) < 40; });
  const Graph step =
      GraphOf(scalar, [&](Graph& g, Value x) { return If(Rank(g) == 0, uses, ignores, {x})[0]; });
  const Graph graph = GraphOf(scalar, [&](Graph&, Value x) { return While(test, step, {x})[0]; });
  // x = 2x - 1, from 2: 3, 5, 9, 17, 33, 65.
  CHECK(world.Run(Graph::Parse(graph.Print()), {{2}, {1}}) == ByRank{{65}, {1}});
  CHECK(world.calls == std::vector(2, std::string(3 * 6 + 1, 'g')));
}

TEST_CASE("collectives are differentiated and mapped") {
  World world(GENERATE("cpu", "reference"));
  const ByRank x = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}};
  const Type vector = {JITC_F32, {3}};
  using Op = std::function<Value(Value)>;
  const Op op = GENERATE(Op([](Value v) { return AllReduce(v, Adding(), Everyone(3)); }),
                         Op([](Value v) { return Slice(AllGather(v, 0, {{1, 2, 0}}), {2}, {5}); }),
                         Op([](Value v) { return AllToAll(v, 0, 0, {{2, 0, 1}}); }),
                         Op([](Value v) { return CollectivePermute(v, {0, 1}, {1, 2}); }),
                         Op([](Value v) { return CollectiveBroadcast(v, {{1, 0, 2}}); }));
  const Graph linear = GraphOf(vector, [&](Graph&, Value v) { return op(v); });
  const ByRank y = world.Run(linear, x);
  const auto through = [&](const Graph& transformed, const ByRank& inputs) {
    return world.Run(
        GraphOf(vector, [&](Graph& g, Value v) { return g.Call(transformed, {v, v}).back(); }),
        inputs);
  };
  CHECK(through(Jvp(linear), x) == y);

  // The transpose: <c, op(x)> = <vjp(c), x>, over all the ranks.
  const ByRank c = {{1, 10, 100}, {1000, -3, 17}, {29, 531, -77}};
  const auto inner = [](const ByRank& a, const ByRank& b) {
    float sum = 0;
    for (int rank = 0; rank < 3; ++rank)
      sum = std::inner_product(a[rank].begin(), a[rank].end(), b[rank].begin(), sum);
    return sum;
  };
  CHECK(inner(through(Vjp(linear), c), x) == inner(c, y));

  const Graph mapped = Vmap(linear, {0}, 2);
  const ByRank both =
      world.Run(GraphOf(vector,
                        [&](Graph& g, Value v) {
                          return g.Call(mapped, {Reshape(Concatenate({v, -v}, 0), {2, 3})})[0];
                        }),
                x);
  for (int rank = 0; rank < 3; ++rank) {
    const Floats& own = y[rank];
    CHECK(both[rank] == Floats{own[0], own[1], own[2], -own[0], -own[1], -own[2]});
  }

  const Graph branching =
      GraphOf(vector, [&](Graph& g, Value v) { return If(Rank(g) == 0, linear, linear, {v})[0]; });
  CHECK_THAT(Thrown([&] { Vjp(branching); }).what(), Contains("a branch that uses"));
}

TEST_CASE("a partitioned module runs on its tiles") {
  const Graph graph = Graph::ParsePartitioned(R"(
    sdy.mesh @m = <["x"=2]>
    func.func @main(%x: tensor<4xf32> {sdy.sharding = #sdy.sharding<@m, [{"x"}]>})
        -> (tensor<4xf32> {sdy.sharding = #sdy.sharding<@m, [{}]>}) {
      return %x : tensor<4xf32>
    })",
                                              1, 2);
  CHECK(graph.ParameterTile(0, 1, 0).position == 1);
  CHECK(graph.ResultTile(0, 1, 0).count == 1);
  CHECK(World("cpu").Run(graph, {{1, 2}, {3, 4}}) == ByRank(2, {1, 2, 3, 4}));
}

TEST_CASE("a collective that cannot be built says why") {
  const auto error = [](const auto& body) -> std::string {
    return Thrown([&] { GraphOf({JITC_F32, {3}}, body); }).what();
  };
  const auto gather = [&](int64_t axis, const Groups& groups) {
    return error([&](Graph&, Value x) { return AllGather(x, axis, groups); });
  };
  CHECK_THAT(gather(0, {{0, 1}, {1, 2}}), Contains("rank 1 is listed twice"));
  CHECK_THAT(gather(0, {{0, -1}}), Contains("no rank -1"));
  CHECK_THAT(gather(0, {{}}), Contains("groups of 0"));
  CHECK_THAT(gather(1, {{0, 1}}), Contains("no dimension 1"));
  CHECK_THAT(error([](Graph&, Value x) { return AllToAll(x, 0, 0, Everyone(2)); }),
             Contains("into 2 parts"));
  CHECK_THAT(error([](Graph&, Value x) { return AllReduce(x, Adding(JITC_I32), Everyone(2)); }),
             Contains("combiner"));
  CHECK_THAT(error([](Graph&, Value x) { return CollectivePermute(x, {0, 1}, {2, 2}); }),
             Contains("listed twice"));
  // Its result has no room for what three ranks would give.
  const auto forged = [](Graph& g, Value x) {
    return g.CustomCall("jitc.all_gather", {x, g.Scalar(JITC_BOOL, 0)},
                        {{JITC_F32, {2, 3}}, {JITC_BOOL, {}}}, "0,1,2")[0];
  };
  CHECK_THAT(error(forged), Contains("jitc's own"));
}

TEST_CASE("a collective that cannot be served ends the launch") {
  const Context context;
  const Device device(context, "cpu");
  const Executable executable(
      GraphOf({JITC_F32, {1}}, [](Graph&, Value x) { return AllGather(x, 0, Everyone(2)); }),
      device);
  LaunchState state(device);
  Floats x(1), y(2);
  const auto error = [&] { return Thrown([&] { executable.Launch({x}, {y}, state); }); };
  CHECK_THAT(error().what(), Contains("all_gather failed") && Contains("no collectives"));
  state.SetCollectives(2, nullptr);
  CHECK_THAT(error().what(), Contains("rank, 2, is in none"));
  state.SetCollectives(1, nullptr);
  CHECK_THAT(error().what(), Contains("no function"));

  int releases = 0;
  const auto set = [&](int32_t rank, const jitc_collectives& table) {
    Check(jitc_launch_state_set_collectives(state.get(), rank, &table, &releases,
                                            [](void* count) { ++*static_cast<int*>(count); }));
  };
  const jitc_collectives failing = {sizeof(jitc_collectives), [](auto...) {
                                      return jitc_error_create(JITC_UNAVAILABLE, "a peer is gone");
                                    }};
  CHECK_THAT(Thrown([&] { set(-1, failing); }).what(), Contains("negative"));
  CHECK_THAT(Thrown([&] { set(0, {8}); }).what(), Contains("struct_size"));
  set(0, failing);
  CHECK(releases == 2);
  CHECK(error().code == JITC_UNAVAILABLE);
  state = {};
  CHECK(releases == 3);
}

}  // namespace
}  // namespace jitc
