#include "codegen/cuda/loop/plan.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"

#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

// Compile time follows the instruction count, so these bound how much a thread's code is repeated:
// where it gives wide accesses or keeps a row in registers, and where it only hides latency.
constexpr int64_t kMaxInstructions = 1536;
constexpr int64_t kMaxUnrolledInstructions = 384;
constexpr int64_t kMaxLoadedRegisters = 96;

constexpr int kPointsPerThread = 16;  // Enough to outweigh combining with the other members.
constexpr int kMaxStraightPoints = 40;
constexpr int kSmallBlock = 128;
constexpr int kLargestGroup = 512;    // Leaves each thread 128 registers.
constexpr int kCacheLineThreads = 8;  // With the widest access, these cover one.

// A launch takes about as long as a thread needs for this many points.
constexpr int64_t kMinPointsToSplit = 64;
// More would let the error of a sum grow.
constexpr int64_t kMaxSerialPoints = 2048;

class Planner {
 public:
  Planner(ExprPool& pool, Loop& loop, absl::Span<const KernelBuffer> buffers)
      : pool_(pool), loop_(loop), rows_(PointCount(loop.parallel)) {
    for (const KernelBuffer& buffer : buffers) {
      if (buffer.local) local_bytes_ += buffer.size * SizeOf(buffer.dtype);
    }
    double sectors_along_sweeps = 0;
    for (Sweep& sweep : loop.sweeps) {
      const Accesses accesses = AccessesOf(sweep, buffers);
      accesses_.insert(accesses_.end(), accesses.begin(), accesses.end());
      if (sweep.dims.empty()) continue;
      ++pass_count_;
      DimList last = {sweep.dims.back()};
      sectors_along_sweeps += MoveCheapestLast(sweep.keeps_order() ? last : sweep.dims, accesses);
      if (longest_ != nullptr && PointCount(sweep.dims) <= length_) continue;
      longest_ = &sweep;
      longest_accesses_ = accesses;
      length_ = PointCount(sweep.dims);
    }
    const double sectors_along_rows = MoveCheapestLast(loop.parallel, accesses_);
    MeasurePoint(buffers);
    const bool fills_a_sector = length_ * widest_element_ > kSectorBytes;
    along_sweeps_ = fills_a_sector && sectors_along_sweeps <= sectors_along_rows;
  }

  // The plan with the widest accesses, however few blocks it has.
  LoopPlan Widest() const { return along_sweeps_ ? AlongSweeps() : AlongRows(); }

  LoopPlan Plan() const {
    LoopPlan plan = Widest();
    HideLatency(plan);
    Spread(plan);
    FitLocals(plan);
    Unroll(plan);
    return plan;
  }

 private:
  // What one point of every sweep takes.
  void MeasurePoint(absl::Span<const KernelBuffer> buffers) {
    std::vector<const Expr*> roots;
    for (const Sweep& sweep : loop_.sweeps) {
      if (longest_ != nullptr && sweep.dims.empty()) continue;
      absl::c_copy(Roots(sweep), std::back_inserter(roots));
      for (const auto* reductions : {&sweep.reductions, &sweep.scans}) {
        for (const Reduction& r : *reductions)
          instructions_ += InstructionCount(r.combiner.results);
      }
    }
    instructions_ += InstructionCount(roots);
    for (const Access& load : LoadAccesses(roots, buffers)) {
      if (load.offset->vars == 0) continue;
      loaded_bytes_ += load.element_size;
      loaded_registers_ += CeilDiv(load.element_size, 4);
      widest_element_ = std::max(widest_element_, load.element_size);
    }
  }

  // How many points a thread's code may cover.
  int64_t PointsWithin(int64_t instructions) const {
    return std::max<int64_t>(
        1, std::min(instructions / instructions_,
                    kMaxLoadedRegisters / std::max<int64_t>(1, loaded_registers_)));
  }

  int64_t ThreadCount(const LoopPlan& plan) const {
    return CeilDiv(rows_, plan.row_lanes) * plan.group_size;
  }

  LoopPlan AlongSweeps() const {
    LoopPlan plan{.along_sweeps = true};
    plan.sweep_lanes =
        LanesFor(pool_, longest_->dims, longest_accesses_, kMaxInstructions / instructions_);
    const int64_t runs = CeilDiv(length_, plan.sweep_lanes);
    const int64_t points = std::min<int64_t>(kPointsPerThread, PointsWithin(kMaxInstructions));
    const int64_t steps = CeilDiv(points, plan.sweep_lanes);
    plan.group_size = std::max(
        PowerOfTwoFor(CeilDiv(runs, steps), pass_count_ > 1 ? kLargestGroup : kBlockThreads),
        PowerOfTwoFor(runs, plan.sweep_lanes > 1 ? kCacheLineThreads : kWarpSize));
    while (ThreadCount(plan) < kEnoughThreads &&
           plan.group_size < std::min<int64_t>(runs, kBlockThreads)) {
      plan.group_size *= 2;
    }
    plan.groups = std::max(1, kSmallBlock / plan.group_size);
    return plan;
  }

  LoopPlan AlongRows() const {
    LoopPlan plan;
    if (local_bytes_ == 0) {
      plan.row_lanes = LanesFor(pool_, loop_.parallel, accesses_, kMaxInstructions / instructions_);
    }
    const int fewest_groups = PowerOfTwoFor(CeilDiv(rows_, plan.row_lanes), kCacheLineThreads);
    while (ThreadCount(plan) < kEnoughThreads && plan.groups > fewest_groups &&
           length_ >= kPointsPerThread * plan.group_size) {
      plan.group_size *= 2;
      plan.groups /= 2;
    }
    // Members of a scan meet after every step.
    if (plan.group_size > 1 && !longest_->scans.empty()) plan.sweep_lanes = 4;
    return plan;
  }

  // Gives a thread several short rows, so that it has enough loads in flight.
  void HideLatency(LoopPlan& plan) const {
    const int64_t most =
        std::min<int64_t>(kPointsPerThread, PointsWithin(kMaxUnrolledInstructions));
    int64_t points = plan.row_lanes * CeilDiv(length_, plan.group_size);
    while (local_bytes_ == 0 && points * std::max<int64_t>(loaded_bytes_, 4) < kBytesInFlight &&
           2 * points <= most) {
      plan.repeats *= 2;
      points *= 2;
    }
  }

  // A small problem is done soonest with little work for each of many threads.
  void Spread(LoopPlan& plan) const {
    const auto has_few_blocks = [&] { return plan.BlocksFor(loop_) < kEnoughBlocks; };
    while (has_few_blocks() && plan.repeats > 1) plan.repeats /= 2;
    if (has_few_blocks() && plan.threads() > kSmallBlock && plan.groups > kCacheLineThreads) {
      plan.groups /= 2;
    }
    while (has_few_blocks() && plan.row_lanes > 1) plan.row_lanes /= 2;
    while (plan.threads() > kWarpSize && plan.groups >= 2 * rows_) plan.groups /= 2;
  }

  void FitLocals(LoopPlan& plan) const {
    while (plan.groups > 1 && plan.rows_per_block() * local_bytes_ > kMaxTileBytes / 2) {
      plan.groups /= 2;
      if (plan.threads() < kSmallBlock) plan.group_size *= 2;
    }
  }

  void Unroll(LoopPlan& plan) const {
    const int points = plan.sweep_lanes * plan.row_lanes * plan.repeats;
    const int64_t unrolled =
        std::min<int64_t>(kPointsPerThread, PointsWithin(kMaxUnrolledInstructions));
    plan.unroll = std::bit_floor<unsigned>(std::clamp<int64_t>(unrolled / points, 1, 8));
    const int64_t straight = std::min<int64_t>(kMaxStraightPoints, PointsWithin(kMaxInstructions));
    plan.most_straight_steps = std::max<int>(straight / points, 2 * plan.unroll);
  }

  ExprPool& pool_;
  const Loop& loop_;
  const int64_t rows_;
  int64_t local_bytes_ = 0;  // Of a row.
  Accesses accesses_;
  bool along_sweeps_ = false;

  int pass_count_ = 0;  // Of sweeps that have dimensions.
  const Sweep* longest_ = nullptr;
  Accesses longest_accesses_;
  int64_t length_ = 1;

  int64_t instructions_ = 0;
  int64_t loaded_bytes_ = 0;
  int64_t loaded_registers_ = 0;
  int widest_element_ = 4;
};

}  // namespace

LoopPlan PlanLoop(ExprPool& pool, Loop& loop, absl::Span<const KernelBuffer> buffers) {
  return Planner(pool, loop, buffers).Plan();
}

std::optional<Pieces> PlanPieces(ExprPool& pool, Loop loop,
                                 absl::Span<const KernelBuffer> buffers) {
  const LoopPlan plan = Planner(pool, loop, buffers).Widest();
  const int64_t length = PointCount(loop.sweeps[0].dims);
  const int64_t serial = length / plan.group_size;
  const int64_t points = serial * plan.row_lanes;
  const int64_t blocks = plan.BlocksFor(loop);
  int64_t count = CeilDiv(serial, kMaxSerialPoints);
  if (blocks < kEnoughBlocks && points >= kMinPointsToSplit) {
    count =
        std::max(count, std::min(CeilDiv(2 * kEnoughBlocks, blocks), points / kPointsPerThread));
  }
  const int64_t granule = plan.group_size * plan.sweep_lanes;
  const int64_t piece =
      std::max<int64_t>(CeilDiv(length, std::max<int64_t>(count, 1) * granule) * granule, 2);
  if (piece >= length) return std::nullopt;
  return Pieces{piece, granule, plan.along_sweeps};
}

}  // namespace jitc::cuda
