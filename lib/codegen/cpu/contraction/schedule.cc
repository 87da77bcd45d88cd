#include "codegen/cpu/contraction/schedule.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/contraction/operands.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/rewrite.h"
#include "kernel/transforms/limits.h"

namespace jitc::cpu {
namespace {

using llvm::divideCeilSigned;

// A packed block and the source of the next one share a small second-level cache.
constexpr int64_t kBlockBytes = kCoreCacheBytes / 4;
// Of the partial sums that wait for the next block. The rhs is packed again for each such share.
constexpr int64_t kMaxSumsBytes = 1 << 20;
// Fewer bytes are likely to be in the second-level cache already.
constexpr int64_t kMinPrefetchedBytes = kCoreCacheBytes;
constexpr int64_t kEnoughTasks = 16;
// Fewer rows do not repay packing a block for themselves.
constexpr int64_t kTaskRows = 16 * kTileRows;

// Whether each step along k takes the lhs to another cache line that no prefetcher will have seen.
bool StridesFar(const Kernel& kernel) {
  constexpr int64_t kFarBytes = 512;
  constexpr int64_t kMinSteps = 64;
  const auto& c = std::get<Contraction>(kernel.form);
  return PointCount(c.k) >= kMinSteps && absl::c_all_of(c.k, [&](Dim dim) {
           return Distance(c.lhs, kernel, dim) * SizeOf(c.lhs->dtype) >= kFarBytes;
         });
}

// Whether the rhs, with rows this many bytes apart, is as good as packed.
bool IsCompact(const Blocking& b, int64_t row_stride) {
  return row_stride <= 2 * kCacheLineBytes || b.depth * row_stride <= kNearestCacheBytes;
}

constexpr double kScatteredVector = 10;

// To pack one vector of the rhs.
double PackingCycles(const Kernel& kernel) {
  constexpr double kTransposedVector = 3;
  const auto& c = std::get<Contraction>(kernel.form);
  if (Distance(c.rhs, kernel, c.n[0]) <= 1) return 1;
  double cycles = 0;
  for (const Expr* load : Reachable({c.rhs})) {
    if (load->kind != ExprKind::kLoad || !load->DependsOn(c.n[0].slot)) continue;
    // Neighbours along k are seen to be so only where it counts through them evenly.
    int64_t run = 1;
    for (const Dim& dim : llvm::reverse(c.k))
      run = StrideOf(load->operands[0], dim.slot) == run ? run * dim.extent : 0;
    if ((load->vars & SlotsOf(c.k)) != 0) cycles += run > 0 ? kTransposedVector : kScatteredVector;
  }
  return cycles;
}

double EstimateCycles(const Kernel& kernel, const Target& target, int natural_lanes) {
  constexpr double kStagedElement = 0.5;
  const auto& c = std::get<Contraction>(kernel.form);
  const Dim n = c.n[0];
  const auto rows = static_cast<double>(PointCount(c.m));
  const std::optional<DType> narrow = GroupedType(c, target);
  const auto depth = static_cast<double>(PointCount(c.k));
  const auto batches = static_cast<double>(PointCount(c.batch));
  const int64_t vectors = divideCeilSigned(n.extent, LanesFor(n.extent, natural_lanes));

  // Two multiply-adds a cycle, given eight independent sums.
  const double multiply =
      std::max(rows / 2, 2.0) * (vectors == 1 ? 4.0 / 3 : 1) * (narrow ? SizeOf(*narrow) / 4.0 : 1);
  const double pack = PackingCycles(kernel);
  double finish = 0;
  for (const Store& store : c.stores) {
    finish += StrideOf(store.offset, n.slot) == 1 ? 1 : kScatteredVector;
  }
  double staged = 0;
  if (const Expr* load = MainLoad(c.lhs, kernel);
      load != nullptr && (!IsStridedLoad(c.lhs, kernel) || StridesFar(kernel))) {
    staged = std::min<double>(batches * rows * depth, kernel.buffers[load->buffer()].size);
  }
  return batches * static_cast<double>(vectors) * (depth * (multiply + pack) + rows * finish) +
         staged * kStagedElement;
}

// The driver can stop early only along the outermost dimension of the depth, and columns fill a
// vector. Past its limits a contraction's tests still hold it back.
void FitLimits(ExprPool& pool, Contraction& c, int lanes) {
  for (Dim& dim : absl::MakeSpan(c.k).subspan(1)) dim.limit = nullptr;
  FillOneVector(pool, c.n[0], lanes);
}

// A single strip uses the rhs once, so it reads it as a few long streams, which the processor
// prefetches by itself. The sums stay in the nearest cache.
void BlockForStreaming(Blocking& b) {
  b.block_depth = std::min<int64_t>(kStepsPerRound, b.depth);
  b.block_columns =
      EvenPart(b.columns, kNearestCacheBytes / b.word_bytes / b.rows, b.panel_columns);
  b.task_rows = b.block_rows = b.rows;
}

void BlockForReuse(Blocking& b) {
  constexpr int64_t kMinRowBytes = 256;
  constexpr int64_t kMaxRowBytes = 2048;
  b.block_depth = std::min(EvenPart(b.depth, kMaxBlockDepth, kStepsPerRound), b.depth);

  // Threads that share columns each pack them, so blocks are narrowed before rows are divided.
  const int64_t row_tasks = b.batches * std::max<int64_t>(b.rows / kTaskRows, 1);
  const int64_t for_threads = b.columns * b.word_bytes / divideCeilSigned(kEnoughTasks, row_tasks);
  const int64_t row_bytes =
      std::clamp(std::min(kBlockBytes / b.block_depth, for_threads), kMinRowBytes, kMaxRowBytes);
  b.block_columns = EvenPart(b.columns, row_bytes / b.word_bytes, b.panel_columns);

  const int64_t blocks = b.batches * divideCeilSigned(b.columns, b.block_columns);
  const int64_t task_rows = 4 * blocks >= kEnoughTasks ? kTaskRows : b.rows / 8;
  b.task_rows = EvenPart(b.rows, std::clamp<int64_t>(task_rows, int64_t{2} * kTileRows, kTaskRows),
                         kTileRows);
  const bool keeps_sums = b.block_depth < b.depth;
  b.block_rows = keeps_sums ? EvenPart(b.rows, kMaxSumsBytes / b.sums_stride(), kTileRows) : b.rows;
}

}  // namespace

int64_t EvenPart(int64_t total, int64_t limit, int64_t granule) {
  const int64_t granules = divideCeilSigned(total, granule);
  const int64_t parts = divideCeilSigned(granules, std::max<int64_t>(limit / granule, 1));
  return divideCeilSigned(granules, parts) * granule;
}

void FillOneVector(ExprPool& pool, Dim& dim, int lanes) {
  const int64_t least = LanesFor(dim.extent, lanes);
  if (4 * CountOf(dim).min < least)
    dim.limit = least == dim.extent ? nullptr : pool.Clamp(dim.limit, {least, dim.extent});
}

bool IsWorthTiling(const ContractionShape& shape) {
  constexpr int64_t kMinSide = 4;
  constexpr int64_t kMinDepth = 8;
  constexpr double kMinMultiplications = 1 << 14;
  constexpr int64_t kMinStreamedSide = 128;
  if (SizeOf(shape.accumulator) != 4 && shape.accumulator != DType::kF64) return false;
  // A vector times a matrix needs no tile, but gains from the driver's streaming of long rows.
  if (std::min(shape.m, shape.n) < kMinSide) {
    return shape.sums_rows && std::min(std::max(shape.m, shape.n), shape.k) >= kMinStreamedSide;
  }
  // Narrow groups of a convolution share cache lines, so a loop nest that takes them side by side
  // does better than one product after another.
  if (shape.batch > 1 && shape.n < 2 * kMinSide && shape.k < 8 * kMinDepth) return false;
  return shape.k >= kMinDepth &&
         static_cast<double>(shape.m) * static_cast<double>(shape.n * shape.k) >=
             kMinMultiplications;
}

void Orient(Kernel& kernel, const Target& target) {
  FindLimits(kernel);
  Contraction original = std::get<Contraction>(kernel.form);
  const int lanes = target.features.vector_bytes / SizeOf(original.result->dtype);
  Contraction best = original;
  double least = std::numeric_limits<double>::infinity();
  for (int side = 0; side < 2 && !original.k.empty(); ++side) {
    for (const Dim& dim : original.n) {
      auto& c = kernel.form.emplace<Contraction>(original);
      c.n = {dim};
      absl::c_copy_if(original.n, std::back_inserter(c.batch),
                      [&](Dim other) { return other.slot != dim.slot; });
      absl::c_sort(c.k, [&](Dim a, Dim b) { return IsOuter(c.rhs, kernel, a, b); });
      FitLimits(*kernel.pool, c, lanes);
      Kernel limited = kernel;
      AssumeLimits(limited);
      if (const double cycles = EstimateCycles(limited, target, lanes); cycles < least) {
        std::tie(best, least) = std::pair(c, cycles);
      }
    }
    std::swap(original.m, original.n);
    std::swap(original.lhs, original.rhs);
  }
  kernel.form = std::move(best);
  AssumeLimits(kernel);
}

bool NeedsStaging(const Kernel& kernel) {
  constexpr int64_t kColumnsThatRepay = 128;
  const auto& c = std::get<Contraction>(kernel.form);
  if (!MultiplicationOf(kernel)) return true;
  // A convolution's input is no smaller for being read through windows.
  const bool has_windows =
      MainLoad(c.lhs, kernel)->operands[0]->range.size() < PointCount(c.m) * PointCount(c.k);
  return !has_windows && PointCount(c.n) >= kColumnsThatRepay && StridesFar(kernel);
}

int64_t DepthPieces(const Contraction& c) {
  const int64_t min_piece = PointCount(c.m) <= kTileRows ? 64 : 1024;
  constexpr int64_t kResultsPerTask = 4096;
  const int64_t tasks = divideCeilSigned(PointCount(Joined({c.batch, c.m, c.n})), kResultsPerTask);
  if (2 * tasks > kEnoughTasks) return 1;
  int64_t pieces = std::min(2 * kEnoughTasks / tasks, PointCount(c.k) / min_piece);
  if (c.k[0].limit != nullptr) pieces = std::min(pieces, c.k[0].extent / 2);  // It must remain.
  while (pieces > 1 && c.k[0].extent % pieces != 0) --pieces;
  return pieces < 4 ? 1 : pieces;
}

Blocking ChooseBlocking(const ContractionShape& shape, const Target& target, int64_t row_stride) {
  Blocking b{.batches = shape.batch,
             .rows = shape.m,
             .columns = shape.n,
             .depth = shape.k,
             .word_bytes = SizeOf(shape.accumulator)};
  b.lanes = target.features.vector_bytes / b.word_bytes;
  b.panel_columns = b.lanes * MaxTileVectors(target.vector_registers);
  const bool streams = b.rows <= kTileRows && row_stride > 0 && !IsCompact(b, row_stride);
  streams ? BlockForStreaming(b) : BlockForReuse(b);
  return b;
}

double CyclesOf(const Blocking& b) {
  const double vectors = static_cast<double>(b.batches * std::max<int64_t>(b.rows, 4)) *
                         divideCeilSigned(b.columns, b.lanes);
  return vectors * static_cast<double>(b.depth) / 2;
}

RhsAccess ChooseAccess(const Blocking& b, int64_t row_stride) {
  if (row_stride <= 0 || b.columns < b.lanes) return RhsAccess::kPacked;
  if (b.rows <= kTileRows || (IsCompact(b, row_stride) && b.rows <= 2 * kTaskRows))
    return RhsAccess::kInPlace;
  // Copying beforehand is slower only where there is little arithmetic to hide it behind.
  return b.rows <= kTaskRows ? RhsAccess::kCopiedInPassing : RhsAccess::kCopied;
}

// Listing the lines takes time too, which a narrow strip does not repay.
bool PrefetchesLhs(const Blocking& b) {
  return b.rows > kTileRows && b.block_columns >= 4 * b.panel_columns &&
         b.batches * b.rows * b.depth * b.word_bytes >= 4 * kMinPrefetchedBytes;
}

// The processor follows the narrowest matrices by itself, as one stream.
bool PrefetchesRhs(const Blocking& b) {
  return b.rows > kTileRows && b.columns * b.word_bytes > 2 * kCacheLineBytes &&
         b.batches * b.columns * b.depth * b.word_bytes >= 2 * kMinPrefetchedBytes;
}

bool PrefetchesEpilogue(const Blocking& b) {
  return b.block_depth >= 4 * kStepsPerRound && b.block_columns >= 4 * b.panel_columns &&
         b.batches * b.rows * b.columns * b.word_bytes >= kMinPrefetchedBytes;
}

}  // namespace jitc::cpu
