// Bounds on the elements of integer values.
#pragma once

#include <cstdint>

#include "graph/graph.h"

namespace jitc {

// Holds every i64 and every ui64, and their sums.
using WideInt = __int128;

struct IntegerRange {
  WideInt min;
  WideInt max;

  bool Contains(const IntegerRange& other) const { return min <= other.min && other.max <= max; }
};

// All three are for integers and bools.
WideInt WideIntAt(const Literal& literal, int64_t index);
IntegerRange RangeOf(DType dtype);
// Looks at a bounded number of the ops that lead to `value`.
IntegerRange RangeOf(Value value);

}  // namespace jitc
