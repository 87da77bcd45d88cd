#include <sys/wait.h>
#include <unistd.h>

#include <string>
#include <thread>

#include "test/runtime/cuda/fixture.h"

// What only the host program calls.
extern "C" {
int cuCtxGetCurrent(void** context);
int cuStreamBeginCapture_v2(void* stream, int mode);
int cuStreamEndCapture(void* stream, jitc::cuda::GraphHandle* graph);
}

namespace jitc::cuda {
namespace {

using Catch::Contains;

constexpr Four kA = {1, 2, 3, 4};
constexpr Four kB = {10, 20, 30, 40};
constexpr Four kSumPlusOne = {12, 23, 34, 45};

Steps SumPlusOne() {
  return {Add(Input(0), Input(1), kTemporary), Add(kTemporary, kOnes, kOutput)};
}

// Adds input 1 to input 0, `trip_count` times or until the first element reaches 100.
Steps Loop(std::optional<int64_t> trip_count) {
  const Address flag = {Space::kWorkspace};
  return {CopyStep{Input(0), kOutput, 16},
          WhileStep{trip_count,
                    {LaunchStep{kIsSmall, {kOutput, flag}}},
                    flag,
                    {Add(kOutput, Input(1), kTemporary), CopyStep{kTemporary, kOutput, 16}}}};
}

std::string Message(const absl::Status& status) { return std::string(status.message()); }

TEST_CASE("a missing driver or device is a clear error") {
  CHECK_THAT(Message(LoadDriver("libjitc-no-such-driver.so").status()),
             Contains("no NVIDIA driver"));
  CHECK_THAT(Message(LoadDriver("libm.so.6").status()), Contains("lacks cuInit"));
  const Simulator none("CUDASIM_DEVICE_COUNT", "0");
  CHECK(Unwrap(CountGpus()) == 0);
  CHECK_THAT(Message(OpenDevice("").status()), Contains("there is no CUDA device 0"));
}

TEST_CASE("devices are opened by ordinal or capability, and take no memory") {
  const Simulator two("CUDASIM_DEVICE_COUNT", "2");
  CHECK(Unwrap(CountGpus()) == 2);
  const std::shared_ptr<Device> second = Unwrap(OpenDevice("1"));
  CHECK(second->target() == "cuda:sm_90");
  CHECK(Totals().device_bytes == 0);
  CHECK(Unwrap(OpenDevice("sm_80"))->target() == "cuda:sm_80");
  CHECK(absl::IsUnavailable(OpenDevice("2").status()));
  CHECK_THAT(Message(OpenDevice("sm_120").status()), Contains("cannot run code for sm_120"));
  CHECK(absl::IsInvalidArgument(OpenDevice("fast").status()));
}

TEST_CASE_METHOD(OnGpu,
                 "a program replays as a graph that follows its pointers and their alignment") {
  const auto executable = Load(SumPlusOne());
  for (const size_t offset : {0, 0, 16, 4, 0})
    CHECK(Run(*executable, kA, kB, offset) == kSumPlusOne);
  CHECK(Totals().graph_launches == 4);

  std::vector<std::string> kernels;
  for (cudasim_launch launch; cudasim_get_launch(kernels.size(), &launch);)
    kernels.emplace_back(launch.kernel);
  CHECK(std::ranges::count(kernels, "add_any") == 2);
}

TEST_CASE_METHOD(OnGpu, "hundreds of arguments go through a table") {
  std::vector<Address> arguments(301, kOnes);
  arguments[0] = Input(0);
  arguments[299] = Input(1);
  arguments[300] = kOutput;
  const auto executable = Load({LaunchStep{kAddByTable, arguments}});
  for (const size_t offset : {0, 4, 0})
    CHECK(Run(*executable, kA, kB, offset) == Four{11, 22, 33, 44});
}

TEST_CASE_METHOD(OnGpu, "copies take any offset and size") {
  const auto executable =
      Load({CopyStep{Input(0), kOutput, 16}, CopyStep{{Space::kParameter, 1, 4}, kOutput, 8},
            CopyStep{{Space::kConstant, 0, 2}, {Space::kResult, 0, 12}, 1}});
  for (const size_t offset : {0, 4}) CHECK(Run(*executable, kA, kB, offset) == Four{20, 30, 3, 9});
}

TEST_CASE_METHOD(OnGpu, "a counted loop never waits for the host") {
  const auto executable = Load(Loop(50));
  void* arrays[] = {Upload(kA), Upload(kB), Upload({})};
  cudasim_clear_counters();
  RequireOk(Launch(*executable, arrays[0], arrays[1], arrays[2]));
  CHECK(Totals().host_synchronizations == 0);
  CHECK(Download(arrays[2]) == Four{501, 1002, 1503, 2004});
}

TEST_CASE_METHOD(OnGpu, "loops and branches follow the data") {
  const auto loop = Load(Loop(std::nullopt));
  CHECK(Run(*loop, kA, kB) == Four{101, 202, 303, 404});
  CHECK(Run(*loop, {100}, kB) == Four{100});

  const auto choice =
      Load({CaseStep{Input(0), {{Add(Input(1), kOnes, kOutput)}, {Add(kOnes, kOnes, kOutput)}}}});
  CHECK(Run(*choice, {0}, kB) == Four{11, 21, 31, 41});
  for (const int32_t selector : {1, 256, -1})
    CHECK(Run(*choice, {selector}, kB) == Four{2, 2, 2, 2});
}

TEST_CASE_METHOD(OnGpu, "another thread can cancel an endless loop") {
  const auto loop = Load(Loop(std::nullopt));
  void* arrays[] = {Upload(kA), Upload({}), Upload({})};
  const std::jthread canceller([&] {
    while (Totals().kernel_launches < 10) std::this_thread::yield();
    state.set_cancelled(true);
  });
  CHECK(absl::IsCancelled(Launch(*loop, arrays[0], arrays[1], arrays[2])));
}

TEST_CASE_METHOD(OnGpu, "a workspace passes safely between streams, and grows") {
  const auto writer = Load({Add(Input(0), Input(1), kTemporary)});
  const auto reader = Load({Add(kTemporary, kOnes, kOutput)});
  Artifact large = MakeArtifact(SumPlusOne());
  large.workspace_size = 1 << 20;
  const auto larger = Load(large);
  void* arrays[] = {Upload(kA), Upload(kB), Upload({}), Upload({})};
  const auto launch_on_new_stream = [&](const Executable& executable, void* output) {
    state.set_stream(Unwrap(device->CreateStream()));
    RequireOk(Launch(executable, arrays[0], arrays[1], output));
  };
  launch_on_new_stream(*writer, arrays[2]);
  launch_on_new_stream(*reader, arrays[2]);
  launch_on_new_stream(*larger, arrays[3]);
  CHECK(Download(arrays[2]) == kSumPlusOne);
  CHECK(Download(arrays[3]) == kSumPlusOne);
  CHECK(device->memory().in_use() / 1024 == 1024);
}

TEST_CASE_METHOD(OnGpu, "releasing a program waits for its work") {
  void* arrays[] = {Upload(kA), Upload(kB), Upload({})};
  state.set_stream(Unwrap(device->CreateStream()));
  {
    const auto executable = Load(SumPlusOne());
    for (int i = 0; i < 3; ++i) RequireOk(Launch(*executable, arrays[0], arrays[1], arrays[2]));
  }
  CHECK(Download(arrays[2]) == kSumPlusOne);
}

TEST_CASE_METHOD(OnGpu, "the caller can capture launches into a graph of its own") {
  const auto executable = Load(Loop(3));
  const auto dependent = Load(Loop(std::nullopt));
  void* arrays[] = {Upload(kA), Upload(kB), Upload({})};
  const std::unique_ptr<Stream> theirs = Unwrap(device->CreateStream());
  state.set_stream(Unwrap(device->WrapStream(theirs->native_handle())));
  RequireOk(Unwrap(Gpu::Open(0))->Enter([&] {
    GraphHandle graph = nullptr;
    GraphExecHandle instance = nullptr;
    REQUIRE(cuStreamBeginCapture_v2(theirs->native_handle(), 0) == kSuccess);
    CHECK(absl::IsUnimplemented(Launch(*dependent, arrays[0], arrays[1], arrays[2])));
    RequireOk(Launch(*executable, arrays[0], arrays[1], arrays[2]));
    REQUIRE(cuStreamEndCapture(theirs->native_handle(), &graph) == kSuccess);
    CHECK(Download(arrays[2]) == Four{});
    REQUIRE(driver.GraphInstantiate(&instance, graph, 0) == kSuccess);
    for (int i = 0; i < 2; ++i)
      REQUIRE(driver.GraphLaunch(instance, HandleOf(theirs.get())) == kSuccess);
    CHECK(Download(arrays[2]) == Four{31, 62, 93, 124});
    driver.GraphExecDestroy(instance);
    return driver.Check(driver.GraphDestroy(graph), "destroy the graph");
  }));
}

TEST_CASE("foreign pointers and streams are refused before they can do harm") {
  OnGpu gpu("CUDASIM_DEVICE_COUNT", "2");
  const std::shared_ptr<Device> other = Unwrap(OpenDevice("1"));
  const auto executable = gpu.Load(SumPlusOne());
  void* a = gpu.Upload(kA);
  void* sum = gpu.Upload({});
  void* elsewhere = Unwrap(other->Allocate(16));
  CHECK_THAT(Message(gpu.Launch(*executable, a, &kB, sum)),
             Contains("input 1 (tensor<4xi32>)") && Contains("not GPU memory"));
  CHECK_THAT(Message(gpu.Launch(*executable, a, elsewhere, sum)), Contains("device 1, not 0"));
  CHECK_THAT(Message(gpu.Launch(*executable, a, a, static_cast<char*>(sum) + 4)),
             Contains("ends after 12"));
  CHECK_THAT(Message(gpu.device->Copy(CopyKind::kDeviceToDevice, sum, &kB, 16, nullptr)),
             Contains("source"));
  CHECK_THAT(
      Message(gpu.device->WrapStream(Unwrap(other->CreateStream())->native_handle()).status()),
      Contains("primary context"));
  other->Free(elsewhere, 16);
  CHECK(gpu.Run(*executable, kA, kB) == kSumPlusOne);
}

TEST_CASE("running out of memory leaves the device usable") {
  OnGpu gpu("CUDASIM_MEMORY_BYTES", "1000000");
  Artifact large = MakeArtifact(SumPlusOne());
  large.workspace_size = 2000000;
  const auto executable = gpu.Load(SumPlusOne());
  void* a = gpu.Upload(kA);
  CHECK(gpu.Run(*executable, kA, kB) == kSumPlusOne);
  CHECK(absl::IsResourceExhausted(gpu.device->Allocate(2000000).status()));
  CHECK_THAT(Message(gpu.Launch(*gpu.Load(large), a, a, gpu.Upload({}))),
             Contains("allocate 2000000 bytes"));
  CHECK(gpu.Run(*executable, kA, kB) == kSumPlusOne);
}

TEST_CASE_METHOD(OnGpu, "a module that does not load reports the driver's log") {
  Artifact artifact = MakeArtifact({});
  artifact.code[1] += ".visible .entry bad() { frobnicate.u32; }";
  CHECK_THAT(Message(device->Load(artifact).status()),
             Contains("CUDA_ERROR_INVALID_PTX") && Contains("frobnicate"));
}

TEST_CASE("the caller's current context is restored") {
  OnGpu gpu("CUDASIM_DEVICE_COUNT", "2");
  const std::shared_ptr<Gpu> other = Unwrap(Gpu::Open(1));
  const auto current_after_a_run = [&] {
    void* current = nullptr;
    CHECK(gpu.Run(*gpu.Load(SumPlusOne()), kA, kB) == kSumPlusOne);
    cuCtxGetCurrent(&current);
    return current;
  };
  CHECK(current_after_a_run() == nullptr);
  other->CleanUp([&] { CHECK(current_after_a_run() == other->context()); });
}

TEST_CASE_METHOD(OnGpu, "a forked child gets an error") {
  const pid_t child = fork();
  if (child == 0) _exit(Contains("forked").match(Message(device->Allocate(8).status())) ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace jitc::cuda
