#include "runtime/cpu/execution.h"

namespace jitc::cpu {
namespace {

size_t MostArguments(const Steps& steps) {
  size_t most = 0;
  for (const Step& step : steps) {
    if (const auto* launch = std::get_if<LaunchStep>(&step)) {
      most = std::max(most, launch->arguments.size());
    } else if (const auto* call = std::get_if<CallStep>(&step)) {
      most = std::max(most, call->arguments.size());
    } else if (const auto* loop = std::get_if<WhileStep>(&step)) {
      most = std::max({most, MostArguments(loop->condition), MostArguments(loop->body)});
    } else if (const auto* choice = std::get_if<CaseStep>(&step)) {
      for (const Steps& branch : choice->branches) most = std::max(most, MostArguments(branch));
    }
  }
  return most;
}

}  // namespace

int64_t ScratchSize(const Artifact& artifact, int64_t thread_count) {
  int64_t size = 0;
  for (const CompiledKernel& kernel : artifact.kernels) {
    size = std::max(size, std::min(kernel.task_count, thread_count) * ScratchStride(kernel));
  }
  return size;
}

LaunchLayout::LaunchLayout(const Artifact& artifact, int64_t thread_count) {
  size_t arguments = MostArguments(artifact.steps);
  for (const PrepareStep& step : artifact.prepare_steps)
    arguments = std::max(arguments, step.launch.arguments.size());
  workspace_start = llvm::alignTo((kHiddenArguments + arguments) * sizeof(void*), kBufferAlignment);
  scratch_start = workspace_start + llvm::alignTo(artifact.workspace_size, kBufferAlignment);
  size = scratch_start + ScratchSize(artifact, thread_count);
}

Preparation::Preparation(const Image& image, const PrepareStep& step, ThreadPool& threads)
    : image(image),
      step(step),
      threads(threads),
      layout({.kernels = {image.artifact.kernels[step.launch.kernel]}, .prepare_steps = {step}},
             threads.thread_count()) {}

void Preparation::Run(std::byte* memory) const {
  const std::atomic<bool> is_cancelled = false;
  Execution(image, threads, layout, memory, {}, is_cancelled).Launch(step.launch);
}

}  // namespace jitc::cpu
