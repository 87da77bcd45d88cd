#include "graph/collectives.h"

#include <memory>
#include <utility>

#include "capi/editor.h"
#include "capi/error.h"
#include "runtime/exchanges.h"

using namespace jitc;
using namespace jitc::capi;

namespace {

class HostCollectives final : public Collectives {
 public:
  HostCollectives(const jitc_collectives& table, std::shared_ptr<void> user_data)
      : table_(table), user_data_(std::move(user_data)) {}

  absl::Status AllGather(const Group& group, const Transfer& transfer) override {
    return InGroup(table_.all_gather, group, transfer);
  }

  absl::Status AllToAll(const Group& group, const Transfer& transfer) override {
    return InGroup(table_.all_to_all, group, transfer);
  }

  absl::Status Permute(int32_t source, int32_t target, const Transfer& t) override {
    if (table_.permute == nullptr) return Missing();
    return TakeStatus(
        table_.permute(user_data_.get(), source, target, t.from, t.to, t.size, t.stream));
  }

 private:
  static absl::Status Missing() {
    return InvalidArgument("the launch state's collectives have no function for it");
  }

  absl::Status InGroup(jitc_all_gather_callback call, const Group& group, const Transfer& t) {
    if (call == nullptr) return Missing();
    const jitc_group members = {group.ranks.data(), group.ranks.size(), group.position};
    return TakeStatus(call(user_data_.get(), &members, t.from, t.to, t.size, t.stream));
  }

  jitc_collectives table_;
  std::shared_ptr<void> user_data_;
};

RankGroups GroupsOf(Editor& e, const int64_t* ranks, size_t count, int64_t size) {
  if (size <= 0 || count % size != 0)
    e.Fail(InvalidArgument("{} ranks do not make groups of {}", count, size));
  RankGroups groups;
  if (!e.Require(ranks, count, "`ranks`")) return groups;
  for (size_t i = 0; i < count; i += size) groups.emplace_back(ranks + i, ranks + i + size);
  return groups;
}

// A negative axis counts from the last.
int64_t AxisOf(Value x, int64_t axis) {
  return axis < 0 && axis >= -x.rank() ? axis + x.rank() : axis;
}

// The API converts nothing implicitly.
GraphPtr CombinerFor(Editor& e, Value x, const jitc_graph* combiner) {
  GraphPtr region = e.Region(combiner);
  if (e.ok() && region->results().size() == 1 && region->results()[0].dtype() != x.dtype()) {
    e.Fail(InvalidArgument("the combiner returns {}, but the array holds {}",
                           Name(region->results()[0].dtype()), Name(x.dtype())));
  }
  return region;
}

}  // namespace

jitc_error* jitc_launch_state_set_collectives(jitc_launch_state* state, int32_t rank,
                                              const jitc_collectives* table, void* user_data,
                                              jitc_release_callback release) {
  return Guard([&] {
    std::shared_ptr<void> owned = OwnUserData(user_data, release);
    JITC_REQUIRE(state);
    if (rank < 0) return InvalidArgument("the rank {} is negative", rank);
    if (table != nullptr && table->struct_size < sizeof(jitc_collectives)) {
      return InvalidArgument("the table's struct_size is {}, but must be at least {}",
                             table->struct_size, sizeof(jitc_collectives));
    }
    state->state.set_collectives(rank, std::make_shared<HostCollectives>(
                                           table ? *table : jitc_collectives{}, std::move(owned)));
    return absl::OkStatus();
  });
}

jitc_value* jitc_op_rank(jitc_graph* graph) {
  return AddValue(graph, __func__, [](Editor& e) { return LaunchRank(e.builder()); });
}

jitc_value* jitc_op_all_reduce(jitc_graph* graph, jitc_value* x, const jitc_graph* combiner,
                               const int64_t* ranks, size_t count, int64_t group_size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    const GraphPtr region = CombinerFor(e, array, combiner);
    return AllReduce(e.builder(), array, GroupsOf(e, ranks, count, group_size), region);
  });
}

jitc_value* jitc_op_reduce_scatter(jitc_graph* graph, jitc_value* x, int64_t axis,
                                   const jitc_graph* combiner, const int64_t* ranks, size_t count,
                                   int64_t group_size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    const GraphPtr region = CombinerFor(e, array, combiner);
    return ReduceScatter(e.builder(), array, AxisOf(array, axis),
                         GroupsOf(e, ranks, count, group_size), region);
  });
}

jitc_value* jitc_op_all_gather(jitc_graph* graph, jitc_value* x, int64_t axis, const int64_t* ranks,
                               size_t count, int64_t group_size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    return AllGather(e.builder(), array, AxisOf(array, axis),
                     GroupsOf(e, ranks, count, group_size));
  });
}

jitc_value* jitc_op_all_to_all(jitc_graph* graph, jitc_value* x, int64_t split_axis,
                               int64_t concat_axis, const int64_t* ranks, size_t count,
                               int64_t group_size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    return AllToAll(e.builder(), array, AxisOf(array, split_axis), AxisOf(array, concat_axis),
                    GroupsOf(e, ranks, count, group_size));
  });
}

jitc_value* jitc_op_collective_broadcast(jitc_graph* graph, jitc_value* x, const int64_t* ranks,
                                         size_t count, int64_t group_size) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    return CollectiveBroadcast(e.builder(), array, GroupsOf(e, ranks, count, group_size));
  });
}

jitc_value* jitc_op_collective_permute(jitc_graph* graph, jitc_value* x, const int64_t* sources,
                                       const int64_t* targets, size_t count) {
  return AddValue(graph, __func__, [&](Editor& e) {
    const Value array = e.Operand(x);
    if (!e.Require(sources, count, "`sources`") || !e.Require(targets, count, "`targets`"))
      return Value();
    RankPairs pairs;
    for (size_t i = 0; i < count; ++i) pairs.emplace_back(sources[i], targets[i]);
    return CollectivePermute(e.builder(), array, pairs);
  });
}
