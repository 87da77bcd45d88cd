// A mesh numbers devices by their coordinates along named axes.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/stablehlo/mlir.h"
#include "support/status.h"

namespace jitc::stablehlo {

// An axis, or a part of one. The device at `index` in row-major order has the coordinate
// `index / stride % size` along it.
struct MeshAxis {
  std::string_view name;
  int64_t size;
  int64_t stride;
};
using MeshAxes = std::vector<MeshAxis>;

struct Mesh {
  MeshAxes axes;
  int64_t size = 1;
  // In row-major order. A mesh without axes has the one device that it names, or none.
  std::vector<int64_t> devices;
};

// The mesh in `owner`, which is a sharding or replica groups. It may name one of `module`.
absl::StatusOr<Mesh> MeshOf(AttrDictionary owner, const MlirModule& module);

// The axes that a list names, but for those of size 1. They are disjoint. Null is an empty list.
absl::StatusOr<MeshAxes> ResolveAxes(const Mesh& mesh, const MlirAttr* references);
absl::Status CheckDisjoint(MeshAxes axes);

// The number of devices that differ only along `axes`.
int64_t SizeAlong(const MeshAxes& axes);
// The place of the device at `index` among them. The first axis counts the most.
int64_t PlaceAlong(const MeshAxes& axes, int64_t index);
// The index of the first of them.
int64_t OriginAlong(const MeshAxes& axes, int64_t index);

}  // namespace jitc::stablehlo
