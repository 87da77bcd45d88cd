// Elementwise code that reads along one dimension and writes along another. A block reads a square
// tile by rows into shared memory, and takes it from there by columns.

#include <optional>
#include <utility>
#include <vector>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "codegen/cuda/hardware.h"
#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/kernel_emitter.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/schedule.h"
#include "codegen/cuda/traffic.h"

namespace jitc::cuda {
namespace {

constexpr int kSide = kWarpSize;
constexpr int kThreads = 128;  // Eight loads each keep enough bytes in flight.
constexpr Dim kSteps{kStepSlot, kSide * kSide / kThreads};
// Along a shorter dimension, most of a tile would be empty, and the cache does as well.
constexpr int64_t kMinExtent = 12;
constexpr int64_t kMaxStraightInstructions = 64;

// One more bank in each row puts the elements of a column in different banks.
int64_t PitchOf(DType dtype) { return kSide + CeilDiv(4, SizeOf(dtype)); }

struct Transposition {
  Dim read_dim;
  Dim write_dim;
  DimList others;
  std::vector<std::pair<const Expr*, int>> tiles;  // A load, and the shared buffer that holds it.
  std::vector<Store> early_stores;                 // Those along `read_dim`.
  std::vector<Store> stores;

  Dims grid() const {
    return {PointCount(others), CeilDiv(write_dim.extent, kSide), CeilDiv(read_dim.extent, kSide)};
  }
};

// Whether `access` is much cheaper along `good` than along `bad`.
bool Prefers(const Access& access, Dim good, Dim bad) {
  return access.offset->DependsOn(good.slot) &&
         2 * SectorsAlong({access}, good) < SectorsAlong({access}, bad);
}

class TransposeEmitter {
 public:
  TransposeEmitter(KernelEmitter& e, const Transposition& plan)
      : e_(e),
        pool_(e.pool()),
        plan_(plan),
        tile_(pool_.Delinearize(e.block(), plan.grid())),
        lane_(pool_.Mod(e.thread(), kSide)) {}

  void Emit() {
    ForEachLine([&](const Expr* line) { return Read(line); });
    EmitBarrier(e_.builder());
    ForEachLine([&](const Expr* line) { return Write(line); });
  }

 private:
  // Each warp takes every fourth line of the tile.
  void ForEachLine(absl::FunctionRef<std::vector<Store>(const Expr*)> stores_of) {
    const auto line = [&](const Expr* step) {
      return pool_.Affine({step, pool_.FloorDiv(e_.thread(), kSide)}, {kThreads / kSide, 1});
    };
    const Sweep any_line{.stores = stores_of(line(VarOf(pool_, kSteps)))};
    if (InstructionCount(Roots(any_line)) > kMaxStraightInstructions) {
      return e_.Repeat(kSteps, {}, [&] { e_.StoreAll(any_line.stores); });
    }
    std::vector<Store> stores;
    for (int step = 0; step < kSteps.extent; ++step) {
      absl::c_copy(stores_of(line(pool_.Index(step))), std::back_inserter(stores));
    }
    e_.StoreAll(stores);
  }

  Point PointOf(const Expr* row, const Expr* column) const {
    const auto along = [&](Dim dim, const Expr* tile, const Expr* within) {
      return PointAt(pool_, {dim}, pool_.Affine({tile, within}, {kSide, 1}));
    };
    return Joined(pool_, PointAt(pool_, plan_.others, tile_[0]),
                  Joined(pool_, along(plan_.write_dim, tile_[1], row),
                         along(plan_.read_dim, tile_[2], column)));
  }

  const Expr* TileOffset(DType dtype, const Expr* row, const Expr* column) const {
    return pool_.Affine({row, column}, {PitchOf(dtype), 1});
  }

  std::vector<Store> Read(const Expr* row) const {
    const Point point = PointOf(row, lane_);
    Rewriter at = At(pool_, point);
    std::vector<Store> stores;
    stores.reserve(plan_.tiles.size() + plan_.early_stores.size());
    for (const auto& [load, buffer] : plan_.tiles) {
      stores.push_back({buffer, TileOffset(load->dtype, row, lane_), at(load)});
    }
    for (const Store& store : plan_.early_stores) stores.push_back(At(pool_, at, point, store));
    return stores;
  }

  std::vector<Store> Write(const Expr* column) const {
    Rewriter from_tiles(pool_, [&](Rewriter&, const Expr& expr) -> const Expr* {
      for (const auto& [load, buffer] : plan_.tiles) {
        if (load != &expr) continue;
        return pool_.Load(expr.dtype, buffer, TileOffset(expr.dtype, lane_, column),
                          /*changes=*/true);
      }
      return nullptr;
    });
    Sweep sweep{.stores = plan_.stores};
    MapExprs(sweep, [&](const Expr* expr) { return from_tiles(expr); });
    const Point point = PointOf(lane_, column);
    Rewriter at = At(pool_, point);
    for (Store& store : sweep.stores) store = At(pool_, at, point, store);
    return sweep.stores;
  }

  KernelEmitter& e_;
  ExprPool& pool_;
  const Transposition& plan_;
  const ExprList tile_;
  const Expr* lane_;
};

Access AccessOf(const Schedule& schedule, const Store& store) {
  return {store.offset, SizeOf(schedule.buffers()[store.buffer].dtype)};
}

// The dimension that suits the first store, and the one that suits what that one does not.
std::optional<Transposition> ChooseDims(const Schedule& schedule, const Loop& loop) {
  Transposition plan{.others = loop.parallel};
  const Sweep& sweep = loop.sweeps[0];
  MoveCheapestLast(plan.others, {AccessOf(schedule, sweep.stores[0])});
  plan.write_dim = plan.others.back();
  plan.others.pop_back();

  Accesses strided = AccessesOf(sweep, schedule.buffers());
  std::erase_if(strided, [&](const Access& access) {
    return TypicalStride(access.offset, plan.write_dim.slot) * access.element_size < kSectorBytes;
  });
  DimList candidates = plan.others;
  MoveCheapestLast(candidates, strided);
  plan.read_dim = candidates.back();
  llvm::erase_if(plan.others, [&](Dim dim) { return dim.slot == plan.read_dim.slot; });

  const bool gains = absl::c_any_of(strided, [&](const Access& access) {
    return Prefers(access, plan.read_dim, plan.write_dim);
  });
  if (!gains || std::min(plan.read_dim.extent, plan.write_dim.extent) < kMinExtent) return {};
  return plan;
}

}  // namespace

bool ScheduleTranspose(Schedule& schedule, const Loop& loop) {
  const Sweep& sweep = loop.sweeps[0];
  const bool is_elementwise =
      loop.sweeps.size() == 1 && sweep.dims.empty() && sweep.scans.empty() && !sweep.stores.empty();
  if (!is_elementwise || loop.parallel.size() < 2) return false;
  std::optional<Transposition> plan = ChooseDims(schedule, loop);
  if (!plan) return false;

  // An early store could overwrite what is still to be read.
  const bool is_in_place = !ChangingInputs(loop, schedule.buffers()).empty();
  for (const Store& store : sweep.stores) {
    const bool is_early =
        !is_in_place && Prefers(AccessOf(schedule, store), plan->read_dim, plan->write_dim);
    (is_early ? plan->early_stores : plan->stores).push_back(store);
  }
  int64_t bytes = 0;
  for (const GuardedLoad& load : LoadsOf(Roots(Sweep{.stores = plan->stores}))) {
    const DType dtype = load.load->dtype;
    if (!Prefers({load.offset(), SizeOf(dtype)}, plan->read_dim, plan->write_dim)) continue;
    if ((bytes += kSide * PitchOf(dtype) * SizeOf(dtype)) > kMaxTileBytes) break;
    plan->tiles.emplace_back(load.value, schedule.AddShared(dtype, kSide * PitchOf(dtype)));
  }
  schedule.launches.push_back({"transpose", Product(plan->grid()), kThreads,
                               [plan](KernelEmitter& e) { TransposeEmitter(e, *plan).Emit(); }});
  return true;
}

}  // namespace jitc::cuda
