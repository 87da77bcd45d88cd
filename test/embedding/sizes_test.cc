#include <algorithm>
#include <numeric>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

constexpr int64_t kAny = JITC_UNKNOWN_DIM;

uint64_t CompileCount(const Context& context) {
  return context.CacheStatistic(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES);
}

TEST_CASE("a thousand lengths take a few compiles") {
  const int64_t spacing = GENERATE(1, 997);
  const Context context(ContextOptions().SetCacheDir(""));
  const Function function(
      GraphOf({JITC_F32, {kAny}}, [](Graph&, Value x) { return Max(Cumsum(x, 0), {0}); }),
      Device(context, "cpu"));
  const Floats ones(1000 * spacing, 1);
  for (int64_t length = spacing; length <= 1000 * spacing; length += spacing) {
    Floats sum(1);
    function.Call({{{JITC_F32, {length}}, {ones.data(), length * sizeof(float)}}}, {sum});
    REQUIRE(sum[0] == length);
  }
  CHECK(CompileCount(context) <= 6);
}

TEST_CASE("a result does not depend on the calls before it") {
  const Graph graph = GraphOf({JITC_F32, {kAny}}, [](Graph&, Value x) { return Sum(Sin(x), {0}); });
  Floats x(3000);
  std::iota(x.begin(), x.end(), 0.5F);
  const auto sum_after = [&](const std::vector<int64_t>& lengths, bool specializes) {
    const Function function(graph, Device(Context(), "cpu"));
    Floats sum(1);
    for (const int64_t length : lengths) {
      if (specializes) function.Specialize({{{JITC_F32, {length}}}});
      function.Call({{{JITC_F32, {length}}, {x.data(), length * sizeof(float)}}}, {sum});
    }
    return sum[0];
  };
  CHECK(sum_after({3000, 5, 1100, 2001}, false) == sum_after({2001}, false));
  CHECK(sum_after({2001}, true) == sum_after({2001}, false));
}

TEST_CASE("sizes that disagree, overflow or break a bound are refused before anything is written") {
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {kAny});
  graph.Finish({x * 2, x + graph.Parameter("y", JITC_F32, {kAny})});
  const Function function(graph, Device(Context(), "cpu"), Options().BoundDimension(1, 0, 50));
  const Floats ones(60, 1);
  const auto refusal = [&](int64_t first, int64_t second) {
    Floats doubled(60, 7), sum(60, 7);
    const size_t size = std::clamp<int64_t>(first, 0, 60) * sizeof(float);
    std::string message;
    try {
      function.Call({{{JITC_F32, {first}}, {ones.data(), size}},
                     {{JITC_F32, {second}}, {ones.data(), second * sizeof(float)}}},
                    {{doubled.data(), size}, {sum.data(), size}});
    } catch (const Error& error) {
      message = error.what();
      CHECK(doubled == Floats(60, 7));
    }
    return message;
  };
  CHECK(refusal(20, 20).empty());
  CHECK(refusal(20, 1).empty());
  CHECK_THAT(refusal(20, 21), Catch::Contains("20") && Catch::Contains("21"));
  CHECK_THAT(refusal(60, 60), Catch::Contains("past its bound of 50"));
  CHECK_THAT(refusal(INT64_MAX, 1), Catch::Contains("elements"));
  CHECK_THAT(refusal(-2, 1), Catch::Contains("negative"));
}

TEST_CASE("an executable lists the sizes that data decide, and keeps that when it is saved") {
  const Graph graph =
      GraphOf({JITC_F32, {5}}, [](Graph&, Value x) { return Compress(x, x > 0, 0); });
  const std::string saved = Executable(graph, Device(Context(), "cpu")).Serialize();
  for (const char* target : {"cpu", "reference"}) {
    const Executable executable = Executable::Deserialize(saved, Device(Context(), target));
    Floats kept(5);
    std::vector<int64_t> sizes(1);
    executable.Launch({Floats{1, -2, 3, 0, 5}}, {kept, sizes});
    kept.resize(sizes[0]);
    CHECK(kept == Floats{1, 3, 5});
  }
}

}  // namespace
}  // namespace jitc
