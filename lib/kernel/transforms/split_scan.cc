#include "kernel/transforms/split_scan.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"

#include "kernel/transforms/limits.h"
#include "kernel/transforms/loop_transforms.h"
#include "kernel/transforms/split_reduction.h"

namespace jitc {
namespace {

bool CanBeReduced(const Reduction& scan) {
  const Expr* combined = scan.combiner.results[0];
  return !MayOverflowInPieces(scan) && scan.results.size() == 1 &&
         (scan.inputs[0]->vars & kDependsOnState) == 0 && combined->kind == ExprKind::kOp &&
         Info(combined->op).Has(kCommutative) &&
         absl::c_all_of(combined->operands,
                        [](const Expr* operand) { return operand->kind == ExprKind::kSymbol; });
}

// The kernel with a reduction for each scan, and no stores. Its symbols follow the scans'.
Kernel AsReductions(Kernel kernel) {
  Sweep& sweep = std::get<Loop>(kernel.form).sweeps.front();
  int symbol = 0;
  for (const Reduction& scan : sweep.scans) symbol = std::max(symbol, scan.results[0]->number());
  ExprPool& pool = *kernel.pool;
  const Dim along = sweep.dims[0];
  const Expr* is_live = Liveness(pool, sweep);
  sweep = {.dims = sweep.dims, .reductions = sweep.scans};
  Restrict(pool, sweep, Somewhere(pool, is_live, VarBit(along.slot)));
  if (const Expr* limit = LimitOf(pool, is_live, along)) {
    Restrict(pool, sweep, pool.Below(pool.Var(along.slot, along.range()), limit));
  }
  for (Reduction& reduction : sweep.reductions) {
    reduction.results = {kernel.pool->Symbol(reduction.results[0]->dtype, ++symbol)};
  }
  return kernel;
}

}  // namespace

bool MayOverflowInPieces(const Reduction& scan) {
  const Expr* combined = scan.combiner.results[0];
  return combined->Is(Op::kMultiply) && IsFloat(combined->dtype);
}

const Sweep* SplittableScan(const Kernel& kernel) {
  const auto* loop = std::get_if<Loop>(&kernel.form);
  if (loop == nullptr || loop->sweeps.size() != 1) return nullptr;
  const Sweep& sweep = loop->sweeps.front();
  const bool only_scans = !sweep.scans.empty() && sweep.reductions.empty();
  return only_scans && absl::c_all_of(sweep.scans, CanBeReduced) ? &sweep : nullptr;
}

std::pair<Kernel, Kernel> SplitScan(const Kernel& kernel, int64_t piece_size) {
  constexpr int64_t kGranule = 64;
  ExprPool& pool = *kernel.pool;
  auto [totals, scans] =
      SplitReduction(AsReductions(kernel),
                     {.piece_size = piece_size, .granule = kGranule, .pieces_outermost = true});
  Loop& loop = std::get<Loop>(scans.form);
  Sweep earlier = loop.sweeps.front();
  Sweep scan = std::get<Loop>(kernel.form).sweeps.front();

  const Dim whole = scan.dims[0];
  const Dim within{whole.slot, std::get<Loop>(totals.form).sweeps.front().dims[0].extent};
  const Dim piece{static_cast<int>(std::bit_width(SlotsOf(loop.parallel) | VarBit(whole.slot))),
                  earlier.dims[0].extent};
  const auto var = [&](Dim dim) { return pool.Var(dim.slot, dim.range()); };
  const Expr* distance = pool.Affine({var(piece), var(earlier.dims[0])}, {1, -1});
  Restrict(pool, earlier, pool.InRange(distance, {1, piece.extent - 1}));

  // Adding what came before last, not first, keeps the running sum small.
  ExprList own;
  absl::flat_hash_map<const Expr*, const Expr*> continued;
  for (size_t i = 0; i < scan.scans.size(); ++i) {
    const Expr* result = scan.scans[i].results[0];
    own.push_back(pool.Symbol(result->dtype, result->number(), {var(within)}));
    continued[result] =
        scan.scans[i].combiner.Call(pool, {earlier.reductions[i].results[0], own[i]})[0];
  }
  const Expr* position = pool.Affine({var(piece), var(within)}, {within.extent, 1});
  Rewriter rewrite(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind == ExprKind::kSymbol) return continued.at(&expr);
    return expr.kind == ExprKind::kVar && expr.slot() == whole.slot ? self.Bind(expr, position)
                                                                    : nullptr;
  });
  MapExprs(scan, [&](const Expr* expr) { return rewrite(expr); });
  for (size_t i = 0; i < own.size(); ++i) scan.scans[i].results = {own[i]};
  scan.dims = {within};
  GuardStores(pool, scan, pool.InRange(position, whole.range()));

  for (Store& store : scan.stores) {
    if (!store.packs) continue;
    // It must leave alone the places of the next piece.
    const Expr* total = std::get<Loop>(scans.form).sweeps.front().reductions[0].inputs[0];
    total = Substitution(pool, earlier.dims[0].slot, var(piece))(total);
    store.guard = Both(pool, store.guard, pool.Compare(Direction::kLe, own[0], total));
  }
  loop.parallel.insert(loop.parallel.begin(), piece);
  loop.sweeps = {earlier, scan};
  return {std::move(totals), std::move(scans)};
}

}  // namespace jitc
