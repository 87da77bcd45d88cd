// Which products are tiled on a CPU, and how. No choice depends on the number of threads.
#pragma once

#include "codegen/cpu/target.h"
#include "kernel/kernel.h"
#include "lower/lower.h"
#include "runtime/cpu/contraction/driver.h"

namespace jitc::cpu {

// The size of the fewest equal parts of `total`, each a multiple of `granule`, within `limit`.
int64_t EvenPart(int64_t total, int64_t limit, int64_t granule);
// Keeps the dimension's limit from leaving far fewer columns than a vector has.
void FillOneVector(ExprPool& pool, Dim& dim, int lanes);

// Whether a product becomes a Contraction. The others are Loop kernels, which pack nothing.
bool IsWorthTiling(const ContractionShape& shape);

// Leaves one dimension in `n`, the best one to fill vectors with, and puts `k` in the order of the
// rhs. This may swap the operands. The dimensions get their limits, which are then assumed.
void Orient(Kernel& kernel, const Target& target);

// Whether the lhs has to be computed into an array before the micro-kernels read it.
bool NeedsStaging(const Kernel& kernel);

// Into how many pieces to cut the first dimension of `k`, so that threads can share the work.
int64_t DepthPieces(const Contraction& contraction);

// `shape` has the extents, with `k` in words. `row_stride` is that of the rhs, in bytes, if it is a
// plain matrix with contiguous rows, and otherwise not positive.
Blocking ChooseBlocking(const ContractionShape& shape, const Target& target,
                        int64_t row_stride = 0);
RhsAccess ChooseAccess(const Blocking& blocking, int64_t row_stride);
double CyclesOf(const Blocking& blocking);

bool PrefetchesLhs(const Blocking& blocking);
bool PrefetchesRhs(const Blocking& blocking);
bool PrefetchesEpilogue(const Blocking& blocking);

}  // namespace jitc::cpu
