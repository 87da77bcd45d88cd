// What passes may compute while compiling.
#pragma once

#include <cstdint>

#include "graph/graph.h"

namespace jitc {

// Larger arrays are left to compiled code, which is far faster than the interpreter.
inline constexpr int64_t kMaxFoldedElements = 1024;

// True if interpreting `node`, of static types, takes a small and bounded time.
bool IsCheapToFold(const Node& node);
// True for a parameter, constant or elementwise op whose result is a scalar.
bool IsScalarOp(const Node& node);
// True for a short region of such nodes.
bool IsSimpleScalarRegion(const Graph& region);

// The literal of a constant; otherwise null.
const Literal* ConstantOf(Value value);
// The same, for a constant whose elements are all equal.
const Literal* SplatOf(Value value);

}  // namespace jitc
