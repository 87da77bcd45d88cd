// Random graphs with effects strewn through them, each of which leaves its array as it was. The
// results must be those of the plain graph, and the effects those of a run with no pass at all.
#include <cstring>
#include <string>
#include <vector>

#include "compiler/context.h"
#include "graph/channels.h"
#include "graph/collectives.h"
#include "graph/custom_call.h"
#include "graph/exchanges.h"
#include "passes/rewriter.h"
#include "runtime/exchanges.h"
#include "test/backend/launch.h"
#include "test/random/bounds.h"
#include "test/random/dice.h"
#include "test/random/generator.h"
#include "test/support/testing.h"

namespace jitc::random {
namespace {

using Log = std::vector<std::string>;

// Answers a recv with the last array that was sent.
struct Echo final : Channels {
  absl::Status Send(int64_t channel, const TensorType& type, const void* data) override {
    log.push_back(fmt::format("send {}", channel));
    const auto* bytes = static_cast<const char*>(data);
    last.assign(bytes, bytes + type.byte_size());
    return absl::OkStatus();
  }
  absl::Status Recv(int64_t channel, const TensorType& type, void* data) override {
    log.push_back(fmt::format("recv {}", channel));
    if (last.size() != type.byte_size()) return Internal("the recv {} is out of order", channel);
    std::ranges::copy(last, static_cast<char*>(data));
    return absl::OkStatus();
  }

  Log log;
  std::string last;
};

Value WithEffect(Builder& b, Dice& dice, Value x) {
  const int64_t channel = dice.Below(3);  // Few, so that many effects look alike.
  switch (dice.Below(4)) {
    case 0:
      Send(b, x, CreateToken(b), channel);
      return x;
    case 1:
      return CollectivePermute(b, x, {{0, 0}});
    default:
      return Recv(b, x.type(), Send(b, x, CreateToken(b), channel), channel).array;
  }
}

GraphPtr WithEffects(const Graph& graph, Dice& dice) {
  Builder b;
  const auto visit = [&](const Node& node, ValueSpan operands) {
    std::vector<GraphPtr> regions = node.regions;
    for (GraphPtr& region : regions) {
      if (node.info().Has(kControlFlow) && node.op != Op::kMap && !dice.OneIn(3))
        region = WithEffects(*region, dice);
    }
    Values results = b.Clone(node, operands, std::move(regions));
    for (Value& result : results) {
      if (dice.OneIn(8)) result = WithEffect(b, dice, result);
    }
    return results;
  };
  return Unwrap(b.Finish(Replay(b, graph, CopyParameters(b, graph), visit)));
}

// The interpreter runs every node as it comes.
Log ExpectedLog(const Graph& graph, const std::vector<Literal>& inputs) {
  Log log;
  Literal last;
  const auto call = [&](const Node& node, absl::Span<const Literal> x) {
    const Exchange exchange = ExchangeOf(node);
    if (exchange.kind == ExchangeKind::kPermute) return std::vector{x[0], x[1]};
    const bool sends = exchange.kind == ExchangeKind::kSend;
    log.push_back(fmt::format("{} {}", sends ? "send" : "recv", exchange.channel));
    if (sends) last = x[0];
    return sends ? std::vector{x[1]} : std::vector{last, x[0]};
  };
  Unwrap(Interpret(graph, inputs, {.custom_call = call}));
  return log;
}

TEST_CASE("effects in random graphs happen as they were written", "[effects]") {
  const std::string target = GENERATE("cpu", "cuda");
  const Context context({.calling_thread_only = true, .caches = {.folder = ""}});
  const std::shared_ptr<Device> device = Unwrap(context.OpenDevice(target));
  const auto echo = std::make_shared<Echo>();
  // Launches that follow one another all borrow this state.
  LaunchStatePool::Lease(device->launch_states()).state().set_channels(echo);
  const auto is_large = [](const Node& node) {
    return std::ranges::any_of(node.types, [](auto& type) { return type.element_count() > 8192; });
  };
  size_t effects = 0;
  int graphs = target == "cpu" ? 60 : 15;
  for (uint64_t seed = 0; graphs > 0; ++seed) {
    CAPTURE(target, seed);
    const Case subject = Generate(seed);
    const bool has_control_flow =
        AnyNode(*subject.graph, [](const Node& node) { return node.info().Has(kControlFlow); });
    if ((!has_control_flow && seed % 8 != 0) || AnyNode(*subject.graph, is_large)) continue;
    --graphs;
    Dice dice(seed);
    const GraphPtr graph = WithEffects(*subject.graph, dice);
    const auto executable = Unwrap(context.CompileAndLoad(graph, device, subject.options));
    echo->log.clear();
    const std::vector<Literal> results =
        Launch(*executable, subject.inputs, Placement::kMisaligned, seed);
    const std::vector<Bounds> expected = BoundResults(*subject.graph, subject.inputs);
    for (size_t i = 0; i < results.size(); ++i) CHECK(Violations(results[i], expected[i]).empty());
    // In a rare seed, none of these, rounding or a NaN's sign may rightly change the control flow.
    CHECK(echo->log == ExpectedLog(*graph, subject.inputs));
    effects += echo->log.size();
  }
  CHECK(effects > 100);
}

}  // namespace
}  // namespace jitc::random
