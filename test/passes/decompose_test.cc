#include "passes/decompose/decompose.h"

#include "test/passes/decompose_testing.h"

namespace jitc {
namespace {

using Catch::Contains;

GraphPtr Comparator(Direction direction, DType dtype) {
  return OneOp(Op::kCompare, {{dtype}, {dtype}}, {{Attr::kDirection, direction}});
}

TEST_CASE("a graph of core ops is returned as it is", "[decompose]") {
  const GraphPtr graph = OneOp(Op::kReduce, {F16({4}), F16()}, {{Attr::kDimensions, Dims{0}}},
                               {Unwrap(BinaryCombiner(Op::kMaximum, DType::kF16))});
  CHECK(Unwrap(Decompose(graph)) == graph);
}

TEST_CASE("simple elementwise ops decompose exactly", "[decompose]") {
  const DType dtype = GENERATE(from_range(DTypesWhere(IsFloat)));
  const Op op = GENERATE(Op::kClamp, Op::kSquare, Op::kIsInf, Op::kIsNegInf, Op::kIsPosInf,
                         Op::kNextAfter, Op::kReal, Op::kImag);
  CAPTURE(Name(op), Name(dtype));
  const GraphPtr graph = OneOp(op, std::vector<TensorType>(Info(op).arity, {dtype, {2000}}));
  CheckDecomposition(graph, RandomInputs(*graph, 1, {.special_values = true}));
}

TEST_CASE("bitcasts between sizes keep the bytes", "[decompose]") {
  const auto [narrow, wide] = GENERATE(table<DType, DType>({{DType::kI8, DType::kF64},
                                                            {DType::kBF16, DType::kI32},
                                                            {DType::kU32, DType::kU64},
                                                            {DType::kC64, DType::kC128}}));
  const Dims outer = GENERATE(Dims{}, Dims{3, 5}, Dims{0});
  Dims split = outer;
  split.push_back(SizeOf(wide) / SizeOf(narrow));
  for (const GraphPtr& graph :
       {OneOp(Op::kBitcastConvert, {{wide, outer}}, {{Attr::kDType, narrow}}),
        OneOp(Op::kBitcastConvert, {{narrow, split}}, {{Attr::kDType, wide}})}) {
    CheckDecomposition(graph, RandomInputs(*graph, 2));
  }
}

TEST_CASE("if becomes case, and its branches are decomposed", "[decompose]") {
  const GraphPtr graph = OneOp(Op::kIf, {Bool(), F32({3})}, {},
                               {OneOp(Op::kSquare, {F32({3})}), OneOp(Op::kNegate, {F32({3})})});
  const int64_t predicate = GENERATE(0, 1);
  CheckDecomposition(graph, {Ints(Bool(), {predicate}), Floats(F32({3}), {2, -3, 5})});
}

// (a, b) -> case(a, [a + b, max(a, b), 7]), with b passed through an array of one element.
GraphPtr RoundaboutCombiner() {
  Builder seven;
  seven.Parameter(I32());
  seven.Parameter(I32());
  const GraphPtr constant = Unwrap(seven.Finish({seven.Reshape(seven.Splat(I32({1}), 7), {})}));
  Builder b;
  const Value x = b.Parameter(I32());
  const Value y = b.Reshape(b.BroadcastInDim(b.Parameter(I32()), {1, 1}, {}), {});
  return Unwrap(b.Finish(b.Add(Op::kCase, {x, x, y}, {},
                               {Unwrap(BinaryCombiner(Op::kAdd, DType::kI32)),
                                Unwrap(BinaryCombiner(Op::kMaximum, DType::kI32)), constant})));
}

TEST_CASE("maps and combiners become elementwise ops", "[decompose]") {
  const GraphPtr graph =
      GENERATE(OneOp(Op::kMap, {I32({4, 9}), I32({4, 9})}, {}, {RoundaboutCombiner()}),
               OneOp(Op::kMap, {F32({5})}, {}, {OneOp(Op::kSquare, {F32()})}),
               OneOp(Op::kReduce, {I32({30, 2}), I32()}, {{Attr::kDimensions, Dims{1}}},
                     {RoundaboutCombiner()}));
  CheckDecomposition(graph, RandomInputs(*graph, 3, {.low = -1, .high = 3}));
  CHECK(CountOps(*Unwrap(Decompose(graph)), Op::kCase) == 0);
}

TEST_CASE("a combiner that needs arrays is refused by name", "[decompose]") {
  Builder b;
  const Value x = b.Parameter(F32());
  const Value y = b.Parameter(F32());
  const Value sum = b.Reduce({b.BroadcastInDim(x, {3}, {})}, {y}, {0},
                             Unwrap(BinaryCombiner(Op::kAdd, DType::kF32)))[0];
  const absl::Status error =
      Decompose(OneOp(Op::kReduce, {F32({4}), F32()}, {{Attr::kDimensions, Dims{0}}},
                      {Unwrap(b.Finish({sum}))}))
          .status();
  CHECK(absl::IsUnimplemented(error));
  CHECK_THAT(std::string(error.message()), Contains("broadcast_in_dim"));
}

TEST_CASE("inputs are converted for a wider combiner", "[decompose]") {
  const GraphPtr add = Unwrap(BinaryCombiner(Op::kAdd, DType::kI32));
  const GraphPtr graph = GENERATE_COPY(
      OneOp(Op::kReduce, {I8({50}), I8()}, {{Attr::kDimensions, Dims{0}}}, {add}),
      OneOp(
          Op::kScatter, {I8({3}), I8({40}), I8({40})},
          {{Attr::kCollapsedDims, Dims{0}}, {Attr::kIndexMap, Dims{0}}, {Attr::kIndexVectorDim, 1}},
          {add}));
  CheckDecomposition(graph, RandomInputs(*graph, 4));
}

TEST_CASE("sums of halves accumulate in f32", "[decompose]") {
  const GraphPtr graph = OneOp(Op::kReduce, {BF16({1000}), BF16()}, {{Attr::kDimensions, Dims{0}}},
                               {Unwrap(BinaryCombiner(Op::kAdd, DType::kBF16))});
  CHECK(CountOps(*Unwrap(Decompose(graph)), Op::kConvert) == 3);
  CHECK_THAT(
      InterpretDecomposed(graph, {Literal::SplatFloat(BF16({1000}), 1), Floats(BF16(), {0})}),
      AllClose(Floats(BF16(), {1000})));
}

TEST_CASE("select_and_scatter keeps ties, NaNs and padding", "[decompose]") {
  struct Pooling {
    Dims sizes, strides, low, high, windows;
    bool overlaps;
  };
  const Pooling pooling = GENERATE(Pooling{{2, 2}, {2, 2}, {0, 0}, {0, 0}, {3, 4}, false},
                                   Pooling{{1, 2}, {3, 3}, {1, 2}, {2, 0}, {4, 3}, false},
                                   Pooling{{7, 2}, {1, 2}, {0, -1}, {0, 1}, {1, 4}, false},
                                   Pooling{{3, 3}, {2, 1}, {1, 4}, {1, 0}, {4, 10}, true},
                                   Pooling{{9, 1}, {1, 1}, {0, 0}, {0, 0}, {0, 8}, false});
  const Direction direction = GENERATE(Direction::kGe, Direction::kLt);
  const GraphPtr graph =
      OneOp(Op::kSelectAndScatter, {F32({7, 8}), F32(pooling.windows), F32()},
            {{Attr::kSizes, pooling.sizes},
             {Attr::kStrides, pooling.strides},
             {Attr::kPaddingLow, pooling.low},
             {Attr::kPaddingHigh, pooling.high}},
            {Comparator(direction, DType::kF32), Unwrap(BinaryCombiner(Op::kAdd, DType::kF32))});
  std::vector<Literal> inputs = RandomInputs(*graph, 5, {.low = 1, .high = 99, .whole = true});
  inputs[0] = RandomLiteral(F32({7, 8}), 6, {.whole = true, .special_values = true});
  CheckDecomposition(graph, inputs);
  CHECK(CountOps(*Unwrap(Decompose(graph)), Op::kScatter) == pooling.overlaps);
}

TEST_CASE("random bits and states equal the reference's", "[decompose]") {
  const auto algorithm =
      GENERATE(RngAlgorithm::kDefault, RngAlgorithm::kThreeFry, RngAlgorithm::kPhilox);
  const DType dtype = GENERATE(DType::kU8, DType::kBF16, DType::kI32, DType::kU64);
  const Dims shape = GENERATE(Dims{}, Dims{0}, Dims{3, 4}, Dims{3, 5, 5});
  const int64_t words = GENERATE(2, 3);
  CAPTURE(algorithm, Name(dtype), shape, words);
  // The counter is about to wrap.
  std::vector<int64_t> state = {0x123456789abcdef, -2, 5};
  state.resize(words);
  CheckDecomposition(
      OneOp(Op::kRngBitGenerator, {U64({words})},
            {{Attr::kAlgorithm, algorithm}, {Attr::kShape, shape}, {Attr::kDType, dtype}}),
      {Ints(U64({words}), state)});
}

}  // namespace
}  // namespace jitc
