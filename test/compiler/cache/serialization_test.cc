#include <numeric>

#include "compiler/cache/envelope.h"
#include "test/compiler/cache/fixture.h"

namespace jitc::tool {
namespace {

std::string Save(const Owned<jitc_executable>& executable) {
  const auto bytes = Make<jitc_bytes>(jitc_executable_serialize, executable.get());
  return {jitc_bytes_data(bytes.get()), jitc_bytes_size(bytes.get())};
}

std::string SaveSampleFor(const char* target) {
  const auto graph = Parse(Contents("test/compiler/cache/version1.mlir"));
  return Save(Make<jitc_executable>(jitc_graph_compile_for_target, graph.get(),
                                    Host().context.get(), target, nullptr));
}

Owned<jitc_executable> Open(const Host& host, const std::string& bytes) {
  return Make<jitc_executable>(jitc_executable_deserialize, bytes.data(), bytes.size(),
                               host.device.get(), nullptr);
}

bool IsSample(const Owned<jitc_executable>& executable) {
  Floats expected(20, 8);
  for (int i = 0; i < 20; i += 2) expected[i] += i;
  return jitc_executable_donor(executable.get(), 0) == 0 &&
         Apply(executable, Floats(20, 1)) == expected;
}

TEST_CASE("code from another process loads with no compile") {
  const Folder folder;
  REQUIRE(StatusOf(StartChild([&] {
            return bool(std::ofstream(folder.path / "saved") << SaveSampleFor("cpu"));
          })) == 0);
  const Host host;
  const auto executable = Open(host, Contents(folder.path / "saved"));
  CHECK(IsSample(executable));
  CHECK(IsSample(Open(host, Save(executable))));
  CHECK(host.Count(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES) == 0);
}

#if defined(__x86_64__)
TEST_CASE("code needs a device with its features") {
  const Host host;
  CHECK(IsSample(Open(host, SaveSampleFor("cpu:x86-64-v2"))));
  CHECK(host.log.empty());
  const Host older({}, {}, "cpu:x86-64-v2");
  const char* target = GENERATE("cpu:x86-64-v3", "cpu:aarch64", "cuda:sm_90", "reference");
  CHECK(IsSample(Open(older, SaveSampleFor(target))));
  CHECK_THAT(older.log, Contains("again") && Contains(target));
}
#endif

// Never write this file again: it stands for what users have stored.
TEST_CASE("a stored file of version 1 opens") {
  const Host host({}, {}, GENERATE("cpu", "reference"));
  CHECK(IsSample(Open(host, Contents("test/compiler/cache/version1.jitc"))));
  CHECK_THAT(host.log, Contains("another build"));
}

TEST_CASE("a large static value is stored once, as it is") {
  const Host host;
  const int64_t length = 100'000;
  Floats table(length);
  std::iota(table.begin(), table.end(), 0);
  const Api api;
  jitc_value* sum =
      jitc_op_binary(api.g, JITC_OP_ADD, api.Parameter({length}), api.Parameter({length}));
  Check(jitc_graph_finish(api.g, &sum, 1));
  Check(jitc_options_set_parameter_value(host.options.get(), 1, JITC_F32, &length, 1, table.data(),
                                         4 * length));
  const std::string bytes = Save(host.Compile(api.graph));
  CHECK(bytes.size() < 4 * length + 8192);

  const auto executable = Open(Host({}, {}, GENERATE("cpu", "reference")), bytes);
  Floats x(length), y(length);
  const void* inputs[] = {x.data(), nullptr};
  void* output = y.data();
  const size_t sizes[] = {4 * length, 0};
  Check(jitc_executable_launch(executable.get(), nullptr, inputs, sizes, 2, &output, sizes, 1));
  CHECK((y == table));
}

TEST_CASE("damaged bytes are refused") {
  const Host host;
  const std::string bytes = Save(host.Compile(Scale(2)));
  for (size_t i = 1; i < bytes.size(); ++i) {
    REQUIRE_THROWS_WITH(Open(host, bytes.substr(0, i)), Contains("truncated"));
    std::string changed = bytes;
    changed[i] ^= 4;
    REQUIRE_THROWS_WITH(Open(host, changed), Contains("serialised executable"));
  }
  CHECK_THROWS_WITH(Open(host, ""), Contains("not a serialised executable"));
  CHECK_THROWS_WITH(Open(host, bytes + "\n"), Contains("too long"));
  CHECK_THROWS_WITH(Open(host, Seal({"\x89jitc-x\n", "", 2}, {})), Contains("format version 2"));
}

}  // namespace
}  // namespace jitc::tool
