// Times matrix products and convolutions beside OpenBLAS and oneDNN, and fails if jitc's results
// differ or it misses a target.
//
//   versus_libraries [FILTER]    runs the cases whose name contains FILTER
//
// The contenders take turns on the same arrays, and each is credited with its fastest call. oneDNN
// convolves in the layouts that it prefers, with its weights reordered beforehand; jitc is given
// NHWC and HWIO parameters.

#include <cblas.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <dnnl.hpp>
#include <functional>
#include <limits>
#include <memory>
#include <random>
#include <stdexcept>
#include <string>
#include <thread>
#include <vector>

#include "fmt/format.h"
#include "fmt/ranges.h"

#include "jitc/jitc.h"

// Debian's oneDNN takes its threads from GNU OpenMP.
extern "C" void omp_set_num_threads(int count);  // NOLINT(readability-identifier-naming)

namespace {

using Call = std::function<void()>;
using Clock = std::chrono::steady_clock;

void Check(jitc_error* error) {
  if (error != nullptr) throw std::runtime_error(jitc_error_message(error));
}

// Makes an object of the C API, given its constructor's other arguments.
template <typename T, typename Constructor, typename... Arguments>
std::shared_ptr<T> Make(void (*release)(T*), Constructor constructor, Arguments... arguments) {
  T* object = nullptr;
  Check(constructor(arguments..., &object));
  return {object, release};
}

class Machine {
 public:
  // NOLINTNEXTLINE(bugprone-random-generator-seed): runs are to be repeatable.
  explicit Machine(int threads) {
    const auto options = Make(jitc_context_options_release, jitc_context_options_create);
    Check(jitc_context_options_set_thread_count(options.get(), threads));
    const auto context = Make(jitc_context_release, jitc_context_create, options.get());
    device_ = Make(jitc_device_release, jitc_device_open, context.get(), "cpu");
    openblas_set_num_threads(threads);
    omp_set_num_threads(threads);
  }

  // Random, and alive as long as the machine.
  template <typename T>
  T* NewArray(int64_t size) {
    buffers_.push_back(
        Make(jitc_buffer_release, jitc_buffer_create, device_.get(), size * sizeof(T)));
    T* data = static_cast<T*>(jitc_buffer_data(buffers_.back().get()));
    std::generate_n(data, size, [&] { return std::uniform_real_distribution<T>(-1, 1)(random_); });
    return data;
  }

  // `op` takes %a and %b, which are the first two arrays, and its result goes to the third.
  Call Compile(const std::string& op, const std::array<std::string, 3>& types) const {
    const std::string text = fmt::format(
        "func.func @main(%a: {1}, %b: {2}) -> {3} {{ %c = {0} : ({1}, {2}) -> {3} return %c : {3} "
        "}}",
        op, types[0], types[1], types[2]);
    const auto graph = Make(jitc_graph_release, jitc_graph_parse, text.data(), text.size(), "case");
    const auto executable =
        Make(jitc_executable_release, jitc_graph_compile, graph.get(), device_.get(), nullptr);
    std::array<void*, 3> data{};
    std::array<size_t, 3> sizes{};
    for (int i = 0; i < 3; ++i) {
      data[i] = jitc_buffer_data(buffers_[i].get());
      sizes[i] = jitc_buffer_size(buffers_[i].get());
    }
    return [=] {
      Check(jitc_executable_launch(executable.get(), nullptr, data.data(), sizes.data(), 2,
                                   &data[2], &sizes[2], 1));
    };
  }

 private:
  std::shared_ptr<jitc_device> device_;
  std::vector<std::shared_ptr<jitc_buffer>> buffers_;
  std::minstd_rand random_;
};

// Prints each contender's GFLOP/s. Returns the first one's speed over the best of the others.
double Race(const std::string& name, double flops, const std::vector<Call>& contenders) {
  using std::chrono_literals::operator""ms;
  std::vector<double> speeds(contenders.size());
  for (int round = 0; round < 5; ++round) {
    for (size_t i = 0; i < contenders.size(); ++i) {
      std::this_thread::sleep_for(30ms);  // Until the last one's threads have stopped spinning.
      for (const auto end = Clock::now() + 30ms; Clock::now() < end;) {
        const auto start = Clock::now();
        contenders[i]();
        const std::chrono::duration<double, std::nano> taken = Clock::now() - start;
        speeds[i] = std::max(speeds[i], flops / taken.count());
      }
    }
  }
  const double ratio = speeds[0] / *std::max_element(speeds.begin() + 1, speeds.end());
  fmt::print("{:42} {:5.2f} {:8.1f}\n", name, ratio, fmt::join(speeds, " "));
  return ratio;
}

template <typename T>
void RequireClose(const T* actual, const T* expected, int64_t size, int64_t depth) {
  const T tolerance = 8 * std::numeric_limits<T>::epsilon() * static_cast<T>(depth);
  const auto is_close = [&](T a, T b) { return std::abs(a - b) <= tolerance; };
  if (!std::equal(actual, actual + size, expected, is_close)) {
    throw std::runtime_error("the results differ");
  }
}

struct Gemm {
  int m, n, k;
};

template <typename T>
double RaceGemm(const std::string& name, Gemm shape, int threads) {
  constexpr bool kIsSingle = std::is_same_v<T, float>;
  const int m = shape.m, n = shape.n, k = shape.k;
  Machine machine(threads);
  const T* a = machine.NewArray<T>(int64_t{m} * k);
  const T* b = machine.NewArray<T>(int64_t{k} * n);
  const T* ours = machine.NewArray<T>(int64_t{m} * n);
  T* theirs = machine.NewArray<T>(int64_t{m} * n);
  const auto type = [](int rows, int columns) {
    return fmt::format("tensor<{}x{}xf{}>", rows, columns, 8 * sizeof(T));
  };
  std::vector<Call> contenders = {
      machine.Compile("stablehlo.dot_general %a, %b, contracting_dims = [1] x [0]",
                      {type(m, k), type(k, n), type(m, n)})};
  const auto add_blas = [&](auto* gemm) {
    contenders.push_back([=] {
      gemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, a, k, b, n, 0, theirs, n);
    });
  };
  if constexpr (kIsSingle) {
    add_blas(cblas_sgemm);
    contenders.push_back([=] { dnnl::sgemm('N', 'N', m, n, k, 1, a, k, b, n, 0, theirs, n); });
  } else {
    add_blas(cblas_dgemm);  // oneDNN has no f64.
  }
  const double ratio = Race(name, 2.0 * m * n * k, contenders);
  RequireClose(ours, theirs, int64_t{m} * n, k);
  return ratio;
}

// Of one square image, padded by half a window.
struct Convolution {
  int64_t side, inputs, outputs, window, stride;
};

double RaceConvolution(const std::string& name, Convolution shape, int threads) {
  using dnnl::memory;
  using Tag = memory::format_tag;
  const auto [side, inputs, outputs, window, stride] = shape;
  const int64_t pad = window / 2;
  const int64_t out = side / stride;
  const int64_t depth = window * window * inputs;
  Machine machine(threads);
  auto* image = machine.NewArray<float>(side * side * inputs);
  auto* weights = machine.NewArray<float>(depth * outputs);
  const auto* ours = machine.NewArray<float>(out * out * outputs);
  auto* theirs = machine.NewArray<float>(out * out * outputs);
  const Call jitc = machine.Compile(
      fmt::format(
          "stablehlo.convolution(%a, %b) dim_numbers = [b, 0, 1, f]x[0, 1, i, o]->[b, 0, 1, f], "
          "window = {{stride = [{0}, {0}], pad = [[{1}, {1}], [{1}, {1}]]}} "
          "{{batch_group_count = 1 : i64, feature_group_count = 1 : i64}}",
          stride, pad),
      {fmt::format("tensor<1x{0}x{0}x{1}xf32>", side, inputs),
       fmt::format("tensor<{0}x{0}x{1}x{2}xf32>", window, inputs, outputs),
       fmt::format("tensor<1x{0}x{0}x{1}xf32>", out, outputs)});

  const dnnl::engine engine(dnnl::engine::kind::cpu, 0);
  dnnl::stream stream(engine);
  const memory::dims dims[] = {
      {1, inputs, side, side}, {outputs, inputs, window, window}, {1, outputs, out, out}};
  const auto layout = [&](int i, Tag tag) {
    return memory::desc(dims[i], memory::data_type::f32, tag);
  };
  const dnnl::convolution_forward::primitive_desc plan({dnnl::prop_kind::forward_inference,
                                                        dnnl::algorithm::convolution_direct,
                                                        layout(0, Tag::any),
                                                        layout(1, Tag::any),
                                                        layout(2, Tag::any),
                                                        {stride, stride},
                                                        {pad, pad},
                                                        {pad, pad}},
                                                       engine);
  const auto reorder = [&](memory from, memory to) {
    dnnl::reorder(from, to).execute(stream, from, to);
    stream.wait();
    return to;
  };
  const std::unordered_map<int, memory> arguments = {
      {DNNL_ARG_SRC, reorder({layout(0, Tag::nhwc), engine, image}, {plan.src_desc(), engine})},
      {DNNL_ARG_WEIGHTS,
       reorder({layout(1, Tag::hwio), engine, weights}, {plan.weights_desc(), engine})},
      {DNNL_ARG_DST, {plan.dst_desc(), engine}}};
  const dnnl::convolution_forward primitive(plan);
  const Call onednn = [&] {
    primitive.execute(stream, arguments);
    stream.wait();
  };
  const double ratio =
      Race(name, 2.0 * static_cast<double>(out * out * outputs * depth), {jitc, onednn});
  reorder(arguments.at(DNNL_ARG_DST), {layout(2, Tag::nhwc), engine, theirs});
  RequireClose(ours, theirs, out * out * outputs, depth);
  return ratio;
}

class Scoreboard {
 public:
  explicit Scoreboard(std::string filter) : filter_(std::move(filter)) {}

  void RaceGemms(const std::vector<Gemm>& shapes) {
    for (const Gemm& shape : shapes) {
      const std::string size = fmt::format("{}x{}x{}", shape.m, shape.n, shape.k);
      Add("gemm f32 " + size, RaceGemm<float>, shape);
      Add("gemm f64 " + size, RaceGemm<double>, shape);
    }
  }

  void RaceConvolutions(const std::vector<Convolution>& shapes) {
    for (const Convolution& c : shapes) {
      Add(fmt::format("conv {0}x{0} {1}->{2} {3}x{3}/{4}", c.side, c.inputs, c.outputs, c.window,
                      c.stride),
          RaceConvolution, c);
    }
  }

  // Judges the races since the last call.
  bool Judge(const char* group, double min_each, double min_mean) {
    if (ratios_.empty()) return true;
    double logs = 0;
    for (const double ratio : ratios_) logs += std::log(ratio);
    const double mean = std::exp(logs / static_cast<double>(ratios_.size()));
    const double worst = *std::min_element(ratios_.begin(), ratios_.end());
    const bool passes = worst >= min_each && mean >= min_mean;
    fmt::print("{} {}: geometric mean {:.2f}, worst {:.2f}\n\n", passes ? "PASS" : "FAIL", group,
               mean, worst);
    ratios_.clear();
    return passes;
  }

 private:
  template <typename Shape>
  void Add(const std::string& name, double (*race)(const std::string&, Shape, int), Shape shape) {
    for (const int threads : {1, 2}) {
      const std::string label = fmt::format("{} threads={}", name, threads);
      if (label.find(filter_) != std::string::npos) ratios_.push_back(race(label, shape, threads));
    }
  }

  std::string filter_;
  std::vector<double> ratios_;
};

bool RaceAll(const std::string& filter) {
  Scoreboard board(filter);
  fmt::print("{:42} ratio  GFLOP/s: jitc, OpenBLAS ({}; not for conv), oneDNN\n", "",
             openblas_get_corename());
  board.RaceGemms({{512, 512, 512}, {1024, 1024, 1024}, {2048, 2048, 2048}});
  bool passes = board.Judge("large products", 0.95, 0);
  board.RaceGemms({{8, 8, 8},
                   {32, 32, 32},
                   {64, 64, 64},
                   {127, 129, 131},
                   {517, 1003, 389},
                   {1, 2048, 2048},
                   {2048, 1, 2048},
                   {4, 2048, 2048},
                   {16, 1024, 1024},
                   {64, 3072, 768},
                   {4096, 16, 256},
                   {1000, 1000, 10},
                   {24, 24, 16384}});
  passes &= board.Judge("small, skinny and odd products", 0, 1);
  board.RaceConvolutions({{224, 3, 64, 7, 2},
                          {56, 64, 64, 3, 1},
                          {56, 64, 128, 3, 2},
                          {56, 64, 128, 1, 2},
                          {28, 128, 128, 3, 1},
                          {28, 128, 256, 3, 2},
                          {28, 128, 256, 1, 2},
                          {14, 256, 256, 3, 1},
                          {14, 256, 512, 3, 2},
                          {14, 256, 512, 1, 2},
                          {7, 512, 512, 3, 1}});
  return board.Judge("ResNet-18's convolutions", 0.85, 0) && passes;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return RaceAll(argc > 1 ? argv[1] : "") ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
