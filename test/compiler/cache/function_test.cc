#include <algorithm>
#include <atomic>
#include <thread>

#include "test/compiler/cache/fixture.h"

namespace jitc::tool {
namespace {

// The lists of a call.
struct Inputs {
  Inputs& Add(jitc_dtype dtype, const List& shape, const void* array, size_t size) {
    data.push_back(array);
    sizes.push_back(size);
    dtypes.push_back(dtype);
    ranks.push_back(shape.size());
    dims.insert(dims.end(), shape.begin(), shape.end());
    return *this;
  }
  Inputs& Add(const Floats& x) { return Add(JITC_F32, {std::ssize(x)}, x.data(), 4 * x.size()); }
  Inputs& Add(const int32_t& x) { return Add(JITC_I32, {}, &x, sizeof x); }

  std::string Call(const Owned<jitc_function>& f, void* output, size_t size) const {
    return Message(jitc_function_call(f.get(), nullptr, data.data(), sizes.data(), dtypes.data(),
                                      ranks.data(), dims.data(), data.size(), &output, &size, 1));
  }
  // For a function whose one result is a vector.
  Floats Result(const Owned<jitc_function>& f) const {
    int64_t length = 0;
    Check(jitc_function_result_dims(f.get(), data.data(), sizes.data(), dtypes.data(), ranks.data(),
                                    dims.data(), data.size(), &length, 1));
    Floats y(length);
    if (const std::string error = Call(f, y.data(), 4 * length); !error.empty()) Fail("{}", error);
    return y;
  }

  std::vector<const void*> data;
  std::vector<size_t> sizes;
  std::vector<jitc_dtype> dtypes;
  std::vector<size_t> ranks;
  List dims;
};

// The first n of x.
Owned<jitc_graph> Prefix() {
  return Parse(R"(
    func.func @main(%n: tensor<i32>, %x: tensor<?xf32>) -> tensor<?xf32> {
      %zero = stablehlo.constant dense<0> : tensor<1xi32>
      %one = stablehlo.constant dense<1> : tensor<1xi32>
      %end = stablehlo.reshape %n : (tensor<i32>) -> tensor<1xi32>
      %y = stablehlo.real_dynamic_slice %x, %zero, %end, %one
          : (tensor<?xf32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<?xf32>
      return %y : tensor<?xf32>
    })");
}

TEST_CASE("a function compiles once for each size that it specialises on") {
  const Host host({}, {}, GENERATE("cpu", "reference"));
  Check(jitc_options_specialize_dimension(host.options.get(), 0, 0));
  auto f = host.FunctionOf(Scale(2, JITC_UNKNOWN_DIM));
  for (int i = 0; i < 3; ++i) {
    CHECK(Inputs().Add({1, 2}).Result(f) == Floats{2, 4});
    CHECK(Inputs().Add({1, 2, 3}).Result(f) == Floats{2, 4, 6});
    CHECK(Inputs().Add(Floats()).Result(f).empty());
  }
  CHECK(host.Count(JITC_CACHE_FUNCTIONS, JITC_STAT_MISSES) == 3);
  CHECK(host.Count(JITC_CACHE_FUNCTIONS, JITC_STAT_HITS) == 6);
  f.reset();
  CHECK(host.Count(JITC_CACHE_FUNCTIONS, JITC_STAT_BYTES) == 0);
}

TEST_CASE("a static value decides a shape") {
  const Host host;
  const Floats x = {5, 6, 7};
  Floats y(2);
  CHECK_THAT(Inputs().Add(2).Add(x).Call(host.FunctionOf(Prefix()), y.data(), 8),
             Contains("depends on data"));
  Check(jitc_options_set_static(host.options.get(), 0));
  const auto f = host.FunctionOf(Prefix());
  CHECK(Inputs().Add(2).Add(x).Result(f) == Floats{5, 6});
  CHECK(Inputs().Add(1).Add(x).Result(f) == Floats{5});
  CHECK_THAT(Inputs().Add(JITC_I32, {}, nullptr, 4).Add(x).Call(f, nullptr, 0),
             Contains("no value was given"));
  CHECK_THAT(Inputs().Add(JITC_I32, {}, "a", 1).Add(x).Call(f, nullptr, 0),
             Contains("has 1 bytes"));
  CHECK_THROWS_WITH(host.Compile(Prefix()), Contains("no value was given"));

  const int32_t n = 2;
  const int64_t length = 3;
  Check(jitc_options_set_parameter_value(host.options.get(), 0, JITC_I32, nullptr, 0, &n, 4));
  Check(jitc_options_set_parameter_type(host.options.get(), 1, JITC_F32, &length, 1));
  const auto executable = host.Compile(Prefix());
  CHECK(jitc_type_byte_size(jitc_executable_parameter_type(executable.get(), 0)) == 0);
  CHECK(jitc_type_byte_size(jitc_executable_result_type(executable.get(), 0)) == 8);

  Check(jitc_options_set_static(host.options.get(), 2));
  CHECK_THROWS_WITH(host.FunctionOf(Prefix()), Contains("the graph has 2 parameters"));
}

TEST_CASE("dimensions of one name must agree, every time") {
  Api api;
  jitc_value* x = api.Parameter({JITC_UNKNOWN_DIM});
  jitc_value* y = api.Parameter({JITC_UNKNOWN_DIM});
  jitc_graph_name_dimension(api.g, x, 0, "batch");
  jitc_graph_name_dimension(api.g, y, -1, "batch");
  jitc_value* sum = jitc_op_binary(api.g, JITC_OP_ADD, x, y);
  Check(jitc_graph_finish(api.g, &sum, 1));
  const Host host;
  const auto f = host.FunctionOf(api.graph);
  for (int i = 0; i < 2; ++i) {
    CHECK_THAT(Inputs().Add({1, 2}).Add(Floats{1}).Call(f, nullptr, 0),
               Contains("'batch' is 2 in axis 0 of parameter 0, but 1 in axis 0 of parameter 1"));
  }
  CHECK(host.Count(JITC_CACHE_PROGRAMS, JITC_STAT_ENTRIES) == 0);
  CHECK(Inputs().Add({1, 2}).Add({3, 4}).Result(f) == Floats{4, 6});
}

TEST_CASE("a bad axis or name of a dimension is refused") {
  const Api api;
  const auto [axis, name, error] = GENERATE(table<int, const char*, std::string>(
      {{1, "n", "no axis 1"}, {0, "{0}", "ASCII letters"}, {0, nullptr, "ASCII letters"}}));
  jitc_graph_name_dimension(api.g, api.Parameter({2}), axis, name);
  CHECK_THAT(Message(jitc_graph_check(api.g)), Contains(error));
}

TEST_CASE("a call must fit the function's signature") {
  const Host host;
  const auto f = host.FunctionOf(Scale(2));
  const Floats x(4);
  Floats y(4);
  const auto call = [&](const Inputs& inputs) { return inputs.Call(f, y.data(), 16); };
  CHECK_THAT(call({}), Contains("takes 1 inputs"));
  CHECK_THAT(call(Inputs().Add(JITC_I32, {4}, x.data(), 16)), Contains("array of i32"));
  CHECK_THAT(call(Inputs().Add(JITC_F32, {2, 2}, x.data(), 16)), Contains("with rank 2"));
  CHECK_THAT(call(Inputs().Add({1, 2})), Contains("dimension 0 must be 4"));
  CHECK_THAT(call(Inputs().Add(JITC_F32, {-1}, x.data(), 16)), Contains("needs a size"));
  CHECK_THAT(call(Inputs().Add(JITC_F32, {4}, x.data(), 12)), Contains("takes 16 bytes"));
}

TEST_CASE("aligned arrays get their own code, unless their shapes were specialised ahead") {
  const bool is_ahead = GENERATE(false, true);
  const Host host;
  Check(jitc_options_specialize_dimension(host.options.get(), 0, 0));
  const auto f = host.FunctionOf(Scale(2, JITC_UNKNOWN_DIM));
  const jitc_dtype dtype = JITC_F32;
  const size_t rank = 1;
  const int64_t length = 1000;
  if (is_ahead) {
    const auto executable = Make<jitc_executable>(jitc_function_specialize, f.get(), nullptr,
                                                  nullptr, &dtype, &rank, &length, 1);
    CHECK(Apply(executable, Floats(length, 1)) == Floats(length, 2));
  }
  alignas(64) float x[length + 1];
  alignas(64) float y[length + 1];
  std::ranges::fill(x, 3);
  for (const auto [from, to] : {std::pair(0, 0), {1, 0}, {0, 1}, {0, 0}}) {
    std::ranges::fill(y, 0);
    CHECK(Inputs().Add(dtype, {length}, x + from, 4 * length).Call(f, y + to, 4 * length).empty());
    CHECK(std::ranges::count(y, 6) == length);
  }
  CHECK(host.Count(JITC_CACHE_PROGRAMS, JITC_STAT_MISSES) == (is_ahead ? 1 : 2));
}

TEST_CASE("a changed graph compiles only the kernels that changed") {
  const Host host;
  const auto compile = [&](double factor) {
    const Api api;
    jitc_value* results[] = {jitc_op_unary(api.g, JITC_OP_EXP, api.Parameter({5})),
                             jitc_op_binary(api.g, JITC_OP_MULTIPLY, api.Parameter({7}),
                                            jitc_op_scalar(api.g, JITC_F32, factor))};
    Check(jitc_graph_finish(api.g, results, 2));
    host.Compile(api.graph);
  };
  for (const double factor : {2, 3, 3}) compile(factor);
  CHECK(host.Count(JITC_CACHE_PROGRAMS, JITC_STAT_HITS) == 1);
  CHECK(host.Count(JITC_CACHE_KERNELS, JITC_STAT_HITS) == 1);
  CHECK(host.Count(JITC_CACHE_KERNELS, JITC_STAT_MISSES) == 3);
  Check(jitc_context_clear_caches(host.context.get()));
  CHECK(host.Count(JITC_CACHE_KERNELS, JITC_STAT_ENTRIES) == 0);
}

TEST_CASE("eviction spares the calls that are running") {
  const Host host({}, {{JITC_CACHE_FUNCTIONS, 1}});

  Check(jitc_options_specialize_dimension(host.options.get(), 0, 0));
  const auto f = host.FunctionOf(Scale(2, JITC_UNKNOWN_DIM));
  std::atomic<int> wrong = 0;
  std::vector<std::thread> threads(4);
  for (int t = 0; t < 4; ++t) {
    threads[t] = std::thread([&, t] {
      const Floats x(20000 + t % 3, 1);
      for (int i = 0; i < 200; ++i) wrong += Inputs().Add(x).Result(f) != Floats(x.size(), 2);
    });
  }
  for (std::thread& thread : threads) thread.join();
  CHECK(wrong == 0);
  CHECK(host.Count(JITC_CACHE_FUNCTIONS, JITC_STAT_EVICTIONS) >= 2);
  CHECK(host.Count(JITC_CACHE_FUNCTIONS, JITC_STAT_ENTRIES) == 1);
}

}  // namespace
}  // namespace jitc::tool
