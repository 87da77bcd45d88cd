// Memory runs out at many points of each thing that a host can ask for. Each point has a forked
// process, in which the call must succeed or say so, and then work with the same handles.
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <span>
#include <string>
#include <thread>
#include <vector>

#include "test/guest/host.h"

namespace {

std::atomic<long> allocations = 0;
std::atomic<long> first_refused = LONG_MAX;
std::atomic<long> last_refused = LONG_MAX;

bool IsRefused() {
  const long number = allocations++;
  if (number < first_refused || number > last_refused) return false;
  errno = ENOMEM;
  return true;
}

}  // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
#pragma GCC visibility push(default)
extern "C" {
void* __libc_malloc(size_t);
void* __libc_calloc(size_t, size_t);
void* __libc_realloc(void*, size_t);
void* __libc_memalign(size_t, size_t);

void* malloc(size_t size) noexcept { return IsRefused() ? nullptr : __libc_malloc(size); }
void* calloc(size_t count, size_t size) noexcept {
  return IsRefused() ? nullptr : __libc_calloc(count, size);
}
void* realloc(void* data, size_t size) noexcept {
  return IsRefused() ? nullptr : __libc_realloc(data, size);
}
void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return IsRefused() ? nullptr : __libc_memalign(alignment, size);
}
int posix_memalign(void** out, size_t alignment, size_t size) noexcept {
  *out = aligned_alloc(alignment, size);
  return *out != nullptr ? 0 : ENOMEM;
}
}
#pragma GCC visibility pop
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)

namespace jitc::guest {
namespace {

constexpr int64_t kLength = 1 << 17;  // Enough for parallel kernels.

// Two kernels: the total is added to every element.
constexpr std::string_view kModule = R"(
func.func @main(%x: tensor<131072xi32>) -> tensor<131072xi32> {
  %zero = stablehlo.constant dense<0> : tensor<i32>
  %sum = stablehlo.reduce(%x init: %zero) applies stablehlo.add across dimensions = [0]
      : (tensor<131072xi32>, tensor<i32>) -> tensor<i32>
  %all = stablehlo.broadcast_in_dim %sum, dims = [] : (tensor<i32>) -> tensor<131072xi32>
  %y = stablehlo.add %x, %all : tensor<131072xi32>
  return %y : tensor<131072xi32>
})";

// One caller's view of the host's handles. Nothing here allocates once it is constructed.
struct Session {
  int thread_count = 1;
  std::string_view module = kModule;
  jitc_context* context = nullptr;
  jitc_device* device = nullptr;
  jitc_graph* parsed = nullptr;
  jitc_executable* compiled = nullptr;
  jitc_bytes* saved = nullptr;
  jitc_executable* loaded = nullptr;
  jitc_graph* built = nullptr;
  jitc_function* function = nullptr;
  std::vector<int32_t> x = std::vector<int32_t>(kLength, 3);
  std::vector<int32_t> y = std::vector<int32_t>(kLength);

  jitc_error* CreateContext() {
    jitc_context_options* options = nullptr;
    jitc_error* error = JITC(context_options_create)(&options);
    if (!error) error = JITC(context_options_set_thread_count)(options, thread_count);
    if (!error) error = JITC(context_options_set_calling_thread_only)(options, thread_count == 1);
    if (!error) error = JITC(context_options_set_cache_dir)(options, "");
    if (!error) error = JITC(context_create)(options, &context);
    JITC(context_options_release)(options);
    return error;
  }
  jitc_error* Open() { return JITC(device_open)(context, "cpu", &device); }
  jitc_error* Parse() { return JITC(graph_parse)(module.data(), module.size(), nullptr, &parsed); }
  jitc_error* Compile() { return JITC(graph_compile)(parsed, device, nullptr, &compiled); }
  jitc_error* Serialize() { return JITC(executable_serialize)(compiled, &saved); }
  jitc_error* Deserialize() {
    return JITC(executable_deserialize)(JITC(bytes_data)(saved), JITC(bytes_size)(saved), device,
                                        nullptr, &loaded);
  }
  jitc_error* Launch() {
    return Expecting(3 * kLength + 3, [&](const void** in, void** out, const size_t* size) {
      return JITC(executable_launch)(loaded, nullptr, in, size, 1, out, size, 1);
    });
  }
  jitc_error* Build() {
    built = JITC(graph_create)("square");
    if (built == nullptr) return JITC(error_create)(JITC_RESOURCE_EXHAUSTED, "no graph");
    const int64_t unknown = JITC_UNKNOWN_DIM;
    jitc_value* value = JITC(graph_add_parameter)(built, "x", JITC_I32, &unknown, 1);
    value = JITC(op_binary)(built, JITC_OP_MULTIPLY, value, value);
    jitc_error* error = JITC(graph_finish)(built, &value, 1);
    return error ? error : JITC(function_create)(built, device, nullptr, &function);
  }
  jitc_error* Specialize() {
    return Expecting(9, [&](const void** in, void** out, const size_t* size) {
      const jitc_dtype dtype = JITC_I32;
      const size_t rank = 1;
      return JITC(function_call)(function, nullptr, in, size, &dtype, &rank, &kLength, 1, out, size,
                                 1);
    });
  }
  jitc_error* CompileForGpu() {
    jitc_bytes* ptx = nullptr;
    jitc_error* error = JITC(graph_export)(parsed, context, "cuda:sm_80", nullptr, JITC_STAGE_PTX,
                                           JITC_FORMAT_TEXT, &ptx);
    EXPECT(error || std::string_view(JITC(bytes_data)(ptx)).find(".entry") != std::string::npos);
    JITC(bytes_release)(ptx);
    return error;
  }
  jitc_error* Release() {
    JITC(function_release)(function);
    for (jitc_graph* graph : {parsed, built}) JITC(graph_release)(graph);
    for (jitc_executable* executable : {compiled, loaded}) JITC(executable_release)(executable);
    JITC(bytes_release)(saved);
    JITC(device_release)(device);
    JITC(context_release)(context);
    return nullptr;
  }

  jitc_error* Expecting(int32_t expected, const auto& launch) {
    const void* input = x.data();
    void* output = y.data();
    const size_t size = kLength * sizeof(int32_t);
    jitc_error* error = launch(&input, &output, &size);
    EXPECT(error || (y.front() == expected && y.back() == expected));
    return error;
  }
};

struct Step {
  const char* name;
  jitc_error* (Session::*run)();
  int trials;
};

constexpr Step kSteps[] = {{"context", &Session::CreateContext, 2},
                           {"device", &Session::Open, 3},
                           {"parse", &Session::Parse, 6},
                           {"compile", &Session::Compile, 20},
                           {"serialise", &Session::Serialize, 4},
                           {"deserialise", &Session::Deserialize, 10},
                           {"launch", &Session::Launch, 4},
                           {"build", &Session::Build, 4},
                           {"specialise", &Session::Specialize, 12},
                           {"gpu", &Session::CompileForGpu, 8},
                           {"release", &Session::Release, 2}};

// Makes memory short. `share` is in [0, 1), and the step usually makes `count` allocations.
using Famine = void (*)(double share, long count);

void RefuseAllFrom(double share, long count) {
  first_refused = allocations + static_cast<long>(share * count);
}

void RefuseOne(double share, long count) {
  last_refused = allocations + static_cast<long>(share * count);
  first_refused = last_refused.load();
}

// Up to enough for a large stack and LLVM's reserves.
void LimitAddressSpace(double share, long /*count*/) {
  rlim_t pages = 0;
  std::ifstream("/proc/self/statm") >> pages;
  rlimit limit = {};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = pages * getpagesize() + static_cast<rlim_t>(share * share * (80 << 20));
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
}

void EndFamine() {
  first_refused = LONG_MAX;
  rlimit limit = {};
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = limit.rlim_max;
  EXPECT(setrlimit(RLIMIT_AS, &limit) == 0);
}

// The callers are threads that have not been in jitc before. Returns whether any had an error.
bool Starve(Session& session, const Step& step, const std::function<void()>& begin_famine) {
  const int caller_count = step.run == &Session::Release ? 1 : session.thread_count;
  std::vector<Session> views(caller_count, session);
  std::barrier meeting(caller_count + 1);
  std::atomic<bool> has_failed = false;
  const auto call = [&](Session& view) {
    meeting.arrive_and_wait();
    meeting.arrive_and_wait();
    jitc_error* error = (view.*step.run)();
    Expect(!error || JITC(error_code)(error) == JITC_RESOURCE_EXHAUSTED, JITC(error_message)(error),
           __LINE__);
    meeting.arrive_and_wait();
    meeting.arrive_and_wait();
    if (error == nullptr) return;
    has_failed = true;
    JITC(error_release)(error);
    Check((view.*step.run)());
  };
  std::vector<std::jthread> callers;
  callers.reserve(caller_count);
  for (Session& view : views) callers.emplace_back(call, std::ref(view));
  meeting.arrive_and_wait();
  begin_famine();
  meeting.arrive_and_wait();
  meeting.arrive_and_wait();
  EndFamine();
  meeting.arrive_and_wait();
  callers.clear();
  session = views[0];
  return has_failed;
}

// What children tell their parent.
struct Tally {
  long allocations = 0;
  int errors = 0;
  int successes = 0;
};

bool SurvivesInChild(const std::function<void()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);  // A lock that was left held.
    work();
    _exit(0);
  }
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

// JITC_STARVATION_FACTOR multiplies the number of points.
Tally Sweep(Famine famine, Session session, std::span<const Step> steps = kSteps) {
  const char* factor = std::getenv("JITC_STARVATION_FACTOR");
  auto& tally = *static_cast<Tally*>(
      mmap(nullptr, sizeof(Tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  Find("jitc_version");
  for (const Step& step : steps) {
    EXPECT(SurvivesInChild([&] {
      allocations = 0;
      Check((session.*step.run)());
      tally.allocations = allocations;
    }));
    const int trials = step.trials * (factor != nullptr ? std::stoi(factor) : 1);
    for (int i = 0; i < trials; ++i) {
      const bool survived = SurvivesInChild([&] {
        const bool failed =
            Starve(session, step, [&] { famine(1.0 * i / trials, tally.allocations); });
        ++(failed ? tally.errors : tally.successes);
        for (const Step& later : std::span(&step + 1, steps.data() + steps.size())) {
          Check((session.*later.run)());
        }
      });
      if (!survived) std::fprintf(stderr, "%s: point %d of %d\n", step.name, i, trials);
      EXPECT(survived);
    }
    Check((session.*step.run)());
  }
  std::printf("%d errors, %d successes\n", tally.errors, tally.successes);
  return tally;
}

// It needs far more than the reserve holds, so the reader and the passes must stop on the way.
Tally SweepLargeModule() {
  constexpr int kOps = 30'000;
  const auto value = [](int i) { return "%v" + std::to_string(std::max(i, 0)); };
  std::string module = "func.func @main(%v0: tensor<64xi32>) -> tensor<64xi32> {\n";
  for (int i = 1; i <= kOps; ++i) {
    module += value(i) + " = stablehlo.multiply " + value(i - 1) + ", " + value(i - 3) +
              " : tensor<64xi32>\n";
  }
  module += "return " + value(kOps) + " : tensor<64xi32> }";
  constexpr Step kUpToCompiling[] = {{"context", &Session::CreateContext, 0},
                                     {"device", &Session::Open, 0},
                                     {"parse", &Session::Parse, 3},
                                     {"compile", &Session::Compile, 8}};
  return Sweep(RefuseAllFrom, {.module = module}, kUpToCompiling);
}

}  // namespace

// The name is a famine's, and ends in "_threads" for three callers and three workers.
bool RunScenario(std::string_view name) {
  if (name == "no_heap_large") return SweepLargeModule().errors > 0;
  const Session session = {.thread_count = name.ends_with("_threads") ? 3 : 1};
  if (name.starts_with("one_refusal")) return Sweep(RefuseOne, session).successes > 0;
  if (name.starts_with("no_heap")) return Sweep(RefuseAllFrom, session).errors > 0;
  if (!name.starts_with("address_limit")) return false;
  const Tally tally = Sweep(LimitAddressSpace, session);
  return tally.errors > 0 && tally.successes > 0;
}

}  // namespace jitc::guest
