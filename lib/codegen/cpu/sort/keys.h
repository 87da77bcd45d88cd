// Recognises comparators that only compare keys, so that a sort can do without calling them.
#pragma once

#include "kernel/kernel.h"

namespace jitc::cpu {

// u32 values of each element whose lexicographic order is the order of `sort`; or none, unless its
// comparator is f(left) < f(right), the same with >, or a lexicographic chain of those.
// Where NaNs are not ordered, they go to the ends.
ExprList KeyWords(ExprPool& pool, const Sort& sort);

}  // namespace jitc::cpu
