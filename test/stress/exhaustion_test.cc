// Memory that cannot be had is an error, after which the same handles still work. The tests that
// are tagged [exhaustion] need `new` to throw, where a sanitizer's would end the process.
#include <sys/resource.h>
#include <unistd.h>

#include <fstream>
#include <functional>
#include <limits>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

// As floats, more than an address space holds.
constexpr int64_t kAbsurd = int64_t{1} << 47;

void CheckExhausted(const std::function<void()>& work) {
  const Error error = Thrown(work);
  CAPTURE(error.what());
  CHECK(error.code == JITC_RESOURCE_EXHAUSTED);
}

void CheckStillWorks(const Device& device) {
  const Graph doubled = GraphOf({JITC_F32, {2}}, [](Graph&, Value x) { return x * 2; });
  CHECK(Run({doubled, device}, device, {1, 2}, 2) == Floats{2, 4});
}

// Has an absurd array between a scalar parameter and a scalar result.
Graph AbsurdWorkspace() {
  return GraphOf({JITC_F32}, [](Graph& g, Value x) {
    const Value all = Sin(g.Iota(JITC_F32, {kAbsurd}, 0) + x);
    return Sum(DynamicUpdateSlice(all, Reshape(x, {1}), {Convert(x, JITC_I32)}), {0});
  });
}

TEST_CASE("a buffer that cannot be allocated is an error") {
  const Device device(Context(), GENERATE("cpu", "cuda", "reference"));
  const size_t size = GENERATE(size_t{4} * kAbsurd, std::numeric_limits<size_t>::max());
  CAPTURE(device.target(), size);
  CheckExhausted([&] { return Buffer(device, size); });
  CHECK(device.memory_in_use() == 0);
  CheckStillWorks(device);
}

TEST_CASE("a workspace that cannot be allocated is an error") {
  const Device device(Context(), GENERATE("cpu", "cuda"));
  CAPTURE(device.target());
  const Executable executable(AbsurdWorkspace(), device);
  CHECK(executable.workspace_size() >= 4 * kAbsurd);
  for (int i = 0; i < 2; ++i) CheckExhausted([&] { Run(executable, device, {1}, 1); });
  CheckStillWorks(device);
}

TEST_CASE("a huge constant, or arrays whose bytes add up to 2^64, are an error") {
  const bool is_constant = GENERATE(true, false);
  const std::string target = GENERATE("cpu", "cuda");
  CAPTURE(is_constant, target);
  const Context context;
  context.RegisterCustomCall("nothing", target, [](Call) {});
  const Device device(context, target);
  const Type largest = {JITC_F64, {2 * kAbsurd}};
  const Graph graph = GraphOf({JITC_F32}, [&](Graph& g, Value x) {
    const std::vector<Value> arrays =
        is_constant ? std::vector{BroadcastInDim(g.Scalar(JITC_F64, 3), largest.dims, {})}
                    : g.CustomCall("nothing", {x}, std::vector(8192, largest));
    return g.CustomCall("nothing", arrays, {{JITC_F32}})[0];
  });
  CheckExhausted([&] { Run({graph, device}, device, {1}, 1); });
  CheckStillWorks(device);
}

TEST_CASE("folding leaves huge arrays unmade") {
  const Device cpu(Context(), "cpu");
  const Graph graph = GraphOf({JITC_F32, {2}}, [](Graph& g, Value x) {
    const Value all = g.Iota(JITC_I64, {kAbsurd}, 0) * 3;
    return x + Convert(Slice(Reverse(all, {0}), {kAbsurd - 2}, {kAbsurd}), JITC_F32);
  });
  CHECK(Run({graph, cpu}, cpu, {1, 2}, 2) == Floats{4, 2});
}

TEST_CASE("an array that the interpreter cannot allocate is an error", "[exhaustion]") {
  const Device reference(Context(), "reference");
  CheckExhausted([&] { Run({AbsurdWorkspace(), reference}, reference, {1}, 1); });
  CheckStillWorks(reference);
}

// Until the end of the scope, the process can map only so much more.
class AddressSpaceLimit {
 public:
  explicit AddressSpaceLimit(rlim_t headroom) {
    rlim_t pages = 0;
    std::ifstream("/proc/self/statm") >> pages;
    getrlimit(RLIMIT_AS, &usual_);
    const rlimit limit = {pages * getpagesize() + headroom, usual_.rlim_max};
    REQUIRE(setrlimit(RLIMIT_AS, &limit) == 0);
  }
  AddressSpaceLimit(const AddressSpaceLimit&) = delete;
  ~AddressSpaceLimit() { setrlimit(RLIMIT_AS, &usual_); }

 private:
  rlimit usual_ = {};
};

TEST_CASE("each copy of a large constant can fail", "[exhaustion]") {
  constexpr int64_t kLength = 20 << 20;
  Floats table(kLength);
  table[1] = 5;
  const auto look_up = [](Value all, Value x) {
    return DynamicSlice(all, {Convert(x, JITC_I32)}, {1});
  };
  const auto build = [&] {
    return GraphOf({JITC_F32}, [&](Graph& g, Value x) {
      return look_up(g.Constant<float>({kLength}, table), x);
    });
  };
  const Graph graph = build();
  Graph open;
  const Value all = open.Parameter("table", JITC_F32, {kLength});
  open.Finish({look_up(all, open.Parameter("x", JITC_F32))});
  const Context context;
  const Device cpu(context, "cpu");
  const Function function(open, cpu, Options().SetStatic(0));
  const std::string saved = Executable(graph, context, "cpu").Serialize();
  {
    const AddressSpaceLimit limit(3 * kLength);
    CheckExhausted(build);
    CheckExhausted(
        [&] { Options().SetParameterValue(0, JITC_F32, {kLength}, table.data(), 4 * kLength); });
    CheckExhausted([&] { function.Specialize({{{JITC_F32, {kLength}}, table}, {{JITC_F32}}}); });
    CHECK(Run({graph, cpu}, cpu, {1}, 1) == Floats{5});  // Compiling makes no copy.
    CheckExhausted([&] { Executable(graph, context, "reference").Serialize(); });
    CheckExhausted([&] { Executable::Deserialize(saved, cpu); });
    CheckExhausted([&] { graph.Print(); });
    CheckExhausted([&] { Export(graph, context, "cpu", JITC_STAGE_INPUT, JITC_FORMAT_BYTECODE); });
  }
  CHECK(Run({graph, cpu}, cpu, {1}, 1) == Floats{5});
}

}  // namespace
}  // namespace jitc
