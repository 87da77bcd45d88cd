#pragma once

#include <string>
#include <string_view>

#include "test/backend/devices.h"
#include "test/support/testing.h"

namespace jitc {

inline std::string PtxOf(const GraphPtr& graph, std::string_view target = "cuda",
                         const CompileOptions& options = {}) {
  return Unwrap(TestContext().Export(graph, target, Stage::kPtx, Format::kText, options));
}

}  // namespace jitc
