// XLA's own notation for a sharding, which front ends used before Shardy.
#pragma once

#include <string_view>

#include "formats/stablehlo/partition/shardings.h"

namespace jitc::stablehlo {

// {replicated}, {maximal device=1}, {devices=[2,2]0,2,1,3} or
// {devices=[2,1,2]<=[2,2]T(1,0) last_tile_dim_replicate}. Of a tuple of them, it is the first.
absl::StatusOr<Sharding> ParseHloSharding(Devices& devices, std::string_view text);

}  // namespace jitc::stablehlo
