// The text of an einsum.
#pragma once

#include <string_view>
#include <vector>

#include "absl/status/statusor.h"

#include "artifact/types.h"

namespace jitc {

// A label for each axis. A letter is its own label. The axes that "..." stands for are numbered
// from -1 down, starting with the last, so that those which broadcast together are equal.
struct EinsumEquation {
  std::vector<Dims> operands;
  Dims result;
};

// By NumPy's rules, for operands of the given ranks.
absl::StatusOr<EinsumEquation> ParseEinsum(std::string_view text, DimSpan ranks);

}  // namespace jitc
