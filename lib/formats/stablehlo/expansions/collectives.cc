// Ops that involve several devices.
#include "graph/collectives.h"

#include <optional>

#include "absl/functional/function_ref.h"

#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/partition/devices.h"
#include "formats/stablehlo/partition/markers.h"
#include "formats/stablehlo/partition/process_groups.h"
#include "formats/stablehlo/partition/shardings.h"

namespace jitc::stablehlo {
namespace {

using enum ChannelIds;

// Applies `op` to each operand, and the groups.
Values ForEachOperand(Builder& b, const ExpansionSource& source, ChannelIds ids,
                      absl::FunctionRef<Value(Value, const RankGroups&)> op) {
  const absl::StatusOr<RankGroups> groups = ReplicaGroups(source.devices, source.attrs, ids);
  if (!groups.ok()) return {b.Fail(groups.status())};
  if (!source.captures.empty()) return source.Needs(b, "a region that captures only constants");
  Values results;
  for (const Value x : source.operands) results.push_back(op(x, *groups));
  return results;
}

Values ExpandAllReduce(Builder& b, const ExpansionSource& source) {
  return ForEachOperand(b, source, kReplicasWithAllPartitions, [&](Value x, const auto& groups) {
    return AllReduce(b, x, groups, source.region);
  });
}

Values ExpandCrossReplicaSum(Builder& b, const ExpansionSource& source) {
  const absl::StatusOr<GraphPtr> sum = BinaryCombiner(Op::kAdd, source.operands[0].dtype());
  if (!sum.ok()) return {b.Fail(sum.status())};
  return ForEachOperand(b, source, kReplicasWithAllPartitions,
                        [&](Value x, const auto& groups) { return AllReduce(b, x, groups, *sum); });
}

Values ExpandReduceScatter(Builder& b, const ExpansionSource& source) {
  const int64_t dimension = source.Int("scatter_dimension", -1);
  if (dimension < 0) return source.Needs(b, "a scatter_dimension");
  return ForEachOperand(b, source, kReplicasWithAllPartitions, [&](Value x, const auto& groups) {
    return ReduceScatter(b, x, dimension, groups, source.region);
  });
}

Values ExpandAllGather(Builder& b, const ExpansionSource& source) {
  const int64_t dimension = source.Int("all_gather_dim", -1);
  if (dimension < 0) return source.Needs(b, "an all_gather_dim");
  return ForEachOperand(b, source, kReplicasWithAllPartitions, [&](Value x, const auto& groups) {
    return AllGather(b, x, dimension, groups);
  });
}

Values ExpandAllToAll(Builder& b, const ExpansionSource& source) {
  const int64_t split = source.Int("split_dimension", -1);
  const int64_t concat = source.Int("concat_dimension", -1);
  if (split < 0 || concat < 0) return source.Needs(b, "a split_dimension and a concat_dimension");
  return ForEachOperand(b, source, kPartitions, [&](Value x, const RankGroups& groups) {
    if (source.Int("split_count") == groups[0].size()) return AllToAll(b, x, split, concat, groups);
    return source.Needs(b, "a split_count that is the size of its groups")[0];
  });
}

Values ExpandCollectiveBroadcast(Builder& b, const ExpansionSource& source) {
  if (HasFlag(source.attrs, "has_dynamic_root")) {
    return {b.Fail(Unimplemented("{} is not supported: its root must be fixed", source.name))};
  }
  return ForEachOperand(b, source, kPartitions, [&](Value x, const auto& groups) {
    return CollectiveBroadcast(b, x, groups);
  });
}

Values ExpandCollectivePermute(Builder& b, const ExpansionSource& source) {
  const absl::StatusOr<RankPairs> pairs = SourceTargetPairs(source.devices, source.attrs);
  return {pairs.ok() ? CollectivePermute(b, source.operands[0], *pairs) : b.Fail(pairs.status())};
}

template <Value (Devices::*kId)(Builder&) const>
Values ExpandId(Builder& b, const ExpansionSource& source) {
  if (const absl::Status status = source.devices.CheckDeclared(); !status.ok()) {
    return {b.Fail(status)};
  }
  return {b.Convert((source.devices.*kId)(b), DType::kU32)};
}

// How the manual axes cut an array of this type.
absl::StatusOr<int64_t> ManualTiling(const ExpansionSource& source, const MlirAttr& attr,
                                     const TensorType& whole) {
  JITC_ASSIGN_OR_RETURN(const Sharding sharding,
                        ReadSharding(source.devices, attr, Find(source.attrs, "manual_axes")));
  if (sharding.is_unreduced) {
    return Unimplemented("{} is not supported with an unreduced operand or result", source.name);
  }
  JITC_RETURN_IF_ERROR(CheckTiling(source.devices.tiling(sharding.tiling).get(), whole));
  return sharding.tiling;
}

absl::StatusOr<Values> RunOnTiles(Builder& b, const ExpansionSource& source, AttrList in,
                                  AttrList out) {
  Devices& devices = source.devices;
  // A marker for a whole array matters too: it is gathered before the ranks go their own ways.
  const auto is_marked = [&](const TensorType& type) {
    return devices.partitions() > 1 && type.is_static();
  };
  Values arguments(source.operands.begin(), source.operands.end());
  for (size_t i = 0; i < in.size(); ++i) {
    const TensorType whole = arguments[i].type();
    JITC_ASSIGN_OR_RETURN(const int64_t tiling, ManualTiling(source, in[i], whole));
    if (!is_marked(whole)) continue;
    arguments[i] = Mark(b, {Marker::kCut, tiling}, arguments[i],
                        TileType(devices.tiling(tiling).get(), whole));
  }
  Values results = b.Call(source.region, arguments);
  for (size_t i = 0; i < out.size() && b.ok(); ++i) {
    const TensorType& whole = *source.results[i];
    JITC_ASSIGN_OR_RETURN(const int64_t tiling, ManualTiling(source, out[i], whole));
    if (!is_marked(whole)) continue;
    const TensorType tile = TileType(devices.tiling(tiling).get(), whole);
    if (results[i].type() != tile) {
      return InvalidArgument("result {} of the region of {} is {}, but its tile is {}", i,
                             source.name, ToString(results[i].type()), ToString(tile));
    }
    const Value joined = Mark(b, {Marker::kJoin, tiling}, results[i], whole);
    results[i] = WithShardingHint(b, devices, joined, {{"sharding", out[i]}});
  }
  return results;
}

Values ExpandManualComputation(Builder& b, const ExpansionSource& source) {
  const std::optional<AttrList> in = AsList(Find(source.attrs, "in_shardings"));
  const std::optional<AttrList> out = AsList(Find(source.attrs, "out_shardings"));
  if (!in || in->size() != source.operands.size() || !out || out->size() != source.results.size() ||
      out->size() != source.region->results().size() || !Find(source.attrs, "manual_axes")) {
    return source.Needs(b, "manual_axes, and a sharding for each operand and result");
  }
  if (!source.captures.empty()) return source.Needs(b, "a region that captures only constants");
  const absl::StatusOr<Values> results = RunOnTiles(b, source, *in, *out);
  return results.ok() ? *results : Values{b.Fail(results.status())};
}

constexpr Expansion kExpansions[] = {
    {.name = "sdy.manual_computation", .expand = ExpandManualComputation, .has_region = true},
    {.name = "stablehlo.all_gather", .expand = ExpandAllGather},
    {.name = "stablehlo.all_reduce", .expand = ExpandAllReduce, .has_region = true},
    {.name = "stablehlo.all_to_all", .expand = ExpandAllToAll},
    {.name = "stablehlo.collective_broadcast", .expand = ExpandCollectiveBroadcast},
    {.name = "stablehlo.collective_permute", .expand = ExpandCollectivePermute, .arity = 1},
    {.name = "stablehlo.cross-replica-sum", .expand = ExpandCrossReplicaSum, .arity = 1},
    {.name = "stablehlo.partition_id", .expand = ExpandId<&Devices::PartitionId>, .arity = 0},
    {.name = "stablehlo.reduce_scatter", .expand = ExpandReduceScatter, .has_region = true},
    {.name = "stablehlo.replica_id", .expand = ExpandId<&Devices::ReplicaId>, .arity = 0},
};

}  // namespace

absl::Span<const Expansion> CollectiveExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
