// Chooses among tile sizes and splits of k by an estimate of their time on an H100. The rates are
// rounded from its specification, not measured; all times are in cycles.

#include <algorithm>
#include <limits>

#include "codegen/cuda/contraction/tile_plan.h"
#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

// For one multiprocessor, in each cycle.
constexpr double kInstructions = 128;  // Of single threads.
constexpr double kPlainBytes = 512;    // Of one factor, multiplied and added.
constexpr double kTensorBytes = 2800;  // The same with mma.
constexpr double kCachedBytes = 40;    // To or from the second-level cache.

constexpr double kLoadLatency = 700;
constexpr double kLaunchTime = 5000;
constexpr double kSpillingSlowdown = 4;

constexpr int kMaxWarps = kBlockThreads / kWarpSize;
constexpr int kLargestTile = 128;
constexpr int kMaxSumBytes = 64 << 10;  // In a tile.
constexpr int kSlabBytes = 16 << 10;    // Of both factors. Shared memory holds two, with padding.
// Of a thread's 255 registers, those that sums and loads in flight may take.
constexpr double kSpareRegisters = 160;
constexpr double kFewRegisters = 48;  // The same, of 128.
constexpr int64_t kMaxPieces = 256;
// Longer sums are always split, which keeps their error small.
constexpr int64_t kMaxPieceDepth = 1 << 15;

// What it takes to get one element of a factor.
struct FactorCost {
  double instructions = 0;
  double registers = 0;  // While its loads are in flight.
};

FactorCost CostOf(const Side& side, absl::Span<const KernelBuffer> buffers) {
  // A narrow load takes a register of its own, and so may its address and its test.
  constexpr double kNarrowRegisters = 3;
  constexpr double kNarrowInstructions = 4;
  FactorCost cost{.instructions = static_cast<double>(InstructionCount({side.factor}) - 2)};
  for (const Access& load : LoadAccesses({side.factor}, buffers)) {
    cost.registers += side.has_wide_loads ? load.element_size / 4.0 : kNarrowRegisters;
    cost.instructions += side.has_wide_loads ? 0 : kNarrowInstructions;
  }
  return cost;
}

class TileChooser {
 public:
  TileChooser(const TilePlan& plan, absl::Span<const KernelBuffer> buffers)
      : plan_(plan),
        best_(plan),
        costs_{CostOf(plan.sides[0], buffers), CostOf(plan.sides[1], buffers)} {}

  TilePlan Choose() {
    auto& [rows, columns] = plan_.sides;
    for (rows.tile = kLargestTile; rows.tile >= 16; rows.tile /= 2) {
      for (columns.tile = kLargestTile; columns.tile >= 32; columns.tile /= 2) {
        if (SumBytes() > kMaxSumBytes) continue;
        for (const int depth_bytes : {64, 128}) {
          plan_.depth = depth_bytes / plan_.factor_size();
          if ((rows.tile + columns.tile) * depth_bytes <= kSlabBytes) ConsiderTile();
        }
      }
    }
    return best_;
  }

 private:
  int SumBytes() const { return plan_.sides[0].tile * plan_.sides[1].tile * plan_.sum_size(); }

  void ConsiderTile() {
    // Fewer warps read shared memory less often, which is what limits tensor cores. They also
    // leave registers for a second block with the largest tile.
    const bool has_few_warps = plan_.uses_tensor_cores || SumBytes() == kMaxSumBytes;
    ShareAmongWarps(has_few_warps ? kMaxWarps / 2 : kMaxWarps);
    if (Registers() > kSpareRegisters) ShareAmongWarps(kMaxWarps);
    const double crowding = Registers() / kSpareRegisters;
    plan_.resident_blocks =
        (Registers() <= kFewRegisters ? 2 : 1) * kBlockThreads / plan_.threads();

    const int64_t slabs = CeilDiv(PointCount(plan_.k), plan_.depth);
    const int64_t fewest = CeilDiv(PointCount(plan_.k), kMaxPieceDepth);
    const int64_t most = std::max(fewest, std::min(slabs, kMaxPieces));
    for (int64_t pieces = fewest; pieces <= most; pieces += 1 + pieces / 8) {
      plan_.pieces = CeilDiv(slabs, CeilDiv(slabs, pieces));  // So that none is empty.
      const double time = Time() * (crowding > 1 ? kSpillingSlowdown * crowding : 1);
      if (time >= least_time_) continue;
      least_time_ = time;
      best_ = plan_;
    }
  }

  void ShareAmongWarps(int most) {
    auto& [rows, columns] = plan_.sides;
    rows.warps = columns.warps = 1;
    while (rows.warps * columns.warps < most) {
      Side& longer = rows.fragments_per_warp() > columns.fragments_per_warp() ? rows : columns;
      if (longer.fragments_per_warp() == 1) return;
      longer.warps *= 2;
    }
  }

  double Registers() const {
    double registers = plan_.sums_per_thread() * plan_.sum_size() / 4.0;
    for (const int s : {0, 1}) {
      registers += costs_[s].registers * plan_.sides[s].tile * plan_.depth / plan_.threads();
    }
    return registers;
  }

  double Time() const {
    const double area = plan_.sides[0].tile * plan_.sides[1].tile;
    const int size = plan_.factor_size();
    double per_k = area * size / (plan_.uses_tensor_cores ? kTensorBytes : kPlainBytes);
    for (const int s : {0, 1}) {
      per_k += plan_.sides[s].tile * (size / kCachedBytes + costs_[s].instructions / kInstructions);
    }
    const auto slabs = static_cast<double>(plan_.slabs_per_piece());
    const double work = slabs * plan_.depth * per_k + SumBytes() / kCachedBytes;
    const int64_t turns = CeilDiv(plan_.tile_count() * plan_.pieces, kMultiprocessors);
    // Blocks that share a multiprocessor wait for their loads at the same time.
    const int resident = 2 * SumBytes() >= kMaxSumBytes ? 2 : 4;
    const double waiting = CeilDiv(turns, resident) * (slabs + 1) * kLoadLatency;
    // Waiting is mostly hidden behind work, but not all of it.
    const double time = std::max(turns * work, waiting) + std::min(turns * work, waiting) / 4;
    if (plan_.pieces == 1) return time;
    const double partial_bytes = 1.0 * plan_.result_count() * plan_.pieces * plan_.sum_size();
    return time + kLaunchTime + partial_bytes / (kCachedBytes * kMultiprocessors);
  }

  TilePlan plan_;
  TilePlan best_;
  double least_time_ = std::numeric_limits<double>::infinity();
  const std::array<FactorCost, 2> costs_;
};

}  // namespace

void ChooseTileSize(TilePlan& plan, absl::Span<const KernelBuffer> buffers) {
  plan = TileChooser(plan, buffers).Choose();
}

}  // namespace jitc::cuda
