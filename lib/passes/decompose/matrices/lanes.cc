#include "passes/decompose/matrices/lanes.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <utility>

#include "absl/algorithm/container.h"

#include "graph/extents.h"

namespace jitc::decompose {
namespace {

Dims Joined(DimSpan first, DimSpan second) {
  Dims all(first.begin(), first.end());
  all.insert(all.end(), second.begin(), second.end());
  return all;
}

Dims Union(DimSpan first, DimSpan second) {
  Dims all;
  absl::c_set_union(first, second, std::back_inserter(all));
  return all;
}

int64_t Select(bool condition, int64_t on_true, int64_t on_false) {
  return condition ? on_true : on_false;
}

}  // namespace

Term Index::Over(Builder& b, DimSpan axes, DimSpan sizes) const {
  if (is_number()) return {b, b.SplatInt({DType::kI32, Dims(sizes.begin(), sizes.end())}, number_)};
  Dims positions;
  for (const int64_t axis : axes_) positions.push_back(absl::c_find(axes, axis) - axes.begin());
  return Broadcast(values_, sizes, positions);
}

template <typename Formula>
Index Index::Combine(const Index& a, const Index& b, Formula formula) {
  if (a.is_number() && b.is_number()) return formula(a.number_, b.number_);
  Builder& builder = (a.is_number() ? b : a).values_.builder();
  if (!builder.ok()) return a.is_number() ? b : a;
  const Dims axes = Union(a.axes_, b.axes_);
  Dims sizes;
  for (const int64_t axis : axes) {
    const Index& owner = absl::c_linear_search(a.axes_, axis) ? a : b;
    sizes.push_back(owner.values_.dims()[absl::c_find(owner.axes_, axis) - owner.axes_.begin()]);
  }
  return {formula(a.Over(builder, axes, sizes), b.Over(builder, axes, sizes)), axes};
}

Index operator+(const Index& a, const Index& b) { return Index::Combine(a, b, std::plus()); }
Index operator-(const Index& a, const Index& b) { return Index::Combine(a, b, std::minus()); }
Index operator==(const Index& a, const Index& b) { return Index::Combine(a, b, std::equal_to()); }
Index operator<(const Index& a, const Index& b) { return Index::Combine(a, b, std::less()); }

Index Lesser(const Index& a, const Index& b) {
  return Index::Combine(a, b, [](auto x, auto y) { return Select(x < y, x, y); });
}

Index Greater(const Index& a, const Index& b) {
  return Index::Combine(a, b, [](auto x, auto y) { return Select(x < y, y, x); });
}

Index Wrapped(const Index& a, int64_t n) {
  return Index::Combine(a, n, [](auto x, auto y) { return Select(x < 0, x + y, x); });
}

Term Table::operator()(const Index& row, const Index& column) const {
  return lanes_->Read(*this, row, column);
}

Dims Lanes::FullShape() const { return Joined(domain_, shape_); }

Index Lanes::Enter(int64_t size) {
  domain_.push_back(size);
  return {{*b_, b_->Iota({DType::kI32, {size}}, 0)}, {std::ssize(domain_) - 1}, /*counts=*/true};
}

// An index that only counts reads a window, and any other is gathered.
Term Lanes::Read(const Table& table, const Index& row, const Index& column) {
  if (unrolled_) return table.elements_[row.number_ * table.columns_ + column.number_];
  const Index* indices[] = {&row, &column};
  Dims gathered, axes, windows;
  Dims window = Joined({1, 1}, shape_);
  for (const int d : {0, 1}) {
    const Index& index = *indices[d];
    if (index.counts_ && !absl::c_linear_search(indices[1 - d]->axes_, index.axes_[0])) {
      window[d] = domain_[index.axes_[0]];
      windows.push_back(index.axes_[0]);
    } else {
      gathered.push_back(d);
      axes = Union(axes, index.axes_);
    }
  }
  Dims sizes;
  for (const int64_t axis : axes) sizes.push_back(domain_[axis]);
  Terms starts;
  for (const int64_t d : gathered) starts.push_back(indices[d]->Over(*b_, axes, sizes));
  const Dims placement = Joined(Joined(axes, windows), Sequence(domain_.size(), shape_.size()));
  const Value array = table.whole_;
  const Value read =
      gathered.empty()
          ? b_->Slice(array, Dims(window.size(), 0), window)
          : b_->Apply(Op::kGather, {array, Stack(starts, axes.size())},
                      {{Attr::kWindowDims, Sequence(axes.size(), placement.size() - axes.size())},
                       {Attr::kCollapsedDims, gathered},
                       {Attr::kIndexMap, gathered},
                       {Attr::kIndexVectorDim, axes.size()},
                       {Attr::kSizes, window}});
  return Broadcast({*b_, read}, FullShape(), placement);
}

Table Lanes::Load(Term x) {
  const int rank = static_cast<int>(shape_.size());
  Table table;
  table.lanes_ = this;
  table.dtype_ = x.dtype();
  table.rows_ = x.dims()[rank];
  table.columns_ = x.rank() > rank + 1 ? x.dims().back() : 1;
  x = Reshape(x, Joined(shape_, {table.rows_, table.columns_}));
  if (!unrolled_) {
    table.whole_ = Transpose(x, Joined({rank, rank + 1}, Sequence(0, rank)));
    return table;
  }
  for (int64_t i = 0; i < table.rows_; ++i) {
    const Term row = Slice(x, rank, i, i + 1);
    for (int64_t j = 0; j < table.columns_; ++j) {
      table.elements_.push_back(Reshape(Slice(row, rank + 1, j, j + 1), shape_));
    }
  }
  return table;
}

Term Lanes::Pack(const Table& table) {
  return table.whole_.is_number() ? Stack(table.elements_, 0) : table.whole_;
}

void Lanes::Unpack(Term packed, Table& table) {
  table.whole_ = packed;
  for (size_t i = 0; i < table.elements_.size(); ++i) {
    table.elements_[i] = Take(packed, 0, static_cast<int64_t>(i));
  }
}

void Lanes::KeepInMemory(Table& table) {
  Unpack({*b_, b_->Apply(Op::kOptimizationBarrier, {Pack(table)})}, table);
}

Term Lanes::StoreMatrix(const Table& table) {
  const Term x = Reshape(Pack(table), Joined({table.rows_, table.columns_}, shape_));
  return Transpose(x, Joined(Sequence(2, shape_.size()), {0, 1}));
}

Term Lanes::StoreVector(const Table& table) {
  return Reshape(StoreMatrix(table), Joined(shape_, {table.rows_}));
}

Table Lanes::Matrix(int64_t rows, int64_t columns, absl::FunctionRef<Term(Index, Index)> formula) {
  Table table;
  table.lanes_ = this;
  table.rows_ = rows;
  table.columns_ = columns;
  if (unrolled_) {
    for (int64_t i = 0; i < rows * columns; ++i) {
      table.elements_.push_back(formula(i / columns, i % columns));
    }
  } else {
    const Index i = Enter(rows);
    table.whole_ = formula(i, Enter(columns));
    domain_.clear();
  }
  table.dtype_ = (unrolled_ ? table.elements_[0] : table.whole_).dtype();
  return table;
}

Table Lanes::Vector(int64_t size, absl::FunctionRef<Term(Index)> formula) {
  return Matrix(size, 1, [&](const Index& i, const Index&) { return formula(i); });
}

Table Lanes::Identity(DType dtype, int64_t rows, int64_t columns) {
  return Matrix(rows, columns,
                [&](const Index& i, const Index& j) { return When(i == j, Number(dtype, 1), 0); });
}

Term Lanes::Number(DType dtype, double number) {
  return {*b_, b_->Splat({dtype, FullShape()}, number)};
}

Term Lanes::Spread(Term x) {
  if (domain_.empty() || !b_->ok()) return x;
  const Dims lanes = Sequence(domain_.size(), shape_.size());
  return Broadcast(x, FullShape(), Joined(Sequence(0, x.rank() - lanes.size()), lanes));
}

Term Lanes::Spread(const Index& index) {
  const Dims shape = FullShape();
  return index.Over(*b_, Sequence(0, shape.size()), shape);
}

Term Lanes::When(const Index& condition, Term on_true, Term on_false) {
  if (!condition.is_number()) return terms::Select(Spread(condition), on_true, on_false);
  return condition.number_ != 0 ? on_true.Like(on_false) : on_false.Like(on_true);
}

Term Lanes::Fold(Op op, const Index& first, int64_t end, absl::FunctionRef<Term(Index)> formula) {
  const double neutral = op == Op::kMinimum ? kInfinity : 0;
  if (unrolled_) {
    if (first.number_ >= end) return formula(0).Filled(neutral);
    Term total = formula(first);
    for (int64_t i = first.number_ + 1; i < end; ++i) total = Apply(op, total, formula(i));
    return total;
  }
  const Index i = Enter(end);
  Term terms = formula(i);
  if (!first.is_number() || first.number_ > 0) terms = When(i < first, neutral, terms);
  domain_.pop_back();
  return {*b_, b_->Reduce({terms}, {b_->Splat({terms.dtype()}, neutral)}, {std::ssize(domain_)},
                          Combiner(*b_, op, terms.dtype()))[0]};
}

Term Lanes::Pick(const Index& first, int64_t end, absl::FunctionRef<Term(Index)> is_chosen,
                 absl::FunctionRef<Term(Index)> formula) {
  if (!unrolled_) {
    return Fold(Op::kAdd, 0, end,
                [&](const Index& i) { return terms::Select(is_chosen(i), formula(i), 0); });
  }
  Term picked = formula(first);
  for (int64_t i = first.number_ + 1; i < end; ++i) {
    picked = terms::Select(is_chosen(i), formula(i), picked);
  }
  return picked;
}

// `step` returns the next value of the counter.
void Lanes::Loop(int64_t count, State state, absl::FunctionRef<Term(Term)> step) {
  Builder& outer = *b_;
  const auto pack = [&](Term counter) {
    Terms values = {counter};
    for (const Table* table : state) values.push_back(Pack(*table));
    return values;
  };
  const auto unpack = [&](const Terms& values) {
    for (size_t i = 0; i < state.size(); ++i) Unpack(values[i + 1], *state.begin()[i]);
  };
  const Terms initial = pack({outer, outer.Splat({DType::kI32}, 0)});
  std::vector<TensorType> types;
  for (const Term value : initial) types.push_back(value.type());
  GraphPtr condition = Region(outer, types, [&](const Terms& s) { return Terms{s[0] < count}; });
  GraphPtr body = Region(outer, types, [&](const Terms& s) {
    b_ = &s[0].builder();
    unpack(s);
    return pack(step(s[0]));
  });
  b_ = &outer;
  unpack(ToTerms(outer, outer.While(std::move(condition), std::move(body), ToValues(initial))));
}

void Lanes::For(int64_t count, State state, absl::FunctionRef<void(Index)> step) {
  if (unrolled_ || count <= 1) {
    for (int64_t k = 0; k < count; ++k) step(k);
    return;
  }
  Loop(count, state, [&](Term k) {
    step({k, {}});
    return k + 1;
  });
}

void Lanes::Repeat(int64_t count, State state, absl::FunctionRef<Term()> step) {
  Loop(count, state, [&](Term k) {
    const Term goes_on = Reduce(Op::kOr, step(), Sequence(0, shape_.size()));
    return terms::Select(goes_on, k + 1, count);
  });
}

Term Conjugate(Term x) { return IsComplex(x.dtype()) ? Apply(Op::kConj, x) : x; }
Term RealPart(Term x) { return IsComplex(x.dtype()) ? Apply(Op::kReal, x) : x; }

Term SquaredNorm(Term x) {
  if (!IsComplex(x.dtype())) return x * x;
  return SquaredNorm(RealPart(x)) + SquaredNorm(Apply(Op::kImag, x));
}

Term Magnitude(Term x) {
  return IsComplex(x.dtype()) ? Abs(RealPart(x)) + Abs(Apply(Op::kImag, x)) : Abs(x);
}

Term Scaled(Term x, Term factor) {
  if (!IsComplex(x.dtype())) return x * factor;
  return Apply(Op::kComplex, RealPart(x) * factor, Apply(Op::kImag, x) * factor);
}

Term UnitFor(Term magnitude) {
  const double most = std::ldexp(1, magnitude.dtype() == DType::kF32 ? 120 : 1000);
  const Term exponent_field = Bits(magnitude.Filled(kInfinity));
  return Bitcast(Bits(Clamp(magnitude, 1 / most, most)) & exponent_field, magnitude.dtype());
}

}  // namespace jitc::decompose
