#include "kernel/kernel.h"

#include "absl/algorithm/container.h"

#include "kernel/rewrite.h"

namespace jitc {
namespace {

void Map(const Expr*& expr, ExprMap map) {
  if (expr != nullptr) expr = map(expr);
}

void Map(ExprList& exprs, ExprMap map) {
  for (const Expr*& expr : exprs) Map(expr, map);
}

void Map(DimList& dims, ExprMap map) {
  for (Dim& dim : dims) Map(dim.limit, map);
}

void Map(std::vector<Store>& stores, ExprMap map) {
  for (Store& store : stores) {
    for (const Expr** expr : {&store.value, &store.offset, &store.guard}) Map(*expr, map);
  }
}

void Map(std::vector<Reduction>& reductions, ExprMap map) {
  for (Reduction& reduction : reductions) {
    for (ExprList* exprs : {&reduction.inits, &reduction.inputs, &reduction.results}) {
      Map(*exprs, map);
    }
  }
}

void MapExprs(Contraction& contraction, ExprMap map) {
  for (const Expr** expr : {&contraction.lhs, &contraction.rhs, &contraction.result}) {
    Map(*expr, map);
  }
  Map(contraction.stores, map);
  for (DimList* dims : {&contraction.batch, &contraction.m, &contraction.n, &contraction.k}) {
    Map(*dims, map);
  }
  if (std::optional<Attention>& attention = contraction.attention) {
    for (const Expr** expr : {&attention->query, &attention->key, &attention->product})
      Map(*expr, map);
  }
}

void MapExprs(Scatter& scatter, ExprMap map) {
  Map(scatter.guard, map);
  Map(scatter.offset, map);
  Map(scatter.updates, map);
  Map(scatter.parallel, map);
  Map(scatter.serial, map);
}

void MapExprs(Sort& sort, ExprMap map) {
  Map(sort.inputs, map);
  Map(sort.offset, map);
  Map(sort.guard, map);
  Map(sort.parallel, map);
  Map(sort.along.limit, map);
}

}  // namespace

int64_t PointCount(absl::Span<const Dim> dims) {
  int64_t count = 1;
  for (const Dim& dim : dims) count *= dim.extent;
  return count;
}

VarSet SlotsOf(absl::Span<const Dim> dims) {
  VarSet slots = 0;
  for (const Dim& dim : dims) slots |= VarBit(dim.slot);
  return slots;
}

ExprList ScalarFunction::Call(ExprPool& pool, ExprSpan arguments) const {
  Rewriter bind(pool, [&](Rewriter&, const Expr& expr) {
    return expr.kind == ExprKind::kSymbol ? arguments[expr.number()] : nullptr;
  });
  return bind(results);
}

int Kernel::argument_count() const {
  return absl::c_count_if(buffers, [](const KernelBuffer& buffer) { return !buffer.local; });
}

void MapExprs(Sweep& sweep, ExprMap map) {
  Map(sweep.scans, map);
  Map(sweep.reductions, map);
  Map(sweep.stores, map);
  Map(sweep.dims, map);
}

void MapExprs(Loop& loop, ExprMap map) {
  for (Sweep& sweep : loop.sweeps) MapExprs(sweep, map);
  Map(loop.parallel, map);
}

void MapExprs(Kernel& kernel, ExprMap map) {
  std::visit([&](auto& form) { MapExprs(form, map); }, kernel.form);
}

void MapScalarFunctions(Kernel& kernel, ExprMap map) {
  if (auto* scatter = std::get_if<Scatter>(&kernel.form)) Map(scatter->combiner.results, map);
  if (auto* sort = std::get_if<Sort>(&kernel.form)) Map(sort->less.results, map);
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    for (Sweep& sweep : loop->sweeps) {
      for (Reduction& scan : sweep.scans) Map(scan.combiner.results, map);
      for (Reduction& reduction : sweep.reductions) {
        Map(reduction.combiner.results, map);
        Map(reduction.in_order.results, map);
      }
    }
  }
}

const Expr* Both(ExprPool& pool, const Expr* a, const Expr* b) {
  if (a == nullptr || b == nullptr) return a != nullptr ? a : b;
  return pool.And(a, b);
}

Loop AsLoop(const Contraction& contraction, ExprPool& pool) {
  Loop loop;
  for (const DimList* dims : {&contraction.batch, &contraction.m, &contraction.n}) {
    loop.parallel.insert(loop.parallel.end(), dims->begin(), dims->end());
  }
  absl::c_sort(loop.parallel, [](Dim a, Dim b) { return a.slot < b.slot; });
  const DType dtype = contraction.result->dtype;
  const Reduction sum{
      .inits = {pool.Bits(dtype, 0)},
      .inputs = {pool.Apply(Op::kMultiply, {contraction.lhs, contraction.rhs})},
      .combiner = {{pool.Apply(Op::kAdd, {pool.Symbol(dtype, 0), pool.Symbol(dtype, 1)})}},
      .results = {contraction.result},
      .may_fuse_product = IsFloat(dtype)};
  loop.sweeps = {{.dims = contraction.k, .reductions = {sum}}, {.stores = contraction.stores}};
  return loop;
}

}  // namespace jitc
