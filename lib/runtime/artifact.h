#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "graph/literal.h"
#include "kernel/work.h"
#include "lower/signature.h"
#include "lower/steps.h"

namespace jitc {

struct BackendOptions {
  bool fast_compile = false;
  bool deterministic_scatter = false;
  bool tf32 = false;
  bool embed_ir = false;
  std::string cuda_data_dir;  // Empty: search the usual places.
  std::string ptxas_path;     // If set, each kernel's use of resources is logged.
};

struct CompiledKernel {
  std::string symbol;
  int32_t code = 0;  // The entry of Artifact::code that defines the symbol.

  // CPU: the kernel takes bounds within [0, task_count). More than one task is worth threads.
  int64_t task_count = 1;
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
};

// A compiled program as plain data. Making one needs no device; a device loads it.
struct Artifact {
  std::string target;  // "cpu:x86-64-v3", "cuda:sm_90", "reference".
  Signature signature;
  // What it was compiled from, with static values folded in. Only "reference" has it specialised.
  GraphPtr graph;
  BackendOptions options;

  std::vector<std::string> code;  // Object files or PTX modules.
  std::vector<CompiledKernel> kernels;
  std::vector<Literal> constants;
  Steps steps;
  int64_t workspace_size = 0;

  std::string llvm_ir;  // Only if the options asked to embed it.
};

}  // namespace jitc
