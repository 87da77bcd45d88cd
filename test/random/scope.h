// A graph or region while it is being generated, and the values that its steps draw on.
#pragma once

#include <cstdint>
#include <vector>

#include "graph/builder.h"
#include "test/random/dice.h"
#include "test/random/generator.h"

namespace jitc::random {

// The narrow types only occur within the step that is for them.
inline constexpr int kWideTypeCount = static_cast<int>(DType::kC128) + 1;

// What one graph and all its regions have in common.
struct Style {
  int64_t room = 0;  // About the most elements in an array.
  // Floats are small whole numbers, whose sums and products are exact in any order.
  bool whole = false;
  bool special_values = false;
  bool empty_arrays = false;
  // Most sizes are one more than a multiple of this, which leaves a last vector of one lane.
  int64_t lanes = 1;
  bool narrow_types = false;  // Most types have one or two bytes.
  // A bit for each kind of step that is allowed. The fewer, the more often they meet.
  uint64_t steps = ~uint64_t{0};
};

class Scope : public Builder {
 public:
  // Each parameter gets its value in `result.inputs`.
  Scope(Dice& dice, const Style& style, Case& result)
      : dice(dice), style(style), result(result), depth(0) {}
  // A region, whose parameters are like `arguments`.
  Scope(const Scope& outer, ValueSpan arguments);

  // Offers a value to later steps.
  void Keep(Value x) { pool_.push_back(x); }
  const Values& pool() const { return pool_; }
  // Most often the newest value, so that chains form.
  Value Pick();

  DType AnyDType(DTypeSet allowed = ~DTypeSet{0});
  // From 1 to `most`, and often just beside a multiple of a vector width. Rarely 0.
  int64_t AnySize(int64_t most);
  Dims AnyShape(int rank, int64_t most_elements);

  // A parameter or a constant.
  Value Leaf(const Literal& value);
  Value Leaf(const TensorType& type);
  // An earlier value made to fit, a broadcast or a leaf.
  Value Operand(const TensorType& type);
  // Converts x, and broadcasts it or drops or adds elements at its end.
  Value Fit(Value x, const TensorType& type);
  // Integer arithmetic on iotas and constants, which the compiler may reason about.
  Value Pattern(const TensorType& type);
  // Integers that are mostly from 0 to `last`, and sometimes far outside.
  Value Indices(const TensorType& type, int64_t last);

  // For ops that would magnify a rounding error: x, or whole numbers near it if it may have one.
  // This only steers towards graphs that can be checked closely; bounds.h does not rely on it.
  Value Sharp(Value x);

  Dice& dice;
  const Style& style;
  Case& result;
  const int depth;

 private:
  int64_t WithOneLaneOver(int64_t size);
  bool MayBeInexact(Value x);

  Values pool_;
  std::vector<bool> inexact_;  // By value id.
  size_t nodes_seen_ = 0;      // Those whose results are in `inexact_`.
};

// values[order[0]], values[order[1]] and so on, and the inverse of that.
Values Permuted(ValueSpan values, DimSpan order);
Values Restored(ValueSpan values, DimSpan order);

}  // namespace jitc::random
