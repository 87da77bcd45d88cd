#include <algorithm>
#include <atomic>
#include <cfenv>
#include <cmath>
#include <cstdlib>
#include <map>
#include <numeric>
#include <thread>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

constexpr int64_t kSide = 512;
const Type kMatrix = {JITC_F32, {kSide, kSide}};

// Has parallel kernels, a workspace and a constant.
Graph Layers() {
  return GraphOf(kMatrix, [](Graph& g, Value x) {
    Floats bias(kSide);
    std::iota(bias.begin(), bias.end(), 0);
    return Tanh(Matmul(Sin(x + g.Constant<float>({kSide}, bias)), x) / 300);
  });
}

Floats RunLayers(const Context& context) {
  const Device cpu(context, "cpu");
  Floats x(kSide * kSide);
  for (size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i % 7);
  return Run({Layers(), cpu}, cpu, x, x.size());
}

TEST_CASE("the host's parallel-for gives the same bits, however many of the tasks it runs") {
  const size_t stride = GENERATE(1, 2, 100);
  size_t loops = 0;
  const auto parallel_for = [&](size_t count, jitc_task_callback task, void* data) {
    ++loops;
    CHECK(count <= 3);
    std::vector<std::jthread> threads;
    for (size_t i = stride - 1; i < count; i += stride) {
      threads.emplace_back([=] {
        std::fesetround(FE_UPWARD);
        task(data, i);
      });
    }
  };
  const bool same =
      RunLayers(Context(ContextOptions().SetThreadCount(3).SetParallelFor(parallel_for))) ==
      RunLayers(Context());
  CHECK(same);
  CHECK(loops > 0);
}

TEST_CASE("the host's allocator gets back all that it gave, and any refusal is an error") {
  std::map<void*, size_t> held;
  int allowed = 0;
  int left = 0;
  const Allocator allocator = {[&](size_t size, size_t alignment) -> void* {
                                 if (left-- <= 0) return nullptr;
                                 void* data = std::aligned_alloc(
                                     alignment, (size + alignment - 1) / alignment * alignment);
                                 held[data] = size;
                                 return data;
                               },
                               [&](void* data, size_t size) {
                                 if (held.at(data) == size) held.erase(data);
                                 std::free(data);
                               }};
  for (bool done = false; !done; ++allowed) {
    left = allowed;
    try {
      RunLayers(Context(ContextOptions().SetAllocator(allocator)));
      done = true;
    } catch (const Error& error) {
      REQUIRE(error.code == JITC_RESOURCE_EXHAUSTED);
    }
    CHECK(held.empty());
  }
  CHECK(allowed > 4);  // Two buffers, the constant and the workspace, at least.
}

TEST_CASE("misaligned memory from the host's allocator is refused") {
  alignas(64) char memory[128];
  const Allocator allocator = {[&](size_t, size_t) { return memory + 8; }, [](void*, size_t) {}};
  const Device cpu(Context(ContextOptions().SetAllocator(allocator)), "cpu");
  CHECK_THAT(Thrown([&] { return Buffer(cpu, 8); }).what(), Contains("not aligned"));
  CHECK(cpu.memory_in_use() == 0);
}

TEST_CASE("another thread can cancel a loop that never ends") {
  const Context context;
  const Device device(context, GENERATE("cpu", "reference"));
  std::atomic<bool> started = false;
  context.RegisterCustomCall("start", "cpu", [&](Call call) {
    *call.output<double>(0) = *call.input<double>(0);
    started = true;
  });
  const Type scalar = {JITC_F64};
  const Graph condition = GraphOf(scalar, [](Graph&, Value x) { return x < 2; });
  const Graph body = GraphOf(scalar, [](Graph&, Value x) { return Sin(x); });
  const Executable loop(GraphOf(scalar,
                                [&](Graph& g, Value x) {
                                  return While(condition, body,
                                               g.CustomCall("start", {x}, {scalar}))[0];
                                }),
                        device);
  const LaunchState state(device);
  double x[] = {1};
  double y[] = {0};
  std::jthread canceller([&] {
    while (!started) std::this_thread::yield();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));  // Into the loop, most likely.
    state.SetCancelled(true);
    state.SetCancelled(false);  // The launch must not take its early end for a result.
  });
  CHECK(Thrown([&] { loop.Launch({x}, {y}, state); }).code == JITC_CANCELLED);
  canceller.join();
  x[0] = 3;
  loop.Launch({x}, {y}, state);
  CHECK(y[0] == 3);
}

TEST_CASE("a cancelled parallel kernel leaves most of its work undone") {
  const bool is_product = GENERATE(false, true);
  const LaunchState* state = nullptr;
  const auto cancel = [&](size_t, jitc_task_callback, void*) { state->SetCancelled(true); };
  const Device cpu(Context(ContextOptions().SetThreadCount(2).SetParallelFor(cancel)), "cpu");
  const LaunchState own_state(cpu);
  state = &own_state;
  constexpr int64_t kLarge = 2048;
  const Executable executable(
      GraphOf({JITC_F32, {kLarge, kLarge}},
              [&](Graph&, Value x) { return is_product ? Matmul(x, x) : Exp(x); }),
      cpu);
  const Floats x(kLarge * kLarge, 1);
  Floats y(x.size(), -1);
  CHECK(Thrown([&] { executable.Launch({x}, {y}, own_state); }).code == JITC_CANCELLED);
  CHECK(std::count(y.begin(), y.end(), -1.0f) > y.size() / 2);
}

TEST_CASE("without threads, the log is called on the caller's own stack") {
  std::vector<intptr_t> frames;
  const auto log = [](void* seen, jitc_log_level, const char*) {
    static_cast<std::vector<intptr_t>*>(seen)->push_back(
        reinterpret_cast<intptr_t>(__builtin_frame_address(0)));
  };
  jitc_context_options* options = nullptr;
  jitc_context* context = nullptr;
  REQUIRE(jitc_context_options_create(&options) == nullptr);
  REQUIRE(jitc_context_options_set_calling_thread_only(options, true) == nullptr);
  REQUIRE(jitc_context_options_set_log(options, log, &frames, nullptr) == nullptr);
  // No folder, which is logged in the middle of a compile.
  REQUIRE(jitc_context_options_set_cache_dir(options, "/dev/null") == nullptr);
  REQUIRE(jitc_context_create(options, &context) == nullptr);
  jitc_graph* graph = jitc_graph_create("one");
  jitc_value* one = jitc_op_scalar(graph, JITC_F32, 1);
  jitc_executable* executable = nullptr;
  REQUIRE(jitc_graph_finish(graph, &one, 1) == nullptr);
  REQUIRE(jitc_graph_compile_for_target(graph, context, "cpu", nullptr, &executable) == nullptr);
  jitc_executable_release(executable);
  jitc_graph_release(graph);
  jitc_context_release(context);
  jitc_context_options_release(options);

  REQUIRE(!frames.empty());
  const auto here = reinterpret_cast<intptr_t>(__builtin_frame_address(0));
  for (const intptr_t frame : frames) CHECK(std::abs(here - frame) < 1 << 18);
}

}  // namespace
}  // namespace jitc
