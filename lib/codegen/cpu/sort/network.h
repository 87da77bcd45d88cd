// Sorts very short rows by a fixed sequence of exchanges, so that many rows share a vector.
#pragma once

#include <optional>

#include "kernel/kernel.h"

namespace jitc::cpu {

// One Loop kernel that does the work of the Sort `kernel`, or none if it would be too long.
std::optional<Kernel> AsSortingNetwork(const Kernel& kernel);

}  // namespace jitc::cpu
