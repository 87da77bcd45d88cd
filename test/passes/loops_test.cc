#include "passes/analysis/trip_count.h"
#include "passes/hoist.h"
#include "test/passes/pass_testing.h"

namespace jitc {
namespace {

using enum Op;

// Of `for (i8 i = start; i direction limit; i += step)`, with the comparison either way round.
std::optional<int64_t> Trips(int start, Direction direction, int limit, int step,
                             bool limit_first = false) {
  const GraphPtr condition = MakeGraph({I8(), I8()}, [&](Builder& b, const Values& x) {
    return Values{b.Compare(direction, x[limit_first], x[!limit_first])};
  });
  const GraphPtr body = MakeGraph({I8(), I8()}, [&](Builder& b, const Values& x) {
    return Values{b.Apply(kAdd, {b.SplatInt(I8(), step), x[0]}), x[1]};
  });
  Builder b;
  return TripCount(
      *b.While(condition, body, {b.SplatInt(I8(), start), b.SplatInt(I8(), limit)})[0].node);
}

TEST_CASE("counted loops have a trip count", "[loops]") {
  using enum Direction;
  CHECK(Trips(0, kLt, 10, 1) == 10);
  CHECK(Trips(1, kLe, 10, 3) == 4);
  CHECK(Trips(5, kLt, 2, 1) == 0);
  CHECK(Trips(9, kGe, 0, -2) == 5);
  CHECK(Trips(0, kNe, 12, 4) == 3);
  CHECK(Trips(0, kGt, 7, 2, /*limit_first=*/true) == 4);
}

TEST_CASE("loops whose counter wraps or stalls have none", "[loops]") {
  using enum Direction;
  CHECK_FALSE(Trips(0, kLe, 127, 1));
  CHECK_FALSE(Trips(0, kLt, 127, 2));
  CHECK_FALSE(Trips(0, kNe, 7, 2));
  CHECK_FALSE(Trips(0, kLt, 7, -1));
  CHECK_FALSE(Trips(0, kLt, 7, 0));
}

// What stays in a loop that adds f(an invariant matrix) to its state.
std::string LeftInLoop(absl::FunctionRef<Value(Builder&, Value)> f) {
  const GraphPtr graph =
      MakeGraph({F32({40, 40}), F32({40, 40})}, [&](Builder& b, const Values& x) {
        return CountedLoop(b, 2, x, [&](Builder& body, const Values& s) {
          return Values{body.Apply(kMaximum, {s[1], f(body, s[2])}), s[2]};
        });
      });
  return OpNames(*FindNode(*RunChecked(HoistLoopInvariants, graph), kWhile).regions[1]);
}

TEST_CASE("work leaves a loop, and what is free to read stays", "[loops]") {
  CHECK(LeftInLoop([](Builder& b, Value x) { return b.Apply(kSine, {x}); }) == "maximum add");
  CHECK(LeftInLoop([](Builder& b, Value x) { return b.Transpose(x, {1, 0}); }) == "maximum add");
  CHECK(LeftInLoop([](Builder& b, Value x) {
          const Value peak =
              b.Reduce({x}, {b.Splat(F32(), 0)}, {1}, Combiner(kMaximum, DType::kF32))[0];
          return b.BroadcastInDim(peak, x.dims(), {0});
        }) == "broadcast_in_dim maximum add");
  CHECK(LeftInLoop([](Builder& b, Value x) {
          return b.Apply(kSubtract, {b.Iota(x.type(), 0), b.Iota(x.type(), 1)});
        }) == "iota iota subtract maximum add");
}

// Counts down in twos, so it never ends for an odd `start`.
Value CountDown(Builder& b, Value start) {
  const GraphPtr condition = MakeGraph({I8()}, [](Builder& c, const Values& x) {
    return Values{c.Compare(Direction::kNe, x[0], c.SplatInt(I8(), 0))};
  });
  const GraphPtr body = MakeGraph({I8()}, [](Builder& c, const Values& x) {
    return Values{c.Apply(kSubtract, {x[0], c.SplatInt(I8(), 2)})};
  });
  return b.While(condition, body, {start})[0];
}

TEST_CASE("a loop that may never end stays in the loop that guards it", "[loops]") {
  const bool is_nested = GENERATE(false, true);
  const GraphPtr graph = MakeGraph({I8(), I8()}, [&](Builder& b, const Values& x) {
    return CountedLoop(b, 2, x, [&](Builder& body, const Values& s) {
      const auto once_more = [](Builder& inner, const Values& t) {
        return Values{CountDown(inner, t[1])};
      };
      const Value end =
          is_nested ? CountedLoop(body, 2, {s[2]}, once_more)[0] : CountDown(body, s[2]);
      return Values{body.Apply(kMaximum, {s[1], end}), s[2]};
    });
  });
  CHECK(Unwrap(HoistLoopInvariants(graph)) == graph);
}

Values NestedLoops(Builder& b, int depth, const Values& state) {
  if (depth == 0) return {b.Apply(kAdd, {state[0], b.Apply(kSine, {state[1]})}), state[1]};
  const Values results = CountedLoop(b, 2, state, [&](Builder& body, const Values& s) {
    return NestedLoops(body, depth - 1, {s[1], s[2]});
  });
  return {results[0], state[1]};
}

TEST_CASE("an invariant leaves every loop around it", "[loops]") {
  const auto nest = [](int depth) {
    return MakeGraph({F32({4}), F32({4})},
                     [&](Builder& b, const Values& x) { return NestedLoops(b, depth, x); });
  };
  CHECK(OpNames(*RunChecked(HoistLoopInvariants, nest(3))) == "sine while");
  CHECK(OpNames(*Unwrap(HoistLoopInvariants(nest(60)))) == "sine while");
}

}  // namespace
}  // namespace jitc
