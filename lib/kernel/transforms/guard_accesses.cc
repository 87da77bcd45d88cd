#include "kernel/transforms/guard_accesses.h"

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"

namespace jitc {
namespace {

// In whole rows if the offset shows its row, so that all of a row's elements share one test.
const Expr* IsInside(ExprPool& pool, const Expr* offset, const Expr* length, int64_t row_size) {
  const Expr* row = pool.FloorDiv(offset, row_size);
  const AffineView whole(offset);
  const bool shows_row = absl::c_all_of(AffineView(row).terms, [&](const Expr* term) {
    return absl::c_linear_search(whole.terms, term);
  });
  if (shows_row) {
    offset = row;
    length = pool.FloorDiv(length, row_size);
  }
  return pool.And(pool.Below(pool.Index(-1), offset), pool.Below(offset, length));
}

}  // namespace

void GuardAccesses(Kernel& kernel, const std::map<int, const Expr*>& lengths) {
  ExprPool& pool = *kernel.pool;
  const auto guarded = [&](const Expr* guard, int buffer, const Expr* offset) {
    const auto length = lengths.find(buffer);
    if (length == lengths.end()) return guard;
    return Both(pool, guard,
                IsInside(pool, offset, length->second, kernel.buffers[buffer].granule));
  };
  Rewriter guard_loads(pool, [&](Rewriter& self, const Expr& expr) -> const Expr* {
    if (expr.kind != ExprKind::kLoad || !lengths.contains(expr.buffer())) return nullptr;
    const Expr* offset = self(expr.operands[0]);
    return pool.Rebuild(expr, {offset, guarded(nullptr, expr.buffer(), offset)});
  });
  MapExprs(kernel, [&](const Expr* expr) { return guard_loads(expr); });

  const auto guard_stores = [&](std::vector<Store>& stores) {
    for (Store& store : stores) store.guard = guarded(store.guard, store.buffer, store.offset);
  };
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    for (Sweep& sweep : loop->sweeps) guard_stores(sweep.stores);
  } else if (auto* contraction = std::get_if<Contraction>(&kernel.form)) {
    guard_stores(contraction->stores);
  } else if (auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    for (const int target : scatter->targets)
      scatter->guard = guarded(scatter->guard, target, scatter->offset);
  } else {
    Sort& sort = std::get<Sort>(kernel.form);
    for (const int output : sort.outputs) sort.guard = guarded(sort.guard, output, sort.offset);
  }
}

}  // namespace jitc
