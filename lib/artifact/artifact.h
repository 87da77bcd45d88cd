#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "artifact/constant.h"
#include "artifact/fields.h"
#include "artifact/signature.h"
#include "artifact/steps.h"

namespace jitc {

// What one run of a kernel does, for people. 0 stands for a figure that is not known.
struct KernelWork {
  std::string name;         // As exports have it: "kernel_3". WorkOf leaves it empty.
  std::string description;  // "contraction m=128 n=64 k=32"
  double bytes = 0;         // Each element that is read counts once, as does each that is written.
  double flops = 0;         // An FMA counts two; any other op on floats, even a sine, one.

  JITC_FIELDS(name, description, bytes, flops)
};

struct CompiledKernel {
  std::string symbol;
  int32_t code = 0;  // The entry of Artifact::code that defines the symbol.

  // CPU: the kernel takes bounds within [0, task_count). More than one task is worth threads.
  int64_t task_count = 1;
  // If not 0, sizes decide how many tasks there are (runtime/cpu/abi.h), and threads are worth it
  // from this many on.
  int64_t min_shared_tasks = 0;
  int64_t scratch_bytes = 0;  // Of each running task: its row's temporaries, or its packed panels.
  KernelWork work;            // For profiles.

  // GPU.
  std::array<uint32_t, 3> grid = {1, 1, 1};
  std::array<uint32_t, 3> block = {1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
  // If set, the kernel's one parameter is the device address of a table of its arguments.
  bool takes_argument_table = false;
  // `symbol` may assume that the caller's arrays are 16-byte aligned. If it does, this is a kernel
  // in the same code, with the same grid and arguments, that does not.
  std::string unaligned_symbol;

  JITC_FIELDS(symbol, code, task_count, min_shared_tasks, scratch_bytes, work, grid, block,
              dynamic_shared_bytes, takes_argument_table, unaligned_symbol)
};

// What an artifact was compiled from. Only the compiler can look inside.
struct Source;

// A compiled program as plain data. Making one needs no device; a device loads it.
struct Artifact {
  std::string target;  // "cpu:x86-64-v3", "cuda:sm_90", "reference".
  Signature signature;

  std::vector<std::string> code;  // Object files or PTX modules.
  std::vector<CompiledKernel> kernels;
  std::vector<Constant> constants;
  std::vector<PrepareStep> prepare_steps;
  Steps steps;
  int64_t workspace_size = 0;

  std::string llvm_ir;                   // Only if the options asked to embed it.
  std::shared_ptr<const Source> source;  // The codec leaves it out.

  bool is_for_cuda() const { return target.starts_with("cuda"); }
  // "x86-64-v3" or "sm_90"
  std::string_view architecture() const {
    return std::string_view(target).substr(target.find(':') + 1);
  }

  JITC_FIELDS(target, signature, code, kernels, constants, prepare_steps, steps, workspace_size,
              llvm_ir, source)
};

}  // namespace jitc
