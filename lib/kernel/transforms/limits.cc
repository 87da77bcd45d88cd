#include "kernel/transforms/limits.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

namespace jitc {
namespace {

const Expr* Either(ExprPool& pool, const Expr* a, const Expr* b) {
  return pool.Apply(Op::kOr, {a, b});
}

// A condition of tests on sizes alone, which holds wherever `condition` does.
const Expr* SizeTestsIn(ExprPool& pool, const Expr* condition) {
  if (condition != nullptr && ConstantInt(condition)) return condition;
  if (condition == nullptr || !condition->has_size) return pool.Bool(true);
  if (condition->Is(Op::kAnd) || condition->Is(Op::kOr)) {
    return pool.Apply(condition->op, {SizeTestsIn(pool, condition->operands[0]),
                                      SizeTestsIn(pool, condition->operands[1])});
  }
  const auto is_plain = [](const Expr* term) {
    return term->vars == 0 || term->kind == ExprKind::kVar;
  };
  const bool is_test = condition->kind == ExprKind::kInRange &&
                       absl::c_all_of(AffineView(condition->operands[0]).terms, is_plain);
  return is_test ? condition : pool.Bool(true);
}

bool IsZero(const Expr* expr) { return expr->kind == ExprKind::kConstant && expr->ints[0] == 0; }

// Tests on sizes that hold wherever `input` differs from `neutral`.
const Expr* MaskOf(ExprPool& pool, const Expr* input, const Expr* neutral) {
  if (!input->has_size) return pool.Bool(true);
  const ExprList& x = input->operands;
  if (input->Is(Op::kSelect) && (x[2] == neutral || (IsZero(x[2]) && IsZero(neutral)))) {
    return pool.And(SizeTestsIn(pool, x[0]), MaskOf(pool, x[1], neutral));
  }
  if (!IsZero(neutral)) return pool.Bool(true);
  if (input->dtype == DType::kBool && input->Is(Op::kAnd)) return SizeTestsIn(pool, input);
  if (input->Is(Op::kConvert)) return MaskOf(pool, x[0], neutral);
  if (!input->Is(Op::kMultiply)) return pool.Bool(true);
  return Either(pool, MaskOf(pool, x[0], neutral), MaskOf(pool, x[1], neutral));
}

const Expr* StoreLiveness(ExprPool& pool, absl::Span<const Store> stores) {
  const Expr* live = pool.Bool(false);
  for (const Store& store : stores) live = Either(pool, live, SizeTestsIn(pool, store.guard));
  return live;
}

// Whether no value of its type comes later in top_k's order.
bool IsLeast(const Expr* x) {
  if (x->kind != ExprKind::kConstant) return false;
  const int bits = 8 * SizeOf(x->dtype);
  const uint64_t least = IsFloat(x->dtype)    ? llvm::maxUIntN(bits)
                         : IsSigned(x->dtype) ? uint64_t{1} << (bits - 1)
                                              : 0;
  return static_cast<uint64_t>(x->ints[0]) == least;
}

// Where it does not hold, the last elements of a row stay the last.
const Expr* Presence(ExprPool& pool, const Sort& sort) {
  const Expr* first = sort.inputs.front();
  const Expr* less = sort.less.results[0];
  if (sort.keep < sort.along.extent) {
    const bool is_masked = first->Is(Op::kSelect) && IsLeast(first->operands[2]);
    return is_masked ? SizeTestsIn(pool, first->operands[0]) : pool.Bool(true);
  }
  const Expr* absent = sort.inputs.back();
  if (!absent->Is(Op::kNot) || absent->dtype != DType::kBool) return pool.Bool(true);
  const int left = 2 * (static_cast<int>(sort.inputs.size()) - 1);
  const auto precedes = [&](bool is_left_absent) {
    return ConstantInt(Rewriter(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
      if (expr.kind != ExprKind::kSymbol || expr.number() < left) return nullptr;
      return pool.Bool((expr.number() == left) == is_left_absent);
    })(less));
  };
  return precedes(true) == 0 && precedes(false) == 1 ? SizeTestsIn(pool, absent->operands[0])
                                                     : pool.Bool(true);
}

// The most that `index` can be. Tries each bound of each variable, from the last to the first.
int64_t Most(ExprPool& pool, const Expr* index, absl::Span<const VarBounds> bounds) {
  AffineView view(index);
  if (bounds.empty()) {
    // c * (x / c) is at most x.
    for (size_t i = 0; i < view.terms.size(); ++i) {
      const Expr* term = view.terms[i];
      if (term->kind != ExprKind::kFloorDiv || view.coefficients[i] < 0) continue;
      if (view.coefficients[i] % term->ints[0] != 0) continue;
      view.coefficients[i] /= term->ints[0];
      view.terms[i] = term->operands[0];
    }
    return std::min(index->range.max,
                    pool.Affine(view.terms, view.coefficients, view.constant)->range.max);
  }
  const VarBounds& last = bounds.back();
  bounds.remove_suffix(1);
  int64_t most = Most(pool, index, bounds);
  for (size_t i = 0; i < view.terms.size(); ++i) {
    const Expr* var = view.terms[i];
    if (var->kind != ExprKind::kVar || var->slot() != last.slot) continue;
    const int64_t factor = view.coefficients[i];
    for (const Expr* bound : factor > 0 ? last.limits : last.starts) {
      const Expr* extreme =
          pool.Affine({index, var, bound}, {1, -factor, factor}, factor > 0 ? -factor : 0);
      most = std::min(most, Most(pool, extreme, bounds));
    }
  }
  return most;
}

void AppendBounds(absl::Span<const Dim> dims, std::vector<VarBounds>& bounds) {
  for (const Dim& dim : dims) {
    if (dim.limit != nullptr) bounds.push_back({.slot = dim.slot, .limits = {dim.limit}});
  }
}

// Each of `dims` is limited by what the limits before it leave of `liveness`.
void Limit(ExprPool& pool, absl::Span<Dim> dims, const Expr* liveness, VarSet outer,
           std::vector<VarBounds>& bounds) {
  for (Dim& dim : dims) {
    if (dim.limit == nullptr && liveness->has_size) {
      dim.limit = LimitOf(pool, Assuming(pool, bounds)(liveness), dim, outer);
    }
    AppendBounds({dim}, bounds);
  }
}

bool HasSizes(const Kernel& kernel) {
  return absl::c_any_of(Roots(kernel), [](const Expr* root) { return root->has_size; });
}

// The comparator need not look at inputs that have become constants.
void BindConstantInputs(ExprPool& pool, Sort& sort) {
  Rewriter bind(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
    const Expr* input = expr.kind == ExprKind::kSymbol ? sort.inputs[expr.number() / 2] : nullptr;
    return input != nullptr && input->kind == ExprKind::kConstant ? input : nullptr;
  });
  sort.less.results = bind(sort.less.results);
}

}  // namespace

ExprList ExcessesOf(ExprPool& pool, const Expr& test) {
  const Expr* index = test.operands[0];
  ExprList excesses;
  if (test.ints[0] > index->range.min) excesses.push_back(pool.Scale(index, -1, test.ints[0]));
  if (test.ints[1] < index->range.max) excesses.push_back(pool.Shift(index, -test.ints[1]));
  return excesses;
}

const Expr* AtLeast(ExprPool& pool, const Expr* index, VarSet vars) {
  AffineView view(index);
  for (size_t i = 0; i < view.terms.size(); ++i) {
    const Range range = view.terms[i]->range;
    if ((view.terms[i]->vars & vars) == 0) continue;
    view.terms[i] = pool.Index(view.coefficients[i] > 0 ? range.min : range.max);
  }
  return pool.Affine(view.terms, view.coefficients, view.constant);
}

const Expr* Liveness(ExprPool& pool, const Sweep& sweep) {
  const Expr* live = StoreLiveness(pool, sweep.stores);
  for (const Reduction& reduction : sweep.reductions) {
    for (size_t i = 0; i < reduction.inputs.size(); ++i) {
      live = Either(pool, live, MaskOf(pool, reduction.inputs[i], reduction.inits[i]));
    }
  }
  return live;
}

const Expr* Liveness(ExprPool& pool, const Loop& loop) {
  const Expr* live = pool.Bool(false);
  for (const Sweep& sweep : loop.sweeps) {
    live =
        Either(pool, live, Somewhere(pool, StoreLiveness(pool, sweep.stores), SlotsOf(sweep.dims)));
  }
  return loop.sweeps.empty() ? pool.Bool(true) : live;
}

const Expr* Somewhere(ExprPool& pool, const Expr* liveness, VarSet vars) {
  return Rewriter(pool, [&](Rewriter&, const Expr& expr) -> const Expr* {
    if ((expr.vars & vars) == 0) return &expr;
    if (expr.kind != ExprKind::kInRange) return nullptr;
    const Expr* holds = pool.Bool(true);
    for (const Expr* excess : ExcessesOf(pool, expr)) {
      holds = pool.And(holds, pool.Below(AtLeast(pool, excess, vars), pool.Index(1)));
    }
    return holds;
  })(liveness);
}

const Expr* LimitOf(ExprPool& pool, const Expr* liveness, Dim dim, VarSet outer) {
  if (!liveness->DependsOn(dim.slot)) return nullptr;
  if (liveness->kind == ExprKind::kInRange) {
    for (const Expr* excess : ExcessesOf(pool, *liveness)) {
      const int64_t stride = StrideOf(excess, dim.slot).value_or(0);
      if (stride <= 0) continue;
      const Expr* rest = AtLeast(pool, excess, ~outer | VarBit(dim.slot));
      const Expr* limit = pool.Shift(pool.FloorDiv(pool.Scale(rest, -1), stride), 1);
      if (limit->has_size && limit->range.min < dim.extent) return limit;
    }
    return nullptr;
  }
  const Expr* a = LimitOf(pool, liveness->operands[0], dim, outer);
  const Expr* b = LimitOf(pool, liveness->operands[1], dim, outer);
  const bool needs_both = liveness->Is(Op::kOr);
  if (a == nullptr || b == nullptr) return needs_both ? nullptr : a != nullptr ? a : b;
  const Range excess = pool.Affine({a, b}, {1, -1})->range;
  if (!needs_both) return excess.min > 0 ? b : a;
  return excess.min >= 0 ? a : excess.max <= 0 ? b : nullptr;
}

Range CountOf(Dim dim) {
  if (dim.limit == nullptr) return {dim.extent, dim.extent};
  return {std::clamp<int64_t>(dim.limit->range.min, 0, dim.extent),
          std::clamp<int64_t>(dim.limit->range.max, 0, dim.extent)};
}

Range CountOf(ExprPool& pool, Range range, const VarBounds& bounds) {
  ExprList starts = bounds.starts;
  ExprList limits = bounds.limits;
  starts.push_back(pool.Index(range.min));
  limits.push_back(pool.Index(range.max + 1));
  Range count = {range.size(), range.size()};
  for (const Expr* start : starts) {
    for (const Expr* limit : limits) {
      const Range length = pool.Affine({limit, start}, {1, -1})->range;
      count = {std::min(count.min, length.min), std::min(count.max, length.max)};
    }
  }
  return {std::max<int64_t>(count.min, 0), std::max<int64_t>(count.max, 0)};
}

VarSet SlotsInLimits(absl::Span<const Dim> dims) {
  VarSet slots = 0;
  for (const Dim& dim : dims) slots |= dim.limit != nullptr ? dim.limit->vars : 0;
  return slots;
}

void FindLimits(Kernel& kernel) {
  if (!HasSizes(kernel)) return;
  ExprPool& pool = *kernel.pool;
  std::vector<VarBounds> bounds;
  const auto limit = [&](DimList& dims, const Expr* liveness, VarSet outer = 0) {
    Limit(pool, absl::MakeSpan(dims), liveness, outer, bounds);
  };
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    limit(loop->parallel, Liveness(pool, *loop));
    const size_t rows = bounds.size();
    for (Sweep& sweep : loop->sweeps) {
      bounds.resize(rows);
      limit(sweep.dims, Liveness(pool, sweep), SlotsOf(loop->parallel));
    }
  } else if (auto* c = std::get_if<Contraction>(&kernel.form)) {
    for (DimList* dims : {&c->batch, &c->m, &c->n}) limit(*dims, StoreLiveness(pool, c->stores));
    const Expr* zero = pool.Bits(c->lhs->dtype, 0);
    limit(c->k, c->attention
                    ? MaskOf(pool, c->lhs, pool.Float(c->lhs->dtype, -INFINITY))
                    : Either(pool, MaskOf(pool, c->lhs, zero), MaskOf(pool, c->rhs, zero)));
  } else if (auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    limit(scatter->parallel, SizeTestsIn(pool, scatter->guard));
    limit(scatter->serial, SizeTestsIn(pool, scatter->guard), SlotsOf(scatter->parallel));
  } else {
    Sort& sort = std::get<Sort>(kernel.form);
    limit(sort.parallel, SizeTestsIn(pool, sort.guard));
    Limit(pool, {&sort.along, 1}, Presence(pool, sort), 0, bounds);
    const Expr*& length = sort.along.limit;
    if (length == nullptr) return;
    if (sort.keep < sort.along.extent) {
      // The first `keep` are stored whether or not they are masked.
      length = pool.Clamp(length, {sort.keep, std::max(sort.keep, length->range.max)});
    } else if (sort.keys_and_records.empty()) {
      Rewriter past_it = Assuming(pool, {{.slot = sort.along.slot, .starts = {length}}});
      if (ConstantInt(past_it(SizeTestsIn(pool, sort.guard))) != 0) length = nullptr;
    }
  }
}

void AssumeLimits(Kernel& kernel) {
  if (!HasSizes(kernel)) return;
  ExprPool& pool = *kernel.pool;
  std::vector<VarBounds> bounds;
  const auto assume = [&](auto& holder) {
    Rewriter assuming = Assuming(pool, bounds);
    MapExprs(holder, [&](const Expr* expr) { return assuming(expr); });
  };
  if (auto* loop = std::get_if<Loop>(&kernel.form)) {
    for (Sweep& sweep : loop->sweeps) {
      bounds.clear();
      AppendBounds(loop->parallel, bounds);
      AppendBounds(sweep.dims, bounds);
      assume(sweep);
    }
    return;
  }
  if (const auto* c = std::get_if<Contraction>(&kernel.form)) {
    for (const DimList* dims : {&c->batch, &c->m, &c->n, &c->k}) AppendBounds(*dims, bounds);
  } else if (const auto* scatter = std::get_if<Scatter>(&kernel.form)) {
    for (const DimList* dims : {&scatter->parallel, &scatter->serial}) AppendBounds(*dims, bounds);
  } else {
    AppendBounds(std::get<Sort>(kernel.form).parallel, bounds);
    AppendBounds({std::get<Sort>(kernel.form).along}, bounds);
  }
  assume(kernel);
  if (auto* sort = std::get_if<Sort>(&kernel.form)) BindConstantInputs(pool, *sort);
}

Kernel WithinLimits(Kernel kernel) {
  FindLimits(kernel);
  AssumeLimits(kernel);
  return kernel;
}

Rewriter Assuming(ExprPool& pool, std::vector<VarBounds> bounds) {
  return {
      pool, [&pool, bounds = std::move(bounds)](Rewriter& self, const Expr& expr) -> const Expr* {
        if (!expr.has_size || bounds.empty()) return &expr;
        if (expr.kind != ExprKind::kInRange) return nullptr;
        const Expr* index = self(expr.operands[0]);
        const Range reach = {-Most(pool, pool.Scale(index, -1), bounds), Most(pool, index, bounds)};
        if (reach.max < expr.ints[0] || reach.min > expr.ints[1]) return pool.Bool(false);
        return pool.InRange(index, {reach.min >= expr.ints[0] ? index->range.min : expr.ints[0],
                                    reach.max <= expr.ints[1] ? index->range.max : expr.ints[1]});
      }};
}

}  // namespace jitc
