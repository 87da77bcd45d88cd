// Translation keeps a module's arrays whole, and marks where it speaks of tiles. The partitioner
// then replaces the markers, which are custom calls under reserved names.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/partition/devices.h"
#include "graph/builder.h"

namespace jitc::stablehlo {

struct Marker {
  enum Kind : uint8_t {
    kCut,   // From an array to the tile that this partition holds.
    kJoin,  // From each partition's tile to the array.
    kHint,  // The same array, which the module would like to be tiled so.
  };

  Kind kind;
  int64_t tiling;  // Its number in Devices.
};

// `result` is the type of the tile for kCut, and otherwise that of the array.
Value Mark(Builder& b, Marker marker, Value x, const TensorType& result);
std::optional<Marker> MarkerOf(const Node& node);
bool IsMarkerTarget(std::string_view target);

// `x`, with the sharding in `attrs` as a hint. A hint changes no value, so one that cannot be
// followed is dropped.
Value WithShardingHint(Builder& b, Devices& devices, Value x, AttrDictionary attrs);

}  // namespace jitc::stablehlo
