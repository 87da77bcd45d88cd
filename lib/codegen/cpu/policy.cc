#include "codegen/cpu/policy.h"

#include <algorithm>

#include "absl/algorithm/container.h"

#include "codegen/cpu/contraction/phases.h"
#include "codegen/cpu/contraction/schedule.h"
#include "codegen/cpu/loop/schedule.h"
#include "codegen/cpu/preparation.h"
#include "codegen/cpu/scatter/phases.h"
#include "codegen/cpu/sort/phases.h"
#include "kernel/transforms/limits.h"
#include "lower/phases.h"
#include "passes/attention.h"
#include "passes/small_scatters.h"
#include "passes/strip_mine.h"
#include "runtime/cpu/hardware.h"

namespace jitc::cpu {
namespace {

// A kernel of fewer elements runs on one thread whatever its shape.
constexpr double kSerialElements = 1 << 15;
// With this many rows, threads can share a kernel evenly.
constexpr int64_t kEnoughRows = 16;
// Longer rows do not stay in the second-level cache between sweeps. A strip of columns takes a
// cache line for each element of its length.
constexpr int64_t kMaxFusedRow = 1 << 18;
constexpr int64_t kMaxFusedColumn = 512;

bool FusesRows(const RowFusion& fusion) {
  if (static_cast<double>(fusion.rows) * fusion.row_length <= kSerialElements) return true;
  if (!fusion.is_contiguous) return fusion.row_length <= kMaxFusedColumn;
  return fusion.rows >= kEnoughRows / 4 && fusion.row_length <= kMaxFusedRow;
}

// A piece is short enough to keep a sum accurate, and long enough to be a task of its own.
std::optional<ReductionSplit> SplitRows(int64_t rows, int64_t length) {
  constexpr int64_t kMinPiece = 1 << 13;
  constexpr int64_t kMaxPiece = 1 << 15;
  if (length <= 2 * (rows < kEnoughRows ? kMinPiece : kMaxPiece)) return std::nullopt;
  return ReductionSplit{.piece_size = std::clamp(length / 64, kMinPiece, kMaxPiece), .granule = 64};
}

// Walking all the way down a few columns would defeat the prefetchers, so the matrix is reduced in
// flat bands, each of which is read as a handful of streams.
std::optional<ReductionSplit> SplitColumns(int64_t columns, int64_t length) {
  constexpr int64_t kWide = 256;
  constexpr int64_t kBand = 16;
  constexpr int64_t kMaxPartialResults = 1 << 20;
  constexpr int64_t kMaxChain = 2048;  // One accumulator's error grows with this.
  int64_t band = columns >= kWide ? kBand : std::min(kMaxChain, kBand * kWide / columns * 4);
  band = std::max(band, length / std::max<int64_t>(kMaxPartialResults / columns, 1));
  band = std::min(band, kMaxChain);
  const bool is_small = static_cast<double>(columns) * length <= 16 * kSerialElements;
  if (length < 4 * band || (is_small && length <= kMaxChain)) return std::nullopt;
  return ReductionSplit{.piece_size = band, .pieces_outermost = true};
}

// Pieces cost a second pass over the input, which only threads or accuracy repay.
std::optional<int64_t> ScanPieceSize(int64_t rows, int64_t length) {
  constexpr int64_t kMinPiece = 1 << 13;
  constexpr int64_t kMaxPieces = 256;
  if (length <= (rows < kEnoughRows / 4 ? 8 * kMinPiece : kMaxFusedRow)) return std::nullopt;
  return std::max(kMinPiece, length / kMaxPieces);
}

// Whether each point of the sweep loads data of its own, rather than reusing what is in the cache.
bool StreamsItsInput(const Kernel& kernel, int64_t points) {
  return absl::c_any_of(kernel.buffers,
                        [&](const KernelBuffer& buffer) { return buffer.size >= points / 4; });
}

LoweringPolicy PolicyFor(const Target& target) {
  const auto plan_split = [target](const Kernel& kernel,
                                   const Sweep& sweep) -> std::optional<ReductionSplit> {
    constexpr int64_t kShortSweep = 64;
    constexpr int64_t kMaxSequentialSum = 4096;
    const int64_t rows = PointCount(std::get<Loop>(kernel.form).parallel);
    const int64_t length = PointCount(sweep.dims);
    if (length < kShortSweep) return std::nullopt;
    if (!SweepsDownColumns(WithinLimits(kernel), target)) return SplitRows(rows, length);
    const int64_t points =
        static_cast<int64_t>(std::min<double>(static_cast<double>(rows) * length, kMaxElements));
    if (length <= kMaxSequentialSum && !StreamsItsInput(kernel, points)) return std::nullopt;
    return SplitColumns(rows, length);
  };
  return {.fuses_rows = FusesRows,
          .is_contraction = IsWorthTiling,
          .plan_split = plan_split,
          .plan_scan_split = ScanPieceSize,
          .reads_constants_in_place = true,
          .prepares_constants = true,
          .max_local_bytes = 1 << 20,
          .launch_cost = 400};
}

}  // namespace

absl::StatusOr<Program> LowerFor(const Target& target, const GraphPtr& graph,
                                 const Signature& signature) {
  constexpr int64_t kStripBytes = 2 * kCoreCacheBytes;  // Stays in the cores' own caches.
  JITC_ASSIGN_OR_RETURN(const GraphPtr reduced,
                        ReduceSmallScatters(graph, 2 * target.features.vector_bytes));
  JITC_ASSIGN_OR_RETURN(const GraphPtr attending, FindAttention(reduced));
  JITC_ASSIGN_OR_RETURN(const GraphPtr mined, StripMineChains(attending, kStripBytes));
  Program program = Lower(mined, signature, PolicyFor(target));
  ExpandIntoPhases(program, [&](const Kernel& kernel) {
    if (std::holds_alternative<Scatter>(kernel.form)) return ScatterPhases(kernel, target);
    if (std::holds_alternative<Sort>(kernel.form)) return SortPhases(kernel);
    const auto* c = std::get_if<Contraction>(&kernel.form);
    if (c == nullptr || c->attention) return std::vector<Kernel>();
    return ContractionPhases(kernel, target);
  });
  PrepareConstants(program, target);
  return program;
}

}  // namespace jitc::cpu
