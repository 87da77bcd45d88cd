// What a host may do to jitc, and what jitc must not do to its host.
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cfenv>
#include <chrono>
#include <clocale>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <locale>
#include <map>
#include <thread>
#include <tuple>
#include <vector>

#include "test/guest/host.h"

#if defined(__x86_64__)
#include <pmmintrin.h>
#endif

namespace jitc::guest {
namespace {

std::string Contents(const std::filesystem::path& path) {
  std::ifstream file(path);
  return {std::istreambuf_iterator<char>(file), {}};
}

void Affinity() {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  EXPECT(sched_setaffinity(0, sizeof one, &one) == 0);
  jitc_context* context = nullptr;
  Check(JITC(context_create)(nullptr, &context));
  EXPECT(JITC(context_thread_count)(context) == 1);
  JITC(context_release)(context);
}

void CallingThread() {
  {
    const Program program(JITC(context_options_set_calling_thread_only));
    program.Run();
    EXPECT(!program.Export(JITC_STAGE_PTX, "cuda:sm_80").empty());
  }
  EXPECT(thread_requests == 0);
  Program().Run();
  EXPECT(thread_requests > 0);
}

void CachedStart() {
  const Program program;
  const int requests = thread_requests;
  program.CompileAgain();
  EXPECT(thread_requests == requests);
}

// The workers are started once threads can be had again.
void NoThreads() {
  refuse_threads = true;
  const Program program;
  program.Run();
  const int requests = thread_requests;
  EXPECT(requests > 0);
  refuse_threads = false;
  while (thread_requests == requests) program.Run();
}

// A thread goes on compiling through all of exit, whose last act is to flush the streams.
void Exit() {
  static std::atomic<int> rounds = 0;
  static constexpr auto kAwaitWholeRound = [] {
    const int goal = rounds + 2;
    while (rounds < goal) std::this_thread::sleep_for(std::chrono::milliseconds(1));
  };
  std::thread([] {
    for (;; ++rounds) {
      const Program program;
      program.Run();
      EXPECT(!program.Export(JITC_STAGE_PTX, "cuda:sm_80").empty());
    }
  }).detach();
  kAwaitWholeRound();
  const auto flush = [](void*, const char*, size_t) -> ssize_t {
    kAwaitWholeRound();
    _exit(0);
  };
  std::fputc('x', fopencookie(nullptr, "w", {.write = flush}));
  std::exit(1);
}

auto FloatMode() {
#if defined(__x86_64__)
  const unsigned control = _mm_getcsr() & ~_MM_EXCEPT_MASK;
#else
  const unsigned control = 0;
#endif
  return std::tuple(std::fegetround(), fegetexcept(), control);
}

void UnusualFloatMode() {
  const auto initial = FloatMode();
  Find("jitc_version");
  EXPECT(FloatMode() == initial);
  std::fesetround(FE_TOWARDZERO);
  feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW);
#if defined(__x86_64__)
  _mm_setcsr(_mm_getcsr() | _MM_FLUSH_ZERO_ON | _MM_DENORMALS_ZERO_ON);
#endif
  const auto unusual = FloatMode();
  Program().Run();
  Program(JITC(context_options_set_calling_thread_only)).Run();
  Program(nullptr, "reference").Run();
  EXPECT(FloatMode() == unusual);
}

// The parent has workers at the fork. The child inherits a program, and compiles another.
void Fork() {
  auto program = std::make_unique<Program>();
  program->Run();
  const pid_t child = fork();
  if (child == 0) {
    program->Run();
    EXPECT(!program->Export(JITC_STAGE_ASM).empty());
    Program().Run();
    program.reset();
    std::exit(0);
  }
  program->Run();
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

// Of the threads but this one: whether all are asleep, and how long each has ever run.
std::pair<bool, std::string> WorkerActivity() {
  bool asleep = true;
  std::string times;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    if (task.path().filename() == std::to_string(getpid())) continue;
    asleep &= Contents(task.path() / "stat").find(") S ") != std::string::npos;
    const std::string status = Contents(task.path() / "status");
    times += Contents(task.path() / "schedstat") + status.substr(status.find("voluntary_ctxt"));
  }
  return {asleep, times};
}

// Every worker must fall asleep, and then not run at all.
void Idle() {
  const Program program;
  program.Run();
  const auto pause = [] { std::this_thread::sleep_for(std::chrono::milliseconds(100)); };
  for (int i = 0; i < 100 && !WorkerActivity().first; ++i) pause();
  pause();
  const auto before = WorkerActivity();
  EXPECT(before.first && !before.second.empty());
  pause();
  EXPECT(WorkerActivity() == before);
}

void Locale() {
  const auto exports = [] {
    const Program program;
    program.Run();
    return program.Export(JITC_STAGE_INPUT) + program.Export(JITC_STAGE_KERNELS) +
           program.Export(JITC_STAGE_ASM) + program.Export(JITC_STAGE_PTX, "cuda:sm_80");
  };
  const std::string plain = exports();
  Unload();
  std::locale::global(std::locale("tr_TR"));
  EXPECT(*std::localeconv()->decimal_point == ',');
  EXPECT(exports() == plain);
  EXPECT(*std::localeconv()->decimal_point == ',');
}

// Two copies that shared symbols would register the same options twice, and abort.
void OtherLlvm() {
  void* llvm = dlopen(OTHER_LLVM, RTLD_NOW | RTLD_GLOBAL);
  EXPECT(llvm != nullptr);
  const auto call = [&](const char* name) {
    return reinterpret_cast<void* (*)()>(dlsym(llvm, name))();
  };
  Program().Run();
  EXPECT(call("LLVMGetFirstTarget") == nullptr);
  for (const char* step : {"LLVMInitializeX86TargetInfo", "LLVMInitializeX86Target"}) call(step);
  EXPECT(call("LLVMGetFirstTarget") != nullptr);
  call("LLVMShutdown");
  Program().Run();
}

void PerfMap() {
  const std::string path = "/tmp/perf-" + std::to_string(getpid()) + ".map";
  std::filesystem::remove(path);
  Program().Run();
  EXPECT(!std::filesystem::exists(path));
  const Program program(JITC(context_options_set_perf_map));
  uintptr_t address = 0;
  size_t size = 0;
  std::string name;
  std::ifstream(path) >> std::hex >> address >> size >> name;
  std::filesystem::remove(path);
  EXPECT(name.starts_with("jitc:kernel_") && size > 0);

  std::ifstream maps("/proc/self/maps");
  bool is_code = false;
  for (std::string line; std::getline(maps, line);) {
    const uintptr_t begin = std::stoull(line, nullptr, 16);
    const uintptr_t end = std::stoull(line.substr(line.find('-') + 1), nullptr, 16);
    is_code |= begin <= address && address + size <= end && line.find(" r-x") != line.npos;
  }
  EXPECT(is_code);
}

// Nothing may be left to call into the library: no thread, fork handler or thread's destructor.
void LoadAndUnload() {
  std::thread([] {
    Program().Run();
    {
      const Program program(JITC(context_options_set_calling_thread_only));
      program.Run();
      for (const char* target : {"cpu:x86-64-v2", "cpu:aarch64"}) {
        EXPECT(!program.Export(JITC_STAGE_ASM, target).empty());
      }
      EXPECT(!program.Export(JITC_STAGE_PTX, "cuda:sm_80").empty());
    }
    Unload();
  }).join();
  EXPECT(dlopen(JITC_LIBRARY, RTLD_NOW | RTLD_NOLOAD) == nullptr);
  const pid_t child = fork();
  if (child == 0) std::exit(0);
  int status = -1;
  EXPECT(waitpid(child, &status, 0) == child && status == 0);
}

void Reload() {
  constexpr int kCycles = 8;
  constexpr long kMostBytesPerCycle = 512;
  const auto heap = [] { return static_cast<long>(mallinfo2().uordblks + mallinfo2().hblkhd); };
  for (int i = 0; i < 3; ++i) LoadAndUnload();  // The C library's own caches fill.
  const long before = heap();
  for (int i = 0; i < kCycles; ++i) LoadAndUnload();
  const long growth = (heap() - before) / kCycles;
  std::printf("the heap grows by %ld bytes in a cycle\n", growth);
  EXPECT(growth <= kMostBytesPerCycle);
}

auto SignalState() {
  std::vector<std::pair<sighandler_t, int>> handlers;
  sigset_t blocked;
  pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
  for (int number = 1; number < NSIG; ++number) {
    if (number > SIGSYS && number < SIGRTMIN) continue;  // The C library's own.
    struct sigaction action = {};
    sigaction(number, nullptr, &action);
    handlers.emplace_back(action.sa_handler, sigismember(&blocked, number));
  }
  stack_t alternate = {};
  sigaltstack(nullptr, &alternate);
  return std::pair(handlers, alternate.ss_sp);
}

void Signals() {
  std::signal(SIGSEGV, [](int) { std::_Exit(2); });
  const auto before = SignalState();
  const Program program;
  program.Run();
  Program(JITC(context_options_set_calling_thread_only)).Run();
  EXPECT(SignalState() == before);

  // If a worker took this signal, it would end the process.
  sigset_t user;
  sigemptyset(&user);
  sigaddset(&user, SIGUSR1);
  pthread_sigmask(SIG_BLOCK, &user, nullptr);
  kill(getpid(), SIGUSR1);
  program.Run();
  EXPECT(sigwaitinfo(&user, nullptr) == SIGUSR1);
}

// Regions nested almost to the limit, which the reader, the passes and the devices recurse into.
void RunNestedBranches(const char* device_name) {
  constexpr int kDepth = 120;
  std::string text = "func.func @main(%x0: tensor<i32>) -> tensor<i32> {\n";
  for (int i = 1; i <= kDepth; ++i) {
    text += "%r" + std::to_string(i) + " = \"stablehlo.case\"(%x0) ({\n";
  }
  text += "%r" + std::to_string(kDepth + 1) + " = stablehlo.not %x0 : tensor<i32>\n";
  for (int i = kDepth; i >= 1; --i) {
    text += "stablehlo.return %r" + std::to_string(i + 1) +
            " : tensor<i32> }, { stablehlo.return %x0 : tensor<i32> }) : (tensor<i32>) -> "
            "tensor<i32>\n";
  }
  text += "return %r1 : tensor<i32> }";
  jitc_context* context = nullptr;
  jitc_device* device = nullptr;
  jitc_graph* graph = nullptr;
  jitc_executable* executable = nullptr;
  Check(JITC(context_create)(nullptr, &context));
  Check(JITC(device_open)(context, device_name, &device));
  Check(JITC(graph_parse)(text.data(), text.size(), nullptr, &graph));
  Check(JITC(graph_compile)(graph, device, nullptr, &executable));
  const int32_t x = 0;
  int32_t y = 0;
  const void* input = &x;
  void* output = &y;
  const size_t size = sizeof x;
  Check(JITC(executable_launch)(executable, nullptr, &input, &size, 1, &output, &size, 1));
  EXPECT(y == -1);
  JITC(graph_release)(graph);
  JITC(executable_release)(executable);
  JITC(device_release)(device);
  JITC(context_release)(context);
}

void SmallStack() {
  const auto body = [](void*) -> void* {
    for (const bool refuse : {false, true}) {
      refuse_threads = refuse;
      Program().Run();
      RunNestedBranches("cpu");
      RunNestedBranches("reference");
    }
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  pthread_t thread;
  EXPECT(pthread_create(&thread, &attributes, body, nullptr) == 0);
  pthread_join(thread, nullptr);
}

// Stops for gdb to set breakpoints.
void UnderGdb() {
  const Program program(JITC(context_options_set_gdb_symbols));
  std::raise(SIGTRAP);
  program.Run();
}

}  // namespace

bool RunScenario(std::string_view name) {
  const std::map<std::string_view, void (*)()> scenarios = {{"affinity", Affinity},
                                                            {"cached_start", CachedStart},
                                                            {"calling_thread", CallingThread},
                                                            {"exit", Exit},
                                                            {"float_mode", UnusualFloatMode},
                                                            {"fork", Fork},
                                                            {"gdb", UnderGdb},
                                                            {"idle", Idle},
                                                            {"locale", Locale},
                                                            {"no_threads", NoThreads},
                                                            {"other_llvm", OtherLlvm},
                                                            {"perf_map", PerfMap},
                                                            {"reload", Reload},
                                                            {"signals", Signals},
                                                            {"small_stack", SmallStack}};
  if (!scenarios.contains(name)) return false;
  scenarios.at(name)();
  return true;
}

}  // namespace jitc::guest
