/// The ops of channels.h and collectives.h. LaunchState takes what serves them.
#ifndef JITC_CPP_COLLECTIVES_HPP_
#define JITC_CPP_COLLECTIVES_HPP_

#include <vector>

#include "jitc/cpp/ops.hpp"

namespace jitc {
inline namespace cpp {

inline Value CreateToken(Graph& graph) { return {graph.get(), jitc_op_create_token(graph.get())}; }
inline Value Send(Value x, Value token, int64_t channel) {
  return detail::Apply(jitc_op_send, x, token, channel);
}
/// The array, then a token.
inline std::vector<Value> Recv(Value token, int64_t channel, const Type& type) {
  return detail::Results(token.graph, 2, [&](jitc_value** out) {
    out[0] = jitc_op_recv(token.graph, token.handle, channel, type.dtype, type.dims.data(),
                          type.dims.size(), out + 1);
  });
}

/// Lists of ranks, all of one size.
using Groups = std::vector<std::vector<int64_t>>;

namespace detail {

/// Calls the C function of a collective, whose last parameters are its groups.
template <typename Add, typename... Rest>
Value InGroups(Add add, Value x, const Groups& groups, const Rest&... rest) {
  Require(!groups.empty(), "there must be a group of ranks");
  std::vector<int64_t> ranks;
  for (const std::vector<int64_t>& group : groups) {
    Require(group.size() == groups[0].size(), "the groups must have one size");
    ranks.insert(ranks.end(), group.begin(), group.end());
  }
  return Apply(add, x, rest..., ranks.data(), ranks.size(), static_cast<int64_t>(groups[0].size()));
}

}  // namespace detail

inline Value Rank(Graph& graph) { return {graph.get(), jitc_op_rank(graph.get())}; }
inline Value AllReduce(Value x, const Graph& combiner, const Groups& groups) {
  return detail::InGroups(jitc_op_all_reduce, x, groups, combiner);
}
inline Value ReduceScatter(Value x, int64_t axis, const Graph& combiner, const Groups& groups) {
  return detail::InGroups(jitc_op_reduce_scatter, x, groups, axis, combiner);
}
inline Value AllGather(Value x, int64_t axis, const Groups& groups) {
  return detail::InGroups(jitc_op_all_gather, x, groups, axis);
}
inline Value AllToAll(Value x, int64_t split_axis, int64_t concat_axis, const Groups& groups) {
  return detail::InGroups(jitc_op_all_to_all, x, groups, split_axis, concat_axis);
}
inline Value CollectiveBroadcast(Value x, const Groups& groups) {
  return detail::InGroups(jitc_op_collective_broadcast, x, groups);
}
inline Value CollectivePermute(Value x, Dims sources, Dims targets) {
  detail::Require(sources.size() == targets.size(), "the lists of ranks differ in length");
  return detail::Apply(jitc_op_collective_permute, x, sources.data(), targets.data(),
                       sources.size());
}

}  // namespace cpp
}  // namespace jitc

#endif  // JITC_CPP_COLLECTIVES_HPP_
