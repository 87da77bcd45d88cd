#include "formats/stablehlo/partition/devices.h"

#include <iterator>
#include <utility>

namespace jitc::stablehlo {

Devices::Devices(const MlirModule& module, std::optional<DeviceGrid> grid)
    : module_(module), grid_(grid.value_or(DeviceGrid())), is_given_(grid.has_value()) {}

absl::Status Devices::CheckDeclared() const {
  for (const auto& [name, count] : {std::pair("mhlo.num_replicas", replicas()),
                                    std::pair("mhlo.num_partitions", partitions())}) {
    // Exporters write 1 where they do not know.
    const auto* declared = FindAs<int64_t>(module_.attrs, name);
    if (declared == nullptr || *declared <= 1 || *declared == count) continue;
    return Mismatch(fmt::format("the module has {} = {}", name, *declared));
  }
  return absl::OkStatus();
}

absl::Status Devices::Mismatch(std::string_view reason) const {
  if (is_given_) {
    return InvalidArgument("{}, but is read with replicas = {} and partitions = {}", reason,
                           replicas(), partitions());
  }
  return InvalidArgument("{}, but is read for one device; use jitc_graph_parse_partitioned()",
                         reason);
}

Value Devices::ReplicaId(Builder& b) const {
  if (replicas() == 1) return b.SplatInt({DType::kI32}, 0);
  return b.Apply(Op::kDivide, {LaunchRank(b), b.SplatInt({DType::kI32}, partitions())});
}

Value Devices::PartitionId(Builder& b) const {
  if (partitions() == 1) return b.SplatInt({DType::kI32}, 0);
  return b.Apply(Op::kRemainder, {LaunchRank(b), b.SplatInt({DType::kI32}, partitions())});
}

RankGroups Devices::InEachReplica(const RankGroups& partitions) const {
  RankGroups groups;
  for (int64_t replica = 0; replica < replicas(); ++replica) {
    for (const std::vector<int64_t>& group : partitions) {
      for (int64_t& member : groups.emplace_back(group)) member += replica * grid_.partitions;
    }
  }
  return groups;
}

int64_t Devices::Number(std::optional<Tiling> tiling) {
  if (!tiling) return 0;
  const auto [entry, is_new] = numbers_.try_emplace(*std::move(tiling), std::ssize(tilings_));
  if (is_new) tilings_.push_back(std::make_shared<const Tiling>(entry->first));
  return entry->second;
}

}  // namespace jitc::stablehlo
