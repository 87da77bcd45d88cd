// Threads of a block that work on one row, and combine their values by shuffles within a warp and
// through shared memory between warps. All threads of the block must make the same calls.
#pragma once

#include <optional>
#include <vector>

#include "codegen/cuda/intrinsics.h"
#include "codegen/cuda/kernel_emitter.h"

namespace jitc::cuda {

// The op, if all that `combiner` does is to apply a commutative one to its two arguments.
std::optional<Op> CommutativeOpOf(const ScalarFunction& combiner);

class ThreadGroup {
 public:
  // Divides the block into groups of `size`, a power of two. Unless members are `adjacent`
  // threads, groups are: thread t is in group t % count.
  ThreadGroup(KernelEmitter& emitter, int size, bool adjacent);

  const Expr* index() const { return index_; }  // Of this thread's group within the block.
  const Expr* member() const { return member_; }

  // Replaces each member's `values` of each reduction by the result over the group.
  void Reduce(absl::Span<const Reduction> reductions, std::vector<IrValues>& values);

  // Returns `carry` combined with the `own` values of all earlier members, in order. Advances
  // `carry`, which is the same for all members, past the last one.
  IrValues ExclusiveScan(const ScalarFunction& combiner, IrValues own, IrValues& carry);

 private:
  IrValues Shuffled(ShuffleKind kind, IrValues values, llvm::Value* n);
  // The values of the given one of the members that are in this warp.
  IrValues Broadcast(IrValues values, int member_in_warp);
  // The values of the given member in each of the group's warps.
  std::vector<IrValues> Exchange(const IrValues& values, int member_in_warp);

  KernelEmitter& e_;
  IrBuilder& b_;
  ExprPool& pool_;
  int count_;    // Of groups in the block.
  int stride_;   // Between the threads of consecutive members.
  int in_warp_;  // How many members share a warp.
  int warps_;
  const Expr* index_;
  const Expr* member_;
  const Expr* warp_;
  const Expr* member_in_warp_;
};

}  // namespace jitc::cuda
