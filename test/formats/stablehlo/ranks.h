// Interprets a module on several ranks, which are threads that exchange arrays in memory.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/module.h"
#include "graph/literal.h"

namespace jitc {

using Literals = std::vector<Literal>;

struct RanksRun {
  std::vector<Literals> results;  // By rank.
  // By rank, what it told its host: "send 1: 5", "recv 2". The host answers with the channel.
  std::vector<std::vector<std::string>> transfers;
  int gathers = 0;  // How many rank 0 made.
};

// `arguments` are by rank.
RanksRun RunRanks(const Graph& graph, const std::vector<Literals>& arguments);

Module ReadFor(std::string_view text, DeviceGrid grid);
// "UNIMPLEMENTED: message", or "accepted".
std::string RefusalFor(std::string_view text, DeviceGrid grid);

// The tile that a partition holds.
Literal TileOf(const Literal& whole, const Tiling* tiling, int64_t partition);

}  // namespace jitc
