#include "test/formats/stablehlo/ranks.h"

#include <algorithm>
#include <chrono>
#include <condition_variable>
#include <deque>
#include <future>
#include <map>
#include <mutex>
#include <utility>

#include "formats/stablehlo/reader.h"
#include "formats/tiling.h"
#include "graph/builder.h"
#include "graph/exchanges.h"
#include "reference/interpreter.h"
#include "test/support/testing.h"

namespace jitc {
namespace {

class Mail {
 public:
  void Post(int from, int to, Bytes bytes) {
    const std::scoped_lock lock(mutex_);
    queues_[{from, to}].push_back(std::move(bytes));
    posted_.notify_all();
  }

  // A rank that would wait for ever fails the test.
  absl::StatusOr<Bytes> Take(int from, int to) {
    std::unique_lock lock(mutex_);
    std::deque<Bytes>& queue = queues_[{from, to}];
    if (!posted_.wait_for(lock, std::chrono::seconds(30), [&] { return !queue.empty(); })) {
      return Internal("rank {} got nothing from rank {}", to, from);
    }
    Bytes bytes = std::move(queue.front());
    queue.pop_front();
    return bytes;
  }

 private:
  std::mutex mutex_;
  std::condition_variable posted_;
  std::map<std::pair<int, int>, std::deque<Bytes>> queues_;
};

absl::StatusOr<Literal> Collective(Mail& mail, int rank, const Exchange& exchange, const Literal& x,
                                   const TensorType& result) {
  Bytes own(x.type().byte_size());
  x.CopyTo(own.data());
  std::vector<int32_t> sources;
  for (const std::vector<int32_t>& group : exchange.groups) {
    if (exchange.kind == ExchangeKind::kPermute) {
      if (group[0] == rank) mail.Post(rank, group[1], own);
      if (group[1] == rank) sources = {group[0]};
    } else if (std::ranges::count(group, rank) > 0) {
      const bool is_cut = exchange.kind == ExchangeKind::kAllToAll;
      const size_t size = is_cut ? own.size() / group.size() : own.size();
      for (size_t i = 0; i < group.size(); ++i) {
        const std::byte* part = own.data() + (is_cut ? i * size : 0);
        mail.Post(rank, group[i], Bytes(part, part + size));
      }
      sources = group;
    }
  }
  Bytes received;
  for (const int source : sources) {
    JITC_ASSIGN_OR_RETURN(const Bytes part, mail.Take(source, rank));
    received.insert(received.end(), part.begin(), part.end());
  }
  return sources.empty() ? Literal::SplatInt(result, 0) : Literal(result, std::move(received));
}

absl::StatusOr<Literals> Serve(Mail& mail, RanksRun& run, int rank, const Node& node,
                               absl::Span<const Literal> operands) {
  if (!ExchangeKindOf(node)) return Internal("@{} is left", node.attrs.Text(Attr::kTarget));
  const Exchange exchange = ExchangeOf(node);
  if (exchange.kind == ExchangeKind::kRank) return Literals{Literal::SplatInt(I32(), rank)};
  const Literal& order = operands.back();
  if (exchange.kind == ExchangeKind::kSend) {
    const Literal& x = operands[0];
    run.transfers[rank].push_back(
        fmt::format("send {}: {}", exchange.channel, x.IntAt(x.type().element_count() - 1)));
    return Literals{order};
  }
  if (exchange.kind == ExchangeKind::kRecv) {
    run.transfers[rank].push_back(fmt::format("recv {}", exchange.channel));
    return Literals{Literal::SplatInt(node.types[0], exchange.channel), order};
  }
  if (rank == 0 && exchange.kind == ExchangeKind::kAllGather) ++run.gathers;
  JITC_ASSIGN_OR_RETURN(const Literal result,
                        Collective(mail, rank, exchange, operands[0], node.types[0]));
  return Literals{result, order};
}

}  // namespace

RanksRun RunRanks(const Graph& graph, const std::vector<Literals>& arguments) {
  Mail mail;
  RanksRun run;
  run.transfers.resize(arguments.size());
  std::vector<std::future<absl::StatusOr<Literals>>> ranks;
  ranks.reserve(arguments.size());
  for (int rank = 0; rank < std::ssize(arguments); ++rank) {
    ranks.push_back(std::async(std::launch::async, [&, rank] {
      const auto serve = [&](const Node& node, absl::Span<const Literal> operands) {
        return Serve(mail, run, rank, node, operands);
      };
      return Interpret(graph, arguments[rank], {.custom_call = serve});
    }));
  }
  for (auto& rank : ranks) run.results.push_back(Unwrap(rank.get()));
  return run;
}

Module ReadFor(std::string_view text, DeviceGrid grid) {
  return Unwrap(ReadStableHlo(text, "model.mlir", {}, grid));
}

std::string RefusalFor(std::string_view text, DeviceGrid grid) {
  const absl::Status status = ReadStableHlo(text, "model.mlir", {}, grid).status();
  if (status.ok()) return "accepted";
  return fmt::format("{}: {}", absl::StatusCodeToString(status.code()),
                     std::string(status.message()));
}

Literal TileOf(const Literal& whole, const Tiling* tiling, int64_t partition) {
  if (tiling == nullptr) return whole;
  const Dims sizes = TileType(tiling, whole.type()).dims;
  Dims starts, limits;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    const Tiling::Axis& cut = tiling->axes[axis];
    starts.push_back(cut.count == 1 ? 0 : cut.positions[partition] * sizes[axis]);
    limits.push_back(starts.back() + sizes[axis]);
  }
  Builder b;
  const Value tile = b.Slice(b.Constant(whole), starts, limits);
  return Unwrap(Interpret(*Unwrap(b.Finish({tile})), {}))[0];
}

}  // namespace jitc
