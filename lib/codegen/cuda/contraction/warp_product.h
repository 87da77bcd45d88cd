// Multiplies the two parts of a slab into the sums that a warp holds in registers.
#pragma once

#include <array>

#include "codegen/cuda/contraction/slab.h"
#include "codegen/cuda/variables.h"

namespace jitc::cuda {

// Each array has an entry for the rows and one for the columns.
struct WarpProduct {
  // Which run of a fragment's sums is a lane's first.
  std::array<const Expr*, 2> (*first_run)(ExprPool& pool, const Expr* lane);
  // Where a lane starts to read a fragment's factor.
  SlabIndex (*first_read)(ExprPool& pool, const TilePlan& plan, const Slab& slab, int side,
                          const Expr* lane);
  // `starts` are the addresses of those reads for the warp's first fragment. The thread's `sums`
  // are in row-major order.
  void (*accumulate)(IrBuilder& b, const TilePlan& plan, const std::array<Slab, 2>& slabs,
                     std::array<llvm::Value*, 2> starts, Variables& sums);
  // How many sums to pad each row of the tile by, so that a warp stores its own without conflicts.
  int row_padding;
};

extern const WarpProduct kRegisterProduct;
extern const WarpProduct kTensorCoreProduct;

inline llvm::Value* BytesPast(IrBuilder& b, llvm::Value* address, int64_t bytes) {
  return b.CreateConstGEP1_64(b.getInt8Ty(), address, bytes);
}

}  // namespace jitc::cuda
