#include "codegen/cpu/loop/schedule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <optional>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "codegen/cpu/loop/block_scales.h"
#include "codegen/cpu/loop/cost_model.h"
#include "kernel/transforms/limits.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc::cpu {
namespace {

// Unrolling stops at about this many instructions in a loop's body: each takes time to compile.
constexpr int kMaxUnrolledInstructions = 600;
constexpr double kMinTaskCycles = 6'000;
constexpr double kBriefCycles = 20'000;
constexpr int64_t kMaxTasks = 256;
// Past this, what a kernel writes first has left the cache by the time it ends.
constexpr double kMinStreamingBytes = 1.5 * kSharedCacheBytes;
// A transposing task reads this many rows of its source side by side, each for a run of elements.
constexpr double kTransposedStreams = 32;
constexpr double kMinTransposedRun = 64;

struct Vectorization {
  std::optional<Dim> rows;                 // The parallel dimension in the lanes, if any.
  std::vector<std::optional<Dim>> sweeps;  // Otherwise each sweep's own.
  double cycles = 0;
};

// Whether the rows along `dim` have sweeps of one length, so that they can run side by side.
bool HasAlikeRows(const Loop& loop, Dim dim) {
  return absl::c_none_of(loop.sweeps, [&](const Sweep& sweep) {
    return (SlotsInLimits(sweep.dims) & VarBit(dim.slot)) != 0;
  });
}

// A row in a lane of its own has one accumulator, whose rounding error grows with the row.
bool HasLongFloatReduction(const Loop& loop) {
  constexpr int64_t kMaxTermsPerLane = 4096;
  return absl::c_any_of(loop.sweeps, [](const Sweep& sweep) {
    return PointCount(sweep.dims) > kMaxTermsPerLane &&
           absl::c_any_of(sweep.reductions, [](const Reduction& reduction) {
             return IsFloat(reduction.inputs[0]->dtype);
           });
  });
}

Vectorization ChooseVectorDims(const Kernel& kernel, int lanes, bool may_use_rows = true) {
  const Loop& loop = std::get<Loop>(kernel.form);
  Vectorization best;
  for (const Sweep& sweep : loop.sweeps) {
    std::optional<Dim>& chosen = best.sweeps.emplace_back();
    double least = SweepCycles(kernel, sweep, std::nullopt, lanes);
    for (const Dim& dim : InnermostCandidates(sweep)) {
      const double cycles = SweepCycles(kernel, sweep, dim, lanes);
      if (cycles <= least) std::tie(chosen, least) = std::pair(dim, cycles);
    }
    best.cycles += least;
  }
  if (!may_use_rows) return best;
  for (const Dim& dim : loop.parallel) {
    if (!HasAlikeRows(loop, dim)) continue;
    // Such code is long, and in a brief kernel never saves the time that it takes to compile.
    if (best.cycles < kBriefCycles && LaneByLaneCount(Reachable(Roots(loop)), dim.slot) > 0)
      continue;
    double cycles = 0;
    for (const Sweep& sweep : loop.sweeps) cycles += SweepCycles(kernel, sweep, dim, lanes);
    // Of two that are nearly equal, the inner one has the better locality.
    if (cycles <= best.cycles * (best.rows ? 1.1 : 1)) {
      best = {dim, std::vector<std::optional<Dim>>(loop.sweeps.size()), cycles};
    }
  }
  return best;
}

void MoveLast(DimList& dims, Dim dim) {
  const auto at = absl::c_find_if(dims, [&](const Dim& other) { return other.slot == dim.slot; });
  std::rotate(at, at + 1, dims.end());
}

// Interior padding and repetition divide the innermost index by a small number. With that number
// as a dimension of its own, the accesses become regular.
void SplitPeriodicDim(Kernel& kernel) {
  const Loop& loop = std::get<Loop>(kernel.form);
  if (loop.parallel.empty()) return;
  const Dim innermost = loop.parallel.back();
  if (innermost.limit != nullptr) return;
  for (const Expr* expr : Reachable(Roots(loop))) {
    if (expr->kind != ExprKind::kFloorDiv && expr->kind != ExprKind::kMod) continue;
    const int64_t period = expr->ints[0];
    if (period > kMaxUnrolledExtent || innermost.extent < 8 * period) continue;
    if (std::abs(StrideOf(expr->operands[0], innermost.slot).value_or(0)) != 1) continue;
    return SplitParallelDim(kernel, static_cast<int>(loop.parallel.size()) - 1, period);
  }
}

// A short dimension is no use as a loop: unrolled, its accesses combine into whole vectors and
// what its points have in common is computed once.
void UnrollShortDims(Kernel& kernel) {
  // Stores multiply even where their values are shared, and LLVM orders them in quadratic time.
  constexpr int64_t kMaxStores = 128;
  const Loop& loop = std::get<Loop>(kernel.form);
  for (int d = static_cast<int>(loop.parallel.size()) - 1; d >= 0 && loop.parallel.size() > 1;
       --d) {
    const Dim dim = loop.parallel[d];
    int64_t stores = 0;
    for (const Sweep& sweep : loop.sweeps) stores += std::ssize(sweep.stores);
    if (dim.extent > kMaxUnrolledExtent || stores * dim.extent > kMaxStores) continue;
    if (dim.limit != nullptr || !HasAlikeRows(loop, dim)) continue;
    const std::vector<const Expr*> exprs = Reachable(Roots(loop));
    const int repeated = InstructionCount(exprs, VarBit(dim.slot) | kDependsOnState);
    const bool shares_work = 2 * repeated < InstructionCount(exprs);
    const bool is_innermost = d + 1 == loop.parallel.size();
    if ((is_innermost || shares_work) && repeated * dim.extent <= kMaxUnrolledInstructions) {
      UnrollParallelDim(kernel, d);
    }
  }
}

// How many vectors to process at once. Short bodies need it to hide the loop, reductions to hide
// their combiners' latency, and long chains of arithmetic to overlap with each other.
int Copies(const Sweep& sweep, int slot, VarSet varying, double cycles, const Target& target) {
  constexpr int kShortBody = 8;
  constexpr double kLongRunCycles = 200'000;  // Only these repay compiling much more code.
  constexpr int kShuffledAccess = 12;
  const auto shuffling = [&](const Expr* offset) {
    return std::abs(StrideOf(offset, slot).value_or(2)) > 1 ? kShuffledAccess : 0;
  };
  const std::vector<const Expr*> exprs = ExprsOf(sweep);
  int instructions = InstructionCount(exprs, varying);
  for (const Store& store : sweep.stores) instructions += 1 + shuffling(store.offset);
  for (const Expr* expr : exprs) {
    if (expr->kind == ExprKind::kLoad) instructions += shuffling(expr->operands[0]);
  }
  if (target.fast_compile) return instructions <= kShortBody && !sweep.reductions.empty() ? 4 : 1;
  // Such a loop is bound by its shuffles already, and they are slow to compile.
  const bool is_shuffled = instructions > InstructionCount(exprs, varying) + 2 * kShuffledAccess;
  const int budget =
      cycles >= kLongRunCycles ? kMaxUnrolledInstructions : kMaxUnrolledInstructions / 4;
  int copies = instructions <= kShortBody || (cycles >= kLongRunCycles && !is_shuffled) ? 4 : 2;
  while (copies > 1 && copies * instructions > budget) copies /= 2;
  int accumulators = 0;
  for (const Reduction& reduction : sweep.reductions) accumulators += reduction.inits.size();
  while (copies > 1 && 2 * copies * accumulators > target.vector_registers) copies /= 2;
  return copies;
}

// How many columns to transpose at once: `wanted`, unless so many copies are too much code.
Pace BlockPace(Dim dim, int vector_slot, int wanted, ExprSpan exprs) {
  constexpr int kLaneByLaneInstructions = 40;
  const int instructions = InstructionCount(exprs, VarBit(dim.slot)) +
                           kLaneByLaneInstructions * LaneByLaneCount(exprs, vector_slot);
  int copies = LanesFor(dim.extent, wanted);
  while (copies > 1 && copies * instructions > kMaxUnrolledInstructions / 2) copies /= 2;
  return {.copies = copies, .is_block = true};
}

// Short rows that lie along memory get into the lanes a few columns at a time. Returns whether any
// sweep works so.
bool TurnRows(Loop& loop, Dim rows, int block, LoopSchedule& schedule) {
  bool turns = false;
  for (size_t s = 0; s < loop.sweeps.size(); ++s) {
    Sweep& sweep = loop.sweeps[s];
    const std::optional<Dim> dim = TransposedSweepDim(sweep, rows.slot);
    if (!dim) continue;
    MoveLast(sweep.dims, *dim);
    turns = true;
    schedule.sweep_paces[s] = BlockPace(*dim, rows.slot, std::min(block, 4), ExprsOf(sweep));
  }
  // Sweeps over local buffers need their chains from somewhere too.
  for (size_t s = 0; turns && s < loop.sweeps.size(); ++s) {
    const Sweep& sweep = loop.sweeps[s];
    if (sweep.dims.empty() || schedule.sweep_paces[s].is_block) continue;
    schedule.sweep_paces[s] = BlockPace(sweep.dims.back(), rows.slot, 2, ExprsOf(sweep));
  }
  return turns;
}

// The innermost parallel dimension whose rows all load the same vectors in a short reducing sweep,
// as those of a matrix product do.
std::optional<Dim> FindSharingDim(const Loop& loop, const Vectorization& vectors) {
  constexpr int kMaxInstructions = 24;
  const Sweep& sweep = loop.sweeps.front();
  const std::optional<Dim> vector_dim = vectors.rows ? vectors.rows : vectors.sweeps.front();
  if (!vector_dim || sweep.reductions.size() != 1 || !sweep.stores.empty()) return std::nullopt;
  if (InstructionCount(Reachable(Roots(loop))) > 4 * kMaxInstructions) return std::nullopt;
  const std::vector<const Expr*> exprs = ExprsOf(sweep);
  if (InstructionCount(exprs) > kMaxInstructions) return std::nullopt;
  for (auto dim = loop.parallel.rbegin(); dim != loop.parallel.rend(); ++dim) {
    const auto is_shared = [&](const Expr* expr) {
      return expr->kind == ExprKind::kLoad && expr->DependsOn(vector_dim->slot) &&
             (expr->vars & SlotsOf(sweep.dims)) != 0 && !expr->DependsOn(dim->slot);
    };
    if (absl::c_any_of(exprs, is_shared)) return *dim;
  }
  return std::nullopt;
}

// Rows that fill only a vector or two are too few chains to hide a combiner's latency. Another
// parallel dimension can supply more.
std::optional<Dim> FindDimForMoreChains(const Loop& loop, const Vectorization& vectors, int lanes) {
  constexpr int kMaxInstructions = 16;
  if (!vectors.rows || loop.sweeps.front().dims.empty()) return std::nullopt;
  if (Pace{lanes, 4}.FittedTo(vectors.rows->extent, /*overlaps=*/true).copies == 4) {
    return std::nullopt;
  }
  if (InstructionCount(Reachable(Roots(loop))) > kMaxInstructions) return std::nullopt;
  for (auto dim = loop.parallel.rbegin(); dim != loop.parallel.rend(); ++dim) {
    if (dim->slot != vectors.rows->slot) return *dim;
  }
  return std::nullopt;
}

// Tasks are boxes, as thick in the inner dimensions as a task's worth of work allows.
void ChooseTiles(const DimList& parallel, bool is_transposing, LoopSchedule& schedule) {
  for (const Dim& dim : parallel) schedule.tiles.push_back(dim.extent);
  const double task_cycles = schedule.cycles < kMinParallelCycles
                                 ? schedule.cycles
                                 : std::max(kMinTaskCycles, schedule.cycles / kMaxTasks);
  double room = task_cycles / schedule.cycles * static_cast<double>(PointCount(parallel));
  if (schedule.cycles < kMinParallelCycles) return;
  for (int d = static_cast<int>(parallel.size()) - 1; d >= 0; --d) {
    const int64_t extent = parallel[d].extent;
    double wanted = std::max(room, 1.0);
    if (is_transposing && d + 2 >= parallel.size()) {
      const double streams =
          extent <= 2 * kTransposedStreams ? static_cast<double>(extent) : kTransposedStreams;
      wanted = d + 1 == parallel.size() ? streams : std::max(wanted, kMinTransposedRun);
    }
    // Equal tiles of whole steps.
    const int64_t count = std::max<int64_t>(std::llround(static_cast<double>(extent) / wanted), 1);
    const int64_t tile = llvm::alignTo(llvm::divideCeil(extent, count), schedule.paces[d].step());
    schedule.tiles[d] = std::min(tile, extent);
    schedule.task_count *= llvm::divideCeilSigned(extent, tile);
    room /= static_cast<double>(schedule.tiles[d]);
  }
}

// Streaming only works for whole cache lines, so it needs long runs of contiguous stores.
std::vector<bool> ChooseStreaming(const Kernel& kernel, bool is_transposing) {
  constexpr int64_t kMinRunBytes = 16 * kCacheLineBytes;
  std::vector<bool> streaming(kernel.buffers.size());
  const Loop& loop = std::get<Loop>(kernel.form);
  for (const Sweep& sweep : loop.sweeps) {
    const DimList& dims = sweep.dims.empty() ? loop.parallel : sweep.dims;
    for (const Store& store : sweep.stores) {
      const KernelBuffer& buffer = kernel.buffers[store.buffer];
      if (dims.empty() || buffer.local || buffer.aliased) continue;
      const int64_t run = dims.back().extent * SizeOf(buffer.dtype);
      const bool fills_lines = buffer.alignment >= kCacheLineBytes && run % kCacheLineBytes == 0;
      streaming[store.buffer] = StrideOf(store.offset, dims.back().slot) == 1 &&
                                16 * buffer.size * SizeOf(buffer.dtype) >= Footprint(kernel) &&
                                (fills_lines || (run >= kMinRunBytes && !is_transposing));
    }
  }
  return streaming;
}

// A few vectors are best done all at once. Their positions are then constants, so that a loop
// around the kernel can keep them in registers.
void WriteOutShortRows(const Loop& loop, LoopSchedule& schedule) {
  constexpr int64_t kMaxVectors = 6;
  if (loop.parallel.size() != 1 || !schedule.has_rows_in_lanes() || schedule.task_count > 1) return;
  Pace& pace = schedule.paces.back();
  const int64_t extent = loop.parallel.back().extent;
  const int64_t steps = extent / pace.lanes + std::popcount<uint64_t>(extent % pace.lanes);
  const bool has_rest = extent % pace.lanes != 0;
  if (loop.parallel.back().limit != nullptr) return;
  if (steps > kMaxVectors || (has_rest && !loop.sweeps.front().dims.empty())) return;
  if (steps * InstructionCount(Reachable(Roots(loop))) > kMaxUnrolledInstructions / 3) return;
  pace.copies = static_cast<int>(extent / pace.lanes);
  schedule.avoids_overlap = true;
}

std::optional<Prefetch> ChoosePrefetch(const Kernel& kernel, const LoopSchedule& schedule) {
  constexpr double kMinBytes = 2 * kCoreCacheBytes;
  const Loop& loop = std::get<Loop>(kernel.form);
  if (loop.parallel.empty() || Footprint(kernel) < kMinBytes) return std::nullopt;
  const int row_slot = loop.parallel.back().slot;
  if (schedule.has_rows_in_lanes()) {
    // A walk down columns is more streams than the processor follows by itself.
    constexpr int kVectorsAhead = 8;
    constexpr int64_t kFewStreams = 9;
    if (PointCount(loop.sweeps.front().dims) <= kFewStreams) return std::nullopt;
    return Prefetch{0, row_slot, row_slot, kVectorsAhead * schedule.paces.back().lanes};
  }
  // Only the first sweep over a row waits for memory. The longest of the others can have the next
  // row fetched meanwhile.
  std::optional<Prefetch> prefetch;
  int longest = 12;  // Instructions; a shorter sweep has no time to spare.
  for (size_t s = 1; s < loop.sweeps.size(); ++s) {
    const DimList& dims = loop.sweeps[s].dims;
    const int instructions = InstructionCount(ExprsOf(loop.sweeps[s]), SlotsOf(dims));
    if (instructions < longest) continue;
    longest = instructions;
    prefetch = Prefetch{s, dims.back().slot, row_slot, 1};
  }
  return prefetch;
}

// Rows that are read side by side are too short for the processor to follow. Even a small matrix
// may come from memory, as one of a model's many does.
Prefetch PrefetchOfNextRows(const Loop& loop, const LoopSchedule& schedule) {
  return {0, loop.sweeps[0].dims.back().slot, loop.parallel.back().slot,
          schedule.paces.back().copies, kNearestCacheBytes};
}

}  // namespace

Pace Pace::FittedTo(int64_t size, bool overlaps) const {
  Pace pace{LanesFor(size, lanes), copies, is_block};
  const auto waste = [&] { return overlaps ? llvm::mod(-size, pace.step()) : 0; };
  while (pace.copies > 1 && (pace.step() > size || waste() > size / 8 + pace.lanes - 1)) {
    pace.copies /= 2;
  }
  return pace;
}

bool SweepsDownColumns(const Kernel& kernel, const Target& target) {
  const auto rows = ChooseVectorDims(kernel, NaturalLanes(kernel, target.features)).rows;
  return rows && !TransposedSweepDim(std::get<Loop>(kernel.form).sweeps.front(), rows->slot);
}

LoopSchedule ScheduleLoop(Kernel& kernel, const Target& target) {
  SplitPeriodicDim(kernel);
  UnrollShortDims(kernel);
  Loop& loop = std::get<Loop>(kernel.form);
  const int lanes = NaturalLanes(kernel, target.features);
  const Vectorization vectors = ChooseVectorDims(kernel, lanes, !HasLongFloatReduction(loop));
  LoopSchedule schedule{.paces = std::vector<Pace>(loop.parallel.size()),
                        .cycles = vectors.cycles + Footprint(kernel) / kBytesPerCycle};
  // A transpose takes at least as many rows as one block of shuffles turns round.
  const int block = lanes * 16 / target.features.vector_bytes;
  schedule.sweep_paces.resize(loop.sweeps.size());
  const bool turns_rows = vectors.rows && TurnRows(loop, *vectors.rows, block, schedule);

  const std::optional<Dim> transposed =
      vectors.rows && !turns_rows ? TransposedParallelDim(loop, vectors.rows->slot) : std::nullopt;
  const std::optional<Dim> sharing = transposed ? std::nullopt : FindSharingDim(loop, vectors);
  std::optional<Dim> jammed = transposed ? transposed : sharing;
  if (!jammed && !turns_rows) jammed = FindDimForMoreChains(loop, vectors, lanes);
  if (jammed && !HasAlikeRows(loop, *jammed)) jammed.reset();
  if (jammed) {
    MoveLast(loop.parallel, *jammed);
    schedule.paces.back() = transposed ? BlockPace(*jammed, vectors.rows->slot, std::max(8, block),
                                                   Reachable(Roots(loop)))
                                       : Pace{.copies = LanesFor(jammed->extent, 4)};
  }
  if (vectors.rows) {
    MoveLast(loop.parallel, *vectors.rows);
    std::rotate(schedule.paces.begin(), schedule.paces.begin() + 1, schedule.paces.end());
    Pace& pace = schedule.paces.back();
    pace = {LanesFor(vectors.rows->extent, lanes), turns_rows ? 1 : jammed ? 2 : 4};
    for (const Sweep& sweep : loop.sweeps) {
      const VarSet varying = VarBit(vectors.rows->slot) | kDependsOnState;
      pace.copies =
          std::min(pace.copies, Copies(sweep, vectors.rows->slot, varying, vectors.cycles, target));
    }
  }
  for (size_t s = 0; s < loop.sweeps.size(); ++s) {
    const std::optional<Dim> dim = vectors.sweeps[s];
    if (!dim) continue;
    Sweep& sweep = loop.sweeps[s];
    Pace& pace = schedule.sweep_paces[s];
    MoveLast(sweep.dims, *dim);
    pace.lanes = LanesFor(dim->extent, lanes);
    if (sweep.scans.empty())
      pace.copies = Copies(sweep, dim->slot, VarBit(dim->slot), vectors.cycles, target);
    if (jammed) pace.copies = std::min(pace.copies, 2);
    // Several accumulators must be combined at the end, which a short row does not repay.
    while (pace.copies > 1 && !sweep.reductions.empty() &&
           4 * pace.step() > PointCount(sweep.dims)) {
      pace.copies /= 2;
    }
  }
  if (!jammed && !turns_rows) schedule.prefetch = ChoosePrefetch(kernel, schedule);
  if (jammed && sharing && !vectors.rows) {
    schedule.prefetch = PrefetchOfNextRows(loop, schedule);
    if (WidenScalesFirst(kernel)) {
      schedule.sweep_paces.insert(schedule.sweep_paces.begin(),
                                  {LanesFor(loop.sweeps[0].dims[0].extent, lanes)});
      ++schedule.prefetch->sweep;
    }
  }
  ChooseTiles(loop.parallel, transposed.has_value(), schedule);
  if (!jammed) WriteOutShortRows(loop, schedule);
  // The lines that a transpose writes are too scattered to be prefetched, so it streams sooner.
  const double streaming_share = kMinStreamingBytes / (transposed ? 1.5 : 1) / Footprint(kernel);
  schedule.streaming = streaming_share <= 1 ? ChooseStreaming(kernel, transposed.has_value())
                                            : std::vector<bool>(kernel.buffers.size());
  if (streaming_share <= 1 &&
      absl::c_any_of(loop.parallel, [](Dim dim) { return dim.limit != nullptr; })) {
    schedule.min_streaming_rows = std::llround(streaming_share * PointCount(loop.parallel));
  }
  return schedule;
}

}  // namespace jitc::cpu
