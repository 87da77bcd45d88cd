// Tokens, and transfers to and from the host.
#include "graph/channels.h"

#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"

#include "formats/stablehlo/expansions/expansion.h"
#include "formats/stablehlo/partition/devices.h"
#include "formats/stablehlo/partition/markers.h"
#include "formats/stablehlo/partition/process_groups.h"
#include "formats/stablehlo/partition/shardings.h"
#include "graph/extents.h"

namespace jitc::stablehlo {
namespace {

using Transfer = absl::FunctionRef<Values(Builder& b, ValueSpan operands)>;

// Only `partition` makes the transfer, and the others get its results.
absl::StatusOr<Values> OnOnePartition(Builder& b, const ExpansionSource& source, int64_t partition,
                                      Transfer transfer) {
  const Devices& devices = source.devices;
  Builder active, idle;
  active.set_location(b.location());
  Values arguments = {
      b.Compare(Direction::kEq, devices.PartitionId(b), b.SplatInt({DType::kI32}, partition))};
  Values parameters;
  for (const Value x : source.operands) {
    // Every partition must help to gather it, so that cannot wait for the branch.
    arguments.push_back(Mark(b, {Marker::kCut, 0}, x, x.type()));
    parameters.push_back(active.Parameter(x.type()));
    idle.Parameter(x.type());
  }
  JITC_ASSIGN_OR_RETURN(const GraphPtr taken, active.Finish(transfer(active, parameters)));
  Values zeros;
  for (const Value result : taken->results()) zeros.push_back(idle.Splat(result.type(), 0));
  JITC_ASSIGN_OR_RETURN(const GraphPtr skipped, idle.Finish(zeros));
  Values results = b.Add(Op::kIf, arguments, {}, {taken, skipped});

  const Dims all = Sequence(0, devices.partitions());
  std::vector<int64_t> group(all.begin(), all.end());
  std::swap(group[0], group[partition]);
  for (size_t i = 0; i + 1 < results.size(); ++i) {  // The last is the token.
    results[i] = CollectiveBroadcast(b, results[i], devices.InEachReplica({group}));
  }
  return results;
}

absl::StatusOr<Values> HostTransfer(Builder& b, const ExpansionSource& source, Transfer transfer) {
  if (!HasFlag(source.attrs, "is_host_transfer")) {
    return Unimplemented("{} is not supported: between devices, use collective_permute",
                         source.name);
  }
  if (source.devices.partitions() == 1) return transfer(b, source.operands);
  JITC_ASSIGN_OR_RETURN(const std::optional<Sharding> sharding,
                        FindSharding(source.devices, source.attrs));
  if (sharding && sharding->holder) return OnOnePartition(b, source, *sharding->holder, transfer);
  return transfer(b, source.operands);
}

Values OrFailure(Builder& b, absl::StatusOr<Values> values) {
  return values.ok() ? *std::move(values) : Values{b.Fail(values.status())};
}

Values ExpandSend(Builder& outer, const ExpansionSource& source) {
  if (source.operands.empty()) return source.Needs(outer, "a token");
  return OrFailure(outer, HostTransfer(outer, source, [&](Builder& b, ValueSpan operands) {
                     Value token = operands.back();
                     for (const Value x : operands.first(operands.size() - 1)) {
                       token = Send(b, x, token, ChannelOf(source.attrs));
                     }
                     return Values{token};
                   }));
}

Values ExpandRecv(Builder& outer, const ExpansionSource& source) {
  if (source.results.empty()) return source.Needs(outer, "a token as its last result");
  const auto receive = [&](Builder& b, ValueSpan operands) {
    Values results;
    Value token = operands[0];
    for (const TensorType* type : source.results.first(source.results.size() - 1)) {
      const Received received = Recv(b, *type, token, ChannelOf(source.attrs));
      results.push_back(received.array);
      token = received.token;
    }
    results.push_back(token);
    return results;
  };
  return OrFailure(outer, HostTransfer(outer, source, receive));
}

Values ExpandAfterAll(Builder& b, const ExpansionSource& source) {
  return {AfterAll(b, source.operands)};
}

constexpr Expansion kExpansions[] = {
    {.name = "stablehlo.after_all", .expand = ExpandAfterAll},
    {.name = "stablehlo.create_token", .expand = ExpandAfterAll, .arity = 0},
    {.name = "stablehlo.recv", .expand = ExpandRecv, .arity = 1},
    {.name = "stablehlo.send", .expand = ExpandSend},
};

}  // namespace

absl::Span<const Expansion> ChannelExpansions() { return kExpansions; }

}  // namespace jitc::stablehlo
