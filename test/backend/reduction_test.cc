#include <cmath>

#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

// Composes maps x -> a x + b: associative, but with two accumulators and not commutative.
GraphPtr AffineComposition() {
  return MakeGraph({I32(), I32(), I32(), I32()}, [](Builder& b, const Values& x) -> Values {
    return {b.Apply(Op::kMultiply, {x[0], x[2]}),
            b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {x[1], x[2]}), x[3]})};
  });
}

TEST_CASE("sums over every set of axes", "[reduction]") {
  const Dims dims = GENERATE(Dims{5, 9, 67}, Dims{33, 17, 3}, Dims{2, 1, 8, 7});
  const DType dtype = GENERATE(kI8, kF32);
  Trial t;
  const Value x = t.Whole({dtype, dims});
  for (int set = 0; set < 1 << dims.size(); ++set) {
    Dims axes;
    for (int d = 0; d < dims.size(); ++d) {
      if ((set >> d & 1) != 0) axes.push_back(d);
    }
    t.Expect(ReduceWith(t, Op::kAdd, x, /*init=*/5, axes));
  }
  t.Check();
}

TEST_CASE("the usual combiners on every type", "[reduction]") {
  const DType dtype = GENERATE(from_range(DTypesWhere()));
  Trial t;
  const TensorType type = {dtype, {19, 37}};
  const Value x = t.Random(type);
  const Value whole = t.Whole(type);
  const Value units = t.Input(RandomLiteral(type, 1, {.low = -1, .high = 1, .whole = true}));
  const Value factors = t.Select(t.Compare(Direction::kEq, units, FullLike(t, units, 0)),
                                 FullLike(t, units, IsInteger(dtype) ? 3 : -1), units);
  for (const int64_t axis : {0, 1}) {
    t.Expect(ReduceWith(t, Op::kAdd, whole, 0, {axis}));
    t.Expect(ReduceWith(t, Op::kMultiply, factors, 1, {axis}), kEitherZero);
    t.Expect(ReduceWith(t, Op::kMaximum, x, IsComplex(dtype) ? -9 : -INFINITY, {axis}));
    t.Expect(ReduceWith(t, Op::kMinimum, x, 1, {axis}));
    if (!Contains(Info(Op::kXor).dtypes, dtype)) continue;
    const Value sparse = t.Convert(t.Whole(F32(type.dims), 0, 40), dtype);
    t.Expect(ReduceWith(t, Op::kXor, x, 1, {axis}));
    t.Expect(ReduceWith(t, Op::kAnd, sparse, -1, {axis}));
    t.Expect(ReduceWith(t, Op::kOr, t.Apply(Op::kNot, {sparse}), 0, {axis}));
  }
  t.Check();
}

TEST_CASE("unusual combiners", "[reduction]") {
  // a + b + a b, whose identity is 0, and the larger magnitude.
  const GraphPtr union_of = MakeGraph({I32(), I32()}, [](Builder& b, const Values& x) -> Values {
    return {b.Apply(Op::kAdd, {b.Apply(Op::kAdd, x), b.Apply(Op::kMultiply, x)})};
  });
  const GraphPtr largest = MakeGraph({F32(), F32()}, [](Builder& b, const Values& x) -> Values {
    const Value first =
        b.Compare(Direction::kGt, b.Apply(Op::kAbs, {x[0]}), b.Apply(Op::kAbs, {x[1]}));
    return {b.Select(first, x[0], x[1])};
  });
  const GraphPtr three =
      MakeGraph({I8(), F64(), Bool(), I8(), F64(), Bool()}, [](Builder& b, const Values& x) {
        return Values{b.Apply(Op::kMinimum, {x[0], x[3]}), b.Apply(Op::kAdd, {x[4], x[1]}),
                      b.Apply(Op::kXor, {x[2], x[5]})};
      });
  const Dims dims = GENERATE(Dims{7, 3}, Dims{35, 131}, Dims{3, 70001});
  Trial t;
  const Value even = WithConstant(t, Op::kMultiply, t.Random(I32(dims)), 2);
  for (const Dims& axes : {Dims{0}, Dims{1}, Dims{0, 1}}) {
    // The initial value counts once, whether or not it is known to be an identity.
    for (const Value init : {t.Index(6), t.SplatInt(I32(), 6), t.SplatInt(I32(), 0)}) {
      t.Expect(t.Reduce({even}, {init}, axes, union_of));
    }
    t.Expect(t.Reduce({t.Random(F32(dims))}, {t.Splat(F32(), 0)}, axes, largest));
    t.Expect(t.Reduce({t.Random(I8(dims)), t.Whole(F64(dims)), t.Random(Bool(dims))},
                      {t.Random(I8()), t.Whole(F64()), t.Random(Bool())}, axes, three));
    t.Expect(t.Reduce({t.Random(I8(dims))}, {t.Random(I8())}, axes, Combiner(Op::kAdd, kI64)));
  }
  t.Check();
}

TEST_CASE("split reductions give the same bits on any threads and pointers", "[reduction]") {
  const Dims dims = GENERATE(Dims{1, 400009}, Dims{3, 130003}, Dims{130003, 3}, Dims{1031, 389});
  Trial t;
  const Value x = t.Random(F32(dims), {.low = 0, .high = 1});
  for (const Dims& axes : {Dims{0}, Dims{1}, Dims{0, 1}}) {
    t.Expect(ReduceWith(t, Op::kAdd, x, /*init=*/1000, axes), {.relative = 1e-5});
  }
  t.Expect({ArgMax(t, x, 0), ArgMin(t, x, 1)});
  t.Check();
}

TEST_CASE("reductions that feed their own rows", "[reduction]") {
  const int64_t width = GENERATE(1, 3, 17, 64, 1031, 20011);
  const DType dtype = width == 17 ? kBF16 : kF32;
  const Tolerance tolerance = {.ulps = 2, .absolute = 2e-5};
  Trial t;
  const Value x = t.Random({dtype, {9, width}});
  t.Expect(Softmax(t, x, 1), {.ulps = 2, .relative = 1e-5});
  t.Expect(Softmax(t, x, 0), {.ulps = 2, .relative = 1e-5});
  t.Expect(LayerNorm(t, x, {1}, t.Random({dtype, {width}}), t.Random({dtype, {width}}), 1e-2),
           tolerance);
  const Value counts = t.Whole(I32({9, width}));
  const Value sums = ReduceSum(t, counts, {1}, /*keep_dims=*/true);
  const Value centred = Elementwise(t, Op::kSubtract, {counts, sums});
  t.Expect({sums, centred, ReduceMax(t, centred, {0}), ReduceMin(t, sums, {0, 1})});
  t.Check();
}

TEST_CASE("windows", "[reduction]") {
  const DType dtype = GENERATE(kI8, kBF16, kF32);
  const Op op = GENERATE(Op::kAdd, Op::kMaximum);
  const std::vector<Attributes> windows = {
      {{kSizes, Dims{1, 2, 2}}, {kStrides, Dims{1, 2, 2}}},
      {{kSizes, Dims{3, 3, 1}}, {kPaddingLow, Dims{1, 1, 0}}, {kPaddingHigh, Dims{1, 1, 0}}},
      {{kSizes, Dims{1, 1, 5}}, {kStrides, Dims{1, 1, 3}}, {kPaddingLow, Dims{0, -1, 7}}},
      {{kSizes, Dims{2, 2, 3}}, {kWindowDilations, Dims{2, 1, 4}}, {kBaseDilations, Dims{1, 2, 3}}},
      {{kSizes, Dims{1, 11, 37}}},
      // These two are cumulative.
      {{kSizes, Dims{1, 1, 37}}, {kPaddingLow, Dims{0, 0, 36}}},
      {{kSizes, Dims{1, 11, 1}}, {kPaddingHigh, Dims{0, 10, 0}}},
  };
  Trial t;
  const Value x = t.Whole({dtype, {5, 11, 37}}, -9, 9);
  for (const Value init : {t.Splat({dtype}, op == Op::kAdd ? 0 : -INFINITY), t.Splat({dtype}, 2)}) {
    for (const Attributes& window : windows) {
      t.Expect(t.Add(Op::kReduceWindow, {x, init}, window, {Combiner(op, dtype)}));
    }
  }
  t.Check();
}

TEST_CASE("scans", "[reduction]") {
  const Dims dims = GENERATE(Dims{1, 1}, Dims{3, 7}, Dims{17, 67}, Dims{2, 100003});
  const bool reverse = GENERATE(false, true);
  Trial t;
  for (const int dimension : {0, 1}) {
    const Attributes along = {{kDimension, dimension}, {kReverse, reverse}};
    for (const DType dtype : {kI8, kF32}) {
      t.Expect(t.Add(Op::kScan, {t.Whole({dtype, dims}), t.Splat({dtype}, 5)}, along,
                     {Combiner(Op::kAdd, dtype)}));
    }
    t.Expect(t.Add(Op::kScan, {t.Random(F64(dims)), t.Splat(F64(), -INFINITY)}, along,
                   {Combiner(Op::kMaximum, kF64)}));
    const Value odd = WithConstant(t, Op::kOr, t.Random(I32(dims)), 1);
    t.Expect(t.Add(Op::kScan, {odd, t.Random(I32(dims)), t.Index(1), t.Index(0)}, along,
                   {AffineComposition()}));
  }
  t.Expect(CumSum(t, t.Whole(F16(dims)), 1, reverse), kEitherZero);
  t.Expect(CumSum(t, t.Random(F32(dims), {.low = 0, .high = 1}), 1, reverse), {.relative = 1e-5});
  t.Check();
}

TEST_CASE("short rows, with each remainder of a block of columns", "[reduction]") {
  const int64_t length = GENERATE(4, 5, 6, 7, 8, 19);
  CAPTURE(length);
  Trial t;
  const Value x = t.Random(F32({43, length}));
  const Value softmax = Softmax(t, x, 1);
  t.Expect(softmax, {.relative = 1e-5});
  t.Donate(x, softmax);
  t.Expect(CumSum(t, t.Whole({kF64, {21, length}}), 1), kEitherZero);
  t.Expect(CumSum(t, t.Whole({kI16, {35, length}}), 1, /*reverse=*/true));
  t.Expect(ArgMax(t, t.Special(F32({17, length})), 1));
  const Value biased =
      Elementwise(t, Op::kAdd, {t.Random(F32({29, length})), t.Random(F32({length}))});
  t.Expect(t.Apply(Op::kTanh, {biased}), {.relative = 1e-6});
  t.Check();
}

TEST_CASE("the fast-compile level gives the same answers", "[reduction]") {
  Trial t;
  t.options().backend.fast_compile = true;
  const Value x = t.Random(F32({37, 301}));
  t.Expect(Softmax(t, x, 1), {.relative = 1e-5});
  t.Expect(ArgMax(t, x, 0));
  t.Expect(Matmul(t, t.Whole(F32({33, 40})), t.Whole(F32({40, 50}))), kEitherZero);
  t.Check();
}

TEST_CASE("long scans are made in pieces", "[reduction]") {
  Trial t;
  t.Expect(CumSum(t, t.Whole(F32({1 << 17})), 0), kEitherZero);
  t.Expect(CumSum(t, t.Whole(I32({2, 70'001})), 1, /*reverse=*/true));
  const Value columns = t.Whole(I32({66'001, 3}));
  const Value sums = CumSum(t, columns, 0);
  t.Expect(sums);
  t.Donate(columns, sums);
  // One running sum would be off by more than a thousandth.
  constexpr int64_t kCount = 4'000'000;
  const Value tenths = t.BroadcastInDim(t.Input(Floats(F32(), {0.1})), {kCount}, {});
  t.ExpectValue(t.Slice(CumSum(t, tenths, 0), {kCount - 1}, {kCount}),
                Floats(F32({1}), {0.1 * kCount}), {.relative = 1e-4});
  t.Check();
}

TEST_CASE("a long running product stays 0 once it is", "[reduction]") {
  const TensorType type = F32({70'000});
  std::vector<double> factors(type.element_count(), 1.012);
  factors[0] = 0;
  Trial t;
  t.ExpectValue(t.Apply(Op::kScan, {t.Input(Floats(type, factors)), t.Splat(F32(), 1)},
                        {{kDimension, 0}}, {Combiner(Op::kMultiply, kF32)}),
                Literal::SplatFloat(type, 0));
  t.Check();
}

TEST_CASE("distances between all pairs of short rows", "[reduction]") {
  const int64_t length = GENERATE(7, 32);
  Trial t;
  const Value offsets =
      Elementwise(t, Op::kSubtract, {t.Whole(F32({23, 1, length})), t.Whole(F32({1, 19, length}))});
  t.Expect(ReduceSum(t, t.Apply(Op::kMultiply, {offsets, offsets}), {2}));
  t.Check();
}

}  // namespace
}  // namespace jitc
