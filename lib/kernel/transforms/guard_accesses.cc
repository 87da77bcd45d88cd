#include "kernel/transforms/guard_accesses.h"

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"

namespace jitc {
namespace {

// `index`, or more. Specialising holds an index from data below a size, which ranges do not show.
const Expr* AtMost(ExprPool& pool, const Expr* index) {
  AffineView view(index);
  for (size_t i = 0; i < view.terms.size(); ++i) {
    const Expr* clamp = view.terms[i];
    if (clamp->kind != ExprKind::kClamp || view.coefficients[i] < 0) continue;
    const Expr* value = clamp->operands[0];
    if (value->Is(Op::kConvert) && value->dtype == DType::kI64 &&
        SizeOf(value->operands[0]->dtype) < 8)
      value = value->operands[0];
    const Expr* most = value->Is(Op::kMinimum) ? pool.AsIndex(value->operands[1]) : nullptr;
    if (most != nullptr && most->range.min >= clamp->ints[0]) view.terms[i] = most;
  }
  return pool.Affine(view.terms, view.coefficients, view.constant);
}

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
  const bool is_below = ConstantInt(pool.Below(AtMost(pool, offset), length)) == 1;
  return pool.And(pool.Below(pool.Index(-1), offset),
                  is_below ? pool.Bool(true) : pool.Below(offset, length));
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
