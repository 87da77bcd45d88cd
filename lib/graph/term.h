// Values with operators, so that formulas read as formulas.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <limits>
#include <vector>

#include "absl/functional/function_ref.h"

#include "graph/builder.h"
#include "graph/vocabulary.h"

namespace jitc::terms {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNaN = std::numeric_limits<double>::quiet_NaN();

// A value and the builder that made it; or a plain number, which an elementwise op turns into a
// constant of the type of the operand beside it.
class Term : public Vocabulary<Term> {
 public:
  Term(double number = 0) : number_(number) {}
  Term(Builder& builder, Value value) : builder_(&builder), value_(value) {}

  bool is_number() const { return builder_ == nullptr; }
  // This value, or this number in the type of `other`.
  Term Like(Term other) const { return is_number() ? other.Filled(number_) : *this; }

  // The rest is for values only.
  operator Value() const { return value_; }
  Builder& builder() const { return *builder_; }
  const TensorType& type() const { return value_.type(); }
  DType dtype() const { return value_.dtype(); }
  const Dims& dims() const { return value_.dims(); }
  int rank() const { return value_.rank(); }

  // Another value of the same builder.
  Term With(Value value) const { return {*builder_, value}; }
  Term Filled(double number) const;

 private:
  Builder* builder_ = nullptr;
  Value value_;
  double number_ = 0;
};

using Terms = std::vector<Term>;

Terms ToTerms(Builder& b, ValueSpan values);
Values ToValues(const Terms& terms);

Term Apply(Op op, std::initializer_list<Term> operands);
inline Term Apply(Op op, Term x) { return Apply(op, {x}); }
inline Term Apply(Op op, Term x, Term y) { return Apply(op, {x, y}); }
Term Compare(Direction direction, Term x, Term y);
Term Select(Term predicate, Term on_true, Term on_false);

inline Term Atan2(Term y, Term x) { return Apply(Op::kAtan2, y, x); }
inline Term Cos(Term x) { return Apply(Op::kCosine, x); }
inline Term Exp(Term x) { return Apply(Op::kExponential, x); }
inline Term Hypot(Term x, Term y) { return Apply(Op::kHypot, x, y); }
inline Term IsFinite(Term x) { return Apply(Op::kIsFinite, x); }
inline Term IsInf(Term x) { return Abs(x) == kInfinity; }
inline Term Log(Term x) { return Apply(Op::kLog, x); }
inline Term Log1p(Term x) { return Apply(Op::kLogPlusOne, x); }
inline Term Pow(Term x, Term y) { return Apply(Op::kPower, x, y); }
inline Term Round(Term x) { return Apply(Op::kRoundNearestEven, x); }
inline Term Sin(Term x) { return Apply(Op::kSine, x); }
// `magnitude` may be a number.
Term CopySign(Term magnitude, Term sign);

// These two add no op if `x` has the type already.
Term Convert(Term x, DType dtype);
Term Bitcast(Term x, DType dtype);
// `x` as unsigned integers of its size.
Term Bits(Term x);
// Halves become f32; other types stay.
Term WidenHalf(Term x);

Term Reshape(Term x, DimSpan shape);
Term Transpose(Term x, DimSpan permutation);
Term Reverse(Term x, DimSpan axes);
// Dimension i of `x` becomes dimension axes[i] of the result.
Term Broadcast(Term x, DimSpan shape, DimSpan axes = {});
// Elements [start, limit) along `axis`.
Term Slice(Term x, int axis, int64_t start, int64_t limit);
// Element `index` along `axis`, without that axis.
Term Take(Term x, int axis, int64_t index);
Term Concatenate(const Terms& parts, int axis);
// Joins `parts` along a new axis.
Term Stack(const Terms& parts, int axis);
// Appends zeros, to reach `shape`.
Term PadTo(Term x, DimSpan shape);
// For an `op` whose identity is zero.
Term Reduce(Op op, Term x, DimSpan axes);
// Each element's row-major position.
Term LinearIndex(Builder& b, const TensorType& type);

// The region that `body` builds from parameters of the given types. Its errors go to `outer`.
GraphPtr Region(Builder& outer, const std::vector<TensorType>& types,
                absl::FunctionRef<Terms(const Terms& parameters)> body);
GraphPtr Combiner(Builder& outer, Op op, DType dtype);
// Runs `step` for each i32 index below `count`, and returns the last `carried`. A step is given
// its own view of `invariants`, since regions are closed.
Term CountedLoop(int64_t count, Term carried, const Terms& invariants,
                 absl::FunctionRef<Term(Term index, Term carried, const Terms& invariants)> step);

}  // namespace jitc::terms
