// Arithmetic on sizes and positions, which is done at once where they are known.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/extents.h"
#include "graph/term.h"

namespace jitc::transform {

using namespace terms;

// A number, which may be negative, or else a tensor<1xi64> that will hold it.
class Amount {
 public:
  Amount(int64_t known = 0) : known_(known) {}
  Amount(Builder& b, Extent extent) : b_(&b), known_(extent.known), computed_(extent.computed) {}
  // Of an integer array with one element.
  static Amount In(Term number);

  bool is_known() const { return !computed_; }
  int64_t known() const { return known_; }
  bool Is(int64_t number) const { return is_known() && known_ == number; }
  Extent extent() const { return {is_known() ? known_ : kUnknownDim, computed_}; }
  // As an i64 scalar.
  Term Scalar(Builder& b) const;

  friend Amount operator+(Amount x, Amount y) { return Combine(Op::kAdd, x, y); }
  friend Amount operator-(Amount x, Amount y) { return Combine(Op::kSubtract, x, y); }
  friend Amount operator*(Amount x, Amount y) { return Combine(Op::kMultiply, x, y); }
  friend Amount operator/(Amount x, Amount y) { return Combine(Op::kDivide, x, y); }
  friend Amount Larger(Amount x, Amount y) { return Combine(Op::kMaximum, x, y); }
  friend Amount Smaller(Amount x, Amount y) { return Combine(Op::kMinimum, x, y); }

 private:
  static Amount Combine(Op op, Amount x, Amount y);

  Builder* b_ = nullptr;
  int64_t known_;
  Value computed_;
};

using Amounts = std::vector<Amount>;

inline Amounts AmountsOf(DimSpan numbers) { return {numbers.begin(), numbers.end()}; }
// The elements of a small array of integers, in row-major order.
Amounts AmountsIn(Term array, int64_t count);
Amount LengthOf(Term x, int64_t axis);
Amounts ShapeOf(Term x);

bool AreKnown(const Amounts& amounts);
Extents ToExtents(const Amounts& amounts);
// With kUnknownDim for those that are computed.
Dims ToDims(const Amounts& amounts);
Term ToVector(Builder& b, const Amounts& amounts);

// The room that `count` elements take when they lie `step` apart.
Amount Spread(Amount count, Amount step);

}  // namespace jitc::transform
