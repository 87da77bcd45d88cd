#include "passes/simplify/simplify.h"

#include <cmath>

#include "passes/analysis/core.h"
#include "test/passes/pass_testing.h"

namespace jitc {
namespace {

using enum Op;

GraphPtr Simplified(const std::vector<TensorType>& parameters, GraphBody body,
                    const RandomOptions& inputs = {.special_values = true}) {
  return RunChecked(Simplify, MakeGraph(parameters, body), inputs);
}

// What is left of op(x, splat).
std::string WithConstant(Op op, DType dtype, double constant) {
  return OpNames(*Simplified({{dtype, {64}}}, [&](Builder& b, const Values& x) {
    return b.Add(op, {x[0], b.Splat(x[0].type(), constant)});
  }));
}

TEST_CASE("equal nodes merge and dead ones go", "[simplify]") {
  const GraphPtr graph = Simplified({F32({4}), F32({4})}, [](Builder& b, const Values& x) {
    b.Apply(kSine, {x[0]});
    const auto largest = [&](Value v) {
      return b.Reduce({v}, {b.Splat(F32(), 0)}, {0}, Combiner(kMaximum, DType::kF32))[0];
    };
    return Values{largest(b.Apply(kAdd, {x[0], x[1]})), largest(b.Apply(kAdd, {x[1], x[0]})),
                  b.Apply(kSubtract, {x[0], x[1]}), b.Apply(kSubtract, {x[1], x[0]})};
  });
  CHECK(OpNames(*graph) == "add reduce subtract subtract");
}

TEST_CASE("float identities are only those that keep every bit", "[simplify]") {
  CHECK(WithConstant(kMultiply, DType::kF32, 1).empty());
  CHECK(WithConstant(kAdd, DType::kF32, -0.0).empty());
  CHECK(WithConstant(kAdd, DType::kF32, 0.0) == "add");
  CHECK(WithConstant(kSubtract, DType::kF32, -0.0) == "subtract");
  CHECK(WithConstant(kMultiply, DType::kF32, 0) == "multiply");
  CHECK(WithConstant(kDivide, DType::kF32, -8) == "multiply");
  CHECK(WithConstant(kDivide, DType::kF32, 3) == "divide");
  CHECK(WithConstant(kDivide, DType::kF16, 0x1p-20) == "divide");
  CHECK(WithConstant(kPower, DType::kF32, 2) == "multiply");
}

TEST_CASE("no binary op changes its result beside a special constant", "[simplify]") {
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (!info.Has(kElementwise) || info.arity != 2 || info.dialect != "stablehlo" ||
        info.op == kCompare) {
      continue;
    }
    for (DType dtype : {DType::kBool, DType::kI8, DType::kU64, DType::kBF16, DType::kF32}) {
      if (!Contains(info.dtypes, dtype)) continue;
      CAPTURE(info.name, Name(dtype));
      Simplified({{dtype, {64}}}, [&](Builder& b, const Values& x) {
        Values results = b.Add(info.op, {x[0], x[0]});
        for (double number : {0.0, -0.0, 1.0, -1.0, 2.0, HUGE_VAL, -HUGE_VAL}) {
          results.push_back(b.Apply(info.op, {x[0], b.Splat(x[0].type(), number)}));
          results.push_back(b.Apply(info.op, {b.Splat(x[0].type(), number), x[0]}));
        }
        return results;
      });
    }
  }
  CHECK(WithConstant(kMultiply, DType::kI32, 0).empty());
  CHECK(WithConstant(kAnd, DType::kI32, -1).empty());
}

TEST_CASE("conversions merge only through a type that loses nothing", "[simplify]") {
  const std::vector<DType> dtypes = DTypesWhere([](DType t) { return !IsComplex(t); });
  const DType from = GENERATE_COPY(from_range(dtypes));
  Simplified({{from, {32}}}, [&](Builder& b, const Values& x) {
    Values results;
    for (DType via : dtypes) {
      for (DType to : dtypes) results.push_back(b.Convert(b.Convert(x[0], via), to));
    }
    return results;
  });
}

TEST_CASE("comparisons that ranges decide are removed", "[simplify]") {
  const auto compare_iota = [](Direction direction, int64_t bound) {
    return OpNames(*Simplified({}, [&](Builder& b, const Values&) {
      return Values{b.Compare(direction, b.Iota(I32({2000}), 0), b.SplatInt(I32({2000}), bound))};
    }));
  };
  CHECK(compare_iota(Direction::kLt, 0).empty());
  CHECK(compare_iota(Direction::kLe, 1999).empty());
  CHECK(compare_iota(Direction::kNe, 2000).empty());
  CHECK(compare_iota(Direction::kLt, 1999) == "iota compare");
  CHECK(compare_iota(Direction::kEq, 0) == "iota compare");
}

TEST_CASE("small constants fold, and large ones only if they are splats", "[simplify]") {
  const auto fold = [](int64_t size) {
    return OpNames(*Unwrap(Simplify(MakeGraph({}, [&](Builder& b, const Values&) {
      const Value two = b.BroadcastInDim(b.SplatInt(I64(), 2), {size}, {});
      return b.Add(kXor, {b.Iota(I64({size}), 0), b.Apply(kMultiply, {two, two})});
    }))));
  };
  CHECK(fold(100).empty());
  CHECK(fold(int64_t{1} << 40) == "iota xor");
}

TEST_CASE("work on broadcasts is done on the small shape", "[simplify]") {
  const GraphPtr graph =
      Simplified({F32({3}), F32({3, 1}), F32()}, [](Builder& b, const Values& x) {
        const Value rows = b.BroadcastInDim(b.Reshape(x[0], {3, 1}), {3, 5}, {0, 1});
        const Value sum = b.Apply(kAdd, {rows, b.BroadcastInDim(x[1], {3, 5}, {0, 1})});
        return b.Add(kSine, {b.Apply(kDivide, {sum, b.BroadcastInDim(x[2], {3, 5}, {})})});
      });
  CHECK(FindNode(*graph, kSine).type() == F32({3}));
}

TEST_CASE("chains of data movement merge", "[simplify]") {
  const auto left = [](absl::FunctionRef<Value(Builder&, Value)> move) {
    return OpNames(*Simplified({F32({4, 6, 8})},
                               [&](Builder& b, const Values& x) { return Values{move(b, x[0])}; }));
  };
  CHECK(left([](Builder& b, Value x) {
          return b.Transpose(b.Transpose(x, {1, 2, 0}), {2, 0, 1});
        }).empty());
  CHECK(left([](Builder& b, Value x) { return b.Reshape(b.Reshape(x, {24, 8}), {192}); }) ==
        "reshape");
  CHECK(left([](Builder& b, Value x) {
          return b.Slice(b.Slice(x, {1, 0, 1}, {4, 6, 8}, {1, 1, 2}), {1, 1, 1}, {2, 6, 4},
                         {1, 2, 2});
        }) == "slice");
  CHECK(left([](Builder& b, Value x) {
          return b.Slice(b.Concatenate({b.Reverse(x, {0}), x}, 0), {4, 0, 0}, {8, 6, 8});
        }).empty());
}

TEST_CASE("empty arrays leave only constants", "[simplify]") {
  const GraphPtr graph =
      Simplified({F32({0, 3}), F32({2, 3}), F32(), I32({0})}, [](Builder& b, const Values& x) {
        const Value empty = b.Apply(kSine, {x[0]});
        const Value zero = b.SplatInt(I32(), 0);
        const GraphPtr add = Combiner(kAdd, DType::kF32);
        return Values{
            empty,
            b.Concatenate({empty, x[1], empty}, 0),
            b.Pad(empty, x[2], {1, 0}, {1, 0}),
            b.Reduce({empty}, {x[2]}, {0}, add)[0],
            b.DynamicUpdateSlice(x[1], empty, {zero, zero}),
            b.Apply(kDotGeneral, {empty, empty},
                    {{Attr::kLhsContracting, Dims{0}}, {Attr::kRhsContracting, Dims{0}}}),
            b.Apply(kScatter, {x[1], x[3], x[1]}, {{Attr::kWindowDims, Dims{0, 1}}}, {add}),
            b.Apply(kGather, {x[1], x[3]},
                    {{Attr::kWindowDims, Dims{0, 1}}, {Attr::kSizes, Dims{1, 2}}}),
            CountedLoop(b, 2, {empty, x[1]}, [](Builder& body, const Values& state) {
              return Values{body.Apply(kSine, {state[1]}),
                            body.Concatenate({state[1], state[2]}, 0)};
            })[1]};
      });
  RequireOk(CheckIsCore(*graph));
}

TEST_CASE("one index makes a gather a slice, and a scatter an update if it is in range",
          "[simplify]") {
  const int64_t mask = GENERATE(3, 7);
  const GraphPtr graph = Simplified({F32({4, 5}), I32({1}), F32({5})}, [&](Builder& b,
                                                                           const Values& x) {
    const Value index = b.Apply(kAnd, {x[1], b.SplatInt(I32({1}), mask)});
    Attributes row = {
        {Attr::kWindowDims, Dims{0}}, {Attr::kCollapsedDims, Dims{0}}, {Attr::kIndexMap, Dims{0}}};
    const Value updated =
        b.Apply(kScatter, {x[0], index, x[2]}, row, {Combiner(kSubtract, DType::kF32)});
    row.Set({Attr::kSizes, Dims{1, 5}});
    return Values{updated, b.Apply(kGather, {x[0], x[1]}, row)};
  });
  CHECK_THAT(OpNames(*graph), !Catch::Contains("gather"));
  CHECK(graph->results()[0].node->op == (mask == 3 ? kDynamicUpdateSlice : kScatter));
}

TEST_CASE("reducing one element combines it with the initial value", "[simplify]") {
  CHECK(OpNames(*Simplified({F32({40, 1})}, [](Builder& b, const Values& x) {
          return b.Reduce(x, {b.Splat(F32(), 0)}, {1}, Combiner(kAdd, DType::kF32));
        })) == "reshape add");
}

TEST_CASE("a cumulative window becomes a scan", "[simplify]") {
  const auto window = [](Op op, int64_t init, int64_t low, int64_t high) {
    return OpNames(*Simplified({I32({3, 6})}, [&](Builder& b, const Values& x) {
      return b.Add(kReduceWindow, {x[0], b.SplatInt(I32(), init)},
                   {{Attr::kSizes, Dims{1, low + high + 1}},
                    {Attr::kPaddingLow, Dims{0, low}},
                    {Attr::kPaddingHigh, Dims{0, high}}},
                   {Combiner(op, DType::kI32)});
    }));
  };
  CHECK(window(kAdd, 0, 5, 0) == "scan");
  CHECK(window(kMultiply, 1, 0, 5) == "scan");
  CHECK(window(kMaximum, 9, 5, 0) == "scan");
  CHECK(window(kAdd, 1, 5, 0) == "reduce_window");
  CHECK(window(kAdd, 0, 4, 0) == "reduce_window");
  CHECK(window(kAdd, 0, 3, 2) == "reduce_window");
}

TEST_CASE("a case with a constant index is its branch", "[simplify]") {
  const int64_t index = GENERATE(0, 1, -1, 7);
  const auto branch = [](Op op) {
    return MakeGraph({F32({4})}, [&](Builder& b, const Values& x) { return b.Add(op, x); });
  };
  CHECK(OpNames(*Simplified({F32({4})}, [&](Builder& b, const Values& x) {
          return b.Add(kCase, {b.SplatInt(I32(), index), x[0]}, {},
                       {branch(kSine), branch(kCosine)});
        })) == (index == 0 ? "sine" : "cosine"));
}

TEST_CASE("a case loses unused arguments and results, and takes in constants", "[simplify]") {
  const auto branch = [](Op op) {
    return MakeGraph({F32({4}), F32({4}), F32({4})}, [&](Builder& b, const Values& x) {
      return Values{b.Apply(kSine, {x[0]}), b.Apply(op, {x[1], x[2]})};
    });
  };
  const GraphPtr graph =
      Simplified({I32(), F32({4}), F32({4})},
                 [&](Builder& b, const Values& x) {
                   return Values{b.Add(kCase, {x[0], x[1], x[2], b.Splat(F32({4}), 1)}, {},
                                       {branch(kAdd), branch(kMultiply)})[1]};
                 },
                 {.low = 0, .high = 1});
  const Node& node = FindNode(*graph, kCase);
  CHECK(node.operands.size() == 2);
  CHECK(OpNames(*node.regions[0]) == "add");
  CHECK(OpNames(*node.regions[1]).empty());
}

TEST_CASE("a loop carries only the state that its used results depend on", "[simplify]") {
  const GraphPtr graph = Simplified({F32({4})}, [](Builder& b, const Values& x) {
    const Values state = {x[0], x[0], x[0], b.Splat(F32({4}), 3), b.Iota(F32({4}), 0)};
    return Values{CountedLoop(b, 3, state, [](Builder& body, const Values& s) {
      return Values{body.Apply(kAdd, {s[2], s[4]}), body.Apply(kMultiply, {s[2], s[5]}),
                    body.Apply(kSine, {s[3]}), s[4], s[5]};
    })[0]};
  });
  CHECK(FindNode(*graph, kWhile).result_count() == 3);
}

TEST_CASE("a few elementwise rounds over a large array are unrolled", "[simplify]") {
  const auto loop = [](int64_t trips, int64_t size, bool moves_data) {
    return OpNames(*Simplified({I32({size})}, [&](Builder& b, const Values& x) {
      return CountedLoop(b, trips, x, [&](Builder& body, const Values& s) {
        const Value mixed = body.Apply(kAdd, {s[1], body.BroadcastLike(s[0], s[1])});
        return Values{moves_data ? body.Reverse(mixed, {0}) : mixed};
      });
    }));
  };
  CHECK(loop(3, 5000, false) == "add add");
  CHECK(loop(9, 5000, false) == "while");
  CHECK(loop(3, 5000, true) == "while");
  CHECK(loop(3, 8, false) == "while");
  CHECK(loop(1, 8, true) == "reverse");
  CHECK(loop(0, 8, true).empty());
}

TEST_CASE("a sort keeps its keys and drops unused payloads", "[simplify]") {
  const GraphPtr graph = Simplified({I32({9}), F32({9}), F64({9})}, [](Builder& b,
                                                                       const Values& x) {
    return Values{b.Add(kSort, x, {},
                        {Comparator(Direction::kLt, {DType::kI32, DType::kF32, DType::kF64})})[2]};
  });
  CHECK(FindNode(*graph, kSort).result_count() == 2);
}

TEST_CASE("nothing moves across a barrier", "[simplify]") {
  CHECK(OpNames(*Simplified({F32({4})}, [](Builder& b, const Values& x) {
          return b.Add(kMultiply, {x[0], b.Apply(kOptimizationBarrier, {b.Splat(F32({4}), 1)})});
        })) == "optimization_barrier multiply");
}

}  // namespace
}  // namespace jitc
