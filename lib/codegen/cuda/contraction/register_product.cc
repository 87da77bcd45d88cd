// The product without tensor cores: for each k, a thread adds an outer product to its sums.

#include "codegen/cuda/contraction/warp_product.h"
#include "codegen/op_emitter.h"

namespace jitc::cuda {
namespace {

// Lanes read each factor in pairs, for which a wide load takes half as many passes.
std::array<const Expr*, 2> FirstRun(ExprPool& pool, const Expr* lane) {
  const ExprList digits = pool.Delinearize(lane, {2, 8, 2});
  return {pool.Affine({digits[0], digits[2]}, {2, 1}), digits[1]};
}

SlabIndex FirstRead(ExprPool& pool, const TilePlan& plan, const Slab&, int side, const Expr* lane) {
  return {pool.Scale(FirstRun(pool, lane)[side], plan.sides[side].fragment.run), pool.Index(0)};
}

IrValues ReadFactors(IrBuilder& b, const Side& side, const Slab& slab, llvm::Value* start, int k) {
  llvm::Type* type = RegisterType(b.getContext(), side.factor->dtype, side.fragment.run);
  IrValues factors;
  for (int fragment = 0; fragment < side.fragments_per_warp(); ++fragment) {
    llvm::Value* address = BytesPast(b, start, slab.Offset(fragment * side.band(), k));
    llvm::Value* run = b.CreateAlignedLoad(type, address, llvm::Align(kWidestAccess));
    for (int i = 0; i < side.fragment.run; ++i) factors.push_back(b.CreateExtractElement(run, i));
  }
  return factors;
}

void AddOuterProduct(IrBuilder& b, const IrValues& column, const IrValues& row, IrValues& sums) {
  llvm::Value** sum = sums.begin();
  for (llvm::Value* x : column) {
    for (llvm::Value* y : row) {
      *sum = x->getType()->isIntegerTy() ? b.CreateAdd(b.CreateMul(x, y), *sum)
                                         : b.CreateFMA(x, y, *sum);
      ++sum;
    }
  }
}

// Only a few values of k are unrolled, which keeps compiling quick.
void Accumulate(IrBuilder& b, const TilePlan& plan, const std::array<Slab, 2>& slabs,
                std::array<llvm::Value*, 2> starts, Variables& sums) {
  const int unrolled = kWidestAccess / plan.factor_size();
  const auto body = [&](llvm::Value* step, llvm::Instruction*) {
    const auto read = [&](int s, int k) {
      llvm::Value* distance = b.CreateNSWMul(step, b.getInt32(slabs[s].Offset(0, unrolled)));
      return ReadFactors(b, plan.sides[s], slabs[s], b.CreatePtrAdd(starts[s], distance), k);
    };
    IrValues values = sums.Get();
    for (int k = 0; k < unrolled; ++k) {
      const IrValues column = read(0, k);
      AddOuterProduct(b, column, read(1, k), values);
    }
    sums.Set(values);
    return b.CreateNSWAdd(step, b.getInt32(1));
  };
  EmitLoop(b, b.getInt32(0), b.getInt32(plan.depth / unrolled), body);
}

}  // namespace

const WarpProduct kRegisterProduct = {FirstRun, FirstRead, Accumulate, /*row_padding=*/4};

}  // namespace jitc::cuda
