// Shared memory holds two slabs: while a block multiplies one, the loads for the other are in
// flight. At the end it holds the sums instead, so that the epilogue is a short loop whose accesses
// are wide and coalesced.

#include "codegen/cuda/contraction/tile_emitter.h"

#include <algorithm>
#include <numeric>
#include <vector>

#include "llvm/IR/IntrinsicsNVPTX.h"

#include "codegen/cuda/contraction/warp_product.h"
#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/points.h"
#include "codegen/cuda/traffic.h"
#include "codegen/op_emitter.h"

namespace jitc::cuda {
namespace {

// Blocks that run together cover this many rows of tiles, and so share both factors in the cache.
constexpr int64_t kTileRowsTogether = 8;

const WarpProduct& ProductOf(const TilePlan& plan) {
  return plan.uses_tensor_cores ? kTensorCoreProduct : kRegisterProduct;
}

// The sums go through shared memory some rows at a time.
struct SumRows {
  explicit SumRows(const TilePlan& plan)
      : pitch((plan.sides[1].tile + ProductOf(plan).row_padding) * plan.sum_size()),
        count(plan.sides[0].tile) {
    while (count * pitch > kMaxTileBytes) count /= 2;
  }

  int pitch;  // In bytes.
  int count;
};

// Zero padding and the end of k make one test, so that a plain load stays one predicated load.
const Expr* ZeroUnless(ExprPool& pool, const Expr* test, const Expr* value) {
  const Expr* zero = pool.Bits(value->dtype, 0);
  if (value->Is(Op::kSelect) && value->operands[2] == zero) {
    return pool.Select(pool.And(test, value->operands[0]), value->operands[1], zero);
  }
  return pool.Select(test, value, zero);
}

class TileEmitter {
 public:
  TileEmitter(KernelEmitter& e, const TilePlan& plan, int shared)
      : e_(e),
        b_(e.builder()),
        pool_(e.pool()),
        plan_(plan),
        product_(ProductOf(plan)),
        shared_(shared),
        slabs_{Slab(pool_, plan, 0), Slab(pool_, plan, 1)},
        lane_(pool_.Mod(e.thread(), kWarpSize)),
        warp_(pool_.Delinearize(pool_.FloorDiv(e.thread(), kWarpSize),
                                {plan.sides[0].warps, plan.sides[1].warps})) {
    const int64_t rows = plan.sides[0].tile_count();
    const int64_t together = std::gcd(rows, kTileRowsTogether);
    const ExprList digits =
        pool_.Delinearize(e.block(), {plan.pieces, PointCount(plan.batch), rows / together,
                                      plan.sides[1].tile_count(), together});
    piece_ = digits[0];
    batch_ = PointAt(pool_, plan.batch, digits[1]);
    batch_.values.emplace_back(kPieceSlot, piece_);
    tile_ = {pool_.Affine({digits[2], digits[4]}, {together, 1}), digits[3]};
    is_needed_ = AnyWithinLimits(pool_, plan.batch, digits[1], 1);
    for (const int s : {0, 1}) {
      const Side& side = plan.sides[s];
      is_needed_ =
          pool_.And(is_needed_,
                    AnyWithinLimits(pool_, side.dims, pool_.Scale(tile_[s], side.tile), side.tile));
    }
  }

  void Emit() {
    e_.If(is_needed_, [&] {
      llvm::Value* zero = e_.Evaluate(pool_.Bits(plan_.result->dtype, 0));
      Variables sums(b_, IrValues(plan_.sums_per_thread(), zero));
      SumOverSlabs(sums);
      Finish(sums.Get());
    });
  }

 private:
  struct Packet {
    int side;
    const Expr* exists;    // A small slab has fewer packets than the block has threads.
    llvm::Value* address;  // In the first of the two slabs.
    ExprList values;
  };

  // A constant part stays apart, to become the immediate of the access.
  llvm::Value* SharedAddress(const Expr* offset) {
    const int64_t constant = AffineView(offset).constant;
    llvm::Value* base = e_.AddressAt(shared_, e_.Evaluate(pool_.Shift(offset, -constant)));
    return BytesPast(b_, base, constant);
  }

  llvm::Value* SlabAddress(int s, SlabIndex index) {
    return SharedAddress(pool_.Shift(slabs_[s].Offset(index), s * slabs_[0].bytes()));
  }

  void StoreRun(IrValueSpan values, llvm::Value* address) {
    llvm::Type* type = llvm::FixedVectorType::get(values[0]->getType(), values.size());
    llvm::Value* run = llvm::PoisonValue::get(type);
    for (size_t i = 0; i < values.size(); ++i) run = b_.CreateInsertElement(run, values[i], i);
    b_.CreateAlignedStore(run, address, llvm::Align(type->getPrimitiveSizeInBits() / 8));
  }

  // Point `lane` of the run of `lanes` that starts at `x` in the tile.
  Point PointOnSide(int s, const Expr* x, int lanes, int lane) const {
    const Expr* start = pool_.Affine({tile_[s], x}, {plan_.sides[s].tile, 1});
    return PointAt(pool_, plan_.sides[s].dims, pool_.FloorDiv(start, lanes), lanes, lane);
  }

  Packet PacketOf(int s, const Expr* number, const Expr* step) {
    const Slab& slab = slabs_[s];
    const SlabIndex start = slab.StartOfPacket(pool_.Mod(number, slab.packet_count()));
    Packet packet{s, pool_.InRange(number, {0, slab.packet_count() - 1}), SlabAddress(s, start)};
    const int64_t slabs = plan_.slabs_per_piece();
    const Expr* is_wanted = pool_.And(packet.exists, pool_.InRange(step, {0, slabs - 1}));
    // Where slabs divide k, this one clamp is all that the addresses need.
    const Expr* fetched = pool_.Clamp(step, {0, slabs - 1});
    const Expr* k = pool_.Affine({piece_, fetched, start.k}, {slabs * plan_.depth, plan_.depth, 1});
    const int depth = slab.packet_depth();
    for (int i = 0; i < slab.packet_width(); ++i) {
      const Point across = Joined(pool_, batch_, PointOnSide(s, start.x, slab.packet_width(), i));
      for (int j = 0; j < depth; ++j) {
        const Point along = PointAt(pool_, plan_.k, pool_.FloorDiv(k, depth), depth, j);
        const Expr* value = At(pool_, Joined(pool_, across, along))(plan_.sides[s].factor);
        packet.values.push_back(ZeroUnless(pool_, pool_.And(is_wanted, along.is_inside), value));
      }
    }
    return packet;
  }

  void StorePacket(const Packet& packet, llvm::Value* stage) {
    const Slab& slab = slabs_[packet.side];
    IrValues values = e_.Evaluate(packet.values);
    if (plan_.uses_tensor_cores && packet.values[0]->dtype == DType::kF32) {
      // mma would truncate.
      for (llvm::Value*& x : values) x = b_.CreateIntrinsic(llvm::Intrinsic::nvvm_f2tf32_rna, {x});
    }
    llvm::Value* address = b_.CreatePtrAdd(packet.address, stage);
    EmitIf(b_, e_.Evaluate(packet.exists), [&] {
      if (slab.HoldsPacketsWhole()) return StoreRun(values, address);
      for (int k = 0; k < slab.packet_depth(); ++k) {
        b_.CreateStore(values[k], BytesPast(b_, address, slab.Offset(0, k)));
      }
    });
  }

  // Runs `work` while the loads of `values` are in flight.
  void LoadDuring(ExprSpan values, absl::FunctionRef<void()> work) {
    e_.Load(values);
    // Taking a wide load apart would wait for it.
    std::vector<llvm::Instruction*> unpacking;
    for (const GuardedLoad& load : LoadsOf(values)) {
      if (!load.value->DependsOn(kStepSlot)) continue;
      auto* lane = llvm::dyn_cast<llvm::ExtractElementInst>(e_.Evaluate(load.value));
      if (lane != nullptr && lane->use_empty()) unpacking.push_back(lane);
    }
    work();
    for (llvm::Instruction* lane : unpacking) {
      lane->moveBefore(*b_.GetInsertBlock(), b_.GetInsertPoint());
    }
  }

  // Step i fetches slab i and multiplies the one before, so the code for each is there only once.
  void SumOverSlabs(Variables& sums) {
    Dim steps{kStepSlot, plan_.slabs_per_piece() + 1};
    if (const Expr* slabs = RunsWithinLimit(pool_, plan_.k, plan_.depth)) {
      steps.limit = pool_.Affine({slabs, piece_}, {1, -plan_.slabs_per_piece()}, 1);
    }
    const Expr* step = VarOf(pool_, steps);
    std::vector<Packet> packets;
    ExprList values;
    std::array<llvm::Value*, 2> reads;
    for (const int s : {0, 1}) {
      for (int first = 0; first < slabs_[s].packet_count(); first += plan_.threads()) {
        packets.push_back(PacketOf(s, pool_.Shift(e_.thread(), first), step));
        values.insert(values.end(), packets.back().values.begin(), packets.back().values.end());
      }
      const auto [x, k] = product_.first_read(pool_, plan_, slabs_[s], s, lane_);
      reads[s] = SlabAddress(s, {FromFirstFragment(s, x), k});
    }
    const int bytes = slabs_[0].bytes() + slabs_[1].bytes();
    const Expr* filling = pool_.Mod(step, 2);
    e_.Repeat(steps, values, [&] {
      LoadDuring(values, [&] {
        e_.If(pool_.InRange(step, {1, steps.extent}), [&] {
          llvm::Value* full = e_.Evaluate(pool_.Scale(filling, -bytes, bytes));
          product_.accumulate(b_, plan_, slabs_,
                              {b_.CreatePtrAdd(reads[0], full), b_.CreatePtrAdd(reads[1], full)},
                              sums);
        });
      });
      llvm::Value* stage = e_.Evaluate(pool_.Scale(filling, bytes));
      for (const Packet& packet : packets) StorePacket(packet, stage);
      EmitBarrier(b_);
    });
  }

  // The place in the tile of `x` in the warp's first fragment.
  const Expr* FromFirstFragment(int s, const Expr* x) const {
    return pool_.Affine({warp_[s], x}, {plan_.sides[s].fragment.length, 1});
  }

  // Puts those of the thread's sums in shared memory that are in `rows` from `first_row` on.
  void ShareSums(const IrValues& sums, const SumRows& rows, int first_row) {
    const auto own = [&, runs = product_.first_run(pool_, lane_)](int s) {
      return FromFirstFragment(s, pool_.Scale(runs[s], plan_.sides[s].fragment.run));
    };
    llvm::Value* first =
        SharedAddress(pool_.Affine({own(0), own(1)}, {rows.pitch, plan_.sum_size()}));
    const Side& columns = plan_.sides[1];
    const int width = columns.sums_per_thread();
    for (int i = 0; i < plan_.sums_per_thread(); i += columns.fragment.run) {
      const int row = plan_.sides[0].PositionOfSum(i / width) - first_row;
      if (row < 0 || row >= rows.count) continue;
      const int offset = row * rows.pitch + columns.PositionOfSum(i % width) * plan_.sum_size();
      StoreRun({&sums[i], static_cast<size_t>(columns.fragment.run)}, BytesPast(b_, first, offset));
    }
  }

  // The epilogue of `lanes` sums, from `column` on, of the row that `address` points into.
  void StoreResults(const Expr* row, const Expr* column, int lanes, llvm::Value* address) {
    const DType dtype = plan_.result->dtype;
    llvm::Value* run = b_.CreateAlignedLoad(RegisterType(b_.getContext(), dtype, lanes), address,
                                            llvm::Align(lanes * plan_.sum_size()));
    const Point on_row = Joined(pool_, batch_, PointOnSide(0, row, 1, 0));
    std::vector<Store> stores;
    for (int lane = 0; lane < lanes; ++lane) {
      const Expr* sum = pool_.Symbol(dtype, lane, {row, column});
      e_.Define(sum, lanes == 1 ? run : b_.CreateExtractElement(run, lane));
      const Point point = Joined(pool_, on_row, PointOnSide(1, column, lanes, lane));
      Rewriter at = At(pool_, point);
      Rewriter with_sum(pool_, [&](Rewriter&, const Expr& expr) -> const Expr* {
        return &expr == plan_.result ? sum : nullptr;
      });
      Sweep epilogue{.stores = plan_.stores};
      MapExprs(epilogue, [&](const Expr* expr) { return with_sum(expr); });
      for (const Store& store : epilogue.stores) stores.push_back(At(pool_, at, point, store));
    }
    e_.StoreAll(stores);
  }

  void Finish(const IrValues& sums) {
    const SumRows rows(plan_);
    const Side& columns = plan_.sides[1];
    const int lanes =
        LanesFor(pool_, columns.dims, AccessesOf({.stores = plan_.stores}, e_.buffers()),
                 kWidestAccess / plan_.sum_size());
    const int runs_per_row = columns.tile / lanes;
    const Dim passes{kStepSlot, plan_.sides[0].tile / rows.count};
    const Dim steps{kInnerStepSlot, rows.count * runs_per_row / plan_.threads()};
    const Expr* pass = VarOf(pool_, passes);
    const Expr* run = pool_.Affine({VarOf(pool_, steps), e_.thread()}, {plan_.threads(), 1});
    const Expr* row = pool_.FloorDiv(run, runs_per_row);
    const Expr* column = pool_.Scale(pool_.Mod(run, runs_per_row), lanes);
    e_.Repeat(passes, {}, [&] {
      for (int i = 0; i < passes.extent; ++i) {
        e_.If(pool_.InRange(pass, {i, i}), [&] { ShareSums(sums, rows, i * rows.count); });
      }
      EmitBarrier(b_);
      e_.Repeat(steps, {}, [&] {
        StoreResults(pool_.Affine({pass, row}, {rows.count, 1}), column, lanes,
                     SharedAddress(pool_.Affine({row, column}, {rows.pitch, plan_.sum_size()})));
      });
      if (passes.extent > 1) EmitBarrier(b_);
    });
  }

  KernelEmitter& e_;
  IrBuilder& b_;
  ExprPool& pool_;
  const TilePlan& plan_;
  const WarpProduct& product_;
  const int shared_;
  const std::array<Slab, 2> slabs_;
  const Expr* lane_;
  const ExprList warp_;  // By side.
  const Expr* piece_;
  const Expr* is_needed_;
  Point batch_;
  std::array<const Expr*, 2> tile_;  // By side.
};

}  // namespace

int64_t SharedBytesFor(ExprPool& pool, const TilePlan& plan) {
  const SumRows rows(plan);
  return std::max(2 * (Slab(pool, plan, 0).bytes() + Slab(pool, plan, 1).bytes()),
                  rows.count * rows.pitch);
}

void EmitTiles(KernelEmitter& e, const TilePlan& plan, int shared) {
  TileEmitter(e, plan, shared).Emit();
}

}  // namespace jitc::cuda
