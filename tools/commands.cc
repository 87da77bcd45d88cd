#include "tools/commands.h"

#include <algorithm>
#include <chrono>
#include <vector>

#include "llvm/Support/JSON.h"

#include "tools/elements.h"
#include "tools/files.h"
#include "tools/profile.h"

namespace jitc::tool {
namespace {

using Clock = std::chrono::steady_clock;
using std::chrono::milliseconds;

constexpr int kCompileCount = 3;
constexpr milliseconds kWarmUpTime(30);
constexpr milliseconds kMeasuringTime(300);
constexpr size_t kMinLaunchCount = 5;
constexpr size_t kMaxProfiledLaunchCount = 1000;

// `ir` may be null, here and below.
void PrintResults(const jitc_graph* graph, const std::vector<Array>& results, const char* ir,
                  llvm::raw_ostream& out) {
  for (size_t i = 0; i < results.size(); ++i) {
    const ArrayType& type = results[i].type();
    const std::string name = jitc_graph_result_name(graph, i);
    out << "out" << i << (name.empty() ? "" : " (" + name + ")") << ": " << type.ToString() << '\n';
    results[i].Inspect([&](const char* data) { PrintElements(type, data, out); });
    out << '\n';
  }
  if (ir != nullptr) out << ir;
}

void WriteResults(const std::vector<Array>& results, const char* ir, const std::string& path) {
  OutputFolder folder(path);
  for (size_t i = 0; i < results.size(); ++i) {
    results[i].Inspect([&](const char* data) {
      folder.Write(fmt::format("out{}.npy", i),
                   [&](llvm::raw_ostream& out) { WriteNpy(results[i].type(), data, out); });
    });
  }
  if (ir != nullptr) folder.Write("embedded.ll", [&](llvm::raw_ostream& out) { out << ir; });
  folder.Commit();
}

template <typename Unit>
double Median(std::vector<Clock::duration> samples) {
  const auto middle = samples.begin() + samples.size() / 2;
  std::nth_element(samples.begin(), middle, samples.end());
  return std::chrono::duration<double, Unit>(*middle).count();
}

std::vector<Clock::duration> TimeLaunches(Launcher& launcher, milliseconds least_time,
                                          size_t least_count) {
  std::vector<Clock::duration> samples;
  const Clock::time_point deadline = Clock::now() + least_time;
  for (Clock::time_point end; end < deadline || samples.size() < least_count;) {
    const Clock::time_point start = Clock::now();
    launcher.Launch();
    end = Clock::now();
    samples.push_back(end - start);
  }
  return samples;
}

}  // namespace

void Run(const Job& job, llvm::raw_ostream& out) {
  const Owned<jitc_device> device = job.OpenDevice();
  const std::vector<Array> results = job.Run(device.get());
  Owned<jitc_executable> executable;
  if (job.flags.embed_ir) executable = job.Compile(job.graph.get(), device.get());
  const char* ir = executable != nullptr ? jitc_executable_embedded_ir(executable.get()) : nullptr;
  if (job.flags.output_dir.empty()) {
    PrintResults(job.graph.get(), results, ir, out);
  } else {
    WriteResults(results, ir, job.flags.output_dir);
  }
}

void Bench(const Job& job, llvm::raw_ostream& out) {
  const Owned<jitc_device> device = job.OpenDevice();
  Owned<jitc_executable> executable;
  std::vector<Clock::duration> compiles;
  for (int i = 0; i < kCompileCount; ++i) {
    executable.reset();
    const Clock::time_point start = Clock::now();
    executable = job.Compile(job.Parse().get(), device.get());
    compiles.push_back(Clock::now() - start);
  }
  Launcher launcher(device.get(), executable.get(), job.inputs);
  TimeLaunches(launcher, kWarmUpTime, 1);
  const std::vector<Clock::duration> launches =
      TimeLaunches(launcher, kMeasuringTime, kMinLaunchCount);
  std::vector<KernelTime> kernel_times;
  if (job.flags.profile)
    kernel_times = TimeKernels(launcher, std::min(launches.size(), kMaxProfiledLaunchCount));

  const double compile_ms = Median<std::milli>(compiles);
  const double run_us = Median<std::micro>(launches);
  const char* target = jitc_executable_target(executable.get());
  const size_t threads = jitc_context_thread_count(job.context.get());
  const size_t kernels = jitc_executable_kernel_count(executable.get());
  const size_t workspace = jitc_executable_workspace_size(executable.get());
  if (job.flags.json) {
    llvm::json::Object report{{"compile_ms", compile_ms},    {"run_us", run_us},
                              {"launches", launches.size()}, {"target", target},
                              {"threads", threads},          {"kernels", kernels},
                              {"workspace_bytes", workspace}};
    if (job.flags.profile) report["profile"] = KernelTimesAsJson(kernel_times);
    out << llvm::json::Value(std::move(report)) << '\n';
    return;
  }
  out << fmt::format("target     {} ({})\n", target, jitc_device_description(device.get()))
      << fmt::format("threads    {}\nkernels    {}\nworkspace  {} bytes\n", threads, kernels,
                     workspace)
      << fmt::format("compile    {:.2f} ms (median of {})\n", compile_ms, compiles.size())
      << fmt::format("run        {:.3f} us (median of {})\n", run_us, launches.size());
  if (job.flags.profile) PrintKernelTimes(kernel_times, out);
}

void PrintIr(const Job& job, llvm::raw_ostream& out) {
  const auto bytes = Make<jitc_bytes>(jitc_graph_export, job.graph.get(), job.context.get(),
                                      job.flags.target.c_str(), job.options.get(), job.flags.stage,
                                      job.flags.format);
  out.write(jitc_bytes_data(bytes.get()), jitc_bytes_size(bytes.get()));
}

void CompileAhead(const Job& job) {
  Check(jitc_graph_compile_ahead(job.graph.get(), job.context.get(), job.flags.target.c_str(),
                                 job.options.get(), job.flags.name.c_str(),
                                 job.flags.output_dir.c_str()));
}

}  // namespace jitc::tool
