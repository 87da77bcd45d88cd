// Rough times, in cycles of one core, by which CPU schedules are chosen.
#pragma once

#include <cstdint>
#include <optional>

#include "codegen/features.h"
#include "kernel/kernel.h"
#include "runtime/cpu/hardware.h"

namespace jitc::cpu {

// How many elements of the kernel's prevailing type fill a vector register.
int NaturalLanes(const Kernel& kernel, const TargetFeatures& features);
// The widest vector that a dimension can fill.
int LanesFor(int64_t extent, int natural_lanes);

// The dimensions that a schedule may make the sweep's innermost.
DimList InnermostCandidates(const Sweep& sweep);

// The expressions that a sweep evaluates, with those of its combiners left out.
std::vector<const Expr*> ExprsOf(const Sweep& sweep);
// How many instructions those of `exprs` that depend on `vars` become.
int InstructionCount(ExprSpan exprs, VarSet vars = ~VarSet{0});
// How many of them take instructions for each lane: gathers, and divisions of integers.
int LaneByLaneCount(ExprSpan exprs, int vector_slot);

// An access that is scattered over the lanes of `vector_slot` can be made in blocks that are
// transposed in registers, if it is contiguous along another dimension. These give that dimension:
// one of the sweep's own, if its rows are short, or a parallel one.
std::optional<Dim> TransposedSweepDim(const Sweep& sweep, int vector_slot);
std::optional<Dim> TransposedParallelDim(const Loop& loop, int vector_slot);

// For all rows, with lanes along `vector_dim`, which is the sweep's own or a parallel one.
double SweepCycles(const Kernel& kernel, const Sweep& sweep, std::optional<Dim> vector_dim,
                   int natural_lanes);

// The bytes of all arguments, or as many as the kernel can reach.
double Footprint(const Kernel& kernel);

}  // namespace jitc::cpu
