// Sees through the ops that only repeat and reorder the elements of a whole array.
#pragma once

#include "graph/graph.h"

namespace jitc {

struct Layout {
  Value source;
  // How far each axis moves among the source's elements, in row-major order. 0 for one of size 1.
  Dims strides;
};

Layout LayoutOf(Value value);
// The strides of an array that is its own source.
Dims DenseStrides(DimSpan dims);

}  // namespace jitc
