// Builds one rank's graph from arrays that it holds whole, or as a tile, or both. Tiles are
// gathered only when something asks for the whole, so a gather and the same cut come to nothing.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <utility>

#include "formats/stablehlo/partition/devices.h"
#include "graph/builder.h"

namespace jitc::stablehlo {

// Tilings are their numbers in Devices.
class TiledBuilder {
 public:
  // What the rank has of one array. At least one of the values is set.
  struct Holding {
    Value whole;
    Value tile;
    int64_t tiling = 0;  // Of `tile`.
  };

  struct Array {
    Holding* holding = nullptr;
    int64_t wanted = 0;  // The tiling that it takes as a result, if the module names none.

    // The tiling in which the rank has it without an exchange: 0 once it has the whole.
    int64_t held() const { return holding->whole ? 0 : holding->tiling; }
  };

  TiledBuilder(const Devices& devices, std::string name) : devices_(devices), b_(std::move(name)) {}

  Builder& builder() { return b_; }

  // The array of which `x` is this rank's tile.
  Array Join(Value x, int64_t tiling);
  // This rank's tile. Only the axes along which the tiling changes are gathered.
  Value Cut(Array array, int64_t tiling);

 private:
  // Gathers each axis of a tile, unless `kept`, which may be null, cuts it alike.
  Value Gather(Value tile, const Tiling& from, const Tiling* kept);
  // Cuts each axis, unless `done`, which may be null, has cut it alike.
  Value Slice(Value x, const Tiling& to, const Tiling* done);

  const Devices& devices_;
  Builder b_;
  std::deque<Holding> holdings_;
  Value partition_id_;
};

}  // namespace jitc::stablehlo
