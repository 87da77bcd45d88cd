// The product with mma.sync. Whatever the type, its factors are made of *matrices*: 8 values of x
// by 16 bytes of k, of which lane l holds word l % 4 at x = l / 4. Of each 8 by 8 results, lane l
// holds columns 2 * (l % 4) and the next, in row l / 4.

#include <vector>

#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

#include "codegen/cuda/contraction/warp_product.h"

namespace jitc::cuda {
namespace {

using namespace llvm::Intrinsic;

constexpr int kMatrixSide = 8;
constexpr int kWordBytes = 4;

// It multiplies `height` by `depth` matrices of the rows with one by `depth` of the columns.
struct Instruction {
  ID id;
  int height;
  int depth;
};

// LLVM aborts on one that the target lacks.
Instruction InstructionFor(const TilePlan& plan) {
  // By whether the rows and the columns are signed.
  constexpr ID kLargeBytes[2][2] = {
      {nvvm_mma_m16n8k32_row_col_u8, nvvm_mma_m16n8k32_row_col_u8_s8},
      {nvvm_mma_m16n8k32_row_col_s8_u8, nvvm_mma_m16n8k32_row_col_s8}};
  constexpr ID kSmallBytes[2][2] = {{nvvm_mma_m8n8k16_row_col_u8, nvvm_mma_m8n8k16_row_col_u8_s8},
                                    {nvvm_mma_m8n8k16_row_col_s8_u8, nvvm_mma_m8n8k16_row_col_s8}};
  const DType rows = plan.sides[0].factor->dtype;
  const DType columns = plan.sides[1].factor->dtype;
  const bool has_large_shapes = plan.capability >= kAmpere;
  switch (rows) {
    case DType::kF32:
      return {nvvm_mma_m16n8k8_row_col_tf32, 2, 2};
    case DType::kBF16:
      return {nvvm_mma_m16n8k16_row_col_bf16, 2, 2};
    case DType::kF16:
      return has_large_shapes ? Instruction{nvvm_mma_m16n8k16_row_col_f32_f32, 2, 2}
                              : Instruction{nvvm_mma_m16n8k8_row_col_f32_f32, 2, 1};
    default:
      return has_large_shapes ? Instruction{kLargeBytes[IsSigned(rows)][IsSigned(columns)], 2, 2}
                              : Instruction{kSmallBytes[IsSigned(rows)][IsSigned(columns)], 1, 1};
  }
}

// A fragment's factor is read two by two matrices at a time, in the order in which mma takes them:
// it needs consecutive registers. For the rows x changes first, and for the columns k.
int MatrixNumber(int side, int x, int k) { return side == 0 ? x + 2 * k : k + 2 * x; }

std::array<const Expr*, 2> FirstRun(ExprPool& pool, const Expr* lane) {
  return {pool.FloorDiv(lane, 4), pool.Mod(lane, 4)};
}

SlabIndex FirstRead(ExprPool& pool, const TilePlan& plan, const Slab& slab, int side,
                    const Expr* lane) {
  if (slab.layout() == Slab::Layout::kLinePerWord) {
    const auto [x, word] = FirstRun(pool, lane);
    return {x, pool.Scale(word, kWordBytes / plan.factor_size())};
  }
  // Each eight lanes give ldmatrix the lines of one matrix.
  const ExprList digits = pool.Delinearize(lane, {2, 2, kMatrixSide});
  const Expr* x = pool.Scale(digits[1 - side], kMatrixSide);
  const Expr* k = pool.Scale(digits[side], kWidestAccess / plan.factor_size());
  if (slab.layout() == Slab::Layout::kLinePerX) return {pool.Sum(x, digits[2]), k};
  return {x, pool.Sum(k, digits[2])};
}

class Multiplier {
 public:
  Multiplier(IrBuilder& b, const TilePlan& plan, IrValues& sums)
      : b_(b),
        plan_(plan),
        sums_(sums),
        matrix_depth_(kWidestAccess / plan.factor_size()),
        instruction_(InstructionFor(plan)),
        function_(getOrInsertDeclaration(b.GetInsertBlock()->getModule(), instruction_.id)) {}

  void Accumulate(const std::array<Slab, 2>& slabs, std::array<llvm::Value*, 2> starts) {
    for (int k = 0; k < plan_.depth; k += 2 * matrix_depth_) {
      for (const int s : {0, 1}) ReadMatrices(s, slabs[s], starts[s], k);
      for (int half = 0; half < 2; half += instruction_.depth) {
        for (int row = 0; row < MatrixCount(0); row += instruction_.height) {
          for (int column = 0; column < MatrixCount(1); ++column) Multiply(row, column, half);
        }
      }
    }
  }

 private:
  int MatrixCount(int side) const { return 2 * plan_.sides[side].fragments_per_warp(); }

  void ReadMatrices(int s, const Slab& slab, llvm::Value* start, int first_k) {
    const Side& side = plan_.sides[s];
    matrices_[s].clear();
    for (int first_x = 0; first_x < side.tile; first_x += side.band()) {
      const auto address = [&](int x, int k) {
        return BytesPast(b_, start,
                         slab.Offset(first_x + x * kMatrixSide, first_k + k * matrix_depth_));
      };
      if (slab.layout() == Slab::Layout::kLinePerWord) {
        const auto word = [&](int x, int k) {
          return b_.CreateLoad(b_.getInt32Ty(), address(x, k));
        };
        for (const int x : {0, 1}) matrices_[s].push_back({word(x, 0), word(x, 1)});
        continue;
      }
      const ID load = slab.layout() == Slab::Layout::kLinePerX
                          ? nvvm_ldmatrix_sync_aligned_m8n8_x4_b16
                          : nvvm_ldmatrix_sync_aligned_m8n8_x4_trans_b16;
      llvm::Value* four = b_.CreateIntrinsic(load, {start->getType()}, {address(0, 0)});
      const auto word = [&](int x, int k) {
        return b_.CreateExtractValue(four, MatrixNumber(s, x, k));
      };
      for (const int x : {0, 1}) matrices_[s].push_back({word(x, 0), word(x, 1)});
    }
  }

  void Multiply(int row, int column, int half) {
    IrValues arguments;
    const auto pass = [&](llvm::Value* word) {
      arguments.push_back(b_.CreateBitCast(word, function_->getArg(arguments.size())->getType()));
    };
    for (int k = half; k < half + instruction_.depth; ++k) {
      for (int i = 0; i < instruction_.height; ++i) pass(matrices_[0][row + i][k]);
    }
    for (int k = half; k < half + instruction_.depth; ++k) pass(matrices_[1][column][k]);
    const auto sum = [&](int i) -> llvm::Value*& {
      return sums_[(row + i / 2) * plan_.sides[1].sums_per_thread() + 2 * column + i % 2];
    };
    for (int i = 0; i < 2 * instruction_.height; ++i) pass(sum(i));
    llvm::Value* results = b_.CreateCall(function_, arguments);
    for (int i = 0; i < 2 * instruction_.height; ++i) sum(i) = b_.CreateExtractValue(results, i);
  }

  IrBuilder& b_;
  const TilePlan& plan_;
  IrValues& sums_;
  const int matrix_depth_;  // In elements.
  const Instruction instruction_;
  llvm::Function* function_;
  std::array<std::vector<std::array<llvm::Value*, 2>>, 2> matrices_;  // By side, x and k.
};

void Accumulate(IrBuilder& b, const TilePlan& plan, const std::array<Slab, 2>& slabs,
                std::array<llvm::Value*, 2> starts, Variables& sums) {
  IrValues values = sums.Get();
  Multiplier(b, plan, values).Accumulate(slabs, starts);
  sums.Set(values);
}

}  // namespace

const WarpProduct kTensorCoreProduct = {FirstRun, FirstRead, Accumulate, /*row_padding=*/8};

}  // namespace jitc::cuda
