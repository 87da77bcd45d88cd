#include "runtime/executable.h"

#include <cfenv>
#include <functional>
#include <random>
#include <set>
#include <vector>

#include "runtime/host_device.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using Catch::Contains;

// Runs `on_run` in place of a program.
class ProbeDevice final : public HostDevice {
 public:
  ProbeDevice() : HostDevice("probe", "") {}

  absl::StatusOr<std::unique_ptr<LoadedProgram>> Load(const Artifact&) override {
    struct Program final : LoadedProgram {
      explicit Program(const ProbeDevice& device) : device(device) {}
      absl::Status Run(const Arguments&, LaunchState& state) const override {
        device.on_run(state);
        return absl::OkStatus();
      }
      const ProbeDevice& device;
    };
    return std::make_unique<Program>(*this);
  }

  std::function<void(LaunchState&)> on_run = [](LaunchState&) {};
};

struct Range {
  size_t offset;
  size_t size;
};

struct Fixture {
  // Arrays of bytes, as long as these ranges.
  void Load(const std::vector<Range>& inputs, const std::vector<Range>& outputs,
            std::vector<Donation> donations = {}, int64_t alignment = 1) {
    Signature signature = {.donations = std::move(donations)};
    for (const Range& range : inputs)
      signature.parameters.push_back(U8({static_cast<int64_t>(range.size)}));
    for (const Range& range : outputs)
      signature.results.push_back(U8({static_cast<int64_t>(range.size)}));
    signature.parameter_alignments.assign(inputs.size(), alignment);
    signature.result_alignments.assign(outputs.size(), alignment);
    executable = Unwrap(
        Executable::Load(std::make_shared<Artifact>(Artifact{.signature = signature}), device));
  }

  // The error's message, or "".
  std::string Launch(const std::vector<Range>& inputs, const std::vector<Range>& outputs) {
    std::vector<void*> pointers;
    std::vector<size_t> sizes;
    for (const auto* ranges : {&inputs, &outputs}) {
      for (const Range& range : *ranges) {
        pointers.push_back(range.offset == kNull ? nullptr : memory + range.offset);
        sizes.push_back(range.size);
      }
    }
    const size_t n = inputs.size();
    return std::string(executable
                           ->Launch({pointers.data(), sizes.data(), n, pointers.data() + n,
                                     sizes.data() + n, outputs.size()})
                           .message());
  }

  static constexpr size_t kNull = -1;
  alignas(64) uint8_t memory[8192] = {};
  std::shared_ptr<ProbeDevice> device = std::make_shared<ProbeDevice>();
  std::unique_ptr<Executable> executable;
};

TEST_CASE_METHOD(Fixture, "arguments that break the signature run nothing") {
  int runs = 0;
  device->on_run = [&](LaunchState&) { ++runs; };
  Load({{0, 32}}, {{0, 16}}, {}, 16);
  CHECK_THAT(Launch({}, {{64, 16}}),
             Contains("takes 1 inputs and 1 outputs, but was given 0 and 1"));
  CHECK(Launch({{0, 31}}, {{64, 16}}) ==
        "input 0 (tensor<32xui8>) takes 32 bytes, but was given 31");
  CHECK_THAT(Launch({{0, 32}}, {{64, 17}}), Contains("output 0 (tensor<16xui8>) takes 16 bytes"));
  CHECK_THAT(Launch({{0, 32}}, {{kNull, 16}}), Contains("null pointer"));
  CHECK_THAT(Launch({{8, 32}}, {{64, 16}}), Contains("must be aligned to 16 bytes"));
  CHECK_THAT(Launch({{0, 32}}, {{16, 16}}), Contains("output 0 (tensor<16xui8>) overlaps input 0"));
  CHECK(runs == 0);
  CHECK(Launch({{0, 32}}, {{32, 16}}).empty());
  CHECK(runs == 1);
}

TEST_CASE_METHOD(Fixture, "an empty array may be anywhere") {
  Load({{0, 0}, {0, 8}}, {{0, 0}}, {}, 8);
  CHECK(Launch({{kNull, 0}, {0, 8}}, {{3, 0}}).empty());
}

TEST_CASE_METHOD(Fixture, "overlap is found exactly, among few arguments or many") {
  const size_t count = GENERATE(2, 30);
  std::mt19937 random(count);
  std::set<bool> outcomes;
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<Range> inputs(count);
    std::vector<Range> outputs(count);
    for (Range& range : inputs) range = {random() % (8 * count * count), random() % 8};
    for (Range& range : outputs) range = {random() % (8 * count * count), random() % 8};

    std::set<size_t> taken;
    bool overlaps = false;
    for (const auto* ranges : {&inputs, &outputs}) {
      for (const Range& range : *ranges) {
        for (size_t i = 0; i < range.size; ++i) {
          overlaps |= !taken.insert(range.offset + i).second && ranges == &outputs;
        }
      }
    }
    Load(inputs, outputs);
    REQUIRE(Launch(inputs, outputs).empty() == !overlaps);
    outcomes.insert(overlaps);
  }
  CHECK(outcomes.size() == 2);
}

TEST_CASE_METHOD(Fixture, "a donated input is in its result's memory when the program starts") {
  Load({{0, 4}, {0, 4}}, {{0, 4}}, {{.parameter = 1, .result = 0}});
  memory[8] = 42;
  CHECK(Launch({{0, 4}, {8, 4}}, {{8, 4}}).empty());
  device->on_run = [&](LaunchState&) { CHECK(memory[16] == 42); };
  CHECK(Launch({{0, 4}, {8, 4}}, {{16, 4}}).empty());
  CHECK_THAT(Launch({{0, 4}, {8, 4}}, {{9, 4}}), Contains("overlaps input 1"));
  CHECK_THAT(Launch({{8, 4}, {8, 4}}, {{8, 4}}), Contains("overlaps input 0"));
}

TEST_CASE_METHOD(Fixture, "a launch rounds to nearest, and restores the caller's mode") {
  Load({}, {});
  volatile float tiny = 1e-20f;
  volatile float inside = 0;
  device->on_run = [&](LaunchState&) { inside = 1 + tiny; };
  std::fesetround(FE_UPWARD);
  Launch({}, {});
  const volatile float after = 1 + tiny;
  std::fesetround(FE_TONEAREST);
  CHECK(inside == 1);
  CHECK(after > 1);
}

TEST_CASE("the pool reuses a free state, and never lends one twice") {
  LaunchStatePool pool;
  LaunchState* first = &LaunchStatePool::Lease(pool).state();
  const LaunchStatePool::Lease again(pool);
  const LaunchStatePool::Lease other(pool);
  CHECK(&again.state() == first);
  CHECK(&other.state() != first);
}

TEST_CASE("a workspace is aligned, grows, is counted, and survives running out of memory") {
  ProbeDevice device;
  {
    LaunchState state;
    HostArena& workspace = device.launch_memory(state);
    for (const size_t size : {1, 100, 3 << 20, 5 << 20}) {
      RequireOk(workspace.Reserve(size));
      workspace.data()[size - 1] = std::byte{1};
      CHECK(reinterpret_cast<uintptr_t>(workspace.data()) % kBufferAlignment == 0);
      CHECK(device.memory().in_use() == size);
    }
    CHECK(absl::IsResourceExhausted(workspace.Reserve(SIZE_MAX)));
    RequireOk(workspace.Reserve(8));
  }
  CHECK(device.memory().in_use() == 0);
  CHECK(device.memory().peak() == 5 << 20);
}

}  // namespace
}  // namespace jitc
