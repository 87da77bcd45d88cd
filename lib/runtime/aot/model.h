// What a library that was compiled ahead of time holds, and how it calls the runtime beside it.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <vector>

#include "absl/container/fixed_array.h"

#include "artifact/artifact.h"
#include "runtime/arguments.h"
#include "runtime/cpu/abi.h"

namespace jitc::aot {

// codegen/aot/model_object.cc writes these three, so each member is one word.
struct Data {
  const char* bytes;  // Aligned to kBufferAlignment.
  size_t size;
};

// The model, compiled for one target.
struct Variant {
  const char* level;  // A CPU's, such as "x86-64-v3".
  const Data* data;   // The encoded artifact, then its blobs.
  size_t data_count;
  const cpu::KernelFunction* functions;  // For each of a CPU's kernels.
};

struct Model {
  const Variant* variants;  // The best comes first.
  size_t variant_count;
  std::atomic<void*> loaded;  // The launcher's own, and null at first.
};

// jitc_model_options, as compiler/aot/header.cc declares it. Models from different builds may meet
// in one program, so it never changes.
struct Options {
  size_t thread_count;
  void (*parallel_for)(void* user_data, size_t count, void (*task)(void*, size_t), void* task_data);
  void* user_data;
  void* workspace;
  size_t workspace_size;
  void* stream;
  int32_t device;
};

// These give null, or a message that lasts until the thread's next failure. `options` may be null.
// `arrays` has the inputs, the outputs, and then the sizes that vary.
const char* LaunchOnCpu(Model& model, const Options* options, void* const* arrays) noexcept
    asm("jitc_aot_cpu");
const char* LaunchOnCuda(Model& model, const Options* options, void* const* arrays) noexcept
    asm("jitc_aot_cuda");
// 0 if the model cannot run.
size_t WorkspaceSize(Model& model, size_t thread_count) noexcept asm("jitc_aot_workspace_size");

// The rest is what the launchers share.

// Ends a launch, with printf's text.
struct Failure {
  [[gnu::format(printf, 2, 3)]] explicit Failure(const char* format, ...);

  const char* message;
};

// Runs `work`, and gives the message of what it throws.
const char* MessageOf(const auto& work) {
  try {
    work();
    return nullptr;
  } catch (const Failure& failure) {
    return failure.message;
  } catch (const std::bad_alloc&) {
    return "out of memory";
  }
}

// Its blobs stay where they are in the program's file.
Artifact Decode(const Variant& variant);

// What one call was given. Sizes that the model does not allow are a Failure.
class Call {
 public:
  Call(const Signature& signature, void* const* arrays);
  Call(const Call&) = delete;

  const Arguments& arguments() const { return arguments_; }

 private:
  absl::FixedArray<int64_t> scalars_;
  absl::FixedArray<size_t> sizes_;
  Arguments arguments_;
};

}  // namespace jitc::aot
