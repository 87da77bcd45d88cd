// Combiners that are associative, but do not commute.

#include "passes/analysis/reduction_order.h"

#include <cmath>

#include "passes/pipeline.h"
#include "passes/rewriter.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

// Composes maps x -> a x + b.
GraphPtr AffineComposition() {
  return MakeGraph({I32(), I32(), I32(), I32()}, [](Builder& b, const Values& x) -> Values {
    return {b.Apply(Op::kMultiply, {x[0], x[2]}),
            b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {x[1], x[2]}), x[3]})};
  });
}

// Odd factors never multiply to zero, so that every map counts.
Values AffineMaps(Trial& t, const Dims& dims) {
  return {WithConstant(t, Op::kOr, t.Random(I32(dims)), 1), t.Random(I32(dims))};
}

GraphPtr LastNonZero(DType dtype) {
  return MakeGraph({{dtype}, {dtype}}, [](Builder& b, const Values& x) {
    return Values{b.Select(b.Compare(Direction::kNe, x[1], FullLike(b, x[1], 0)), x[1], x[0])};
  });
}

// As JAX writes argmax and argmin: a NaN on the left wins, wherever it came from.
Values ArgExtremeByOrder(Builder& outer, Direction better, Value x, Value positions, int64_t axis) {
  const TensorType value = {x.dtype()};
  const GraphPtr combiner =
      MakeGraph({value, I32(), value, I32()}, [&](Builder& b, const Values& p) {
        const Value wins = b.Apply(
            Op::kOr, {b.Compare(better, p[0], p[2]), b.Compare(Direction::kNe, p[0], p[0])});
        const Value is_earlier = b.Apply(Op::kAnd, {b.Compare(Direction::kEq, p[0], p[2]),
                                                    b.Compare(Direction::kLt, p[1], p[3])});
        return Values{b.Select(wins, p[0], p[2]),
                      b.Select(b.Apply(Op::kOr, {wins, is_earlier}), p[1], p[3])};
      });
  const Value worst = outer.Splat(value, better == Direction::kGt ? -INFINITY : INFINITY);
  return outer.Reduce({x, positions}, {worst, outer.SplatInt(I32(), 0)}, {axis}, combiner);
}

TEST_CASE("a reduction keeps the order of its elements", "[reduction]") {
  const Dims dims = GENERATE(Dims{5, 3, 2}, Dims{9, 17, 33}, Dims{67, 2, 259}, Dims{1, 2, 70001},
                             Dims{9001, 1, 19});
  CAPTURE(dims);
  Trial t;
  const Values maps = AffineMaps(t, dims);
  const Values turned = {t.Transpose(maps[0], {2, 0, 1}), t.Transpose(maps[1], {2, 0, 1})};
  const Value sparse = t.Whole(I8(dims), -1, 1);
  // This map is its own square, yet forgets all that came before it.
  const Values constant_map = {t.SplatInt(I32(), 0), t.SplatInt(I32(), 7)};
  for (const Dims& axes : {Dims{0}, Dims{2}, Dims{0, 2}, Dims{0, 1, 2}}) {
    t.Expect(t.Reduce(maps, constant_map, axes, AffineComposition()));
    t.Expect(t.Reduce({sparse}, {t.SplatInt(I8(), 5)}, axes, LastNonZero(kI8)));
  }
  t.Expect(t.Reduce(turned, {t.Index(3), t.Index(4)}, {0, 1, 2}, AffineComposition()));
  t.Check();
}

TEST_CASE("windows and scans keep the order of their elements", "[reduction]") {
  const int64_t length = GENERATE(5, 67);
  Trial t;
  Values operands = AffineMaps(t, {9, length});
  operands.insert(operands.end(), {t.SplatInt(I32(), 0), t.SplatInt(I32(), 7)});
  const auto windows = [&](const Dims& sizes, const Dims& low, const Dims& high) {
    t.Expect(t.Add(Op::kReduceWindow, operands,
                   {{kSizes, sizes}, {kPaddingLow, low}, {kPaddingHigh, high}},
                   {AffineComposition()}));
  };
  windows({7, 4}, {0, 0}, {0, 0});
  windows({1, length}, {0, length - 1}, {0, 0});
  windows({1, length}, {0, 0}, {0, length - 1});
  windows({1, length + 1}, {0, 0}, {0, length});
  for (const bool reverse : {false, true}) {
    t.Expect(
        t.Add(Op::kScan, operands, {{kDimension, 1}, {kReverse, reverse}}, {AffineComposition()}));
  }
  t.Check();
}

TEST_CASE("argmax and argmin give the first NaN", "[reduction]") {
  const Dims dims = GENERATE(Dims{9, 300}, Dims{2, 70001});
  const DType dtype = GENERATE(kF32, kBF16);
  Trial t;
  const Value few = t.Whole({dtype, dims}, -30, 0);
  const Value zeros = WithConstant(t, Op::kMultiply, t.Whole({dtype, dims}), 0);
  for (const Value x : {t.Apply(Op::kDivide, {few, few}), zeros}) {
    for (const int64_t axis : {0, 1}) {
      const Value positions = t.Iota(I32(dims), axis);
      t.Expect(ArgExtremeByOrder(t, Direction::kGt, x, positions, axis)[1]);
      t.Expect(ArgExtremeByOrder(t, Direction::kLt, x, positions, axis));
    }
    t.Expect(ArgExtremeByOrder(t, Direction::kGt, x, t.Random(I32(dims)), 1)[1]);
  }
  t.Check();
}

TEST_CASE("argmax, and combiners that commute, are free to be reordered", "[reduction]") {
  const auto keeps_order = [](DType dtype, absl::FunctionRef<Value(Builder&, Value)> reduce) {
    const GraphPtr graph = MakeGraph(
        {{dtype, {4, 99}}}, [&](Builder& b, const Values& x) { return Values{reduce(b, x[0])}; });
    return AnyNode(*Unwrap(Optimize(graph)),
                   [](const Node& node) { return node.op == Op::kReduce && DependsOnOrder(node); });
  };
  for (const DType dtype : {kBool, kI32, kF16, kF64}) {
    CAPTURE(Name(dtype));
    CHECK_FALSE(keeps_order(dtype, [](Builder& b, Value x) { return ArgMin(b, x, 1); }));
    CHECK_FALSE(keeps_order(dtype, [](Builder& b, Value x) {
      return ArgExtremeByOrder(b, Direction::kGt, x, b.Iota(I32(x.dims()), 1), 1)[1];
    }));
  }
  CHECK_FALSE(keeps_order(kC64, [](Builder& b, Value x) { return ReduceProduct(b, x, {1}); }));
  CHECK(keeps_order(kI32, [](Builder& b, Value x) {
    return b.Reduce({x}, {b.SplatInt(I32(), 0)}, {1}, LastNonZero(kI32))[0];
  }));
}

}  // namespace
}  // namespace jitc
