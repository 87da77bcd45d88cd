// What a kernel does, in figures for people. No schedule depends on them.
#pragma once

#include "artifact/artifact.h"

namespace jitc {

struct Kernel;

KernelWork WorkOf(const Kernel& kernel);

}  // namespace jitc
