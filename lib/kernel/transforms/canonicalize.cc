#include "kernel/transforms/canonicalize.h"

#include <cstdlib>
#include <functional>

#include "absl/algorithm/container.h"
#include "absl/container/flat_hash_map.h"

#include "graph/size.h"
#include "kernel/rewrite.h"

namespace jitc {
namespace {

// Splitting stops here, which leaves slots for the schedules' own variables.
constexpr int kMaxSplitSlot = 56;

// A list of dimensions and the expressions that can see them.
struct Nest {
  DimList& dims;
  std::function<void(ExprMap)> map_exprs;

  std::vector<const Expr*> roots() const {
    std::vector<const Expr*> roots;
    map_exprs([&](const Expr* expr) { return roots.emplace_back(expr); });
    return roots;
  }
  void Substitute(ExprPool& pool, int slot, const Expr* value) const {
    Rewriter substitution = Substitution(pool, slot, value);
    map_exprs([&](const Expr* expr) { return substitution(expr); });
  }
};

// The nests that may be reshaped, outermost first.
std::vector<Nest> FlexibleNests(Kernel& kernel) {
  const auto whole = [&kernel](ExprMap map) { MapExprs(kernel, map); };
  if (auto* c = std::get_if<Contraction>(&kernel.form)) {
    std::vector<Nest> nests = {{c->batch, whole}, {c->m, whole}, {c->n, whole}, {c->k, whole}};
    if (c->attention) nests.push_back({c->attention->depth, whole});
    return nests;
  }
  if (auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    return {{scatter->parallel, whole}, {scatter->serial, whole}};
  }
  if (auto* sort = std::get_if<Sort>(&kernel.form)) return {{sort->parallel, whole}};
  Loop& loop = std::get<Loop>(kernel.form);
  std::vector<Nest> nests = {{loop.parallel, whole}};
  for (Sweep& sweep : loop.sweeps) {
    if (!sweep.scans.empty()) continue;
    nests.push_back({sweep.dims, [&sweep](ExprMap map) { MapExprs(sweep, map); }});
  }
  return nests;
}

// Finds a division that would vanish if one dimension were two, and makes it so.
bool SplitOnce(ExprPool& pool, const Nest& nest, int new_slot) {
  for (const Expr* expr : Reachable(nest.roots())) {
    if (expr->kind != ExprKind::kFloorDiv && expr->kind != ExprKind::kMod) continue;
    const int64_t divisor = expr->ints[0];
    for (size_t d = 0; d < nest.dims.size(); ++d) {
      const Dim dim = nest.dims[d];
      const int64_t stride = std::abs(StrideOf(expr->operands[0], dim.slot).value_or(0));
      if (stride == 0 || divisor % stride != 0 || dim.limit != nullptr) continue;
      const int64_t period = divisor / stride;
      if (period == 1 || period >= dim.extent || dim.extent % period != 0) continue;
      const Dim outer{dim.slot, dim.extent / period};
      const Dim inner{new_slot, period};
      nest.dims[d] = outer;
      nest.dims.insert(nest.dims.begin() + d + 1, inner);
      nest.Substitute(
          pool, dim.slot,
          pool.Affine({pool.Var(outer.slot, outer.range()), pool.Var(inner.slot, inner.range())},
                      {period, 1}));
      return true;
    }
  }
  return false;
}

// Whether the two variables only ever appear as multiples of outer * inner.extent + inner.
bool CanMerge(Dim outer, Dim inner, ExprSpan roots, ExprSpan exprs) {
  const auto is_either = [&](const Expr* expr) {
    return expr->kind == ExprKind::kVar &&
           (expr->slot() == outer.slot || expr->slot() == inner.slot);
  };
  const auto treats_as_one = [&](const Expr* expr) {
    if (expr->kind != ExprKind::kAffine) return absl::c_none_of(expr->operands, is_either);
    __int128 balance = 0;
    for (size_t i = 0; i < expr->operands.size(); ++i) {
      if (!is_either(expr->operands[i])) continue;
      const bool is_outer = expr->operands[i]->slot() == outer.slot;
      balance += static_cast<__int128>(expr->ints[i]) * (is_outer ? 1 : -inner.extent);
    }
    return balance == 0;
  };
  return absl::c_none_of(roots, is_either) && absl::c_all_of(exprs, treats_as_one);
}

// outer < n => extent * outer + inner < extent * n, which does not keep the two apart.
Rewriter SpreadSizeTests(ExprPool& pool, Dim outer, Dim inner) {
  return {
      pool, [&pool, outer, inner](Rewriter&, const Expr& test) -> const Expr* {
        if (!test.has_size || !test.DependsOn(outer.slot)) return &test;
        if (test.kind != ExprKind::kInRange || test.DependsOn(inner.slot)) return nullptr;
        const int64_t sign = StrideOf(test.operands[0], outer.slot).value_or(0);
        const Range scaled = ProductOf({test.ints[0], test.ints[1]}, {inner.extent, inner.extent});
        if (std::abs(sign) != 1 || std::max(-scaled.min, scaled.max) == kSizeLimit) return &test;
        const int64_t spread = sign * (inner.extent - 1);
        return pool.InRange(
            pool.Affine({test.operands[0], pool.Var(inner.slot, inner.range())},
                        {inner.extent, sign}),
            {scaled.min + std::min<int64_t>(spread, 0), scaled.max + std::max<int64_t>(spread, 0)});
      }};
}

void MergeDims(ExprPool& pool, const Nest& nest) {
  for (int d = static_cast<int>(nest.dims.size()) - 2; d >= 0; --d) {
    const Dim outer = nest.dims[d];
    const Dim inner = nest.dims[d + 1];
    Rewriter spread = SpreadSizeTests(pool, outer, inner);
    const ExprList roots = spread(nest.roots());
    if (inner.limit != nullptr || !CanMerge(outer, inner, roots, Reachable(roots))) continue;
    nest.map_exprs([&](const Expr* expr) { return spread(expr); });
    const Dim merged{inner.slot, outer.extent * inner.extent,
                     outer.limit != nullptr ? pool.Scale(outer.limit, inner.extent) : nullptr};
    nest.dims[d + 1] = merged;
    nest.dims.erase(nest.dims.begin() + d);
    // At once: between two separate substitutions, ranges would be wrong.
    Rewriter merge(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
      if (!expr.DependsOn(outer.slot) && !expr.DependsOn(inner.slot)) return &expr;
      if (expr.kind != ExprKind::kVar) return nullptr;
      return expr.slot() == outer.slot ? pool.Index(0) : pool.Var(merged.slot, merged.range());
    });
    nest.map_exprs([&](const Expr* expr) { return merge(expr); });
  }
}

// Moves expressions to a new pool, giving out slots and symbol numbers in order of appearance.
class Renumbering {
 public:
  explicit Renumbering(ExprPool& pool) : pool_(pool) {}

  int next_slot = 0;

  void Declare(Dim& dim) {
    slots_[dim.slot] = next_slot;
    dim.slot = next_slot++;
    pool_.Var(dim.slot, dim.range());  // Sums list their terms in order of creation.
  }
  void Declare(DimList& dims) {
    for (Dim& dim : dims) Declare(dim);
  }

  template <typename Holder>
  void Apply(Holder& holder) {
    Rewriter rename(pool_, [&](Rewriter& self, const Expr& expr) -> const Expr* {
      if (expr.kind == ExprKind::kVar) return pool_.Var(slots_.at(expr.slot()), expr.range);
      if (expr.kind != ExprKind::kSymbol) return nullptr;
      const int number = numbers_.try_emplace(expr.number(), numbers_.size()).first->second;
      return pool_.Symbol(expr.dtype, number, self(expr.operands));
    });
    MapExprs(holder, [&](const Expr* expr) { return rename(expr); });
  }

 private:
  ExprPool& pool_;
  absl::flat_hash_map<int, int> slots_;
  absl::flat_hash_map<int, int> numbers_;
};

// Calls `visit` on the number of each buffer that is written.
void ForEachDestination(Kernel& kernel, absl::FunctionRef<void(int&)> visit) {
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    for (Sweep& sweep : loop->sweeps) {
      for (Store& store : sweep.stores) visit(store.buffer);
    }
  } else if (auto* contraction = std::get_if<Contraction>(&kernel.form)) {
    for (Store& store : contraction->stores) visit(store.buffer);
  } else if (auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    for (int& target : scatter->targets) visit(target);
  } else {
    Sort& sort = std::get<Sort>(kernel.form);
    for (int& output : sort.outputs) {
      if (output != kUnusedOutput) visit(output);
    }
    for (int& buffer : sort.keys_and_records) visit(buffer);
  }
}

}  // namespace

int Renumber(Kernel& kernel) {
  auto pool = std::make_shared<ExprPool>();
  Renumbering renumbering(*pool);
  int free_slot = 0;
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    renumbering.Declare(loop->parallel);
    Sweep rows{.dims = loop->parallel};
    renumbering.Apply(rows);
    loop->parallel = rows.dims;
    for (Sweep& sweep : loop->sweeps) {
      renumbering.next_slot = static_cast<int>(loop->parallel.size());
      renumbering.Declare(sweep.dims);
      renumbering.Apply(sweep);
      free_slot = std::max(free_slot, renumbering.next_slot);
    }
  } else {
    for (const Nest& nest : FlexibleNests(kernel)) renumbering.Declare(nest.dims);
    if (auto* sort = std::get_if<Sort>(&kernel.form)) renumbering.Declare(sort->along);
    renumbering.Apply(kernel);
    free_slot = renumbering.next_slot;
  }
  Rewriter copy(*pool, [](Rewriter&, const Expr&) { return nullptr; });
  MapScalarFunctions(kernel, [&](const Expr* expr) { return copy(expr); });
  kernel.pool = std::move(pool);
  return free_slot;
}

void Canonicalize(Kernel& kernel) {
  const int first_free_slot = Renumber(kernel);
  int free_slot = first_free_slot;
  bool merged = false;
  for (const Nest& nest : FlexibleNests(kernel)) {
    while (free_slot < kMaxSplitSlot && SplitOnce(*kernel.pool, nest, free_slot)) ++free_slot;
    const size_t count = nest.dims.size();
    MergeDims(*kernel.pool, nest);
    merged |= nest.dims.size() != count;
  }
  if (merged || free_slot != first_free_slot) Renumber(kernel);
}

std::vector<int> RemoveUnusedBuffers(Kernel& kernel) {
  std::vector<int> used;
  std::vector<int> position(kernel.buffers.size(), -1);
  const auto use = [&](int buffer) {
    if (position[buffer] >= 0) return;
    position[buffer] = static_cast<int>(used.size());
    used.push_back(buffer);
  };
  for (const Expr* expr : Reachable(Roots(kernel))) {
    if (expr->kind == ExprKind::kLoad || expr->kind == ExprKind::kScalar) use(expr->buffer());
  }
  for (KernelBuffer& buffer : kernel.buffers) buffer.written = false;
  ForEachDestination(kernel, [&](int& buffer) {
    kernel.buffers[buffer].written = true;
    use(buffer);
  });
  absl::c_sort(used, [&](int a, int b) {
    return std::pair(kernel.buffers[a].local, position[a]) <
           std::pair(kernel.buffers[b].local, position[b]);
  });

  std::vector<KernelBuffer> buffers;
  for (int buffer : used) {
    position[buffer] = static_cast<int>(buffers.size());
    buffers.push_back(kernel.buffers[buffer]);
  }
  kernel.buffers = std::move(buffers);
  ForEachDestination(kernel, [&](int& buffer) { buffer = position[buffer]; });
  ExprPool& pool = *kernel.pool;
  Rewriter renumber(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kLoad && expr.kind != ExprKind::kScalar) return nullptr;
    Expr moved = expr;
    moved.ints[0] = position[expr.buffer()];
    return pool.Rebuild(moved, self(expr.operands));
  });
  MapExprs(kernel, [&](const Expr* expr) { return renumber(expr); });
  return used;
}

}  // namespace jitc
