#include "pjrt/placement.h"

#include <algorithm>
#include <numeric>

#include "pjrt/failure.h"
#include "pjrt/wire.h"

namespace jitc::pjrt {
namespace {

// Field numbers, by message.
enum CompileOptions : uint8_t { kTupledArguments = 2, kBuildOptions = 3, kPortable = 4 };
enum BuildOptions : uint8_t { kReplicas = 4, kPartitions = 5, kAssignment = 9 };
enum Assignment : uint8_t { kReplicaCount = 1, kPartitionCount = 2, kPartitionDevices = 3 };
enum PartitionDevices : uint8_t { kDeviceOfEachReplica = 1 };
enum Sharding : uint8_t { kKind = 1, kTileCounts = 3, kTileHolders = 4, kEndsWithCopies = 6 };

constexpr int64_t kTiled = 3;  // A kind of sharding. The default is a whole array on each device.
constexpr int64_t kMostRanks = 1 << 24;

}  // namespace

Placement Placement::Read(std::string_view compile_options) {
  const MessageReader options(compile_options);
  if (options.Integer(kTupledArguments) != 0) {
    Fail(JITC_UNSUPPORTED, "jitc does not take a program's arguments as one tuple");
  }
  const MessageReader build(options.String(kBuildOptions));
  Placement placement = {.replicas = std::max<int64_t>(build.Integer(kReplicas), 1),
                         .partitions = std::max<int64_t>(build.Integer(kPartitions), 1),
                         .is_portable = options.Integer(kPortable) != 0};
  if (placement.replicas > kMostRanks / placement.partitions) {
    Fail(JITC_RESOURCE_EXHAUSTED, "a program may use at most {} devices", kMostRanks);
  }
  const std::vector<std::string_view> columns =
      MessageReader(build.String(kAssignment)).Strings(kPartitionDevices);
  if (columns.empty()) return placement;
  placement.device_ids.resize(placement.rank_count());
  for (size_t partition = 0; partition < columns.size(); ++partition) {
    const std::vector<int64_t> ids =
        MessageReader(columns[partition]).Integers(kDeviceOfEachReplica);
    if (columns.size() != placement.partitions || ids.size() != placement.replicas) {
      Fail(JITC_INVALID_ARGUMENT, "the device assignment is not for {} replicas of {} partitions",
           placement.replicas, placement.partitions);
    }
    for (size_t replica = 0; replica < ids.size(); ++replica) {
      placement.device_ids[replica * placement.partitions + partition] = ids[replica];
    }
  }
  return placement;
}

std::string Placement::WriteAssignment() const {
  if (device_ids.empty()) return "";
  MessageWriter assignment;
  assignment.Integer(kReplicaCount, replicas).Integer(kPartitionCount, partitions);
  for (int64_t partition = 0; partition < partitions; ++partition) {
    MessageWriter column;
    for (int64_t replica = 0; replica < replicas; ++replica) {
      column.Integer(kDeviceOfEachReplica, device_ids[replica * partitions + partition]);
    }
    assignment.String(kPartitionDevices, column.bytes());
  }
  return assignment.bytes();
}

std::string WriteSharding(const jitc_tiling* tiling, size_t rank, int64_t partitions) {
  std::vector<int64_t> counts(rank);
  int64_t tiles = 1;
  for (size_t axis = 0; axis < rank; ++axis)
    tiles *= counts[axis] = jitc_tiling_count(tiling, axis);
  if (tiles == 1) return "";

  std::vector<int64_t> holders(partitions);
  std::iota(holders.begin(), holders.end(), 0);
  std::ranges::sort(holders, {}, [&](int64_t partition) {
    int64_t tile = 0;
    for (size_t axis = 0; axis < rank; ++axis) {
      tile = tile * counts[axis] + jitc_tiling_position(tiling, partition, axis);
    }
    return tile * partitions + partition;
  });
  MessageWriter sharding;
  sharding.Integer(kKind, kTiled).Integers(kTileCounts, counts).Integers(kTileHolders, holders);
  if (tiles < partitions)
    sharding.Integer(kTileCounts, partitions / tiles).Integer(kEndsWithCopies, 1);
  return sharding.bytes();
}

}  // namespace jitc::pjrt
