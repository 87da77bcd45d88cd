// Calling a graph as a function, whose sizes may be unknown, on every device of TestDevices().
#pragma once

#include <string>
#include <vector>

#include "test/support/testing.h"

namespace jitc {

using Literals = std::vector<Literal>;

inline constexpr int64_t kAny = kUnknownDim;

void CheckCalls(const GraphPtr& graph, const Literals& inputs, const Literals& expected,
                Tolerance tolerance = {}, const std::vector<Dims>& strides = {});
void CheckRefused(const GraphPtr& graph, const Literals& inputs, const std::string& cause);
// The reference's results, at exact sizes.
Literals Exact(const GraphPtr& graph, const Literals& inputs);

}  // namespace jitc
