// Programs that link models, as users build them.
#include <dlfcn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstring>
#include <iterator>
#include <string_view>

#include "absl/strings/str_split.h"

#include "test/aot/project.h"
#include "test/embedding/fixture.h"
#include "test/support/deny_executable_memory.h"

namespace jitc {
namespace {

constexpr int64_t kRows = 512, kColumns = 128;
const Type kMatrix = {JITC_F32, {kRows, kColumns}};

// Between them they call every routine of the runtime, and have a prepare step.
Graph Layer() {
  return GraphOf(kMatrix, [](Graph& g, Value x) {
    Floats w(kColumns * kColumns);
    for (size_t i = 0; i < w.size(); ++i) w[i] = static_cast<float>(i * 13 % 29) / 999;
    return Sin(Softmax(Matmul(x, g.Constant<float>({kColumns, kColumns}, w)), -1) * 99);
  });
}

Graph Ranked() {
  Graph less;
  const Value a = less.Parameter("a", JITC_F32), b = less.Parameter("b", JITC_F32);
  less.Finish({a < b});
  return GraphOf({JITC_F32, {kRows * kColumns}},
                 [&](Graph&, Value x) { return Sort({x}, 0, less)[0]; });
}

Floats JitResults(const std::string& target) {
  Floats x(kRows * kColumns);
  for (size_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i * 37 % 101) / 64;
  const Device device(Context(), target);
  Floats results = Run({Layer(), device}, device, x, x.size());
  std::ranges::copy(Run({Ranked(), device}, device, x, x.size()), std::back_inserter(results));
  return results;
}

struct TwoModels : Project {
  std::string Build(const std::string& targets, std::vector<std::string> flags = {}) const {
    CompileAhead(Layer(), Context(), targets, "layer", folder);
    CompileAhead(Ranked(), Context(), targets, "ranked", folder, Options().Donate(0, 0));
    flags.insert(flags.end(), {"-llayer", "-lranked", "-Wl,--no-whole-archive", "-lm"});
    return Link("host", "#include \"" JITC_HOST_SOURCE "\"", flags);
  }

  // The command is followed by the path for its results, and by `last`.
  Floats Results(std::vector<std::string> command,
                 const std::vector<std::string>& last = {}) const {
    command.push_back(Path("results"));
    command.insert(command.end(), last.begin(), last.end());
    REQUIRE(Execute(command).empty());
    const std::string bytes = Read("results");
    Floats results(bytes.size() / sizeof(float));
    std::memcpy(results.data(), bytes.data(), bytes.size());
    return results;
  }
};

size_t Occurrences(std::string_view text, std::string_view part) {
  return std::vector<std::string_view>(absl::StrSplit(text, part)).size() - 1;
}

ptrdiff_t CountThreads() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST_CASE_METHOD(TwoModels,
                 "models share one runtime, and give the JIT's bits with no executable memory") {
  const std::string host = Build("cpu");
  CHECK((Results({host}, {"sandboxed"}) == JitResults("cpu")));
  CHECK(Occurrences(Execute({JITC_NM, host}), " jitc_aot_cpu") == 1);
  const std::string needs = Execute({JITC_NM, "--dynamic", "--undefined-only", host});
  CHECK_THAT(needs,
             Contains("malloc") && !Contains("_Z") && !Contains("_Unwind") && !Contains("jitc"));
}

TEST_CASE_METHOD(TwoModels, "a stripped program is under 1 MiB") {
  CHECK(std::filesystem::file_size(Build("cpu", {"-s"})) < 1 << 20);
}

TEST_CASE_METHOD(TwoModels, "models link in every usual way") {
  const std::string flag =
      GENERATE("-static", "-no-pie", "-Wl,--whole-archive", "-Wl,--gc-sections");
  CHECK((Results({Build("cpu", {flag})}) == JitResults("cpu")));
}

TEST_CASE_METHOD(TwoModels, "a library runs the best level that the processor has", "[.qemu]") {
  const std::string host = Build("cpu:x86-64-v3,cpu:x86-64-v4, cpu:x86-64-v2");
  CHECK((Results({host}) == JitResults("cpu")));
  const Floats oldest = Results({"qemu-x86_64", "-cpu", "Nehalem", host});
  CHECK((oldest == JitResults("cpu:x86-64-v2")));
  CHECK((oldest != Results({"qemu-x86_64", "-cpu", "max", host})));  // It has FMA.
}

TEST_CASE_METHOD(TwoModels, "a processor that is too old is an error", "[.qemu]") {
  CHECK_THAT(Execute({"qemu-x86_64", "-cpu", "Nehalem", Build("cpu:x86-64-v4,cpu:x86-64-v3")}),
             Contains("lacks avx, avx2") && Contains("needs at least x86-64-v3"));
  CHECK_THAT(Execute({"qemu-x86_64", "-cpu", "core2duo", Build("cpu:x86-64-v2")}),
             Contains("lacks popcnt, sse4.1"));
}

TEST_CASE_METHOD(TwoModels, "models cross-compile for AArch64", "[.qemu]") {
  const Floats results =
      Results({"qemu-aarch64",
               Build("cpu:aarch64", {"--target=aarch64-linux-gnu", "-fuse-ld=lld", "-static"})});
  const bool is_close = Catch::Approx(JitResults("cpu")).margin(1e-5).match(results);
  CHECK(is_close);
}

TEST_CASE_METHOD(Project, "unloading a shared library that holds a model stops its threads") {
  CompileAhead(Layer(), Context(), "cpu", "layer", folder);
  const char* source = R"(#include "layer.h"
      const char* run(const float* x, float* y) { return layer_with(&(jitc_model_options){.thread_count = 3}, x, y); })";
  const std::string path = Link("run.so", source, {"-shared", "-fPIC", "-llayer", "-lm"});
  const ptrdiff_t before = CountThreads();
  void* library = dlopen(path.c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);
  Floats x(kRows * kColumns), y = x;
  CHECK(reinterpret_cast<const char* (*)(const float*, float*)>(dlsym(library, "run"))(
            x.data(), y.data()) == nullptr);
  CHECK(CountThreads() == before + 2);
  dlclose(library);
  // A thread that has been joined may be listed for a moment longer.
  for (int i = 0; i < 1000 && CountThreads() > before; ++i) usleep(1000);
  CHECK(CountThreads() == before);
}

TEST_CASE_METHOD(Project,
                 "a model takes its bounded sizes as arguments, and reports those from data") {
  const std::string target = GENERATE("cpu", "cpu:x86-64-v2");
  Graph graph;
  const Value x = graph.Parameter("x", JITC_F32, {JITC_UNKNOWN_DIM, 2});
  const Value keys = graph.Parameter("keys", JITC_I32, {JITC_UNKNOWN_DIM});
  graph.Finish({Compress(x, keys > 0, 0), SliceRange(keys, 0, 1, {}, 2)});
  CompileAhead(graph, Context(), target, "keep", folder,
               Options().BoundDimension(0, 0, 100).BoundDimension(1, 0, 100));
  CHECK_THAT(Read("keep.h"), Contains("f32[in0_dim0, 2]") &&
                                 Contains("in1_dim0 is from 0 to 100") &&
                                 Contains("Data decide dimension 0 of out0"));
  const char* source = R"(#include <stdio.h>
      #include "keep.h"
      int main(void) {
        const float x[] = {1, 2, 3, 4, 5, 6};
        const int32_t keys[] = {7, -8, 9};
        float kept[6];
        int32_t odd[1];
        int64_t count;
        if (keep(x, keys, kept, odd, &count, 3, 3) != NULL) return 1;
        printf("%d: %g %g %g %g, %d\n", (int)count, kept[0], kept[1], kept[2], kept[3], odd[0]);
        if (keep(NULL, NULL, NULL, NULL, &count, 0, 0) != NULL || count != 0) return 1;
        puts(keep(x, keys, kept, odd, &count, 3, 2));
        puts(keep(x, keys, kept, odd, &count, 101, 101));
        return 0;
      })";
  CHECK_THAT(Execute({Link("host", source, {"-lkeep", "-lm", "-pthread"})}),
             Catch::StartsWith("2: 1 2 5 6, -8\n") && Contains("sizes must agree") &&
                 Contains("must be from 0 to 100"));
}

TEST_CASE_METHOD(Project, "a model's factorisation shares its threads, and gives the JIT's bits") {
  const Graph graph = GraphOf(kMatrix, [](Graph&, Value x) { return Qr(x)[0]; });
  CompileAhead(graph, Context(), "cpu", "basis", folder);
  const char* source = R"(#include <stdio.h>
      #include "basis.h"
      static float x[512 * 128], y[512 * 128];
      int main(void) {
        for (unsigned i = 0; i < 512 * 128; ++i) x[i] = (float)(i * i % 1009);
        if (basis_with(&(jitc_model_options){.thread_count = 3}, x, y) != NULL) return 1;
        printf("%a", y[512 * 128 - 1]);
        return 0;
      })";
  const std::string host = Link("host", source, {"-s", "-lbasis", "-pthread"});
  Floats x(kRows * kColumns);
  for (uint32_t i = 0; i < x.size(); ++i) x[i] = static_cast<float>(i * i % 1009);
  const Device device(Context(), "cpu");
  CHECK(std::stof(Execute({host})) == Run({graph, device}, device, x, x.size()).back());
  CHECK(std::filesystem::file_size(host) < 1 << 20);
}

TEST_CASE_METHOD(Project, "a header has each array's type, and the user's names only as text") {
  Graph graph;
  const Value flag = graph.Parameter("*/\n#error \\", JITC_BOOL, {2});
  const Value half = graph.Parameter("größe", JITC_BF16, {0});
  graph.Finish({flag, half, graph.Parameter("z", JITC_C128)});
  CompileAhead(graph, Context(), "cpu", "Typed_2", folder / "a/b",
               Options().SetParameterAlignment(0, 16));
  CHECK_THAT(Read("a/b/Typed_2.h"),
             Contains("Typed_2(const bool* in0, const uint16_t* in1, const double* in2, bool* "
                      "out0, uint16_t* out1, double* out2)") &&
                 Contains("größe") && Contains("aligned to 16 bytes"));
  const char* source = R"(#include "a/b/Typed_2.h"
      int main(void) { return Typed_2(NULL, NULL, NULL, NULL, NULL, NULL) == NULL; })";
  CHECK(Execute({Link("main", source, {Path("a/b/libTyped_2.a")})}).empty());
}

TEST_CASE_METHOD(Project, "what cannot be compiled ahead is refused, and nothing is written") {
  const auto refusal = [&](const Graph& graph, const std::string& targets,
                           const std::string& name) -> std::string {
    return Thrown([&] { CompileAhead(graph, Context(), targets, name, folder); }).what();
  };
  const Graph plain = GraphOf({JITC_F32}, [](Graph&, Value x) { return x + x; });
  for (const char* name : {"", "2d", "my-model", "../up", "modèle"})
    CHECK_THAT(refusal(plain, "cpu", name), Contains("not a C identifier"));
  for (const char* name : {"int", "class", "main", "size_t", "_start", "jitc_x"})
    CHECK_THAT(refusal(plain, "cpu", name), Contains("reserved"));
  for (const char* name : {"tanh", "select", "features", "stdint"})
    CHECK_THAT(refusal(plain, "cpu", name), Contains("the C library"));
  CHECK_THAT(refusal(plain, "reference", "f"), Contains("generates no code"));
  CHECK_THAT(refusal(plain, "cpu:x86-64-v2,cpu:aarch64", "f"), Contains("only levels of x86-64"));
  CHECK_THAT(refusal(GraphOf({JITC_F32, {JITC_UNKNOWN_DIM}}, [](Graph&, Value x) { return x; }),
                     "cpu", "f"),
             Contains("tensor<?xf32>"));
  CHECK_THAT(refusal(Graph::Parse(R"(func.func @main(%x: tensor<f32>) -> tensor<f32> {
        %y = stablehlo.custom_call @mine(%x) : (tensor<f32>) -> tensor<f32>
        return %y : tensor<f32>
      })"),
                     "cpu", "f"),
             Contains("custom call"));
  CHECK(std::filesystem::is_empty(folder));

  std::ofstream(Path("file")) << "kept";
  CHECK_THAT(Thrown([&] { CompileAhead(plain, Context(), "cpu", "f", Path("file")); }).what(),
             Contains("cannot write"));
  CHECK(Read("file") == "kept");
}

TEST_CASE("the JIT says when the system denies it executable memory") {
  const pid_t child = fork();
  if (child == 0) {
    if (!DenyExecutableMemory()) _exit(2);
    const std::string message = Thrown([] { JitResults("cpu"); }).what();
    _exit(Contains("denies this process executable memory").match(message) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  CHECK(status == 0);
}

}  // namespace
}  // namespace jitc
