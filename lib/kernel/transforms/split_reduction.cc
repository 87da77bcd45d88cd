#include "kernel/transforms/split_reduction.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "kernel/transforms/limits.h"
#include "kernel/transforms/loop_transforms.h"

namespace jitc {
namespace {

// A length near `wanted` to cut `extent` into, preferably one that leaves no ragged end.
int64_t ChunkLength(int64_t extent, int64_t wanted, int64_t granule) {
  constexpr int kCandidates = 256;
  const int64_t longest = wanted < granule ? wanted : wanted / granule * granule;
  int64_t length = longest;
  for (int i = 0; i < kCandidates && 2 * length > longest; ++i, length -= granule) {
    if (extent % length == 0) return length;
  }
  return longest;
}

// Leaves one piece in `sweep`, and returns the dimensions that count the pieces.
DimList CutIntoPieces(ExprPool& pool, Sweep& sweep, const ReductionSplit& split, int free_slot) {
  size_t cut = sweep.dims.size() - 1;
  int64_t wanted = split.piece_size;
  while (sweep.dims[cut].extent <= wanted) wanted /= sweep.dims[cut--].extent;

  const Dim whole = sweep.dims[cut];
  const int64_t granule = cut + 1 == sweep.dims.size() ? split.granule : 1;
  const Dim within{free_slot, ChunkLength(whole.extent, wanted, granule)};
  const Dim across{whole.slot, llvm::divideCeilSigned(whole.extent, within.extent)};

  DimList pieces(sweep.dims.begin(), sweep.dims.begin() + cut);
  pieces.push_back(across);
  sweep.dims.erase(sweep.dims.begin(), sweep.dims.begin() + cut + 1);
  if (within.extent > 1) sweep.dims.insert(sweep.dims.begin(), within);

  const Expr* position =
      pool.Affine({pool.Var(across.slot, across.range()), pool.Var(within.slot, within.range())},
                  {within.extent, 1});
  Rewriter substitution = Substitution(pool, whole.slot, position);
  MapExprs(sweep, [&](const Expr* expr) { return substitution(expr); });
  Restrict(pool, sweep, pool.InRange(position, whole.range()));
  return pieces;
}

const Expr* DenseOffset(ExprPool& pool, const DimList& dims) {
  const Expr* offset = pool.Index(0);
  for (const Dim& dim : dims) {
    offset = pool.Affine({offset, pool.Var(dim.slot, dim.range())}, {dim.extent, 1});
  }
  return offset;
}

}  // namespace

const Sweep* SplittableSweep(const Kernel& kernel) {
  const auto* loop = std::get_if<Loop>(&kernel.form);
  if (loop == nullptr) return nullptr;
  const Sweep& first = loop->sweeps.front();
  const bool is_alone = std::all_of(loop->sweeps.begin() + 1, loop->sweeps.end(),
                                    [](const Sweep& sweep) { return sweep.dims.empty(); });
  const bool only_reduces = !first.dims.empty() && !first.reductions.empty() && first.scans.empty();
  return is_alone && only_reduces && kernel.argument_count() == kernel.buffers.size() ? &first
                                                                                      : nullptr;
}

std::pair<Kernel, Kernel> SplitReduction(const Kernel& kernel, const ReductionSplit& split) {
  ExprPool& pool = *kernel.pool;
  const Loop& loop = std::get<Loop>(kernel.form);
  Sweep piece = loop.sweeps.front();
  const int free_slot = std::bit_width(SlotsOf(loop.parallel) | SlotsOf(piece.dims));
  const DimList pieces = CutIntoPieces(pool, piece, split, free_slot);
  // Pieces and rows past the end of the arrays are left out.
  const Expr* is_live = Somewhere(pool, Liveness(pool, piece), SlotsOf(piece.dims));
  const Expr* is_needed = pool.And(
      is_live, Liveness(pool, Loop{.sweeps = {loop.sweeps.begin() + 1, loop.sweeps.end()}}));

  Loop partial{.parallel = loop.parallel, .sweeps = {piece, {}}};
  partial.parallel.insert(
      split.pieces_outermost ? partial.parallel.begin() : partial.parallel.end(), pieces.begin(),
      pieces.end());
  const Expr* offset = DenseOffset(pool, partial.parallel);

  Loop total = loop;
  Sweep& combine = total.sweeps.front();
  combine.dims = pieces;
  combine.stores.clear();
  std::vector<KernelBuffer> buffers = kernel.buffers;
  for (Reduction& reduction : combine.reductions) {
    reduction.may_fuse_product = false;
    for (size_t i = 0; i < reduction.inputs.size(); ++i) {
      const Expr* result = reduction.results[i];
      const int buffer = static_cast<int>(buffers.size());
      buffers.push_back({.dtype = result->dtype, .size = PointCount(partial.parallel)});
      partial.sweeps.back().stores.push_back({buffer, offset, result});
      reduction.inputs[i] = pool.Load(result->dtype, buffer, offset);
    }
  }
  if (is_needed->has_size) GuardStores(pool, partial.sweeps.back(), is_needed);
  Restrict(pool, combine, is_live);
  return {{buffers, std::move(partial), kernel.pool}, {buffers, std::move(total), kernel.pool}};
}

}  // namespace jitc
