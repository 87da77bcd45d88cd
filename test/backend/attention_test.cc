// Attention as one kernel, with a running softmax.
#include "passes/attention.h"

#include <cfloat>
#include <cmath>

#include "graph/extents.h"
#include "graph/size_ops.h"
#include "passes/pipeline.h"
#include "passes/rewriter.h"
#include "passes/specialize/specialize.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

constexpr Tolerance kClose = {.absolute = 2e-5};

// From a score's row and column, as i32 arrays, to whether it counts.
using Mask = std::function<Value(Builder&, Value row, Value column)>;

Value Causal(Builder& b, Value row, Value column) { return b.Compare(Direction::kGe, row, column); }

Value Scores(Builder& b, Value queries, Value keys) {
  const int last = keys.rank() - 1;
  Dims order = Sequence(0, keys.rank());
  std::swap(order[last], order[last - 1]);
  const Value products = Matmul(b, queries, b.Transpose(keys, order));
  return Elementwise(b, Op::kMultiply, {products, ScalarLike(b, products, 0.25)});
}

Value Masked(Builder& b, Value scores, const Mask& mask, double filler, bool adds = false) {
  const TensorType positions = I32(scores.dims());
  const Value counts =
      mask(b, b.Iota(positions, scores.rank() - 2), b.Iota(positions, scores.rank() - 1));
  const Value rest =
      b.Select(counts, adds ? b.Splat(scores.type(), 0) : scores, b.Splat(scores.type(), filler));
  return adds ? b.Apply(Op::kAdd, {scores, rest}) : rest;
}

bool IsFused(const GraphPtr& specialized) {
  const GraphPtr found = Unwrap(FindAttention(Unwrap(Optimize(specialized))));
  const auto has = [&](Op op) {
    return AnyNode(*found, [&](const Node& node) { return node.op == op; });
  };
  return has(Op::kAttention) && !has(Op::kExponential);
}

TEST_CASE("attention of every shape", "[attention]") {
  const auto [rows, keys, depth, width] = GENERATE(table<int64_t, int64_t, int64_t, int64_t>(
      {{2, 16, 8, 8}, {7, 19, 9, 12}, {50, 67, 17, 33}, {3, 1100, 32, 70}, {200, 130, 8, 16}}));
  CAPTURE(rows, keys, depth, width);
  Trial t;
  const Value scores = Scores(t, t.Random(F32({2, rows, depth})), t.Random(F32({2, keys, depth})));
  t.Expect(Matmul(t, Softmax(t, scores, -1), t.Random(F32({2, keys, width}))), kClose);
  CHECK(IsFused(t.Check()));
}

TEST_CASE("attention is found however it is spelled", "[attention]") {
  Trial t;
  const auto scores = [&](DType dtype = DType::kF32) {
    return Scores(t, t.Random({dtype, {3, 20, 16}}), t.Random({dtype, {3, 70, 16}}));
  };
  const auto values = [&](const Dims& dims = {3, 70, 24}) { return t.Random(F32(dims)); };
  SECTION("with the weights on the right") {
    t.Expect(Matmul(t, values({3, 24, 70}), t.Transpose(Softmax(t, scores(), 2), {0, 2, 1})),
             kClose);
  }
  SECTION("down columns") {
    t.Expect(Matmul(t, values({3, 24, 20}), Softmax(t, scores(), 1)), kClose);
  }
  SECTION("divided last") {
    const Value x = scores();
    const Value weights =
        t.Apply(Op::kExponential, {Elementwise(t, Op::kSubtract, {x, ReduceMax(t, x, {2}, true)})});
    t.Expect(Elementwise(t, Op::kDivide,
                         {Matmul(t, weights, values()), ReduceSum(t, weights, {2}, true)}),
             kClose);
  }
  SECTION("with heads that share their keys and values") {
    const auto shared = [&](Value x) {
      return t.Reshape(t.BroadcastInDim(x, {2, 3, 70, 16}, {0, 2, 3}), {6, 70, 16});
    };
    const Value x = Scores(t, t.Random(F32({6, 5, 16})), shared(values({2, 70, 16})));
    t.Expect(Matmul(t, Softmax(t, x, 2), shared(values({2, 70, 16}))), kClose);
  }
  SECTION("with capped scores, a bias and an epilogue") {
    const Value x =
        Elementwise(t, Op::kAdd, {t.Apply(Op::kTanh, {scores()}), t.Random(F32({20, 70}))});
    t.Expect(t.Transpose(t.Apply(Op::kTanh, {Matmul(t, Softmax(t, x, 2), values())}), {2, 1, 0}),
             kClose);
  }
  SECTION("with scores that are also a result") {
    const Value x = scores();
    t.Expect({x, Matmul(t, Softmax(t, x, 2), values())}, kClose);
  }
  SECTION("with values that are the same in every column") {
    const Value alike = t.BroadcastInDim(values({70}), {3, 70, 8}, {1});
    t.Expect(WithConstant(t, Op::kAdd, Matmul(t, Softmax(t, scores(), 2), alike), 1), kClose);
  }
  SECTION("with the maximum taken in another layout") {
    const Value x = scores();
    const Value turned = t.Transpose(x, {1, 0, 2});
    const Value peaks = t.BroadcastInDim(ReduceMax(t, x, {2}), turned.dims(), {1, 0});
    const Value weights = t.Apply(Op::kExponential, {t.Apply(Op::kSubtract, {turned, peaks})});
    const Value shares = Elementwise(t, Op::kDivide, {weights, ReduceSum(t, weights, {2}, true)});
    t.Expect(Matmul(t, t.Transpose(shares, {1, 0, 2}), values()), kClose);
  }
  SECTION("with values whose sum would overflow") {
    const Value huge = t.Random(F32({3, 70, 8}), {.low = 1e38, .high = 3e38});
    t.Expect(Matmul(t, Softmax(t, scores(), 2), huge), {.relative = 1e-5});
  }
  SECTION("in bf16") {
    t.Expect(Matmul(t, Softmax(t, scores(DType::kBF16), 2), t.Random(BF16({3, 70, 24}))),
             {.absolute = 0.04});
  }
  CHECK(IsFused(t.Check()));
}

TEST_CASE("what only resembles attention is left alone", "[attention]") {
  Trial t;
  const Value x = Scores(t, t.Random(F32({20, 16})), t.Random(F32({20, 16})));
  const auto [peak_axes, total_axes] = GENERATE(table<Dims, Dims>({{{1}, {0}}, {{0}, {1}}}));
  const Value peaks = t.BroadcastInDim(ReduceMax(t, x, {1}), x.dims(), peak_axes);
  const Value weights = t.Apply(Op::kExponential, {t.Apply(Op::kSubtract, {x, peaks})});
  const Value totals = t.BroadcastInDim(ReduceSum(t, weights, {1}), x.dims(), total_axes);
  t.Expect(Matmul(t, t.Apply(Op::kDivide, {weights, totals}),
                  t.Random(F32({20, 8}), {.low = 0, .high = 1})),
           {.relative = 1e-4});
  CHECK(!IsFused(t.Check()));
}

TEST_CASE("masks give what they would unfused, also in a row that is wholly masked",
          "[attention]") {
  const auto [filler, adds] = GENERATE(table<double, bool>(
      {{-INFINITY, false}, {-INFINITY, true}, {-1e9, false}, {-FLT_MAX, true}, {-5, false}}));
  CAPTURE(filler, adds);
  // Row i sees the 90 keys from 25 * i - 200 on, so the first and last rows see none.
  const Mask window = [](Builder& b, Value row, Value column) {
    const Value place = b.Apply(Op::kSubtract, {column, WithConstant(b, Op::kMultiply, row, 25)});
    return b.Apply(Op::kAnd, {b.Compare(Direction::kGe, place, b.Splat(place.type(), -200)),
                              b.Compare(Direction::kLt, place, b.Splat(place.type(), -110))});
  };
  Trial t;
  const Value scores = Scores(t, t.Random(F32({70, 8})), t.Random(F32({1100, 8})));
  t.Expect(
      Matmul(t, Softmax(t, Masked(t, scores, window, filler, adds), 1), t.Random(F32({1100, 8}))),
      kClose);
  CHECK(IsFused(t.Check()));
}

TEST_CASE("a single query attends to the filled part of a cache", "[attention]") {
  Trial t;
  const Value filled = t.Convert(t.Index(GENERATE(1, 70, 700)), DType::kI32);
  const Mask is_filled = [&](Builder& b, Value, Value column) {
    return Elementwise(b, Op::kCompare, {column, filled}, {{Attr::kDirection, Direction::kLt}});
  };
  const Value scores = Scores(t, t.Random(F32({2, 1, 16})), t.Random(F32({2, 700, 16})));
  t.Expect(Matmul(t, Softmax(t, Masked(t, scores, is_filled, -INFINITY), 2),
                  t.Random(F32({2, 700, 16}))),
           kClose);
  CHECK(IsFused(t.Check()));
}

TEST_CASE("scores that rise steeply, overflow or are NaN", "[attention]") {
  constexpr int64_t kKeys = 1200;
  std::vector<double> bias(4 * kKeys);
  for (int64_t key = 0; key < kKeys; ++key) bias[key] = -(bias[kKeys + key] = 0.5 * key);
  bias[2 * kKeys + 700] = INFINITY;
  bias[3 * kKeys + 3] = NAN;
  Trial t;
  const Value scores = Scores(t, t.Whole(F32({4, 8})), t.Whole(F32({kKeys, 8})));
  const Value biased = t.Apply(Op::kAdd, {scores, t.Input(Floats(scores.type(), bias))});
  t.Expect(Matmul(t, Softmax(t, biased, 1), t.Random(F32({kKeys, 8}))), kClose);
  CHECK(IsFused(t.Check()));
}

TEST_CASE("a masked block is not read on a CPU", "[attention]") {
  const GraphPtr graph =
      MakeGraph({F32({3, 8}), F32({512, 8}), F32({512, 8})}, [](Builder& b, const Values& x) {
        return Values{
            Matmul(b, Softmax(b, Masked(b, Scores(b, x[0], x[1]), Causal, -1e9), 1), x[2])};
      });
  std::vector<double> values(512 * 8, NAN);
  std::fill_n(values.begin(), 64 * 8, 2.0);
  const std::vector<Literal> inputs = {RandomLiteral(F32({3, 8}), 1),
                                       RandomLiteral(F32({512, 8}), 2),
                                       Floats(F32({512, 8}), values)};
  for (const TestTarget& target : TestDevices()) {
    const auto& [name, device] = target.devices.front();
    if (!name.starts_with("cpu")) continue;
    CHECK_THAT(Run(*Unwrap(Function::Create(TestContext(), graph, device, {})), inputs,
                   Placement::kAligned),
               AllClose(Floats(F32({3, 8}), std::vector<double>(24, 2)), kClose));
  }
}

TEST_CASE("attention takes its lengths from the launch and from data", "[attention]") {
  constexpr int64_t kAny = kUnknownDim;
  const std::vector<TensorType> types = {F32({kAny, kAny, 8}), F32({kAny, 600, 8}), I32()};
  const GraphPtr graph = MakeGraph(types, [](Builder& b, const Values& x) {
    const Value filled = SliceRange(b, x[1], 1, {}, x[2], 1);
    return Values{Matmul(b, Softmax(b, Scores(b, x[0], filled), 2), filled)};
  });
  for (const TestTarget& target : TestDevices()) {
    for (const auto& [name, device] : target.devices) {
      const auto function = Unwrap(Function::Create(TestContext(), graph, device, {}));
      for (const auto& [rows, keys] :
           {std::pair(1, 0), {1, 1}, {5, 17}, {3, 64}, {40, 513}, {19, 600}}) {
        CAPTURE(name, rows, keys);
        const std::vector<Literal> inputs = {RandomLiteral(F32({2, rows, 8}), 1),
                                             RandomLiteral(F32({2, 600, 8}), 2),
                                             Ints(I32(), {keys})};
        const GraphPtr exact = MakeGraph(
            {inputs[0].type(), inputs[1].type(), I32()}, [keys](Builder& b, const Values& x) {
              const Value filled = b.Slice(x[1], {0, 0, 0}, {2, keys, 8});
              return Values{Matmul(b, Softmax(b, Scores(b, x[0], filled), 2), filled)};
            });
        CHECK_THAT(Run(*function, inputs, Placement::kAtPageEnd),
                   AllClose(Unwrap(Interpret(*exact, inputs)), kClose));
      }
    }
  }
  CHECK(IsFused(
      Unwrap(Specialize(graph, {F32({2, kAny, 8}), F32({2, 600, 8}), I32()}, {.dims = {{17, 80}}}))
          .graph));
}

}  // namespace
}  // namespace jitc
