// Kernels of the runtime's own. With them every step is a launch, which is the one kind of graph
// node that can be updated freely, and which a caller's capture records by value.
#pragma once

#include <string>

namespace jitc::cuda {

// A module with "copy_1", "copy_4" and "copy_16", which take (to, from, size) as u64 values that
// are multiples of that many bytes. They suit any one-dimensional grid.
std::string CopyKernelsPtx();
inline constexpr int kCopyWidths[] = {16, 4, 1};

// A module with "fill_table", which takes an address and kTableEntriesPerFill u64 values, and
// stores them there. It runs as one thread.
std::string FillTableKernelPtx();
inline constexpr int kTableEntriesPerFill = 256;

}  // namespace jitc::cuda
