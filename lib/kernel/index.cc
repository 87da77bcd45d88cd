// Index arithmetic in canonical form, simplified by the ranges of its variables.

#include <algorithm>
#include <numeric>
#include <utility>

#include "absl/algorithm/container.h"
#include "llvm/Support/MathExtras.h"

#include "graph/size.h"
#include "kernel/expr.h"

namespace jitc {
namespace {

using llvm::divideFloorSigned;

// Only indices far outside any array get this large, so their ranges may be vague.
int64_t Saturate(__int128 value) {
  constexpr int64_t kLimit = (int64_t{1} << 62) - 1;
  return static_cast<int64_t>(std::clamp<__int128>(value, -kLimit, kLimit));
}

int64_t MultiplyAdd(int64_t a, int64_t b, int64_t c) {
  return Saturate(static_cast<__int128>(a) * b + c);
}

// A sum under construction.
struct Terms {
  struct Term {
    const Expr* atom;
    int64_t coefficient;
  };

  void Add(const Expr* index, int64_t factor) {
    if (index->kind != ExprKind::kAffine) return AddAtom(index, factor);
    for (size_t i = 0; i < index->operands.size(); ++i) {
      AddAtom(index->operands[i], MultiplyAdd(index->ints[i], factor, 0));
    }
    constant = MultiplyAdd(index->ints.back(), factor, constant);
  }

  void AddAtom(const Expr* atom, int64_t factor) {
    const auto at = absl::c_find_if(list, [&](const Term& t) { return t.atom->id >= atom->id; });
    if (at == list.end() || at->atom != atom) {
      if (factor != 0) list.insert(at, {atom, factor});
    } else if ((at->coefficient = MultiplyAdd(factor, 1, at->coefficient)) == 0) {
      list.erase(at);
    }
  }

  // Whether the sum holds all of `factor` times `index`, but for its constant.
  bool Includes(const Expr* index, int64_t factor) const {
    const AffineView view(index);
    for (size_t i = 0; i < view.terms.size(); ++i) {
      const int64_t wanted = MultiplyAdd(view.coefficients[i], factor, 0);
      const auto matches = [&](const Term& t) {
        return t.atom == view.terms[i] && t.coefficient == wanted;
      };
      if (absl::c_none_of(list, matches)) return false;
    }
    return !view.terms.empty();
  }

  Range range() const {
    Range sum{constant, constant};
    for (const auto& [atom, k] : list) {
      sum.min = MultiplyAdd(k, k > 0 ? atom->range.min : atom->range.max, sum.min);
      sum.max = MultiplyAdd(k, k > 0 ? atom->range.max : atom->range.min, sum.max);
    }
    return sum;
  }

  const Expr* Build(ExprPool& pool) const {
    ExprList atoms;
    Dims coefficients;
    for (const auto& [atom, coefficient] : list) {
      atoms.push_back(atom);
      coefficients.push_back(coefficient);
    }
    return pool.Affine(atoms, coefficients, constant);
  }

  absl::InlinedVector<Term, 6> list;  // Ordered by id.
  int64_t constant = 0;
};

// c * (x / c) + x % c => x, and c * (x / c % d) + x % c => x % (c * d).
// This is what undoes a reshape when an index is linearised again.
bool RecombineOnce(ExprPool& pool, Terms& sum) {
  for (const auto [atom, k] : sum.list) {
    if (atom->kind != ExprKind::kMod) continue;
    const Expr* x = atom->operands[0];
    const int64_t c = atom->ints[0];
    const int64_t scaled = MultiplyAdd(k, c, 0);
    const Expr* quotient = pool.FloorDiv(x, c);
    const auto replace = [&](const Expr* high, const Expr* whole) {
      sum.Add(high, -scaled);
      sum.Add(atom, -k);
      sum.Add(whole, k);
      return true;
    };
    if (sum.Includes(quotient, scaled)) return replace(quotient, x);
    for (const auto [other, other_k] : sum.list) {
      if (other->kind != ExprKind::kMod || other_k != scaled) continue;
      if (other->operands[0] != quotient) continue;
      return replace(other, pool.Mod(x, MultiplyAdd(c, other->ints[0], 0)));
    }
  }
  return false;
}

}  // namespace

AffineView::AffineView(const Expr* index) {
  if (index->kind != ExprKind::kAffine) {
    terms = {index};
    coefficients = {1};
    return;
  }
  terms = index->operands;
  coefficients.assign(index->ints.begin(), index->ints.end() - 1);
  constant = index->ints.back();
}

std::optional<int64_t> StrideOf(const Expr* index, int slot) {
  if (!index->DependsOn(slot)) return 0;
  const AffineView view(index);
  int64_t stride = 0;
  for (size_t i = 0; i < view.terms.size(); ++i) {
    if (!view.terms[i]->DependsOn(slot)) continue;
    if (view.terms[i]->kind != ExprKind::kVar) return std::nullopt;
    stride += view.coefficients[i];
  }
  return stride;
}

const Expr* ExprPool::Index(int64_t value) {
  return Intern(
      {.kind = ExprKind::kAffine, .dtype = DType::kI64, .ints = {value}, .range = {value, value}});
}

const Expr* ExprPool::Var(int slot, Range range) {
  if (range.size() == 1) return Index(range.min);
  return Intern({.kind = ExprKind::kVar,
                 .dtype = DType::kI64,
                 .ints = {slot, range.min, range.max},
                 .vars = VarBit(slot),
                 .range = range});
}

const Expr* ExprPool::Affine(ExprSpan terms, DimSpan coefficients, int64_t constant) {
  Terms sum{.constant = constant};
  for (size_t i = 0; i < terms.size(); ++i) sum.Add(terms[i], coefficients[i]);
  // Each step removes a remainder; the bound only guards against rules that undo each other.
  for (int step = 0; step < kMaxRank && sum.list.size() > 1 && RecombineOnce(*this, sum); ++step) {
  }
  if (sum.list.size() == 1 && sum.list[0].coefficient == 1 && sum.constant == 0) {
    return sum.list[0].atom;
  }
  Expr expr{.kind = ExprKind::kAffine, .dtype = DType::kI64, .range = sum.range()};
  for (const auto& [atom, coefficient] : sum.list) {
    expr.operands.push_back(atom);
    expr.ints.push_back(coefficient);
  }
  expr.ints.push_back(sum.constant);
  return Intern(std::move(expr));
}

// x = divisor * whole + scale * rest + low, where `low` is in [0, scale) and `scale` divides the
// divisor. Only `rest` remains to be divided, by divisor / scale; it is null if nothing does.
struct ExprPool::Division {
  const Expr* whole;
  const Expr* rest;
  int64_t scale;
  const Expr* low;
};

ExprPool::Division ExprPool::Divide(const Expr* x, int64_t divisor) {
  const auto split = [](const Terms& sum, int64_t by) {
    std::pair<Terms, Terms> parts;
    auto& [multiples, others] = parts;
    for (const auto& [atom, k] : sum.list) {
      k % by == 0 ? multiples.AddAtom(atom, k / by) : others.AddAtom(atom, k);
    }
    // The constant is shared out so that what is left starts within [0, by).
    others.constant = sum.constant;
    multiples.constant = divideFloorSigned(others.range().min, by);
    others.constant = MultiplyAdd(-multiples.constant, by, others.constant);
    return parts;
  };
  Terms sum;
  sum.Add(x, 1);
  const auto [whole, rest] = split(sum, divisor);
  if (rest.range().max < divisor) return {whole.Build(*this), nullptr, 1, rest.Build(*this)};

  Division best{whole.Build(*this), rest.Build(*this), 1, Index(0)};
  for (const Terms::Term& term : rest.list) {
    const int64_t scale = std::gcd(term.coefficient, divisor);
    if (scale <= best.scale) continue;
    const auto [high, low] = split(rest, scale);
    if (low.range().max < scale) best = {best.whole, high.Build(*this), scale, low.Build(*this)};
  }
  return best;
}

const Expr* ExprPool::FloorDiv(const Expr* x, int64_t divisor) {
  const auto [whole, rest, scale, low] = Divide(x, divisor);
  if (rest == nullptr) return whole;
  if (scale > 1) return Sum(whole, FloorDiv(rest, divisor / scale));
  if (rest->kind == ExprKind::kFloorDiv) {
    return Sum(whole, FloorDiv(rest->operands[0], MultiplyAdd(rest->ints[0], divisor, 0)));
  }
  if (rest->kind == ExprKind::kMod && rest->ints[0] % divisor == 0) {
    return Sum(whole, Mod(FloorDiv(rest->operands[0], divisor), rest->ints[0] / divisor));
  }
  return Sum(whole, Intern({.kind = ExprKind::kFloorDiv,
                            .dtype = DType::kI64,
                            .operands = {rest},
                            .ints = {divisor},
                            .range = {0, rest->range.max / divisor}}));
}

const Expr* ExprPool::Mod(const Expr* x, int64_t divisor) {
  const auto [whole, rest, scale, low] = Divide(x, divisor);
  if (rest == nullptr) return low;
  if (scale > 1) return Affine({Mod(rest, divisor / scale), low}, {scale, 1});
  if (rest->kind == ExprKind::kMod && rest->ints[0] % divisor == 0) {
    return Mod(rest->operands[0], divisor);
  }
  return Intern({.kind = ExprKind::kMod,
                 .dtype = DType::kI64,
                 .operands = {rest},
                 .ints = {divisor},
                 .range = {0, divisor - 1}});
}

const Expr* ExprPool::Scalar(int argument, Range range) {
  return Intern({.kind = ExprKind::kScalar,
                 .dtype = DType::kI64,
                 .ints = {argument, range.min, range.max},
                 .range = range,
                 .has_size = true});
}

// Products are multiplied out, so that neighbouring rows differ by just a stride.
const Expr* ExprPool::Multiply(const Expr* a, const Expr* b) {
  const AffineView left(a);
  const AffineView right(b);
  Terms sum;
  sum.Add(a, right.constant);
  sum.Add(Shift(b, -right.constant), left.constant);
  for (size_t i = 0; i < left.terms.size(); ++i) {
    for (size_t j = 0; j < right.terms.size(); ++j) {
      const Expr* x = left.terms[i];
      const Expr* y = right.terms[j];
      if (x->id > y->id) std::swap(x, y);
      sum.Add(Intern({.kind = ExprKind::kProduct,
                      .dtype = DType::kI64,
                      .operands = {x, y},
                      .range = ProductOf(x->range, y->range)}),
              MultiplyAdd(left.coefficients[i], right.coefficients[j], 0));
    }
  }
  return sum.Build(*this);
}

const Expr* ExprPool::Clamp(const Expr* value, Range range, bool is_size) {
  if (range.size() == 1) return Index(range.min);
  Range result = range;
  if (const Expr* index = AsIndex(value)) {
    if (range.Contains(index->range)) return index;
    result = {std::clamp(index->range.min, range.min, range.max),
              std::clamp(index->range.max, range.min, range.max)};
    if (result.size() == 1) return Index(result.min);
    value = index;
  }
  return Intern({.kind = ExprKind::kClamp,
                 .dtype = DType::kI64,
                 .operands = {value},
                 .ints = {range.min, range.max, is_size},
                 .range = result,
                 .has_size = is_size});
}

const Expr* ExprPool::InRange(const Expr* index, Range range) {
  range = {std::max(range.min, index->range.min), std::min(range.max, index->range.max)};
  if (range.min > range.max) return Bool(false);
  if (range == index->range) return Bool(true);
  const int64_t constant = AffineView(index).constant;
  return Intern({.kind = ExprKind::kInRange,
                 .dtype = DType::kBool,
                 .operands = {Shift(index, -constant)},
                 .ints = {range.min - constant, range.max - constant}});
}

const Expr* ExprPool::Linearize(ExprSpan index, DimSpan dims) {
  return Affine(index, RowMajorStrides(dims));
}

ExprList ExprPool::Delinearize(const Expr* offset, DimSpan dims) {
  ExprList index;
  const Dims strides = RowMajorStrides(dims);
  bool is_outermost = true;
  for (size_t d = 0; d < dims.size(); ++d) {
    if (dims[d] == 1) {
      index.push_back(Index(0));
      continue;
    }
    // The outermost index is left unwrapped, so that an offset outside the array stays outside.
    const Expr* quotient = FloorDiv(offset, strides[d]);
    index.push_back(std::exchange(is_outermost, false) ? quotient : Mod(quotient, dims[d]));
  }
  return index;
}

}  // namespace jitc
