// The ranks that a collective's attributes stand for, by the rules of StableHLO's specification.
#pragma once

#include <cstdint>

#include "formats/stablehlo/mlir.h"
#include "formats/stablehlo/partition/devices.h"
#include "graph/collectives.h"

namespace jitc::stablehlo {

// What the ids of an op with a channel count, unless it says use_global_device_ids. Without a
// channel they count replicas, and each partition has groups of its own.
enum class ChannelIds : uint8_t { kReplicasWithAllPartitions, kPartitions };

// The handle of the op's channel, or 0.
int64_t ChannelOf(AttrDictionary attrs);

absl::StatusOr<RankGroups> ReplicaGroups(const Devices& devices, AttrDictionary attrs,
                                         ChannelIds ids);
absl::StatusOr<RankPairs> SourceTargetPairs(const Devices& devices, AttrDictionary attrs);

}  // namespace jitc::stablehlo
