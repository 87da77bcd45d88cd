#include "codegen/cuda/loop/thread_group.h"

#include <algorithm>
#include <utility>

#include "absl/algorithm/container.h"

#include "codegen/cuda/hardware.h"

namespace jitc::cuda {
namespace {

// Narrow values take a whole bank, so that no two threads write to one word.
int64_t SlotBytes(const llvm::Value* value) {
  return std::max<int64_t>(4, value->getType()->getPrimitiveSizeInBits() / 8);
}

}  // namespace

std::optional<Op> CommutativeOpOf(const ScalarFunction& combiner) {
  const Expr* result = combiner.results[0];
  const auto is_argument = [](const Expr* expr) { return expr->kind == ExprKind::kSymbol; };
  const bool is_one_op = combiner.results.size() == 1 && result->kind == ExprKind::kOp &&
                         Info(result->op).Has(kCommutative) &&
                         absl::c_all_of(result->operands, is_argument) &&
                         result->operands[0] != result->operands[1];
  return is_one_op ? std::optional(result->op) : std::nullopt;
}

ThreadGroup::ThreadGroup(KernelEmitter& emitter, int size, bool adjacent)
    : e_(emitter),
      b_(emitter.builder()),
      pool_(emitter.pool()),
      count_(emitter.thread_count() / size),
      stride_(adjacent ? 1 : count_),
      in_warp_(std::clamp(kWarpSize / stride_, 1, size)),
      warps_(size / in_warp_),
      index_(adjacent ? pool_.FloorDiv(e_.thread(), size) : pool_.Mod(e_.thread(), count_)),
      member_(adjacent ? pool_.Mod(e_.thread(), size) : pool_.FloorDiv(e_.thread(), count_)),
      warp_(pool_.FloorDiv(member_, in_warp_)),
      member_in_warp_(pool_.Mod(member_, in_warp_)) {}

IrValues ThreadGroup::Shuffled(ShuffleKind kind, IrValues values, llvm::Value* n) {
  for (llvm::Value*& value : values) value = EmitShuffle(b_, kind, value, n);
  return values;
}

IrValues ThreadGroup::Broadcast(IrValues values, int member_in_warp) {
  if (in_warp_ == 1) return values;
  llvm::Value* thread = EmitGeometry(b_, Geometry::kThreadIndex, Axis::kX);
  llvm::Value* first = b_.CreateAnd(thread, (kWarpSize - 1) & ~((in_warp_ - 1) * stride_));
  return Shuffled(ShuffleKind::kIndex, std::move(values),
                  b_.CreateOr(first, member_in_warp * stride_));
}

std::vector<IrValues> ThreadGroup::Exchange(const IrValues& values, int member_in_warp) {
  const int slots = warps_ * count_;
  llvm::Value* index = e_.Evaluate(index_);
  llvm::Value* own_slot = e_.Evaluate(pool_.Affine({warp_, index_}, {count_, 1}));
  llvm::Value* writes =
      e_.Evaluate(pool_.InRange(member_in_warp_, {member_in_warp, member_in_warp}));
  const auto address = [&](int64_t start, llvm::Value* slot, const llvm::Value* like) {
    llvm::Type* slot_type = b_.getIntNTy(8 * SlotBytes(like));
    return b_.CreateConstGEP1_32(b_.getInt8Ty(), b_.CreateGEP(slot_type, e_.exchange_area(), slot),
                                 start);
  };

  std::vector<IrValues> by_warp(warps_);
  for (size_t next = 0; next < values.size();) {
    std::vector<std::pair<llvm::Value*, int64_t>> batch;  // As many as fit, and where each starts.
    for (int64_t used = 0; next < values.size(); ++next) {
      if (used + slots * SlotBytes(values[next]) > kExchangeBytes) break;
      batch.emplace_back(values[next], used);
      used += slots * SlotBytes(values[next]);
    }
    EmitIf(b_, writes, [&] {
      for (const auto& [value, start] : batch)
        b_.CreateStore(value, address(start, own_slot, value));
    });
    EmitBarrier(b_);
    for (int warp = 0; warp < warps_; ++warp) {
      for (const auto& [value, start] : batch) {
        llvm::Value* slot = address(start + warp * count_ * SlotBytes(value), index, value);
        by_warp[warp].push_back(b_.CreateLoad(value->getType(), slot));
      }
    }
    EmitBarrier(b_);
  }
  return by_warp;
}

void ThreadGroup::Reduce(absl::Span<const Reduction> reductions, std::vector<IrValues>& values) {
  IrValues all;
  for (size_t r = 0; r < reductions.size(); ++r) {
    const ScalarFunction& combiner = reductions[r].combiner;
    for (int distance = 1; distance < in_warp_; distance *= 2) {
      const IrValues other =
          Shuffled(ShuffleKind::kXor, values[r], b_.getInt32(distance * stride_));
      values[r] = e_.Call(combiner, values[r], other);
    }
    // Members have combined in different orders, but must agree.
    if (warps_ == 1 && !CommutativeOpOf(combiner)) values[r] = Broadcast(values[r], 0);
    all.append(values[r]);
  }
  if (warps_ == 1) return;

  const std::vector<IrValues> by_warp = Exchange(all, 0);
  for (int warp = 0; warp < warps_; ++warp) {
    IrValueSpan rest = by_warp[warp];
    for (size_t r = 0; r < reductions.size(); ++r) {
      const IrValueSpan partial = rest.first(values[r].size());
      rest.remove_prefix(partial.size());
      values[r] = warp == 0 ? IrValues(partial.begin(), partial.end())
                            : e_.Call(reductions[r].combiner, values[r], partial);
    }
  }
}

IrValues ThreadGroup::ExclusiveScan(const ScalarFunction& combiner, IrValues own, IrValues& carry) {
  const auto has_before = [&](int distance) {
    return pool_.InRange(member_in_warp_, {distance, in_warp_});
  };
  const auto from_before = [&](int distance) {
    return Shuffled(ShuffleKind::kUp, own, b_.getInt32(distance * stride_));
  };
  for (int distance = 1; distance < in_warp_; distance *= 2) {
    own = e_.Choose(has_before(distance), e_.Call(combiner, from_before(distance), own), own);
  }

  const std::vector<IrValues> totals =
      warps_ == 1 ? std::vector{Broadcast(own, in_warp_ - 1)} : Exchange(own, in_warp_ - 1);
  IrValues prefix = carry;
  for (int warp = 0; warp < warps_; ++warp) {
    if (warp > 0) prefix = e_.Choose(pool_.InRange(warp_, {warp, warp}), carry, prefix);
    carry = e_.Call(combiner, carry, totals[warp]);
  }
  if (in_warp_ == 1) return prefix;
  return e_.Choose(has_before(1), e_.Call(combiner, prefix, from_before(1)), prefix);
}

}  // namespace jitc::cuda
