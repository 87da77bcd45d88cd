// Functions of unknown sizes, where the random graphs are too small or have no model to judge by.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <set>

#include "graph/extents.h"
#include "graph/size_ops.h"
#include "passes/rewriter.h"
#include "passes/specialize/specialize.h"
#include "test/backend/calls.h"
#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

Literal Whole(const TensorType& type, uint64_t seed, double low = -3, double high = 3) {
  return RandomLiteral(type, seed, {.low = low, .high = high, .whole = true});
}

TEST_CASE("compress keeps its elements in order, whatever their type and share", "[sizes]") {
  const DType dtype = GENERATE(DType::kBool, DType::kI16, DType::kF32, DType::kF64, DType::kC64);
  const GraphPtr graph =
      MakeGraph({{dtype, {kAny}}, U8({kAny}), U8()}, [](Builder& b, const Values& x) {
        return Values{Compress(
            b, x[0],
            Elementwise(b, Op::kCompare, {x[1], x[2]}, {{Attr::kDirection, Direction::kLt}}), 0)};
      });
  // The longest is cut into pieces for threads.
  for (const int64_t length : {0, 1, 19, 80, dtype == DType::kF32 ? 70001 : 77}) {
    const Literal x = RandomLiteral({dtype, {length}}, 1);
    const Literal chances = Whole(U8({length}), 2, 0, 99);
    for (const int64_t percent : {0, 2, 50, 100}) {
      CAPTURE(dtype, length, percent);
      std::vector<std::byte> kept;
      for (int64_t i = 0; i < length; ++i) {
        if (chances.IntAt(i) < percent)
          kept.insert(kept.end(), x.element(i), x.element(i) + SizeOf(dtype));
      }
      CheckCalls(graph, {x, chances, Ints(U8(), {percent})},
                 {Literal::Copy({dtype, {std::ssize(kept) / SizeOf(dtype)}}, kept.data())});
    }
  }
}

TEST_CASE("nonzero and unique give what NumPy's do", "[sizes]") {
  const GraphPtr graph = MakeGraph({F32({kAny, 4})}, [](Builder& b, const Values& x) {
    return Values{Nonzero(b, x[0], DType::kI64), Unique(b, x[0])};
  });
  CheckCalls(graph, {Floats(F32({2, 4}), {3, -0.0, NAN, 3, 0, -1, -NAN, 0})},
             {Ints(I64({5}), {0, 2, 3, 5, 6}), Floats(F32({4}), {-1, 0, 3, NAN})});
  CheckCalls(graph, {Floats(F32({0, 4}), {})}, {Ints(I64({0}), {}), Floats(F32({0}), {})});
}

TEST_CASE("a range is sliced as in Python", "[sizes]") {
  const int64_t step = GENERATE(1, 2, -1, -3);
  const GraphPtr graph = MakeGraph({I32({kAny}), I32(), I32()}, [&](Builder& b, const Values& x) {
    return Values{SliceRange(b, x[0], 0, x[1], x[2], step)};
  });
  constexpr int64_t kLength = 7;
  const auto position = [&](int64_t index) {
    return std::clamp<int64_t>(index < 0 ? index + kLength : index, step < 0 ? -1 : 0,
                               step < 0 ? kLength - 1 : kLength);
  };
  for (const auto& [start, stop] :
       {std::pair(0, 7), {2, -1}, {-3, 99}, {-99, 4}, {5, 1}, {99, -99}, {-2, 0}, {3, 3}}) {
    CAPTURE(step, start, stop);
    std::vector<int64_t> expected;
    for (int64_t i = position(start); step > 0 ? i < position(stop) : i > position(stop); i += step)
      expected.push_back(i);
    CheckCalls(
        graph,
        {Ints(I32({kLength}), {0, 1, 2, 3, 4, 5, 6}), Ints(I32(), {start}), Ints(I32(), {stop})},
        {Ints(I32({std::ssize(expected)}), expected)});
  }
}

TEST_CASE("a size that data decide repeats if it is 1", "[sizes]") {
  const GraphPtr graph = MakeGraph({I32({kAny}), Bool({kAny})}, [](Builder& b, const Values& x) {
    return Values{Elementwise(b, Op::kAdd, {Compress(b, x[0], x[1], 0), x[0]})};
  });
  const Literal x = Ints(I32({3}), {1, 2, 3});
  CheckCalls(graph, {x, Ints(Bool({3}), {0, 1, 0})}, {Ints(I32({3}), {3, 4, 5})});
  CheckCalls(graph, {x, Ints(Bool({3}), {1, 1, 1})}, {Ints(I32({3}), {2, 4, 6})});
  CheckRefused(graph, {x, Ints(Bool({3}), {1, 1, 0})}, "must be 1, or that of the result");
}

TEST_CASE("a size that data decide repeats in an empty array too", "[sizes]") {
  const GraphPtr graph = MakeGraph({I32({3, 0}), Bool({3})}, [](Builder& b, const Values& x) {
    return Values{Elementwise(b, Op::kAdd, {Compress(b, x[0], x[1], 0), x[0]})};
  });
  CheckCalls(graph, {Ints(I32({3, 0}), {}), Ints(Bool({3}), {0, 1, 0})}, {Ints(I32({3, 0}), {})});
}

TEST_CASE("each branch may give a size of its own", "[sizes]") {
  const std::vector<TensorType> types = {I32({kAny}), Bool({kAny})};
  const GraphPtr filter = MakeGraph(
      types, [](Builder& b, const Values& x) { return Values{Compress(b, x[0], x[1], 0)}; });
  const GraphPtr twice = MakeGraph(
      types, [](Builder& b, const Values& x) { return Values{b.Concatenate({x[0], x[0]}, 0)}; });
  const GraphPtr graph = MakeGraph({Bool(), types[0], types[1]}, [&](Builder& b, const Values& x) {
    const Value chosen = b.Apply(Op::kIf, x, {}, {filter, twice});
    return Values{chosen, ReduceSum(b, chosen, {0})};
  });
  const Literal x = Ints(I32({3}), {1, 2, 3}), mask = Ints(Bool({3}), {0, 1, 1});
  CheckCalls(graph, {Ints(Bool(), {1}), x, mask}, {Ints(I32({2}), {2, 3}), Ints(I32(), {5})});
  CheckCalls(graph, {Ints(Bool(), {0}), x, mask},
             {Ints(I32({6}), {1, 2, 3, 1, 2, 3}), Ints(I32(), {12})});
}

TEST_CASE("a computed size needs no bound", "[sizes]") {
  // As a speech model makes its frames from its durations.
  const GraphPtr graph = MakeGraph({I32({kAny})}, [](Builder& b, const Values& x) {
    const Value frames = Arange(b, DType::kI32, ReduceSum(b, x[0], {0}));
    return Values{Elementwise(b, Op::kAdd, {frames, ReduceMax(b, x[0], {0})})};
  });
  CheckCalls(graph, {Ints(I32({3}), {2, 0, 3})}, {Ints(I32({5}), {3, 4, 5, 6, 7})});
  CheckCalls(graph, {Ints(I32({2}), {0, 0})}, {Ints(I32({0}), {})});
  CheckRefused(graph, {Ints(I32({2}), {1, -4})}, "negative");
}

TEST_CASE("attention in strips stops at the sizes", "[sizes]") {
  const GraphPtr graph = MakeGraph(
      {F32({2, kAny, 4}), F32({2, 4, kAny}), F32({2, kAny, 4})}, [](Builder& b, const Values& x) {
        return Values{Matmul(b, Softmax(b, Matmul(b, x[0], x[1]), 2), x[2])};
      });
  const int64_t n = 301;
  const Literals inputs = {RandomLiteral(F32({2, n, 4}), 1), RandomLiteral(F32({2, 4, n}), 2),
                           RandomLiteral(F32({2, n, 4}), 3)};
  CheckCalls(graph, inputs, Exact(graph, inputs), {.absolute = 1e-4});
}

TEST_CASE("an update of unknown length rewrites only a window of a large array", "[sizes]") {
  const std::vector<TensorType> types = {I32({3, 500}), I32({2, kAny}), I32(), I32()};
  const GraphPtr graph = MakeGraph(types, [](Builder& b, const Values& x) {
    return Values{b.DynamicUpdateSlice(x[0], x[1], {x[2], x[3]})};
  });
  const GraphPtr padded = Unwrap(Specialize(graph, types, {.dims = {{17, 80}}})).graph;
  CHECK(AnyNode(*padded, [](const Node& node) {
    return node.op == Op::kDynamicUpdateSlice && node.operand(1).dims() == Dims{2, 80};
  }));
  for (const int64_t start : {-5, 0, 419, 450, 480, 600}) {
    const Literals inputs = {Whole(types[0], 1), Whole(I32({2, 23}), 2), Ints(I32(), {start % 2}),
                             Ints(I32(), {start})};
    CheckCalls(graph, inputs, Exact(graph, inputs));
  }
}

TEST_CASE("a graph of many ops has one class for its small sizes", "[sizes]") {
  const auto [ops, compiles] = GENERATE(table<int, int>({{10, 4}, {1000, 1}}));
  const GraphPtr graph = MakeGraph({I32({kAny})}, [ops = ops](Builder& b, Values x) {
    for (int i = 0; i < ops; ++i) x[0] = b.Apply(Op::kNot, {x[0]});
    return x;
  });
  const Context context;
  const auto function =
      Unwrap(Function::Create(context, graph, Unwrap(context.OpenDevice("cpu")), {}));
  for (const int64_t length : {2, 9, 50, 272}) {
    const Literals inputs = {Whole(I32({length}), 1)};
    CHECK_THAT(Run(*function, inputs, Placement::kAtPageEnd), AllClose(inputs));
  }
  CHECK(context.caches().executables().statistics().misses == compiles);
}

TEST_CASE("a product of column-major arrays takes every size from the launch", "[sizes]") {
  const GraphPtr graph = MakeGraph({F32({kAny, kAny, kAny})}, [](Builder& b, const Values& x) {
    return b.Add(Op::kDotGeneral, {x[0], x[0]},
                 {{Attr::kLhsContracting, Dims{2}}, {Attr::kRhsContracting, Dims{2}}});
  });
  const Literals inputs = {Whole(F32({2, 7, 9}), 1)};
  CheckCalls(graph, inputs, Exact(graph, inputs), kEitherZero, {{1, 2, 14}});
}

TEST_CASE("work that is cut into uneven pieces stays within a view", "[sizes]") {
  const int64_t rows = GENERATE(8161, 70001);  // Primes.
  const GraphPtr graph =
      MakeGraph({I32({rows, kAny}), I32({rows})}, [](Builder& b, const Values& x) {
        return Values{ReduceSum(b, x[0], {0}), ReduceSum(b, x[1], {0}), CumSum(b, x[1], 0)};
      });
  const Literals inputs = {Whole(I32({rows, 19}), 1), Whole(I32({rows}), 2)};
  CheckCalls(graph, inputs, Exact(graph, inputs), {}, {{23, -1}, {5}});
}

TEST_CASE("a size that passes through floats may vary, and is rounded as they round", "[sizes]") {
  const Op rounding = GENERATE(Op::kCeil, Op::kFloor, Op::kConvert);
  const DType dtype = GENERATE(DType::kF32, DType::kBF16);
  const GraphPtr graph = MakeGraph({U8({kAny})}, [&](Builder& b, const Values& x) {
    const Value size = b.Convert(b.DimensionSize(x[0], 0), dtype);
    const Value three = b.Splat({dtype, {1}}, 3);
    Value third = b.Apply(Op::kDivide, {b.Apply(Op::kAdd, {size, three}), three});
    if (rounding != Op::kConvert) third = b.Apply(rounding, {third});
    const Extent count = {.computed = b.Convert(third, DType::kI64)};
    return Values{IotaOf(b, DType::kI32, {count}, 0)};
  });
  CHECK(Specialize(graph, {U8({kAny})}, {.dims = {{17, 80}}}).ok());
  for (const int64_t length : {18, 19, 20, 125, 259, 1001}) {  // The last two are not bf16s.
    const Literals inputs = {Whole(U8({length}), 1, 0, 9)};
    CheckCalls(graph, inputs, Exact(graph, inputs));
  }
}

TEST_CASE("a group-by with a few keys gives each its own rows", "[sizes]") {
  const Op op = GENERATE(Op::kAdd, Op::kMaximum);
  const DType dtype = GENERATE(DType::kI32, DType::kF64);
  const GraphPtr graph = MakeGraph(
      {{dtype, {3}}, {dtype, {3, 2}}, I32({kAny}), {dtype, {kAny}}},
      [&](Builder& b, const Values& x) {
        Attributes attrs = {{Attr::kCollapsedDims, Dims{0}},
                            {Attr::kIndexMap, Dims{0}},
                            {Attr::kIndexVectorDim, 1}};
        const Value alone = b.Apply(Op::kScatter, {x[0], x[2], x[3]}, attrs, {Combiner(op, dtype)});
        const Value column = b.Reshape(x[3], {kAny, 1});
        attrs.Set({Attr::kWindowDims, Dims{1}});
        const Value rows = b.Concatenate({column, b.Apply(Op::kNegate, {column})}, 1);
        return Values{alone,
                      b.Apply(Op::kScatter, {x[1], x[2], rows}, attrs, {Combiner(op, dtype)})};
      });
  // No row has the key 2, so that group keeps even the sign of its zero.
  const Literals inputs = {Floats({dtype, {3}}, {1, -9, -0.0}), Whole({dtype, {3, 2}}, 1),
                           Whole(I32({203}), 2, -1, 1), Whole({dtype, {203}}, 3, 1, 9)};
  CheckCalls(graph, inputs, Exact(graph, inputs));
}

}  // namespace
}  // namespace jitc
