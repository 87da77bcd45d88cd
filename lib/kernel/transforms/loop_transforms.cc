#include "kernel/transforms/loop_transforms.h"

#include <algorithm>
#include <bit>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

// Appends element 0 of every copy, then element 1 of every copy, and so on.
template <typename T>
std::vector<T> Interleaved(const std::vector<Loop>& copies, size_t sweep,
                           std::vector<T> Sweep::* member) {
  std::vector<T> all;
  for (size_t i = 0; i < (copies[0].sweeps[sweep].*member).size(); ++i) {
    for (const Loop& copy : copies) all.push_back((copy.sweeps[sweep].*member)[i]);
  }
  return all;
}

// The values of x for which stride * x lies in `range`.
Range Solve(int64_t stride, Range range) {
  if (stride < 0) return Solve(-stride, {-range.max, -range.min});
  return {llvm::divideCeilSigned(range.min, stride), llvm::divideFloorSigned(range.max, stride)};
}

}  // namespace

Loop Replicated(ExprPool& pool, const Loop& loop, absl::Span<const KernelBuffer> buffers, int slot,
                ExprSpan values) {
  const int64_t count = static_cast<int64_t>(values.size());
  std::vector<Loop> copies(count, loop);
  for (int64_t i = 0; i < count; ++i) {
    const auto own_part = [&](int buffer, const Expr* offset) {
      return pool.Shift(offset, i * buffers[buffer].size);
    };
    Rewriter rewrite(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
      if ((expr.vars & (VarBit(slot) | kDependsOnState)) == 0) return &expr;
      if (expr.kind == ExprKind::kVar) return values[i];
      if (expr.kind == ExprKind::kSymbol) {
        return pool.Symbol(expr.dtype, static_cast<int>(expr.number() * count + i), expr.operands);
      }
      if (expr.kind != ExprKind::kLoad || !buffers[expr.buffer()].local) return nullptr;
      return pool.Load(expr.dtype, expr.buffer(), own_part(expr.buffer(), self(expr.operands[0])),
                       /*changes=*/true);
    });
    MapExprs(copies[i], [&](const Expr* expr) { return rewrite(expr); });
    for (Sweep& sweep : copies[i].sweeps) {
      for (Store& store : sweep.stores) {
        if (buffers[store.buffer].local) store.offset = own_part(store.buffer, store.offset);
      }
    }
  }
  Loop jammed{.parallel = loop.parallel};
  for (size_t s = 0; s < loop.sweeps.size(); ++s) {
    jammed.sweeps.push_back({.dims = loop.sweeps[s].dims,
                             .reductions = Interleaved(copies, s, &Sweep::reductions),
                             .scans = Interleaved(copies, s, &Sweep::scans),
                             .stores = Interleaved(copies, s, &Sweep::stores)});
  }
  return jammed;
}

void UnrollParallelDim(Kernel& kernel, int d) {
  Loop& loop = std::get<Loop>(kernel.form);
  const Dim dim = loop.parallel[d];
  ExprList values;
  for (int64_t i = 0; i < dim.extent; ++i) values.push_back(kernel.pool->Index(i));
  loop = Replicated(*kernel.pool, loop, kernel.buffers, dim.slot, values);
  loop.parallel.erase(loop.parallel.begin() + d);
  for (KernelBuffer& buffer : kernel.buffers) {
    if (buffer.local) buffer.size *= dim.extent;
  }
}

void SplitParallelDim(Kernel& kernel, int d, int64_t period) {
  ExprPool& pool = *kernel.pool;
  Loop& loop = std::get<Loop>(kernel.form);
  VarSet taken = SlotsOf(loop.parallel);
  for (const Sweep& sweep : loop.sweeps) taken |= SlotsOf(sweep.dims);
  const Dim whole = loop.parallel[d];
  const Dim outer{whole.slot, llvm::divideCeilSigned(whole.extent, period)};
  const Dim inner{static_cast<int>(std::bit_width(taken)), period};
  const Expr* position = pool.Affine(
      {pool.Var(outer.slot, outer.range()), pool.Var(inner.slot, inner.range())}, {period, 1});
  loop = Substituted(pool, loop, whole.slot, position);
  loop.parallel[d] = outer;
  loop.parallel.insert(loop.parallel.begin() + d + 1, inner);
  for (Sweep& sweep : loop.sweeps) GuardStores(pool, sweep, pool.InRange(position, whole.range()));
}

void GuardStores(ExprPool& pool, Sweep& sweep, const Expr* guard) {
  if (ConstantInt(guard) == 1) return;
  for (Store& store : sweep.stores) {
    store.guard = Both(pool, store.guard, guard);
  }
}

void Restrict(ExprPool& pool, Sweep& sweep, const Expr* guard) {
  if (ConstantInt(guard)) return;
  for (Reduction& reduction : sweep.reductions) {
    for (size_t i = 0; i < reduction.inputs.size(); ++i) {
      reduction.inputs[i] = pool.Select(guard, reduction.inputs[i], reduction.inits[i]);
    }
  }
  GuardStores(pool, sweep, guard);
}

std::vector<Range> SplitAtBorders(ExprSpan exprs, int slot, Range range, int max_parts) {
  std::vector<int64_t> starts = {range.min, range.max + 1};
  for (const Expr* test : exprs) {
    if (test->kind != ExprKind::kInRange || test->has_size) continue;
    const Expr* index = test->operands[0];
    const int64_t stride = StrideOf(index, slot).value_or(0);
    if (stride == 0) continue;
    // What the other terms can add, and where the test holds whatever they add.
    const auto [least, most] = std::minmax({stride * range.min, stride * range.max});
    const Range others{index->range.min - least, index->range.max - most};
    const Range certain = Solve(stride, {test->ints[0] - others.min, test->ints[1] - others.max});
    const bool depends_on_others = others.size() > 1;
    if (certain.size() <= (depends_on_others ? (range.size() - 1) / 2 : 0)) continue;
    for (int64_t start : {certain.min, certain.max + 1}) {
      if (start > range.min && start <= range.max) starts.push_back(start);
    }
  }
  absl::c_sort(starts);
  starts.erase(std::unique(starts.begin(), starts.end()), starts.end());
  if (static_cast<int>(starts.size()) - 1 > max_parts) return {range};
  std::vector<Range> parts;
  for (size_t i = 0; i + 1 < starts.size(); ++i) parts.push_back({starts[i], starts[i + 1] - 1});
  return parts;
}

}  // namespace jitc
