// How a contraction is shared out. A block sums one tile of the result over one piece of k, a slab
// of both factors at a time. Its warps take turns at the tile's fragments, in both directions.
// Any plan gives right results; which one is chosen depends on shapes and strides alone.
#pragma once

#include <array>
#include <cstdint>

#include "codegen/cuda/contraction/factors.h"
#include "codegen/cuda/hardware.h"
#include "kernel/kernel.h"

namespace jitc::cuda {

// How the lanes of a warp share one direction of a fragment: each takes a run in turn.
struct FragmentSide {
  int length = 0;
  int lanes = 0;
  int run = 0;
};

// The rows or the columns of the product. Along either, the position is called x.
struct Side {
  DimList dims;
  const Expr* factor = nullptr;
  bool is_contiguous_in_k = false;  // Rather than in x, in global memory.
  bool has_wide_loads = false;      // In that direction.

  FragmentSide fragment;
  int tile = 0;
  int warps = 1;

  int64_t tile_count() const { return CeilDiv(PointCount(dims), tile); }
  // From one fragment of a warp to its next.
  int band() const { return warps * fragment.length; }
  int fragments_per_warp() const { return tile / band(); }
  int sums_per_thread() const { return tile / warps / fragment.lanes; }
  // How far a thread's sum `i` is from its first.
  int PositionOfSum(int i) const {
    const int per_fragment = fragment.length / fragment.lanes;
    return i / per_fragment * band() +
           i % per_fragment / fragment.run * fragment.run * fragment.lanes + i % fragment.run;
  }
};

struct TilePlan {
  DimList batch, k;
  std::array<Side, 2> sides;  // Rows, then columns, along which the stores are contiguous.
  const Expr* result = nullptr;
  std::vector<Store> stores;

  bool uses_tensor_cores = false;
  int capability = 0;
  int depth = 0;  // Of a slab, in elements: 64 or 128 bytes.
  int64_t pieces = 1;
  // Told nothing, ptxas would save registers by putting off loads until their values are needed.
  int resident_blocks = 1;

  int factor_size() const { return SizeOf(sides[0].factor->dtype); }
  int sum_size() const { return SizeOf(result->dtype); }
  int sums_per_thread() const { return sides[0].sums_per_thread() * sides[1].sums_per_thread(); }
  int threads() const { return sides[0].warps * sides[1].warps * kWarpSize; }
  int64_t slabs_per_piece() const { return CeilDiv(CeilDiv(PointCount(k), depth), pieces); }
  int64_t tile_count() const {
    return PointCount(batch) * sides[0].tile_count() * sides[1].tile_count();
  }
  int64_t result_count() const {
    return PointCount(batch) * PointCount(sides[0].dims) * PointCount(sides[1].dims);
  }
};

// ChooseFactorTypes must have been applied to `contraction`.
TilePlan PlanTiles(ExprPool& pool, const Contraction& contraction,
                   absl::Span<const KernelBuffer> buffers, const TensorCores& cores);

// Fills in the tile's size, the warps, the depth and the pieces; see tile_size.cc.
void ChooseTileSize(TilePlan& plan, absl::Span<const KernelBuffer> buffers);

}  // namespace jitc::cuda
