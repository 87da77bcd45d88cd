#include "test/guest/host.h"

#include <pthread.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <utility>
#include <vector>

extern "C" __attribute__((visibility("default"))) int pthread_create(
    pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
    void* argument) noexcept {
  ++jitc::guest::thread_requests;
  if (jitc::guest::refuse_threads) return EAGAIN;
  void* real = dlsym(RTLD_DEFAULT, "__interceptor_pthread_create");  // A sanitizer's.
  if (real == nullptr) real = dlsym(RTLD_NEXT, "pthread_create");
  return reinterpret_cast<decltype(&pthread_create)>(real)(thread, attributes, body, argument);
}

namespace jitc::guest {
namespace {

constexpr size_t kCount = 1 << 20;

// The sum is folded while compiling, and the second quotient is subnormal.
constexpr std::string_view kModule = R"(
func.func @main(%x: tensor<1048576xf32>) -> (tensor<1048576xf32>, tensor<1048576xf32>) {
  %a = stablehlo.constant dense<2.5> : tensor<1048576xf32>
  %b = stablehlo.constant dense<0.50000001> : tensor<1048576xf32>
  %three = stablehlo.add %a, %b : tensor<1048576xf32>
  %third = stablehlo.divide %x, %three : tensor<1048576xf32>
  %huge = stablehlo.constant dense<1.0E+38> : tensor<1048576xf32>
  %tiny = stablehlo.divide %third, %huge : tensor<1048576xf32>
  %less = stablehlo.compare LT, %tiny, %third : (tensor<1048576xf32>, tensor<1048576xf32>) -> tensor<1048576xi1>
  %chosen = stablehlo.select %less, %tiny, %huge : tensor<1048576xi1>, tensor<1048576xf32>
  return %third, %chosen : tensor<1048576xf32>, tensor<1048576xf32>
})";

void* library = nullptr;

bool AllAre(const std::vector<uint32_t>& bits, float value) {
  return std::ranges::count(bits, std::bit_cast<uint32_t>(value)) == kCount;
}

}  // namespace

void Expect(bool condition, const char* text, int line) {
  if (condition) return;
  std::fprintf(stderr, "line %d: failed: %s\n", line, text);
  std::_Exit(1);
}

void Check(jitc_error* error) { Expect(error == nullptr, JITC(error_message)(error), __LINE__); }

void* Find(const char* name) {
  if (library == nullptr) library = dlopen(JITC_LIBRARY, RTLD_NOW);
  EXPECT(library != nullptr);
  return dlsym(library, name);
}

void Unload() { EXPECT(dlclose(std::exchange(library, nullptr)) == 0); }

Program::Program(Setter setter, const char* device) {
  jitc_context_options* options = nullptr;
  Check(JITC(context_options_create)(&options));
  Check(JITC(context_options_set_thread_count)(options, 2));
  Check(JITC(context_options_set_cache_dir)(options, ""));
  if (setter != nullptr) Check(setter(options, true));
  Check(JITC(context_create)(options, &context_));
  JITC(context_options_release)(options);
  Check(JITC(device_open)(context_, device, &device_));
  Check(JITC(graph_parse)(kModule.data(), kModule.size(), nullptr, &graph_));
  Check(JITC(graph_compile)(graph_, device_, nullptr, &executable_));
}

Program::~Program() {
  JITC(executable_release)(executable_);
  JITC(graph_release)(graph_);
  JITC(device_release)(device_);
  JITC(context_release)(context_);
}

void Program::Run() const {
  constexpr float kThird = 1.0f / 3;
  constexpr float kTiny = kThird / 1e38f;
  const std::vector<float> x(kCount, 1);
  std::vector<uint32_t> third(kCount);
  std::vector<uint32_t> tiny(kCount);
  const void* inputs[] = {x.data()};
  void* outputs[] = {third.data(), tiny.data()};
  const size_t sizes[] = {kCount * sizeof(float), kCount * sizeof(float)};
  Check(JITC(executable_launch)(executable_, nullptr, inputs, sizes, 1, outputs, sizes, 2));
  EXPECT(AllAre(third, kThird));
  EXPECT(AllAre(tiny, kTiny));
}

void Program::CompileAgain() const {
  jitc_executable* again = nullptr;
  Check(JITC(graph_compile)(graph_, device_, nullptr, &again));
  JITC(executable_release)(again);
}

std::string Program::Export(jitc_stage stage, const char* target) const {
  jitc_bytes* bytes = nullptr;
  Check(JITC(graph_export)(graph_, context_, target, nullptr, stage, JITC_FORMAT_TEXT, &bytes));
  std::string text = JITC(bytes_data)(bytes);
  JITC(bytes_release)(bytes);
  return text;
}

}  // namespace jitc::guest

int main(int argc, char** argv) { EXPECT(argc == 2 && jitc::guest::RunScenario(argv[1])); }
