// How an array is cut into equal tiles among the partitions of a program.
#pragma once

#include <compare>
#include <cstdint>
#include <vector>

#include "artifact/types.h"
#include "support/status.h"

namespace jitc {

// At least one axis is cut. A null pointer stands for an array that every partition holds whole.
struct Tiling {
  struct Axis {
    int64_t count = 1;
    std::vector<int64_t> positions;  // By partition. Empty if the axis is not cut.

    auto operator<=>(const Axis&) const = default;
  };

  std::vector<Axis> axes;
  // By partition. Those that have one number hold each tile once, and so one copy of the array.
  std::vector<int64_t> copies;

  auto operator<=>(const Tiling&) const = default;
};

// Whether `tiling`, which may be null, cuts an array of this type evenly.
absl::Status CheckTiling(const Tiling* tiling, const TensorType& whole);
// `whole` has passed that check.
TensorType TileType(const Tiling* tiling, TensorType whole);

}  // namespace jitc
