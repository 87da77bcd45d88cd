#pragma once

#include "absl/algorithm/container.h"

#include "artifact/types.h"

namespace jitc {

// The numbers below `rank` that are in neither list, in order.
inline Dims OtherDims(int rank, DimSpan excluded, DimSpan also_excluded = {}) {
  Dims others;
  for (int64_t d = 0; d < rank; ++d) {
    if (!absl::c_linear_search(excluded, d) && !absl::c_linear_search(also_excluded, d)) {
      others.push_back(d);
    }
  }
  return others;
}

}  // namespace jitc
