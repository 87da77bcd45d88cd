// The devices that a module is read for.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string_view>

#include "formats/module.h"
#include "formats/stablehlo/mlir.h"
#include "formats/tiling.h"
#include "graph/builder.h"
#include "graph/collectives.h"

namespace jitc::stablehlo {

class Devices {
 public:
  // Without a `grid` there is one device, whatever the module says of itself.
  Devices(const MlirModule& module, std::optional<DeviceGrid> grid);

  const MlirModule& module() const { return module_; }
  int64_t replicas() const { return grid_.replicas; }
  int64_t partitions() const { return grid_.partitions; }
  int64_t ranks() const { return replicas() * partitions(); }

  // Whether the module declares no other number of devices than it is read for.
  absl::Status CheckDeclared() const;
  // The error for a module that needs other devices, as `reason` says.
  absl::Status Mismatch(std::string_view reason) const;

  // i32 scalars.
  Value ReplicaId(Builder& b) const;
  Value PartitionId(Builder& b) const;
  // Groups of partitions, as the ranks that they are in each replica.
  RankGroups InEachReplica(const RankGroups& partitions) const;

  // Equal tilings have one number. The whole array's is 0.
  int64_t Number(std::optional<Tiling> tiling);
  const std::shared_ptr<const Tiling>& tiling(int64_t number) const { return tilings_[number]; }

 private:
  const MlirModule& module_;
  DeviceGrid grid_;
  bool is_given_;
  Tilings tilings_ = {nullptr};
  std::map<Tiling, int64_t> numbers_;
};

}  // namespace jitc::stablehlo
