// Arithmetic on sizes and positions, which is done at once where they are known.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/extents.h"
#include "graph/term.h"

namespace jitc::transform {

using namespace terms;

// A number, which may be negative, or else a tensor<1xi64> that will hold it.
class Quantity {
 public:
  Quantity(int64_t known = 0) : known_(known) {}
  Quantity(Builder& b, Extent extent) : b_(&b), known_(extent.known), computed_(extent.computed) {}
  // Of an integer array with one element.
  static Quantity In(Term number);

  bool is_known() const { return !computed_; }
  int64_t known() const { return known_; }
  bool Is(int64_t number) const { return is_known() && known_ == number; }
  Extent extent() const { return {is_known() ? known_ : kUnknownDim, computed_}; }
  // As an i64 scalar.
  Term Scalar(Builder& b) const;

  friend Quantity operator+(Quantity x, Quantity y) { return Combine(Op::kAdd, x, y); }
  friend Quantity operator-(Quantity x, Quantity y) { return Combine(Op::kSubtract, x, y); }
  friend Quantity operator*(Quantity x, Quantity y) { return Combine(Op::kMultiply, x, y); }
  friend Quantity operator/(Quantity x, Quantity y) { return Combine(Op::kDivide, x, y); }
  friend Quantity Larger(Quantity x, Quantity y) { return Combine(Op::kMaximum, x, y); }
  friend Quantity Smaller(Quantity x, Quantity y) { return Combine(Op::kMinimum, x, y); }

 private:
  static Quantity Combine(Op op, Quantity x, Quantity y);

  Builder* b_ = nullptr;
  int64_t known_;
  Value computed_;
};

using Quantities = std::vector<Quantity>;

inline Quantities QuantitiesOf(DimSpan numbers) { return {numbers.begin(), numbers.end()}; }
// The elements of a small array of integers, in row-major order.
Quantities QuantitiesIn(Term array, int64_t count);
Quantity LengthOf(Term x, int64_t axis);
Quantities ShapeOf(Term x);

bool AreKnown(const Quantities& quantities);
Extents ToExtents(const Quantities& quantities);
// With kUnknownDim for those that are computed.
Dims ToDims(const Quantities& quantities);
Term ToVector(Builder& b, const Quantities& quantities);

// The room that `count` elements take when they lie `step` apart.
Quantity Spread(Quantity count, Quantity step);

}  // namespace jitc::transform
