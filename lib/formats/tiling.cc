#include "formats/tiling.h"

namespace jitc {

absl::Status CheckTiling(const Tiling* tiling, const TensorType& whole) {
  if (tiling == nullptr) return absl::OkStatus();
  if (tiling->axes.size() != whole.rank()) {
    return InvalidArgument("the sharding of a {} has {} dimensions", ToString(whole),
                           tiling->axes.size());
  }
  if (!whole.is_static()) {
    return Unimplemented("a {} cannot be cut into tiles: every dimension must be known",
                         ToString(whole));
  }
  for (int axis = 0; axis < whole.rank(); ++axis) {
    if (whole.dims[axis] % tiling->axes[axis].count == 0) continue;
    return Unimplemented("dimension {} of a {} cannot be cut into {} equal tiles", axis,
                         ToString(whole), tiling->axes[axis].count);
  }
  return absl::OkStatus();
}

TensorType TileType(const Tiling* tiling, TensorType whole) {
  for (int axis = 0; tiling != nullptr && axis < whole.rank(); ++axis) {
    whole.dims[axis] /= tiling->axes[axis].count;
  }
  return whole;
}

}  // namespace jitc
