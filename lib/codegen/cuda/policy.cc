#include "codegen/cuda/policy.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/loop/plan.h"

namespace jitc::cuda {
namespace {

// One block gets through this many elements in about the time of one more launch.
constexpr int64_t kElementsPerLaunch = 1 << 14;
// Longer rows, one for each running block, no longer fit in the second-level cache.
constexpr int64_t kMaxFusedRow = 1 << 17;
// Only a few threads share a column.
constexpr int64_t kMaxFusedColumn = 512;

bool FusesRows(const RowFusion& fusion) {
  if (fusion.row_length > kMaxFusedRow) return false;
  if (fusion.is_contiguous) {
    return fusion.row_length <= kElementsPerLaunch || fusion.rows >= kMultiprocessors / 2;
  }
  return fusion.row_length <= kMaxFusedColumn ||
         fusion.rows <= kElementsPerLaunch / fusion.row_length;
}

// Otherwise tiles would be mostly empty. A loop reads a matrix times a vector just once anyway.
bool IsContraction(const ContractionShape& shape) {
  constexpr int64_t kMinSide = 4;
  constexpr int64_t kMinArea = 256;
  constexpr int64_t kMinDepth = 8;
  if (shape.accumulator == DType::kBool) return false;
  return shape.m >= kMinSide && shape.n >= kMinSide && shape.m * shape.n >= kMinArea &&
         shape.k >= kMinDepth;
}

std::optional<ReductionSplit> PlanSplit(const Kernel& kernel, const Sweep&) {
  const std::optional<Pieces> pieces =
      PlanPieces(*kernel.pool, std::get<Loop>(kernel.form), kernel.buffers);
  if (!pieces) return std::nullopt;
  return ReductionSplit{.piece_size = pieces->length,
                        .granule = pieces->granule,
                        .pieces_outermost = !pieces->along_sweeps};
}

}  // namespace

LoweringPolicy Policy() {
  return {.fuses_rows = FusesRows,
          .is_contraction = IsContraction,
          .plan_split = PlanSplit,
          .max_local_bytes = kMaxTileBytes,
          .launch_cost = 2e6};
}

}  // namespace jitc::cuda
