// Kernels that only call a routine of runtime/cpu/linear_algebra.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "artifact/artifact.h"
#include "codegen/cpu/kernel_emitter.h"
#include "lower/program.h"
#include "runtime/cpu/linear_algebra/routine.h"

namespace jitc::cpu {

struct RoutineKernel {
  RoutinePlan plan;
  KernelWork work;
  std::string listing;  // Kernels with the same are interchangeable.
};

// Replaces the calls that CallRoutines made by launches. The kernel of each is `first_number` plus
// its place in the result.
std::vector<RoutineKernel> ExtractRoutines(Program& program, int32_t first_number);

KernelNeeds EmitRoutine(const RoutinePlan& plan, const Frame& frame);

}  // namespace jitc::cpu
