#pragma once

#include <string_view>

#include "graph/builder.h"

namespace jitc {

// NumPy's einsum, as a chain of products of two arrays. The rules of array_ops.h hold for it.
Value Einsum(Builder& b, std::string_view equation, ValueSpan operands);

}  // namespace jitc
