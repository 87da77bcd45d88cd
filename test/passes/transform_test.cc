// What the random graphs seldom or never meet: see test/random/transform_test.cc.
#include "passes/transform/transform.h"

#include "graph/array_ops.h"
#include "graph/custom_call.h"
#include "graph/size_ops.h"
#include "graph/term.h"
#include "passes/rewriter.h"
#include "test/support/testing.h"
#include "test/support/transforms.h"

namespace jitc {
namespace {

using Catch::Contains;
using terms::Term;
using terms::Terms;
using Literals = std::vector<Literal>;

GraphPtr Function(const std::vector<TensorType>& types,
                  absl::FunctionRef<Terms(const Terms&)> body) {
  return MakeGraph(types, [&](Builder& b, const Values& x) {
    return terms::ToValues(body(terms::ToTerms(b, x)));
  });
}

Terms Add(Op op, const Terms& x, Attributes attrs = {}, std::vector<GraphPtr> regions = {}) {
  Builder& b = x[0].builder();
  return terms::ToTerms(b, b.Add(op, terms::ToValues(x), std::move(attrs), std::move(regions)));
}

Term Scalar(Term beside, DType dtype, double value) {
  return beside.With(beside.builder().Splat({dtype}, value));
}

// The graph, its derivative and its batched form, on every element.
void CheckAll(const GraphPtr& graph, const Literals& inputs) {
  CHECK(Unwrap(CheckDerivatives(graph, inputs, 1)).skipped == 0);
  Literals more = inputs;
  for (const Literal& y : Unwrap(RunUnspecialized(graph, inputs))) {
    if (IsInexact(y.type().dtype)) more.push_back(RandomLiteral(y.type(), 40 + more.size()));
  }
  const GraphPtr vjp = Unwrap(Vjp(graph));
  CHECK(Unwrap(CheckDerivatives(vjp, more, 2)).skipped == 0);
  CHECK(CheckVmap(vjp, {more, more}, 3) == absl::OkStatus());
}

std::string Refusal(const absl::StatusOr<GraphPtr>& result) {
  return std::string(result.status().message());
}

TEST_CASE("elementwise functions have first and second derivatives", "[transform]") {
  for (int i = 0; i < kOpCount; ++i) {
    const OpInfo& info = Info(static_cast<Op>(i));
    if (!info.Has(kElementwise) || !info.attributes.empty()) continue;
    for (const DType dtype : {DType::kF64, DType::kC128}) {
      const bool has_order = info.op == Op::kPolygamma || info.op == Op::kZeta;
      const bool lacks_complex = info.op == Op::kRemainder || info.op == Op::kClamp;
      if (!Contains(info.dtypes, dtype) || info.op == Op::kSelect ||
          (lacks_complex && IsComplex(dtype)))
        continue;
      CAPTURE(info.name, Name(dtype));
      const GraphPtr graph =
          Function(std::vector<TensorType>(info.arity, {dtype, {5}}), [&](Terms x) {
            if (has_order) x = {x[0].Filled(2), x[1] + 1};
            if (info.op == Op::kAcosh) x[0] = x[0] + 1;
            if (info.op == Op::kBesselI1e) x[0] = (x[0] - 0.5) * 300;
            const Term y = Add(info.op, x)[0];
            return Terms{y.dtype() == DType::kBool ? Select(y, x[0], -x[0]) : y};
          });
      CheckAll(graph, RandomInputs(*graph, 1, {.low = 0.2, .high = 0.8}));
    }
  }
}

TEST_CASE("linear algebra has first and second derivatives", "[transform]") {
  const DType dtype = GENERATE(DType::kF64, DType::kC128);
  const Dims shape = GENERATE(Dims{2, 3, 3}, Dims{4, 2}, Dims{2, 4});
  const bool is_known = GENERATE(true, false);
  CAPTURE(Name(dtype), shape, is_known);
  const int last = shape.size() - 1;
  const auto check = [&](std::string_view name, absl::FunctionRef<Terms(Term)> body) {
    CAPTURE(name);
    CheckAll(Function({{dtype, is_known ? shape : Dims(shape.size(), kUnknownDim)}},
                      [&](const Terms& x) { return body(x[0]); }),
             {RandomLiteral({dtype, shape}, 6)});
  };
  // Vectors are fixed only up to a phase.
  const auto size = [](Term x) { return Abs(x) * Abs(x); };
  check("lu", [](Term a) { return Add(Op::kLu, {a}); });
  check("qr", [](Term a) { return Add(Op::kQr, {a}); });
  check("values", [](Term a) { return Add(Op::kSvd, {a}); });
  check("svd", [&](Term a) {
    const Terms f = Add(Op::kSvd, {a}, {{Attr::kVectors, Vectors::kThin}});
    return Terms{f[0], size(f[1]), size(f[2]), a.With(Matmul(a.builder(), f[1], f[2]))};
  });
  if (shape[last - 1] >= shape[last]) {
    check("q", [](Term a) { return Add(Op::kHouseholderProduct, Add(Op::kQr, {a})); });
    check("reflectors",
          [](Term a) { return Add(Op::kHouseholderProduct, {a * 0.5, Add(Op::kQr, {a})[1]}); });
  }
  if (shape[last - 1] != shape[last]) return;
  for (const bool lower : {false, true}) {
    check("eigh", [&](Term a) {
      const Terms f =
          Add(Op::kEigh, {a}, {{Attr::kLower, lower}, {Attr::kVectors, Vectors::kThin}});
      return Terms{f[0], size(f[1])};
    });
    check("cholesky", [&](Term a) {
      const auto position = [&](int axis) { return a.With(a.builder().Iota(I32(shape), axis)); };
      const Term square =
          a.With(Matmul(a.builder(), a, terms::Apply(Op::kConj, Transpose(a, {0, 2, 1}))));
      return Add(Op::kCholesky,
                 {square + a * 0.01 + Select(position(1) == position(2), a.Filled(1), 0)},
                 {{Attr::kLower, lower}});
    });
    for (const TransposeKind kind :
         {TransposeKind::kNone, TransposeKind::kTranspose, TransposeKind::kAdjoint}) {
      check("solve", [&](Term a) {
        return Add(Op::kTriangularSolve, {a + 3, Sin(a)},
                   {{Attr::kLower, lower},
                    {Attr::kLeftSide, lower == is_known},
                    {Attr::kTranspose, kind},
                    {Attr::kUnitDiagonal, kind == TransposeKind::kTranspose}});
      });
    }
  }
}

TEST_CASE("Q and R still multiply to the tangent at the identity", "[transform]") {
  const GraphPtr graph = Function(
      {F64({2, 2})}, [](const Terms& x) { return Add(Op::kHouseholderProduct, Add(Op::kQr, x)); });
  const Literals inputs = {Floats(F64({2, 2}), {1, 0, 0, 1}), Floats(F64({2, 2}), {0, 0, 1, 0})};
  CHECK_THAT(Unwrap(RunUnspecialized(Unwrap(Jvp(graph)), inputs))[1],
             AllClose(Floats(F64({2, 2}), {0, -1, 1, 0}), {.absolute = 1e-12}));
}

TEST_CASE("running products and maxima of any length have derivatives", "[transform]") {
  const Op op = GENERATE(Op::kMultiply, Op::kMaximum);
  const bool is_reverse = GENERATE(false, true);
  const GraphPtr graph = Function({F64({kUnknownDim})}, [&](const Terms& x) {
    const Terms operands = {x[0], Scalar(x[0], DType::kF64, 0.3)};
    return Terms{
        Add(Op::kScan, operands, {{Attr::kDimension, 0}, {Attr::kReverse, is_reverse}},
            {Combiner(op, DType::kF64)})[0],
        Add(Op::kReduce, operands, {{Attr::kDimensions, Dims{0}}}, {Combiner(op, DType::kF64)})[0]};
  });
  CheckAll(graph, {Floats(F64({5}), {0.5, 0, 1.5, -2, 0.7})});
}

TEST_CASE("a branch that is not selected contributes no NaN", "[transform]") {
  const GraphPtr graph = Function({F64({3})}, [](const Terms& x) {
    return Terms{Select(x[0] > 0, Log(x[0]) * Sqrt(x[0]), x[0] * 2)};
  });
  CHECK_THAT(Unwrap(RunUnspecialized(Unwrap(Vjp(graph)),
                                     {Floats(F64({3}), {-1, 0, 1}), Floats(F64({3}), {1, 1, 1})})),
             AllClose(Floats(F64({3}), {2, 2, 1})));
}

TEST_CASE("a maximum has no derivative only where it cancels out", "[transform]") {
  int64_t sum_axis;
  bool adds_back, shows_sum, cancels;
  std::tie(sum_axis, adds_back, shows_sum, cancels) =
      GENERATE(table<int64_t, bool, bool, bool>({{1, false, false, true},
                                                 {1, true, false, true},
                                                 {0, false, false, false},
                                                 {0, true, false, false},
                                                 {1, false, true, false}}));
  const GraphPtr graph = MakeGraph({F64({3, 3})}, [&](Builder& b, const Values& x) {
    const Value top = ReduceMax(b, x[0], {1}, true);
    const Value powers = b.Apply(Op::kExponential, {Elementwise(b, Op::kSubtract, {x[0], top})});
    const Value sum = ReduceSum(b, powers, {sum_axis}, true);
    const Value y = adds_back ? Elementwise(b, Op::kAdd, {b.Apply(Op::kLog, {sum}), top})
                              : Elementwise(b, Op::kDivide, {powers, sum});
    return shows_sum ? Values{y, sum} : Values{y};
  });
  CheckAll(graph, RandomInputs(*graph, 1));
  const auto finds_maximum = [](const Node& node) { return node.op == Op::kCompare; };
  CHECK(AnyNode(*Unwrap(Vjp(graph)), finds_maximum) != cancels);
}

// h = tanh(h * w + x[i]), for as long as `goes_on` says of (i, h, w, x).
GraphPtr Recurrence(absl::FunctionRef<Term(const Terms&)> goes_on) {
  const std::vector<TensorType> state = {I32(), F64(), F64(), F64({kUnknownDim})};
  const GraphPtr condition = Function(state, [&](const Terms& s) { return Terms{goes_on(s)}; });
  const GraphPtr body = Function(state, [](const Terms& s) {
    const Term element = Reshape(s[3].With(s[3].builder().DynamicSlice(s[3], {s[0]}, {1})), {});
    return Terms{s[0] + 1, terms::Apply(Op::kTanh, s[1] * s[2] + element), s[2], s[3]};
  });
  return Function({state[1], state[2], state[3]}, [&](const Terms& x) {
    return Terms{Add(Op::kWhile, {Scalar(x[0], DType::kI32, 0), x[0], x[1], x[2]}, {},
                     {condition, body})[1]};
  });
}

TEST_CASE("reverse mode runs a loop whose steps can be counted or bounded", "[transform]") {
  const Literals inputs = {Floats(F64(), {0.1}), Floats(F64(), {0.9}),
                           Floats(F64({4}), {0.1, 0.2, 0.9, 0.3})};
  const auto length = [](Term x) {
    return Add(Op::kGetDimensionSize, {x}, {{Attr::kDimension, 0}})[0];
  };
  CheckAll(Recurrence([](const Terms& s) { return s[0] < 3; }), inputs);
  CheckAll(Recurrence([](const Terms& s) { return s[0] < 0; }), inputs);
  CheckAll(Recurrence([&](const Terms& s) { return length(s[3]) > s[0]; }), inputs);
  CheckAll(Recurrence([](const Terms& s) {
             Builder& b = s[0].builder();
             return s[0].With(b.Convert(b.Convert(s[0], DType::kI32), DType::kI64)) < 3;
           }),
           inputs);
  const GraphPtr bounded = Recurrence([](const Terms& s) { return (s[0] <= 9) & (s[1] < 0.7); });
  CheckAll(bounded, inputs);
  const GraphPtr apart = Recurrence([](const Terms& s) { return (s[0] < 9) & (s[1] < 0.7); });
  CheckAll(Unwrap(Vmap(apart, {0, kNotMapped, kNotMapped}, 2)),
           {Floats(F64({2}), {0.1, 0.8}), inputs[1], inputs[2]});

  const GraphPtr open = Recurrence([](const Terms& s) { return s[1] < 0.7; });
  CHECK(Jvp(open).ok());
  CHECK_THAT(Refusal(Vjp(open)), Contains("bounded_while"));
}

TEST_CASE("a loop keeps a row for each step, not a copy of what it reads", "[transform]") {
  const GraphPtr vjp = Unwrap(Vjp(Recurrence([](const Terms& s) { return s[0] < 3; })));
  CHECK(!AnyNode(*vjp, [](const Node& node) {
    return std::ranges::any_of(node.types, [](const TensorType& type) { return type.rank() > 1; });
  }));
}

TEST_CASE("a call may stop, repeat or replace its derivative", "[transform]") {
  const GraphPtr cube = Function({F64()}, [](const Terms& x) { return Terms{x[0] * x[0] * x[0]}; });
  const GraphPtr backward =
      Function({F64(), F64()}, [](const Terms& x) { return Terms{x[0] * x[1] * 7}; });
  const GraphPtr forward =
      Function({F64(), F64()}, [](const Terms& x) { return Terms{x[0], x[0] * x[1] * 9}; });
  const auto [derivative, rule, slope] =
      GENERATE_COPY(table<Derivative, GraphPtr, double>({{Derivative::kZero, nullptr, 0},
                                                         {Derivative::kRecompute, nullptr, 12},
                                                         {Derivative::kVjpRule, backward, 14},
                                                         {Derivative::kJvpRule, forward, 18}}));
  std::vector<GraphPtr> regions = {cube};
  if (rule) regions.push_back(rule);
  const Attributes attrs = {{Attr::kDerivative, derivative}};
  const GraphPtr graph =
      Function({F64()}, [&](const Terms& x) { return Add(Op::kCall, x, attrs, regions); });
  const Literals expected = {Floats(F64(), {8}), Floats(F64(), {slope})};
  const Literal two = Floats(F64(), {2});
  CHECK_THAT(Unwrap(RunUnspecialized(Unwrap(ValueAndGrad(graph, {0})), {two})), AllClose(expected));
  CHECK_THAT(Unwrap(RunUnspecialized(Unwrap(Jvp(graph)), {two, Floats(F64(), {1})})),
             AllClose(expected));
  const GraphPtr mapped = Unwrap(Vjp(Unwrap(Vmap(graph, {0}, kUnknownDim))));
  CHECK_THAT(Unwrap(RunUnspecialized(mapped, {Floats(F64({2}), {2, 2}), Floats(F64({2}), {1, 2})})),
             AllClose(Floats(F64({2}), {slope, 2 * slope})));
}

TEST_CASE("an op with no derivative is an error only where one is needed", "[transform]") {
  const auto with_call = [](bool is_needed) {
    return Function({F32()}, [&](const Terms& x) {
      x[0].builder().set_location({std::make_shared<std::string>("model.c"), 12, 3});
      const Term y = Add(Op::kCustomCall, x,
                         {{Attr::kTarget, std::string("mine")}, ResultTypesAttribute({F32()})})[0];
      return Terms{is_needed ? y : Select(y > 0, x[0], -x[0])};
    });
  };
  for (const auto transform : {Jvp, Vjp}) {
    CHECK(transform(with_call(false)).ok());
    const absl::StatusOr<GraphPtr> refused = transform(with_call(true));
    CHECK_THAT(Refusal(refused), Contains("@mine has no derivative"));
    CHECK(LocationOf(refused.status()).line == 12);
  }
}

TEST_CASE("a float may be rebuilt from a sign or an exponent, but not from a mantissa",
          "[transform]") {
  const auto masked = [](double mask) {
    return Function({F32()}, [&](const Terms& x) {
      return Terms{x[0] * Bitcast(Bits(x[0]) & mask, DType::kF32)};
    });
  };
  for (const auto transform : {Jvp, Vjp}) {
    CHECK(transform(masked(0xff800000)).ok());
    CHECK_THAT(Refusal(transform(masked(0x7fffffff))), Contains("mantissa"));
  }
}

TEST_CASE("a mask's kept elements pass their derivatives on", "[transform]") {
  const GraphPtr graph = Function({F64({kUnknownDim})}, [](const Terms& x) {
    const Term kept = x[0].With(Compress(x[0].builder(), Sin(x[0]), x[0] > 0, 0));
    return Terms{Reduce(Op::kAdd, kept * kept, {0})};
  });
  CHECK(Unwrap(CheckDerivatives(graph, {Floats(F64({4}), {1, -1, 2, 0.5})}, 1)).skipped == 0);
  CHECK_THAT(Refusal(Vmap(graph, {0}, 2)), Contains("would differ"));
  CHECK(Vmap(Function({F64({3})},
                      [](const Terms& x) {
                        Compress(x[0].builder(), x[0], x[0] > 0, 0);
                        return x;
                      }),
             {0}, 2)
            .ok());
}

TEST_CASE("a member of a batch fails no assertion that it would not reach", "[transform]") {
  const GraphPtr root = Function({F64()}, [](const Terms& x) {
    Add(Op::kShapeAssertion, {x[0] >= 1}, {{Attr::kMessage, std::string("too small")}});
    return Terms{Sqrt(x[0]) - 1};
  });
  const GraphPtr is_large = Function({F64()}, [](const Terms& x) { return Terms{x[0] >= 1}; });
  const GraphPtr same = Function({F64()}, [](const Terms& x) { return x; });
  const GraphPtr graph = Function({F64()}, [&](const Terms& x) {
    return Terms{Add(Op::kIf, {x[0] >= 1, x[0]}, {}, {root, same})[0],
                 Add(Op::kWhile, x, {}, {is_large, root})[0]};
  });
  const auto [first, second] = GENERATE(table<double, double>({{0.5, 9}, {-1, 0}, {2, 100}}));
  const uint64_t seed = GENERATE(1, 2, 3, 4);
  CHECK(CheckVmap(graph, {{Floats(F64(), {first})}, {Floats(F64(), {second})}}, seed) ==
        absl::OkStatus());
}

TEST_CASE("transformations check what they are given", "[transform]") {
  const GraphPtr graph =
      Function({F32({kUnknownDim}), I32()}, [](const Terms& x) { return Terms{Sin(x[0])}; });
  CHECK_THAT(Refusal(ValueAndGrad(graph, {0})), Contains("scalar float"));
  CHECK_THAT(Refusal(Vmap(graph, {0}, 2)), Contains("each of the 2 parameters"));
  CHECK_THAT(Refusal(Vmap(graph, {2, 0}, 2)), Contains("its dimension 2"));
  CHECK_THAT(Refusal(Vmap(graph, {kNotMapped, kNotMapped}, 2)), Contains("a parameter to map"));
  const Literals inputs = {Floats(F32({2}), {1, 2}), Ints(I32(), {0}), Floats(F32({1}), {1})};
  CHECK_THAT(RunUnspecialized(Unwrap(Vjp(graph)), inputs).status().ToString(),
             Contains("has size 1 in axis 0, but needs 2"));
  const GraphPtr scalar = Function({F32(), I32()}, [](const Terms& x) { return Terms{x[0]}; });
  CHECK_THAT(Refusal(ValueAndGrad(scalar, {1})), Contains("has no gradient"));
  CHECK_THAT(Refusal(ValueAndGrad(scalar, {2})), Contains("no parameter 2"));
}

}  // namespace
}  // namespace jitc
