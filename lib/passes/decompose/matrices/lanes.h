// A notation for algorithms on small matrices, each of which has a lane of a vector or a GPU's
// thread to itself. A formula says what one element of a table is, given its indices. It is either
// unrolled, to an array for each element and no loop, or becomes a few ops on one array whose last
// dimensions are the lanes, within loops.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "absl/functional/function_ref.h"

#include "graph/term.h"

namespace jitc::decompose {

using namespace terms;

// A position in a table, or a condition on positions. It is the same in all lanes.
class Index {
 public:
  Index(int64_t number = 0) : number_(number) {}

  friend Index operator+(const Index& a, const Index& b);
  friend Index operator-(const Index& a, const Index& b);
  friend Index operator==(const Index& a, const Index& b);
  friend Index operator<(const Index& a, const Index& b);
  friend Index operator>(const Index& a, const Index& b) { return b < a; }
  friend Index Lesser(const Index& a, const Index& b);
  friend Index Greater(const Index& a, const Index& b);
  // `a` modulo `n`, for an `a` from -n to n - 1.
  friend Index Wrapped(const Index& a, int64_t n);

 private:
  friend class Lanes;

  Index(Term values, Dims axes, bool counts = false)
      : values_(values), axes_(std::move(axes)), counts_(counts) {}
  bool is_number() const { return values_.is_number(); }
  // With a dimension of each of `sizes` for each of `axes`, which include its own.
  Term Over(Builder& b, DimSpan axes, DimSpan sizes) const;
  template <typename Formula>
  static Index Combine(const Index& a, const Index& b, Formula formula);

  int64_t number_ = 0;
  Term values_;
  Dims axes_;            // Those of the formula being built that `values_` runs along.
  bool counts_ = false;  // Whether `values_` is 0, 1, 2 and so on.
};

class Lanes;

// A matrix in each lane. A vector is a matrix of one column.
class Table {
 public:
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }
  DType dtype() const { return dtype_; }
  Term operator()(const Index& row, const Index& column = 0) const;

 private:
  friend class Lanes;

  Lanes* lanes_ = nullptr;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
  DType dtype_ = DType::kF32;
  Terms elements_;  // If unrolled.
  Term whole_;      // All of them in one array. Unrolled, there may be none yet.
};

// Outside a formula, an element is a Term with the shape of the lanes. A formula may use such a
// Term, or one of a formula around it, only through Spread.
class Lanes {
 public:
  using State = std::initializer_list<Table*>;

  Lanes(Builder& b, DimSpan shape, bool unrolled)
      : b_(&b), shape_(shape.begin(), shape.end()), unrolled_(unrolled) {}

  bool unrolled() const { return unrolled_; }

  // The dimensions of these arrays are those of the lanes, and then one or two more.
  Table Load(Term x);
  Term StoreMatrix(const Table& table);
  Term StoreVector(const Table& table);

  // Neither size may be zero.
  Table Matrix(int64_t rows, int64_t columns, absl::FunctionRef<Term(Index i, Index j)> formula);
  Table Vector(int64_t size, absl::FunctionRef<Term(Index i)> formula);
  Table Identity(DType dtype, int64_t rows, int64_t columns);

  Term Number(DType dtype, double number);
  Term Spread(Term x);
  // An index as an i32.
  Term Spread(const Index& index);
  // Either choice may be a number.
  Term When(const Index& condition, Term on_true, Term on_false);
  // Combines `formula` from `first` up to `end`, by a minimum or an op whose identity may be zero.
  Term Fold(Op op, const Index& first, int64_t end, absl::FunctionRef<Term(Index i)> formula);
  // `formula` at the one index from `first` up to `end` that `is_chosen`, in each lane.
  Term Pick(const Index& first, int64_t end, absl::FunctionRef<Term(Index i)> is_chosen,
            absl::FunctionRef<Term(Index i)> formula);

  // From now on, reading `table` does not compute it again.
  void KeepInMemory(Table& table);

  // `step` replaces tables of `state`, and may use no other table, and no Term from outside.
  void For(int64_t count, State state, absl::FunctionRef<void(Index k)> step);
  // Repeats `step`, at most `count` times, until it returns false in every lane. This is a loop
  // even if the rest is unrolled.
  void Repeat(int64_t count, State state, absl::FunctionRef<Term()> step);

 private:
  friend class Table;

  Dims FullShape() const;
  Index Enter(int64_t size);
  Term Read(const Table& table, const Index& row, const Index& column);
  static Term Pack(const Table& table);
  static void Unpack(Term packed, Table& table);
  void Loop(int64_t count, State state, absl::FunctionRef<Term(Term counter)> step);

  Builder* b_;
  Dims shape_;
  bool unrolled_;
  Dims domain_;  // The ranges of the indices of the formulas that are being built, outermost first.
};

// These leave real numbers as they are.
Term Conjugate(Term x);
Term RealPart(Term x);
Term SquaredNorm(Term x);
// |real| + |imaginary|
Term Magnitude(Term x);
// `factor` is real.
Term Scaled(Term x, Term factor);
// A power of two near `magnitude`, which is real. It and its inverse are normal numbers.
Term UnitFor(Term magnitude);

}  // namespace jitc::decompose
