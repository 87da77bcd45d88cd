// Launching on literals, in memory that shows a stray access.
#pragma once

#include <cstdint>
#include <vector>

#include "compiler/function/function.h"
#include "graph/literal.h"
#include "runtime/executable.h"

namespace jitc {

// Where the arrays of a launch lie.
enum class Placement : uint8_t {
  kAligned,
  // No more aligned than the signature demands. True bools are not 1, and a donated input is not
  // in its result's memory.
  kMisaligned,
  // In host memory, just before a page that cannot be read.
  kAtPageEnd,
  // The same, just after one.
  kAtPageStart,
};

// Copies `inputs` to the device, launches, and copies the results back. Throws if the launch
// fails or writes outside its results. `seed` chooses how each array is misaligned.
std::vector<Literal> Launch(const Executable& executable, const std::vector<Literal>& inputs,
                            Placement placement, uint64_t seed = 0);

// The same through a function. `strides` are those of the inputs and then the results. An array is
// dense if it has none there, or if data decide its size.
std::vector<Literal> Run(const Function& function, const std::vector<Literal>& inputs,
                         Placement placement, const std::vector<Dims>& strides = {},
                         uint64_t seed = 0);

}  // namespace jitc
