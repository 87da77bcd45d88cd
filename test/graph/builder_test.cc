#include <string>

#include "test/support/testing.h"

namespace jitc {
namespace {

using Catch::Contains;
constexpr int64_t kAny = kUnknownDim;

// The result types of one op, or its error.
std::string Infer(Op op, const std::vector<TensorType>& types, Attributes attrs = {},
                  std::vector<GraphPtr> regions = {}) {
  Builder b;
  Values operands;
  for (const TensorType& type : types) operands.push_back(b.Parameter(type));
  const Values results = b.Add(op, operands, std::move(attrs), std::move(regions));
  std::string text(b.status().message());
  for (size_t i = 0; b.ok() && i < results.size(); ++i) text += ToString(results[i].type());
  return text;
}

TEST_CASE("ops and attributes are found by name", "[op]") {
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    CHECK(OpNamed(info.name) == (info.Has(kInternal) ? std::nullopt : std::optional(info.op)));
  }
  CHECK(AttrNamed("padding_low") == Attr::kPaddingLow);
  CHECK(DTypeNamed("ui16") == DType::kU16);
  CHECK_FALSE(OpNamed("plus"));
}

TEST_CASE("an error names the op, the operands, the rule and the place", "[builder]") {
  Builder b;
  const Value x = b.Parameter(F32({2}));
  const Value y = b.Parameter(F32({3}));
  b.set_location({.line = 7, .column = 3});
  CHECK_FALSE(b.Apply(Op::kAdd, {x, y}));
  b.set_location({.line = 8, .column = 1});
  b.Reshape(x, {5});
  const absl::Status error = b.Finish({x}).status();
  CHECK(error.message() ==
        "add(tensor<2xf32>, tensor<3xf32>): the operands must have the same shape");
  CHECK(LocationOf(error).line == 7);
}

TEST_CASE("values of other graphs and null values are refused", "[builder]") {
  Builder other;
  Builder b;
  const Value x = b.Parameter(F32());
  const bool is_null = GENERATE(false, true);
  b.Apply(Op::kAdd, {x, is_null ? Value() : other.Parameter(F32())});
  CHECK(b.status().message() ==
        (is_null ? "add: operand 1 is not a value" : "add: operand 1 belongs to another graph"));
}

TEST_CASE("attributes are checked against the op table", "[builder]") {
  CHECK_THAT(Infer(Op::kAbs, {F32()}, {{Attr::kK, 1}}), Contains("has no attribute k"));
  CHECK_THAT(Infer(Op::kReverse, {F32({2})}, {{Attr::kDimensions, 0}}), Contains("must be a list"));
  CHECK_THAT(Infer(Op::kConvert, {F32()}, {{Attr::kDType, 99}}), Contains("from 0 to 27"));
  CHECK_THAT(Infer(Op::kCompare, {F32(), F32()}), Contains("direction is missing"));
  CHECK_THAT(Infer(Op::kSine, {I32()}), Contains("cannot be i32"));
}

TEST_CASE("no op crashes on missing operands, attributes or regions", "[builder]") {
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (info.Has(kInternal)) continue;
    const std::vector regions(std::max(info.region_count, 0), Combiner(Op::kAdd, DType::kF32));
    for (const TensorType& type : {F32(), I32({2}), F32({kAny, 2})}) {
      for (int count = 0; count < 8; ++count) {
        const std::string outcome = Infer(info.op, std::vector(count, type), {}, regions);
        if (info.arity != kVariadic && info.arity != count) CHECK(outcome.starts_with(info.name));
      }
    }
  }
}

TEST_CASE("defaults are filled in", "[builder]") {
  Builder b;
  const Value x = b.Parameter(F32({4, 4}));
  CHECK(b.Slice(x, {}, {2, 2}).node->attrs == b.Slice(x, {0, 0}, {2, 2}, {1, 1}).node->attrs);
  const Value dot = b.Apply(Op::kDotGeneral, {x, x});
  CHECK(dot.node->attrs.entries().size() == Info(Op::kDotGeneral).attributes.size());
}

TEST_CASE("scalar predicates and bounds are broadcast", "[builder]") {
  Builder b;
  const Value x = b.Parameter(F32({GENERATE(int64_t{3}, kAny)}));
  const Value bound = b.Parameter(F32());
  CHECK(b.Select(b.Parameter(Bool()), x, x).node->operand(0).dims() == x.dims());
  CHECK(b.Apply(Op::kClamp, {bound, x, bound}).node->operand(2).dims() == x.dims());
}

TEST_CASE("shape rules carry unknown dimensions", "[shapes]") {
  using enum Attr;
  CHECK(Infer(Op::kAdd, {F32({kAny, 3}), F32({2, kAny})}) == "tensor<2x3xf32>");
  CHECK(Infer(Op::kConcatenate, {F32({kAny, kAny}), F32({2, 3})}, {{kDimension, 0}}) ==
        "tensor<?x3xf32>");
  CHECK(Infer(Op::kReshape, {F32({4, 3})}, {{kShape, Dims{kAny, 2}}}) == "tensor<6x2xf32>");
  CHECK(Infer(Op::kPad, {F32({kAny, 3}), F32()},
              {{kPaddingLow, Dims{1, -1}}, {kPaddingInterior, Dims{0, 2}}}) == "tensor<?x6xf32>");
  CHECK(Infer(Op::kConvolution, {F32({kAny, 4, 9}), F32({6, 2, 3})},
              {{kFeatureGroups, 2}, {kStrides, Dims{2}}}) == "tensor<?x6x4xf32>");
  CHECK(Infer(Op::kGather, {F32({9, 5}), I32({kAny, 1})},
              {{kWindowDims, Dims{1}},
               {kCollapsedDims, Dims{0}},
               {kIndexMap, Dims{0}},
               {kIndexVectorDim, 1},
               {kSizes, Dims{1, 5}}}) == "tensor<?x5xf32>");
  CHECK(Infer(Op::kFft, {F32({kAny, 8})}, {{kFftType, FftType::kRfft}, {kSizes, Dims{8}}}) ==
        "tensor<?x5xcomplex<f32>>");
}

TEST_CASE("broken constraints are named", "[shapes]") {
  using enum Attr;
  CHECK_THAT(Infer(Op::kTranspose, {F32({2, 3})}, {{kDimensions, Dims{0, 0}}}),
             Contains("not a permutation"));
  CHECK_THAT(Infer(Op::kSlice, {F32({2})}, {{kLimits, Dims{3}}}), Contains("limit <= size"));
  CHECK_THAT(Infer(Op::kReshape, {F32({2, 3})}, {{kShape, Dims{7}}}), Contains("6 elements"));
  CHECK_THAT(Infer(Op::kPad, {F32({2}), F32()}, {{kPaddingLow, Dims{-3}}}), Contains("size -1"));
  CHECK_THAT(Infer(Op::kTopK, {F32({2})}, {{kK, 3}}), Contains("k must be"));
  CHECK_THAT(Infer(Op::kDotGeneral, {F32({2}), F32({3})},
                   {{kLhsContracting, Dims{0}}, {kRhsContracting, Dims{0}}}),
             Contains("must have one size"));
  CHECK_THAT(Infer(Op::kScatter, {F32({4}), I32({2, 1}), F32({3})},
                   {{kCollapsedDims, Dims{0}}, {kIndexMap, Dims{0}}, {kIndexVectorDim, 1}},
                   {Combiner(Op::kAdd, DType::kF32)}),
             Contains("updates like tensor<2xf32>"));
  const GraphPtr identity = MakeGraph({I32()}, [](Builder&, const Values& x) { return x; });
  CHECK_THAT(Infer(Op::kWhile, {I32()}, {}, {identity, identity}),
             Contains("the condition must return (tensor<i1>)"));
}

TEST_CASE("a combiner may be wider than its operands, but not narrower", "[shapes]") {
  const auto reduce = [](DType operand, DType combiner) {
    return Infer(Op::kReduce, {{operand, {4}}, {operand}}, {{Attr::kDimensions, Dims{0}}},
                 {Combiner(Op::kAdd, combiner)});
  };
  CHECK(reduce(DType::kF16, DType::kF32) == "tensor<f32>");
  CHECK_THAT(reduce(DType::kF32, DType::kF16), Contains("the combiner must take"));
  CHECK_THAT(reduce(DType::kI8, DType::kF32), Contains("the combiner must take"));
}

TEST_CASE("limits are refused by name", "[limits]") {
  constexpr int64_t kHuge = int64_t{1} << 40;
  using enum Attr;
  CHECK_THAT(Infer(Op::kAbs, {F32(Dims(kMaxRank + 1, 1))}), Contains("limit of 24 dimensions"));
  for (const std::string& error :
       {Infer(Op::kAbs, {F32({kHuge, kHuge})}), Infer(Op::kAbs, {F32({0, kHuge, kHuge})}),
        Infer(Op::kPad, {F32({kHuge}), F32()}, {{kPaddingInterior, Dims{kHuge}}}),
        Infer(Op::kPad, {F32({2}), F32()}, {{kPaddingLow, Dims{INT64_MIN}}}),
        Infer(Op::kReduceWindow, {F32({2}), F32()},
              {{kSizes, Dims{kHuge}}, {kWindowDilations, Dims{kHuge}}},
              {Combiner(Op::kAdd, DType::kF32)})}) {
    CHECK_THAT(error, Contains("limit of 281474976710656 elements"));
  }
}

// Each level calls the one below it twice.
GraphPtr CallTower(int levels, Op leaf) {
  GraphPtr graph = MakeGraph({F32()}, [&](Builder& b, const Values& x) { return b.Add(leaf, x); });
  for (int i = 1; i < levels; ++i) {
    graph = MakeGraph({F32()},
                      [&](Builder& b, const Values& x) { return b.Call(graph, b.Call(graph, x)); });
  }
  return graph;
}

TEST_CASE("shared callees are compared once", "[graph]") {
  const GraphPtr tower = CallTower(kMaxNestingDepth, Op::kSine);
  CHECK(StructurallyEqual(*tower, *CallTower(kMaxNestingDepth, Op::kSine)));
  CHECK_FALSE(StructurallyEqual(*tower, *CallTower(kMaxNestingDepth, Op::kCosine)));
  CHECK(tower->expanded_size() == INT64_MAX);
  CHECK_THAT(Infer(Op::kCall, {F32()}, {}, {tower}), Contains("limit of 128 levels"));
}

TEST_CASE("result 0 never stands in for a node's other results", "[graph]") {
  Builder b;
  const Value x = b.Parameter(F32({4}));
  const Node& top = *b.Add(Op::kTopK, {x}, {{Attr::kK, 2}})[1].node;
  CHECK(top.dims() == Dims{2});
  CHECK_THROWS_WITH(top.type(), "this top_k has 2 results, not one");
  CHECK_THROWS(top.result());
  CHECK_THROWS(b.Add(Op::kOptimizationBarrier, {x, top.result(0)})[0].node->dims());
}

}  // namespace
}  // namespace jitc
