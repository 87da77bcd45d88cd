// One factor's part of a slab in shared memory. Its layout is padded so that neither filling it nor
// reading it has bank conflicts.
#pragma once

#include "codegen/cuda/contraction/tile_plan.h"

namespace jitc::cuda {

// A place in a slab.
struct SlabIndex {
  const Expr* x = nullptr;
  const Expr* k = nullptr;
};

class Slab {
 public:
  enum class Layout : uint8_t {
    kLinePerX,     // For ldmatrix.
    kLinePerK,     // For ldmatrix.trans, which takes only 16-bit elements.
    kLinePerWord,  // A line for each 32 bits of k. For tensor cores, read a word at a time.
    kSkewed,       // A line for each k, and a gap after each few. For wide loads along x.
  };

  Slab(ExprPool& pool, const TilePlan& plan, int side);

  Layout layout() const { return layout_; }
  int bytes() const;
  // In bytes. It is additive where one of two values of k is a multiple of 16 bytes.
  const Expr* Offset(SlabIndex index) const;
  int Offset(int x, int k) const;

  // A slab is filled in packets of 16 bytes: so many values of k for each of so many of x.
  // Consecutive packets are neighbours in global memory.
  int packet_depth() const { return packet_depth_; }
  int packet_width() const { return kWidestAccess / size_ / packet_depth_; }
  int packet_count() const { return tile_ * depth_ * size_ / kWidestAccess; }
  SlabIndex StartOfPacket(const Expr* packet) const;
  bool HoldsPacketsWhole() const { return layout_ != Layout::kSkewed || packet_depth_ == 1; }

 private:
  int Pitch() const;

  ExprPool& pool_;
  int size_;  // Of an element.
  int tile_;
  int depth_;
  bool is_filled_along_k_;
  int packet_depth_;
  Layout layout_;
};

}  // namespace jitc::cuda
