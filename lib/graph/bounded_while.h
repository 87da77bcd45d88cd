#pragma once

#include <cstdint>

#include "graph/builder.h"

namespace jitc {

// As Builder::While, but a launch in which the loop would take more than `limit` steps fails.
//
// The loop's state starts with an i64 that counts from 0, and its condition is
// `and(counter < limit, condition)`. Reverse mode finds the limit in that form.
Values BoundedWhile(Builder& b, const GraphPtr& condition, const GraphPtr& body, int64_t limit,
                    ValueSpan state);

}  // namespace jitc
