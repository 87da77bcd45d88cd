// Sorts that become other kernels, and what they share with the emitter.
#pragma once

#include <vector>

#include "kernel/kernel.h"

namespace jitc::cpu {

// Whether so few elements are kept that finding them is most of the work.
inline bool IsTopK(const Sort& sort) { return 8 * sort.keep <= sort.along.extent; }

// How many threads can share a row that is sorted by its keys.
int64_t PartCount(const Sort& sort);

// Whether to store an input before sorting, rather than evaluate it again in sorted order.
bool IsWorthKeeping(const Sort& sort, const Expr* input);

// The kernels that do the work of the Sort `kernel`, or none if it stays as it is. Very short rows
// become a network. A few long ones first have their keys stored, once for all the threads that
// then sort a range of them each, so that the memory for a sort does not grow with the threads.
std::vector<Kernel> SortPhases(const Kernel& kernel);

}  // namespace jitc::cpu
