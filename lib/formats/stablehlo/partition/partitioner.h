// From the graph of a whole module, with markers, to the graph that each rank runs.
//
// Arrays stay in tiles through elementwise ops, calls, loops and branches. Any other op takes its
// operands whole, and every rank computes all of it. That is sound within a manual computation too:
// a tiling there cuts only along the other axes of the mesh, whose ranks take the same branches.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "formats/stablehlo/partition/devices.h"
#include "graph/graph.h"

namespace jitc::stablehlo {

// For each of several arrays, the number of its tiling in Devices.
using Layout = std::vector<int64_t>;
// The same, where some are left to the partitioner.
using PartialLayout = std::vector<std::optional<int64_t>>;

struct Partitioned {
  GraphPtr graph;
  Layout results;
};

// The tilings fit the types of the graph's parameters and results.
absl::StatusOr<Partitioned> Partition(const Devices& devices, const GraphPtr& graph,
                                      const Layout& parameters, const PartialLayout& results);

}  // namespace jitc::stablehlo
