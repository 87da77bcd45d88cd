// Ops through which the launches of one program on several devices exchange arrays, as in
// StableHLO. Every dimension must be known. Errors go to the builder.
//
// Each is arithmetic around custom calls that only move bytes (artifact/exchanges.h), which are
// printed and read back as custom calls. So any type and any combiner work, and all the members of
// a group get the same bits. Groups of one make no call.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "graph/builder.h"

namespace jitc {

// Lists of ranks, of which none is in two. It is an error to launch with a rank that is in none,
// unless every group has one member or the op says otherwise. Only those of an AllReduce or a
// CollectiveBroadcast may differ in size.
using RankGroups = std::vector<std::vector<int64_t>>;
// (source, target). No rank is a source twice, or a target twice.
using RankPairs = std::vector<std::pair<int64_t, int64_t>>;

// The rank of the launch, as an i32 scalar.
Value LaunchRank(Builder& b);

// Combines the members' arrays element by element. `combiner` is (scalar, scalar) -> scalar, and
// needs no identity. `x` is first converted to the combiner's type, which the result has.
Value AllReduce(Builder& b, Value x, const RankGroups& groups, const GraphPtr& combiner);
// Member i's part of the AllReduce, when that is cut evenly along `dimension`.
Value ReduceScatter(Builder& b, Value x, int64_t dimension, const RankGroups& groups,
                    const GraphPtr& combiner);
// The members' arrays, concatenated along `dimension`.
Value AllGather(Builder& b, Value x, int64_t dimension, const RankGroups& groups);
// Cuts `x` evenly along `split_dimension`, sends part i to member i, and concatenates what arrives.
Value AllToAll(Builder& b, Value x, int64_t split_dimension, int64_t concat_dimension,
               const RankGroups& groups);
// The array of the rank whose target this one is, or zeros if there is none.
Value CollectivePermute(Builder& b, Value x, const RankPairs& pairs);
// The array of the group's first member, or zeros for a rank that is in no group.
Value CollectiveBroadcast(Builder& b, Value x, const RankGroups& groups);

}  // namespace jitc
