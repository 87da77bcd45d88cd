// Loops of small kernels are compiled whole, into one function that keeps small arrays in
// registers. A loop with a kernel that is worth threads stays a list of steps: next to such a
// kernel, walking the list costs nothing, and it takes no time to compile.
#pragma once

#include <string>
#include <vector>

#include "artifact/signature.h"
#include "codegen/cpu/kernel_emitter.h"
#include "kernel/work.h"
#include "lower/program.h"

namespace jitc::cpu {

struct NativeLoop {
  // One piece of the program's memory that the loop touches.
  struct Array {
    Address address;  // With no offset.
    int64_t size = 0;
    bool is_written = false;
    bool is_on_stack = false;  // The function works on a copy, which can become registers.
    int argument = -1;         // None for a temporary on the stack that nothing else uses.
  };

  Steps steps;  // The loop alone.
  std::vector<Array> arrays;
  int argument_count = 0;
};

// Replaces each such loop by the launch of a function; loop i has the number kernels.size() + i.
std::vector<NativeLoop> ExtractNativeLoops(Program& program, const Signature& signature);

absl::StatusOr<KernelNeeds> EmitNativeLoop(const NativeLoop& loop, absl::Span<const Kernel> kernels,
                                           const Frame& frame);

KernelWork WorkOf(const NativeLoop& loop, absl::Span<const Kernel> kernels);

// Loops with the same listing are interchangeable.
std::string ToString(const NativeLoop& loop, absl::Span<const Kernel> kernels);

// Turns the small arrays of a finished function into registers.
void PromoteArrays(llvm::Function& function);

}  // namespace jitc::cpu
