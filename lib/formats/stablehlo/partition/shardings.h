// What a module's shardings say: Shardy's attributes, or the text of `mhlo.sharding`.
#pragma once

#include <cstdint>
#include <optional>

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/partition/devices.h"

namespace jitc::stablehlo {

struct Sharding {
  int64_t tiling = 0;             // Its number in Devices.
  std::optional<int64_t> holder;  // The partition, if only one holds the array.
  bool is_open = false;           // Whether it lets the compiler cut the array further.
  bool is_unreduced = false;      // Whether the partitions hold terms of a sum.
};

// With `manual_axes`, a list of names, only those axes of the mesh count.
absl::StatusOr<Sharding> ReadSharding(Devices& devices, const MlirAttr& attr,
                                      const MlirAttr* manual_axes = nullptr);

// The sharding among the attributes of an argument, a result or an op, if there is one. Of an op's
// several, it is the first.
absl::StatusOr<std::optional<Sharding>> FindSharding(Devices& devices, AttrDictionary attrs);

}  // namespace jitc::stablehlo
