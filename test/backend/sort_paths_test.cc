// Sorts on both sides of each length at which another method takes over.

#include <algorithm>
#include <numeric>

#include "test/backend/devices.h"
#include "test/backend/trial.h"

namespace jitc {
namespace {

using enum Attr;
using enum DType;

// Orders by all operands but the last, in the form that JAX writes.
GraphPtr Lexicographic(const Values& operands) {
  std::vector<TensorType> parameters;
  for (const Value operand : operands)
    parameters.insert(parameters.end(), 2, {operand.dtype(), {}});
  return MakeGraph(parameters, [](Builder& b, const Values& x) {
    int key = static_cast<int>(x.size()) - 4;
    Value less = b.Compare(Direction::kLt, x[key + 1], x[key]);
    for (key -= 2; key >= 0; key -= 2) {
      const Value tied = b.Apply(Op::kAnd, {b.Compare(Direction::kEq, x[key], x[key + 1]), less});
      less = b.Apply(Op::kOr, {b.Compare(Direction::kLt, x[key], x[key + 1]), tied});
    }
    return Values{less};
  });
}

// Compares the first of two operands in a way that has no keys to recognise.
GraphPtr ByDifference() {
  return MakeGraph({I32(), I32(), I32(), I32()}, [](Builder& b, const Values& x) {
    return Values{
        b.Compare(Direction::kLt, b.Apply(Op::kSubtract, {x[0], x[1]}), b.Splat(I32(), 0))};
  });
}

Value Positions(Trial& t, const Dims& dims) { return t.Iota(I32(dims), dims.size() - 1); }

TEST_CASE("rows of every length are sorted stably", "[sort]") {
  const Dims dims =
      GENERATE(Dims{67, 2}, Dims{1031, 5}, Dims{67, 9}, Dims{3, 128}, Dims{3, 129}, Dims{2, 9001});
  CAPTURE(dims);
  Trial t;
  const Value positions = Positions(t, dims);
  for (const Value keys : {t.Special(F32(dims)), t.Whole(I64(dims), -300, 300)}) {
    t.Expect(t.Add(Op::kSort, {keys, positions}, {},
                   {Comparator(Direction::kLt, {keys.dtype(), kI32}, /*total_order=*/true)}));
  }
  t.Expect(t.Add(Op::kSort, {t.Whole(I32(dims), -50, 50), positions}, {}, {ByDifference()}));
  t.Check();
}

TEST_CASE("several keys are compared in turn", "[sort]") {
  const Dims dims = {2, 777};
  Trial t;
  for (const std::vector<DType>& dtypes :
       {std::vector{kBool, kI8, kBF16}, {kU16, kF64, kI16, kU8}, {kI32, kF32, kU64}}) {
    Values operands;
    for (const DType dtype : dtypes) operands.push_back(t.Whole({dtype, dims}));
    operands.push_back(Positions(t, dims));
    t.Expect(t.Add(Op::kSort, operands, {}, {Lexicographic(operands)}));
  }
  t.Check();
}

TEST_CASE("a row beyond the cache is sorted, however its keys cluster", "[sort]") {
  constexpr int64_t kSize = 150'001;
  const int spread = GENERATE(0, 14, 31);
  std::vector<int64_t> keys(kSize);
  for (int64_t i = 0; i < kSize; ++i) keys[i] = i * 2'654'435'761 % (int64_t{1} << spread);
  keys[kSize / 2] = INT32_MIN;
  std::vector<int64_t> order(kSize);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(),
                   [&](int64_t a, int64_t b) { return keys[a] < keys[b]; });
  Trial t;
  const Values sorted = t.Add(Op::kSort, {t.Input(Ints(I32({kSize}), keys)), Positions(t, {kSize})},
                              {}, {Comparator(Direction::kLt, {kI32, kI32})});
  t.ExpectValue(sorted[1], Ints(I32({kSize}), order));
  t.Check();
}

TEST_CASE("top-k takes the first of equal elements, in any order of input", "[sort]") {
  const Dims dims = GENERATE(Dims{1031, 12}, Dims{5, 33}, Dims{3, 1001});
  const DType dtype = GENERATE(kF32, kI64);
  CAPTURE(dims, dtype);
  Trial t;
  const Value ascending = t.Iota({dtype, dims}, 1);
  for (const Value x : {t.Whole({dtype, dims}, 0, 0), t.Whole({dtype, dims}, -9, 9), ascending}) {
    t.Expect(t.Add(Op::kTopK, {x}, {{kK, 2}}));
  }
  t.Expect(t.Add(Op::kTopK, {t.Special({dtype, dims})}, {{kK, dims[1] / 5}}));
  t.Check();
}

TEST_CASE("a sort may overwrite its donated operand", "[sort]") {
  Trial t;
  const Value x = t.Random(F32({20'011}));
  const Value sorted = t.Apply(Op::kSort, {x}, {}, {Comparator(Direction::kLt, {kF32})});
  t.Expect(sorted);
  t.Donate(x, sorted);
  t.Check();
}

TEST_CASE("a sort's memory follows its data, is reported, and goes with it", "[sort]") {
  const Dims dims = GENERATE(Dims{1, 100'000}, Dims{3, 40'000}, Dims{9, 20'000});
  const GraphPtr graph = MakeGraph({F32(dims)}, [](Builder& b, const Values& x) {
    return b.Add(Op::kSort, x, {}, {Comparator(Direction::kLt, {kF32})});
  });
  const Context context({.thread_count = 48});
  const auto cpu = Unwrap(context.OpenDevice("cpu"));
  auto executable = Unwrap(context.CompileAndLoad(graph, cpu));
  const std::vector<Literal> inputs = RandomInputs(*graph, 1);
  CHECK_THAT(Launch(*executable, inputs, Placement::kAtPageEnd),
             AllClose(Unwrap(Interpret(*graph, inputs))));
  CHECK(executable->workspace_size() < 6 * F32(dims).byte_size());
  constexpr int64_t kArgumentTable = 64;
  CHECK(cpu->memory().in_use() <= executable->workspace_size() + 2 * kArgumentTable);
  executable.reset();
  CHECK(cpu->memory().in_use() == 0);
}

TEST_CASE("an inconsistent comparator still gives a permutation", "[sort]") {
  const GraphPtr erratic = MakeGraph({I32(), I32()}, [](Builder& b, const Values& x) {
    const Value mixed = b.Apply(Op::kAdd, {b.Apply(Op::kMultiply, {x[0], x[1]}), x[0]});
    return Values{
        b.Compare(Direction::kLt, WithConstant(b, Op::kRemainder, mixed, 7), b.Splat(I32(), 1))};
  });
  const Dims dims = GENERATE(Dims{9, 3}, Dims{2, 333});
  const GraphPtr ascending = Comparator(Direction::kLt, {kI32});
  Trial t;
  const Value shuffled = t.Apply(Op::kSort, {t.Whole(I32(dims), -999, 999)}, {}, {erratic});
  const Value sorted = t.Apply(Op::kSort, {shuffled}, {}, {ascending});
  t.Expect(sorted);
  t.Check();
}

}  // namespace
}  // namespace jitc
