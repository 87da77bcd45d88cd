// Many threads use and release the same handles at once. `--rng-seed N` gives other sequences.
#include <algorithm>
#include <array>
#include <atomic>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <memory>
#include <mutex>
#include <random>
#include <stdexcept>
#include <thread>
#include <utility>

#include "test/embedding/fixture.h"

namespace jitc {
namespace {

constexpr int kThreadCount = 8;
constexpr int kStepCount = 80;

// Runs `body` on each thread, and fails with what any of them throws.
void OnManyThreads(const std::function<void(int)>& body) {
  std::array<std::string, kThreadCount> failures;
  std::array<std::thread, kThreadCount> threads;
  for (int i = 0; i < kThreadCount; ++i) {
    threads[i] = std::thread([&, i] {
      try {
        body(i);
      } catch (const std::exception& error) {
        failures[i] = error.what();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  for (const std::string& failure : failures) {
    CAPTURE(failure);
    CHECK(failure.empty());
  }
}

void Expect(bool condition, const char* failure) {
  if (!condition) throw std::runtime_error(failure);
}

template <typename Work>
jitc_code CodeOf(const Work& work) {
  try {
    work();
    return JITC_OK;
  } catch (const Error& error) {
    if (error.code == JITC_INTERNAL) throw;
    return error.code;
  }
}

// A handle that threads share. Whichever uses it last releases it, with no lock held.
template <typename T>
class Slot {
 public:
  std::shared_ptr<const T> Get() {
    const std::lock_guard lock(mutex_);
    return handle_;
  }
  void Set(std::shared_ptr<const T> handle) {
    const std::lock_guard lock(mutex_);
    handle_.swap(handle);
  }
  template <typename... Arguments>
  void Emplace(Arguments&&... arguments) {
    Set(std::make_shared<T>(std::forward<Arguments>(arguments)...));
  }

 private:
  std::mutex mutex_;
  std::shared_ptr<const T> handle_;
};

// One specialisation of x * factor + sum(x).
struct Recipe {
  int64_t length;
  float factor;
};

Graph ScaledPlusSum() {
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {JITC_UNKNOWN_DIM});
  graph.Finish({x * graph.Parameter("factor", JITC_F32) + Sum(x, {0})});
  return graph;
}

struct Program {
  Executable executable;
  Recipe recipe;
};

// Any thread may cancel a state, but only one may launch with it.
struct SharedState {
  explicit SharedState(const Device& device) : stream(device), state(device) {
    state.SetStream(stream);
  }
  Stream stream;
  LaunchState state;
  mutable std::mutex in_use;
};

struct Shared {
  Slot<Graph> graph;
  Slot<Context> context;
  Slot<Device> device;
  std::array<Slot<Function>, 2> functions;
  std::array<Slot<Program>, 4> programs;
  std::array<Slot<SharedState>, 2> states;
  std::atomic<int> right_results = 0;
};

// One thread's random use of the shared handles. A step that lacks a handle does nothing.
class User {
 public:
  User(Shared& shared, const Device& array_device, unsigned seed)
      : shared_(shared), array_device_(array_device), random_(seed) {}

  void Step() {
    static constexpr std::array kSteps = {
        &User::Compile,   &User::Specialize,  &User::Reload, &User::Launch,
        &User::Launch,    &User::Launch,      &User::Call,   &User::Call,
        &User::Call,      &User::CallWrongly, &User::Cancel, &User::MakeFunction,
        &User::MakeState, &User::ClearCaches};
    (this->*Any(kSteps))();
  }

  // In any order, and with work between.
  void ReleaseEverything() {
    std::vector<std::function<void()>> releases;
    const auto add = [&](auto& slot) { releases.emplace_back([&] { slot.Set(nullptr); }); };
    add(shared_.graph);
    add(shared_.context);
    add(shared_.device);
    std::ranges::for_each(shared_.functions, add);
    std::ranges::for_each(shared_.programs, add);
    std::ranges::for_each(shared_.states, add);
    std::ranges::shuffle(releases, random_);
    for (const auto& release : releases) {
      release();
      Step();
    }
  }

 private:
  template <typename Items>
  auto Any(Items& items) -> decltype(items[0]) {
    return items[random_() % items.size()];
  }

  // The longest is divided among the context's threads.
  Recipe AnyRecipe() {
    static constexpr std::array<int64_t, 5> kLengths = {3, 17, 300, 1000, 100'000};
    return {Any(kLengths), static_cast<float>(2 + random_() % 2)};
  }

  void Compile() {
    const auto graph = shared_.graph.Get();
    const auto device = shared_.device.Get();
    if (!graph || !device) return;
    const Recipe recipe = AnyRecipe();
    Options options;
    options.SetParameterType(0, JITC_F32, {recipe.length});
    options.SetParameterValue(1, JITC_F32, {}, &recipe.factor, sizeof(float));
    Any(shared_.programs).Emplace(Program{{*graph, *device, options}, recipe});
  }

  void Specialize() {
    const auto function = Any(shared_.functions).Get();
    if (!function) return;
    const Recipe recipe = AnyRecipe();
    Executable executable = function->Specialize({{{JITC_F32, {recipe.length}}}, Factor(recipe)});
    Any(shared_.programs).Emplace(Program{std::move(executable), recipe});
  }

  void Reload() {
    const auto program = Any(shared_.programs).Get();
    const auto device = shared_.device.Get();
    if (!program || !device) return;
    Executable executable = Executable::Deserialize(program->executable.Serialize(), *device);
    Any(shared_.programs).Emplace(Program{std::move(executable), program->recipe});
  }

  void Launch() {
    const auto program = Any(shared_.programs).Get();
    if (!program) return;
    RunAndCheck(program->recipe, [&](const Buffer& x, const Buffer& y, const LaunchState& state) {
      program->executable.Launch({x, {nullptr, 0}}, {y}, state);
    });
  }

  void Call() {
    const auto function = Any(shared_.functions).Get();
    if (!function) return;
    const Recipe recipe = AnyRecipe();
    RunAndCheck(recipe, [&](const Buffer& x, const Buffer& y, const LaunchState& state) {
      function->Call({{{JITC_F32, {recipe.length}}, x}, Factor(recipe)}, {y}, state);
    });
  }

  // Threads that wait for one compile share its error.
  void CallWrongly() {
    const auto function = Any(shared_.functions).Get();
    if (!function) return;
    const Recipe recipe = {-7, 2};
    const auto call = [&] {
      function->Specialize({{{JITC_F32, {recipe.length}}}, Factor(recipe)});
    };
    Expect(CodeOf(call) == JITC_INVALID_ARGUMENT, "a negative length was not refused");
  }

  void Cancel() {
    const auto shared = Any(shared_.states).Get();
    if (!shared) return;
    shared->state.SetCancelled(true);
    std::this_thread::yield();
    shared->state.SetCancelled(false);
  }

  void MakeFunction() {
    const auto graph = shared_.graph.Get();
    const auto device = shared_.device.Get();
    if (graph && device) Any(shared_.functions).Emplace(*graph, *device, Options().SetStatic(1));
  }

  void MakeState() {
    if (const auto device = shared_.device.Get()) Any(shared_.states).Emplace(*device);
  }

  void ClearCaches() {
    const auto context = shared_.context.Get();
    if (context && context->CacheStatistic(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES) % 4 == 0) {
      context->ClearCaches();
    }
  }

  static Argument Factor(const Recipe& recipe) {
    return {{JITC_F32}, {&recipe.factor, sizeof(float)}};
  }

  // Small integers, whose sum is exact in any order.
  template <typename Run>
  void RunAndCheck(const Recipe& recipe, const Run& run) {
    const size_t size = recipe.length * sizeof(float);
    const auto fill = static_cast<float>(1 + random_() % 7);
    Floats values(recipe.length, fill);
    const Buffer x(array_device_, size), y(array_device_, size);
    x.Write(0, values.data(), size);
    if (!RunWithAnyState([&](const LaunchState& state) { run(x, y, state); })) return;
    y.Read(0, values.data(), size);
    const float expected = fill * (recipe.factor + static_cast<float>(recipe.length));
    Expect(std::ranges::count(values, expected) == recipe.length, "a result is wrong");
    ++shared_.right_results;
  }

  // Waits for the launch. False if it was cancelled.
  bool RunWithAnyState(const std::function<void(const LaunchState&)>& run) {
    const auto shared = Any(shared_.states).Get();
    if (!shared || !shared->in_use.try_lock()) {
      run({});
      return true;
    }
    const std::lock_guard lock(shared->in_use, std::adopt_lock);
    const jitc_code code = CodeOf([&] { run(shared->state); });
    Expect(code == JITC_OK || code == JITC_CANCELLED, "a launch failed");
    shared->stream.Synchronize();
    return code == JITC_OK;
  }

  Shared& shared_;
  const Device& array_device_;
  std::minstd_rand random_;
};

// Each cache has room for a few entries.
ContextOptions CrampedOptions(const std::string& folder, std::atomic<int64_t>& bytes_held) {
  ContextOptions options;
  options.SetThreadCount(3).SetCacheDir(folder);
  options.SetCacheLimit(JITC_CACHE_FUNCTIONS, 200'000).SetCacheLimit(JITC_CACHE_PROGRAMS, 30'000);
  options.SetCacheLimit(JITC_CACHE_KERNELS, 10'000).SetCacheLimit(JITC_CACHE_DISK, 30'000);
  options.SetAllocator({[&](size_t size, size_t alignment) {
                          bytes_held.fetch_add(size, std::memory_order_relaxed);
                          return std::aligned_alloc(alignment, (size + alignment - 1) & -alignment);
                        },
                        [&](void* data, size_t size) {
                          bytes_held.fetch_sub(size, std::memory_order_relaxed);
                          std::free(data);
                        }});
  return options;
}

TEST_CASE("threads compile, launch, evict, cancel, serialise and release at once") {
  const auto [target, calling_thread_only] =
      GENERATE(table<std::string, bool>({{"cpu", false}, {"cpu", true}, {"cuda", false}}));
  CAPTURE(target, calling_thread_only);
  std::string folder = std::filesystem::temp_directory_path() / "jitc-stress-XXXXXX";
  REQUIRE(mkdtemp(folder.data()) != nullptr);
  std::atomic<int64_t> bytes_held = 0;
  const Device array_device(Context(), target);
  auto shared = std::make_unique<Shared>();
  shared->graph.Emplace(ScaledPlusSum());
  shared->context.Emplace(
      CrampedOptions(folder, bytes_held).SetCallingThreadOnly(calling_thread_only));
  shared->device.Emplace(*shared->context.Get(), target);

  std::vector<User> users;
  users.reserve(kThreadCount);
  for (int i = 0; i < kThreadCount; ++i) {
    users.emplace_back(*shared, array_device, Catch::rngSeed() * kThreadCount + i + 1);
  }
  OnManyThreads([&](int thread) {
    for (int i = 0; i < kStepCount; ++i) users[thread].Step();
  });
  CHECK(shared->right_results > kThreadCount * kStepCount / 5);
  for (const jitc_cache cache : {JITC_CACHE_FUNCTIONS, JITC_CACHE_PROGRAMS}) {
    CHECK(shared->context.Get()->CacheStatistic(cache, JITC_STAT_EVICTIONS) > 0);
  }
  OnManyThreads([&](int thread) { users[thread].ReleaseEverything(); });
  shared.reset();
  CHECK(bytes_held == 0);
  CHECK(array_device.memory_in_use() == 0);
  std::filesystem::remove_all(folder);
}

TEST_CASE("threads with contexts of their own read, compile and export for every target") {
  const std::string text =
      GraphOf({JITC_F32, {64, 64}}, [](Graph&, Value x) { return Softmax(Matmul(x, x)); }).Print();
  OnManyThreads([&](int thread) {
    constexpr const char* kTargets[] = {"cpu", "cpu:aarch64", "cuda:sm_80", "reference"};
    const Context context;
    const Graph graph = Graph::Parse(text);
    const char* target = kTargets[thread % 4];
    const std::string exported =
        Export(graph, context, target, JITC_STAGE_OPTIMIZED, JITC_FORMAT_BYTECODE);
    const Device cpu(context, "cpu");
    const Executable loaded = Executable::Deserialize(
        Executable(Graph::Parse(exported), context, target).Serialize(), cpu);
    Expect(Run(loaded, cpu, Floats(4096, 1), 4096) == Floats(4096, 1.0f / 64), "a result is wrong");
  });
}

TEST_CASE("cancelling one launch of an executable leaves the others running") {
  const Device cpu(Context(), "cpu");
  const Type scalar = {JITC_F32};
  const Graph condition = GraphOf(scalar, [](Graph&, Value x) { return x < 1000; });
  const Graph body = GraphOf(scalar, [](Graph&, Value x) { return x + 1; });
  const Executable loop(
      GraphOf(scalar, [&](Graph&, Value x) { return While(condition, body, {x})[0]; }), cpu);
  std::vector<LaunchState> states;
  states.reserve(kThreadCount);
  for (int i = 0; i < kThreadCount; ++i) states.emplace_back(cpu);
  // Each odd thread works, and then cancels its neighbour, for which x + 1 is x.
  OnManyThreads([&](int thread) {
    const float x[] = {thread % 2 == 1 ? 0 : -1e30f};
    float y[] = {0};
    const auto launch = [&] { loop.Launch({x}, {y}, states[thread]); };
    if (thread % 2 == 0) return Expect(CodeOf(launch) == JITC_CANCELLED, "an endless loop ended");
    bool is_right = true;
    for (int i = 0; i < 1000; ++i) is_right &= CodeOf(launch) == JITC_OK && y[0] == 1000;
    states[thread - 1].SetCancelled(true);
    Expect(is_right, "a launch was disturbed");
  });
}

}  // namespace
}  // namespace jitc
