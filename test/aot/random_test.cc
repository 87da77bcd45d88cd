#include <dlfcn.h>

#include "fmt/ranges.h"

#include "compiler/aot/compile_ahead.h"
#include "test/aot/project.h"
#include "test/backend/launch.h"
#include "test/random/generator.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

using Caller = const char* (*)(void** arrays);

// C for a function that calls the model `name` with a list of arrays.
std::string CallerOf(const std::string& name, const Graph& graph) {
  std::vector<std::string> arguments(graph.parameter_types().size() + graph.results().size());
  for (size_t i = 0; i < arguments.size(); ++i) arguments[i] = fmt::format("arrays[{}]", i);
  return fmt::format(
      "#include \"{0}.h\"\nconst char* call_{0}(void** arrays) {{ return {0}({1}); }}\n", name,
      fmt::join(arguments, ", "));
}

std::vector<Literal> Call(Caller caller, Device& device, const Signature& signature,
                          const std::vector<Literal>& inputs) {
  std::vector<void*> arrays;
  std::vector<Bytes> contents;
  for (const Literal& input : inputs)
    input.CopyTo(contents.emplace_back(input.type().byte_size()).data());
  for (const TensorType& type : signature.results) contents.emplace_back(type.byte_size());
  for (const Bytes& bytes : contents) {
    arrays.push_back(Unwrap(device.Allocate(bytes.size())));
    RequireOk(
        device.Copy(CopyKind::kHostToDevice, arrays.back(), bytes.data(), bytes.size(), nullptr));
  }
  if (const char* error = caller(arrays.data())) FAIL(error);
  std::vector<Literal> results;
  for (size_t i = 0; i < arrays.size(); ++i) {
    Bytes& bytes = contents[i];
    RequireOk(device.Copy(CopyKind::kDeviceToHost, bytes.data(), arrays[i], bytes.size(), nullptr));
    RequireOk(device.Synchronize(nullptr));
    device.Free(arrays[i], bytes.size());
    if (i >= inputs.size()) results.emplace_back(signature.results[i - inputs.size()], bytes);
  }
  return results;
}

TEST_CASE_METHOD(Project, "random graphs give the same bits ahead of time as just in time") {
  const auto [target, count] = GENERATE(table<std::string, int>({{"cpu", 100}, {"cuda", 25}}));
  const Context context;
  const std::shared_ptr<Device> device = Unwrap(context.OpenDevice(target));
  std::vector<random::Case> cases;
  std::vector<std::string> flags = {"-shared", "-fPIC", "-Wno-unused-parameter"};
  std::string source;
  for (int seed = 0; seed < count; ++seed) {
    const random::Case& made = cases.emplace_back(random::Generate(seed));
    const std::string name = fmt::format("graph{}", seed);
    RequireOk(aot::CompileAhead(context, made.graph, device->target(), made.options, name, folder));
    source += CallerOf(name, *made.graph);
    flags.push_back("-l" + name);
  }
  flags.emplace_back("-lm");
  void* library = dlopen(Link("callers.so", source, flags).c_str(), RTLD_NOW);
  REQUIRE(library != nullptr);

  for (int seed = 0; seed < count; ++seed) {
    CAPTURE(target, seed);
    const random::Case& made = cases[seed];
    const auto jit = Unwrap(context.CompileAndLoad(made.graph, device, made.options));
    const auto caller =
        reinterpret_cast<Caller>(dlsym(library, fmt::format("call_graph{}", seed).c_str()));
    CHECK((Call(caller, *device, jit->artifact()->signature, made.inputs) ==
           Launch(*jit, made.inputs, Placement::kAligned)));
  }
  dlclose(library);
}

}  // namespace
}  // namespace jitc
