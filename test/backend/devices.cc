#include "test/backend/devices.h"

#include <cstdlib>

#include "absl/strings/str_split.h"

#include "test/support/testing.h"

namespace jitc {
namespace {

// An odd count, so that work divides unevenly.
constexpr int kSeveralThreads = 3;

std::vector<std::string> TargetNames() {
  if (const char* chosen = std::getenv("JITC_TEST_TARGETS")) return absl::StrSplit(chosen, ',');
  std::vector<std::string> names = {"cpu"};
#if defined(__x86_64__)
  if (__builtin_cpu_supports("avx512f")) names.emplace_back("cpu:x86-64-v3");
  if (__builtin_cpu_supports("avx2")) names.emplace_back("cpu:x86-64-v2");
#endif
  if (TestContext().CountDevices("cuda").value_or(0) > 0) names.emplace_back("cuda");
  return names;
}

bool IsHost(std::string_view target) { return target.starts_with("cpu"); }

}  // namespace

const Context& TestContext() {
  static const Context kContext({.thread_count = kSeveralThreads});
  return kContext;
}

const std::vector<TestTarget>& TestDevices() {
  static const std::vector<TestTarget> kTargets = [] {
    const Context serial({.thread_count = 1});
    std::vector<TestTarget> targets;
    for (const std::string& name : TargetNames()) {
      targets.push_back({name, {{name, Unwrap(serial.OpenDevice(name))}}});
      if (!IsHost(name)) continue;
      targets.back().devices.push_back({fmt::format("{} with {} threads", name, kSeveralThreads),
                                        Unwrap(TestContext().OpenDevice(name))});
    }
    return targets;
  }();
  return kTargets;
}

}  // namespace jitc
