#include "formats/stablehlo/partition/process_groups.h"

#include <map>
#include <numeric>
#include <utility>
#include <vector>

#include "formats/stablehlo/partition/mesh.h"
#include "formats/stablehlo/sharding_attributes.h"

namespace jitc::stablehlo {
namespace {

// Short groups are filled up with this.
constexpr int64_t kPadding = -1;

enum class Mode : uint8_t { kCrossReplica, kCrossPartition, kCrossBoth, kFlattened };

absl::StatusOr<Mode> ModeOf(AttrDictionary attrs, ChannelIds ids) {
  const bool is_global = HasFlag(attrs, "use_global_device_ids");
  if (ChannelOf(attrs) <= 0) {
    if (is_global) return InvalidArgument("use_global_device_ids needs a channel_handle");
    return Mode::kCrossReplica;
  }
  if (ids == ChannelIds::kPartitions) return Mode::kCrossPartition;
  return is_global ? Mode::kFlattened : Mode::kCrossBoth;
}

// What the ids count, and how many of those there are.
std::pair<std::string_view, int64_t> IdsOf(const Devices& devices, Mode mode) {
  if (mode == Mode::kFlattened) return {"device", devices.ranks()};
  if (mode == Mode::kCrossPartition) return {"partition", devices.partitions()};
  return {"replica", devices.replicas()};
}

absl::StatusOr<RankGroups> Rows(const MlirAttr* attr, std::string_view name) {
  const Literal* table = attr != nullptr ? attr->As<Literal>() : nullptr;
  if (table != nullptr && table->type().element_count() == 0) return RankGroups();
  const std::optional<Dims> ids = table ? AsIntegers(*attr, 16 * kMaxRanks) : std::nullopt;
  if (!ids || table->type().rank() != 2) return InvalidArgument("{} must be a matrix of ids", name);
  RankGroups rows;
  const int64_t width = table->type().dims[1];
  for (const int64_t* row = ids->begin(); row != ids->end(); row += width) {
    rows.emplace_back(row, row + width);
  }
  return rows;
}

absl::StatusOr<RankGroups> GroupsAlongAxes(AttrDictionary fields, const MlirModule& module) {
  JITC_ASSIGN_OR_RETURN(const Mesh mesh, MeshOf(fields, module));
  JITC_ASSIGN_OR_RETURN(const MeshAxes axes, ResolveAxes(mesh, Find(fields, sharding::kAxes)));
  std::map<int64_t, std::vector<int64_t>> by_origin;
  for (int64_t i = 0; i < std::ssize(mesh.devices); ++i) {
    std::vector<int64_t>& group = by_origin[OriginAlong(axes, i)];
    group.resize(SizeAlong(axes));
    group[PlaceAlong(axes, i)] = mesh.devices[i];
  }
  RankGroups groups;
  for (auto& [origin, group] : by_origin) groups.push_back(std::move(group));
  return groups;
}

absl::StatusOr<RankGroups> ToRanks(const Devices& devices, Mode mode, const RankGroups& groups) {
  const auto [noun, count] = IdsOf(devices, mode);
  int64_t listed = 0;
  for (const std::vector<int64_t>& group : groups) {
    for (const int64_t id : group) {
      if (id < 0) return InvalidArgument("{} is not the id of a {}", id, noun);
      if (id >= count) return devices.Mismatch(fmt::format("the module uses {} {}", noun, id));
      // Each may be a source and a target. This bounds the ranks that the ids stand for.
      if (++listed > 2 * count) return InvalidArgument("a {} is listed too often", noun);
    }
  }
  if (mode == Mode::kFlattened) return groups;
  if (mode == Mode::kCrossPartition) return devices.InEachReplica(groups);
  RankGroups ranks;
  for (const std::vector<int64_t>& replicas : groups) {
    for (int64_t partition = 0; partition < devices.partitions(); ++partition) {
      if (partition == 0 || mode == Mode::kCrossReplica) ranks.emplace_back();
      for (const int64_t replica : replicas) {
        ranks.back().push_back(replica * devices.partitions() + partition);
      }
    }
  }
  return ranks;
}

}  // namespace

int64_t ChannelOf(AttrDictionary attrs) {
  const auto* id = FindAs<int64_t>(attrs, "channel_id");  // As VHLO has it.
  if (id == nullptr) id = FindAs<int64_t>(FieldsOf(Find(attrs, "channel_handle")), "handle");
  return id != nullptr ? *id : 0;
}

absl::StatusOr<RankGroups> ReplicaGroups(const Devices& devices, AttrDictionary attrs,
                                         ChannelIds ids) {
  JITC_RETURN_IF_ERROR(devices.CheckDeclared());
  JITC_ASSIGN_OR_RETURN(const Mode mode, ModeOf(attrs, ids));
  const MlirAttr* listed = Find(attrs, "replica_groups");
  JITC_ASSIGN_OR_RETURN(RankGroups groups,
                        FieldsOf(listed).empty()
                            ? Rows(listed, "replica_groups")
                            : GroupsAlongAxes(FieldsOf(listed), devices.module()));
  if (groups.empty()) {  // One group of all.
    std::vector<int64_t>& all = groups.emplace_back(IdsOf(devices, mode).second);
    std::iota(all.begin(), all.end(), 0);
  }
  for (std::vector<int64_t>& group : groups) {
    if (std::erase(group, kPadding) > 0 && group.empty()) {
      return InvalidArgument("one of the replica_groups is empty");
    }
  }
  return ToRanks(devices, mode, groups);
}

absl::StatusOr<RankPairs> SourceTargetPairs(const Devices& devices, AttrDictionary attrs) {
  JITC_RETURN_IF_ERROR(devices.CheckDeclared());
  JITC_ASSIGN_OR_RETURN(const Mode mode, ModeOf(attrs, ChannelIds::kPartitions));
  JITC_ASSIGN_OR_RETURN(const RankGroups ids,
                        Rows(Find(attrs, "source_target_pairs"), "source_target_pairs"));
  if (!ids.empty() && ids[0].size() != 2) {
    return InvalidArgument("source_target_pairs must have two columns");
  }
  JITC_ASSIGN_OR_RETURN(const RankGroups ranks, ToRanks(devices, mode, ids));
  RankPairs pairs;
  for (const std::vector<int64_t>& pair : ranks) pairs.emplace_back(pair[0], pair[1]);
  return pairs;
}

}  // namespace jitc::stablehlo
